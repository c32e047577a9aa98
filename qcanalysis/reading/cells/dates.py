"""What a date or time in any usual spelling says.

With every digit replaced by 0, a column of millions of timestamps has only a few shapes, such as "00.00.0000 0:00".
Each shape is understood once, and tells where each field's digits lie in all the rows that have it.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from qcanalysis.reading.vocabulary import MONTHS, plain

ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_CLOCK = re.compile(
    r"(?<![0.,])(?P<hour>00?)"
    r"(?:[:h時时시] ?(?P<minute>00?)(?:[:分분] ?(?P<second>00?)(?:[.,:](?P<milli>0{1,3})0*)?)?(?!0)|(?= ?[ap]m\b))"
    r"(?: ?[ap]\.? ?m\.?)? ?(?:z|utc|gmt)? ?"
    r"(?:(?P<sign>[-+])(?P<zone>00?)(?::?(?P<zone_minute>00))?(?![-/.0]))?"
)
_CLOCK_AFTER_DATE = re.compile(
    r"(?<=0[ t_-])(?P<hour>00)(?P<minute>00)(?P<second>00)z?$"
    r"|(?<=0000 )(?P<hour2>00?)\.(?P<minute2>00)(?:\.(?P<second2>00))?$"
    r"|(?<=.{6}00[ t_-])(?P<hour3>00?)[-._](?P<minute3>00)[-._](?P<second3>00)(?:[.,]0+)?(?: ?[ap]m)?z?$"
)
_AFTERNOON = re.compile(r"(?<![a-z])(?:(p\.? ?m\b|下午|午後|오후)|a\.? ?m\b|上午|午前|오전)")
_THREE_NUMBERS = re.compile(r"0 ?[-./_年년 ] ?0+ ?[-./_月월 ] ?0")
_PACKED = {"year": (0, 4), "month": (4, 6), "day": (6, 8), "hour": (8, 10), "minute": (10, 12), "second": (12, 14)}
_ERAS = {r"(r|令和) ?00?[./年]00?[./月]00?(?!0)": 2018, r"(民國)?000[/年]00?[/月]00?(?!0)": 1911}  # Japan and Taiwan

Span = tuple[int, int]


@dataclass(frozen=True)
class Pattern:
    kind: Literal["date", "either", "clock", "serial", "epoch"]  # either: the day and month could be either way round
    spans: Mapping[str, Span] = field(default_factory=dict)  # in bytes
    month: int = 1  # where it is named, or absent
    afternoon: bool | None = None
    west: bool = False
    dotted: bool = False
    era: int = 0  # the year before its first, where years are not counted as in the West


@functools.lru_cache(maxsize=4096)
def understand(shape: str) -> Pattern | None:
    """What a text with its digits zeroed says, or None if it is no date or time."""
    text = shape.lower()
    if len(text) > 60 or len(text) != len(shape):
        return None
    if number := re.fullmatch(r" *(0{5}|0{10}|0{13})(?:[.,](0{1,9})0*)? *", text):
        spans = {"whole": number.span(1)} | ({"part": number.span(2)} if number[2] else {})
        return Pattern("serial" if len(number[1]) == 5 else "epoch", spans)
    clock = _CLOCK.search(text) or _CLOCK_AFTER_DATE.search(text)
    spans = (
        {name.rstrip("23"): clock.span(name) for name, digits in clock.groupdict().items() if digits} if clock else {}
    )
    rest = text[: clock.start()] + " " * len(clock[0]) + text[clock.end() :] if clock else text
    date = _understand_date(rest) if "0" in rest or not clock else Pattern("clock")
    if date is None:
        return None
    half = _AFTERNOON.search(text[max(clock.start() - 3, 0) :]) if clock else None
    west = "sign" in spans and text[spans.pop("sign")[0]] == "-"
    in_bytes = {
        name: (len(shape[:a].encode()), len(shape[:b].encode())) for name, (a, b) in (spans | {**date.spans}).items()
    }
    return Pattern(date.kind, in_bytes, date.month, bool(half[1]) if half else None, west, date.dotted, date.era)


def _understand_date(text: str) -> Pattern | None:
    spans = [digits.span() for digits in re.finditer("0+", text)]
    sizes = "".join("s" if end - start <= 2 else "Y" if end - start == 4 else "?" for start, end in spans)
    words = [plain(word) for word in re.findall(r"[^\W\d_]+", text)]
    months = [MONTHS[word] for word in words if word in MONTHS]
    if len(spans) == 1 and (size := spans[0][1] - spans[0][0]) in (8, 12, 14, 17) and not words:
        return Pattern(
            "date", {name: (spans[0][0] + a, spans[0][0] + b) for name, (a, b) in _PACKED.items() if b <= size}
        )
    if months and sizes in ("sY", "ss", "Ys", "Y"):
        names = {"Ys": ("year", "day"), "Y": ("year",)}.get(sizes, ("day", "year"))
        return Pattern("date", dict(zip(names, spans, strict=True)), months[-1])
    if len(spans) == 3 and not _THREE_NUMBERS.search(text):
        return None
    if era := next((year for pattern, year in _ERAS.items() if re.match(pattern, text)), 0):
        return Pattern("date", dict(zip(("year", "month", "day"), spans, strict=False)), era=era)
    if sizes == "Yss" or (sizes == "sss" and {"年", plain("년")} & {*words}):
        return Pattern("date", dict(zip(("year", "month", "day"), spans, strict=True)))
    if sizes in ("ssY", "sss"):
        return Pattern(
            "either", dict(zip(("day", "month", "year"), spans, strict=True)), dotted=text[spans[0][1]] == "."
        )
    if re.fullmatch(r" *(0000[-/年m]00?月?|00?[-/]0000|00\.0000) *", text):
        return Pattern("date", dict(zip(("year", "month") if sizes == "Ys" else ("month", "year"), spans, strict=True)))
    return None


def date_pattern(text: str) -> Pattern | None:
    return understand(text[:61].encode(errors="replace").translate(ZEROS).decode())

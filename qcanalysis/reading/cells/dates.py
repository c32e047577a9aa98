"""What a date or time in any usual spelling says.

With every digit replaced by 0, a column of millions of timestamps has only a few patterns, such as "00.00.0000 0:00".
Each pattern is understood once, and tells where each field's digits lie in all the rows that have it.
"""

import functools
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from qcanalysis.reading.vocabulary import MONTHS, plain

LONGEST = 60  # characters in a date and time
LAST_SHORT_YEAR = 69  # is 2069, whereas 70 is 1970
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_COUNT = re.compile(r" *(?P<whole>0{5}|0{10}|0{13})(?:[.,](?P<part>0{1,9})0*)? *")  # days, seconds or milliseconds
_CLOCKS = [
    re.compile(clock)
    for clock in (
        # 15:05:00.123, 3:05 pm, 15h05 or 3pm, with any time zone
        r"(?<![0.,])(?P<hour>00?)"
        r"(?:[:h時时시] ?(?P<minute>00?)(?:[:分분] ?(?P<second>00?)(?:[.,:](?P<milli>0{1,3})0*)?)?(?!0)|(?= ?[ap]m\b))"
        r"(?: ?[ap]\.? ?m\.?)? ?(?:z|utc|gmt)? ?"
        r"(?:(?P<sign>[-+])(?P<zone>00?)(?::?(?P<zone_minute>00))?(?![-/.0]))?",
        # These are clocks only after a date: 150500, 15.05 and 15-05-00
        r"(?<=0[ t_-])(?P<hour>00)(?P<minute>00)(?P<second>00)z?$",
        r"(?<=0000 )(?P<hour>00?)\.(?P<minute>00)(?:\.(?P<second>00))?$",
        r"(?<=.{6}00[ t_-])(?P<hour>00?)[-._](?P<minute>00)[-._](?P<second>00)(?:[.,]0+)?(?: ?[ap]m)?z?$",
    )
]
_HALF_OF_DAY = re.compile(r"(?<![a-z])(?:(?P<afternoon>p\.? ?m\b|下午|午後|오후)|a\.? ?m\b|上午|午前|오전)")
_THREE_NUMBERS = re.compile(r"0 ?[-–./_年년 ] ?0+ ?[-–./_月월 ] ?0")
_MONTH_ALONE = re.compile(r" *(0000[-/年m]00?月?|00?[-/]0000|00\.0000) *")
_PACKED = {"year": (0, 4), "month": (4, 6), "day": (6, 8), "hour": (8, 10), "minute": (10, 12), "second": (12, 14)}
_PACKED_SIZES = (8, 12, 14, 17)  # digits: to the day, the minute, the second or the millisecond
_ERAS = {r"(r|令和) ?00?[./年]00?[./月]00?(?!0)": 2018, r"(民國)?000[/年]00?[/月]00?(?!0)": 1911}  # Japan and Taiwan
# A date's numbers are known by their sizes: "Y" has four digits, and "s" one or two.
_BESIDE_NAMED_MONTH = {"sY": ("day", "year"), "ss": ("day", "year"), "Ys": ("year", "day"), "Y": ("year",)}
_YEAR_FIRST, _DAY_FIRST = ("year", "month", "day"), ("day", "month", "year")

Span = tuple[int, int]


@dataclass(frozen=True)
class Pattern:
    kind: Literal["date", "either", "clock", "serial", "epoch"]  # either: the day and month could be either way round
    spans: Mapping[str, Span] = field(default_factory=dict)  # where each field's digits lie, in bytes
    month: int = 1  # if it is named, or absent
    afternoon: bool | None = None  # None on a 24-hour clock
    behind_utc: bool = False
    dotted: bool = False
    era: int = 0  # the year before its first, where years are not counted as in the West

    def digits(self, name: str) -> int:
        start, end = self.spans.get(name, (0, 0))
        return end - start

    @property
    def short_year(self) -> bool:
        return 0 < self.digits("year") <= 2

    @property
    def year_could_be_day(self) -> bool:
        """As in 04/03/26 and 04-Mar-26, which some systems write the other way round."""
        return self.short_year and not self.era and "day" in self.spans and self.spans["day"] < self.spans["year"]


def date_pattern(text: str) -> Pattern | None:
    """None if the text is no date or time."""
    return understand(text[: LONGEST + 1].encode(errors="replace").translate(_ZEROS).decode())


@functools.lru_cache(maxsize=4096)
def understand(zeroed: str) -> Pattern | None:
    """What a text with 0 for each digit says, or None if it is no date or time."""
    text = zeroed.lower()
    if len(text) > LONGEST or len(text) != len(zeroed):  # a few letters, such as İ, grow in lower case
        return None
    if count := _COUNT.fullmatch(text):
        return Pattern("serial" if len(count["whole"]) == 5 else "epoch", _spans_of(count))
    clock = next(filter(None, (each.search(text) for each in _CLOCKS)), None)
    pattern = _understand_with_clock(text, clock) if clock else _understand_date(text)
    if pattern is None:
        return None
    in_bytes = {name: (len(zeroed[:a].encode()), len(zeroed[:b].encode())) for name, (a, b) in pattern.spans.items()}
    return replace(pattern, spans=in_bytes)


def _spans_of(found: re.Match[str]) -> dict[str, Span]:
    return {name: found.span(name) for name, digits in found.groupdict().items() if digits and name != "sign"}


def _understand_with_clock(text: str, clock: re.Match[str]) -> Pattern | None:
    rest = text[: clock.start()] + " " * len(clock[0]) + text[clock.end() :]
    date = _understand_date(rest) if "0" in rest else Pattern("clock")
    if date is None:
        return None
    half = _HALF_OF_DAY.search(text[max(clock.start() - 3, 0) :])  # East Asian ones come before the clock
    return replace(
        date,
        spans={**_spans_of(clock), **date.spans},
        afternoon=bool(half["afternoon"]) if half else None,
        behind_utc=clock.groupdict().get("sign") == "-",
    )


def _understand_date(text: str) -> Pattern | None:
    spans = [digits.span() for digits in re.finditer("0+", text)]
    sizes = "".join({1: "s", 2: "s", 4: "Y"}.get(end - start, "?") for start, end in spans)
    words = {*_words(text)}
    month = _named_month(text)

    def named(*names: str) -> dict[str, Span]:
        return dict(zip(names, spans, strict=False))

    if len(spans) == 1 and words <= {"t"} and (packed := _understand_packed(*spans[0])):
        return packed
    if month and sizes in _BESIDE_NAMED_MONTH:
        return Pattern("date", named(*_BESIDE_NAMED_MONTH[sizes]), month=month)
    if len(spans) == 3 and not _THREE_NUMBERS.search(text):
        return None
    if era := next((year for spelling, year in _ERAS.items() if re.match(spelling, text)), 0):
        return Pattern("date", named(*_YEAR_FIRST), era=era)
    if sizes == "Yss" or (sizes == "sss" and {"年", plain("년")} & words):
        return Pattern("date", named(*_YEAR_FIRST))
    if sizes in ("ssY", "sss"):
        return Pattern("either", named(*_DAY_FIRST), dotted=text[spans[0][1]] == ".")
    if _MONTH_ALONE.fullmatch(text):
        return Pattern("date", named("year", "month") if sizes == "Ys" else named("month", "year"))
    return None


def _words(text: str) -> list[str]:
    return [plain(word) for word in re.findall(r"[^\W\d_]+", text)]


def _named_month(text: str) -> int | None:
    """The one nearest before the last number, as "mar" is also short for Tuesday in French, Spanish and Italian."""
    before, _, after = text.rpartition("0")
    return next((MONTHS[word] for word in [*_words(before)[::-1], *_words(after)] if word in MONTHS), None)


def _understand_packed(start: int, end: int) -> Pattern | None:
    """As in 20260304 or 20260304150500."""
    if end - start not in _PACKED_SIZES:
        return None
    return Pattern("date", {name: (start + a, start + b) for name, (a, b) in _PACKED.items() if start + b <= end})

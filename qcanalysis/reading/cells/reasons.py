"""Telling a time or a reading in a reason ("leak 0.52 ccm") from a number that names a mode ("error 101")."""

import re
from collections.abc import Mapping, Sequence

from qcanalysis.reading.vocabulary import SPELLINGS, VALUES, fold

MARK = "…"
_DATE = r"(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d)"
_CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M|Z)?"
_TIME = re.compile(rf"(?<![\d:.])(?:{_DATE}(?:[ T_]{_CLOCK})?|{_CLOCK})(?![\d:]?\d)")
# Hexadecimal values and decimals joined to a word are as often names: "error 0x1F", "VDD_3.3".
_HEX = re.compile(r"(?i:(?<![a-z\d])(?:0x[\da-f]+|(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,})(?![a-z\d]))")
_JOINED = r"(?<=[A-Za-z_])-?\d+[.,]\d+(?![.\d]*\d)"
_FREE = r"(?<![A-Za-z0-9_.#])(?:(?<![\w)])[-+−])?\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?(?![.\d]*\d|[A-Za-z]\d|_)"
_NUMBER = re.compile(f"({_TIME.pattern}|{_HEX.pattern}|{_JOINED}|{_FREE})")
_READ = re.compile(r"\b(read|reads|reading|got|received|measured|actual|value|was)\W*$")
_MOST_CODES = 200  # a list of codes with one wording is shorter than this
_UNITS = {fold(unit) for unit in SPELLINGS["measures"]}
_RATING = re.compile(r"\S* ?(rail|supply|band|line)\b")  # follows a number that names a circuit
_FEW = 8  # this many values, each seen again and again, are names: a 3.3 V and a 5 V rail


def without_measurements(names: Sequence[str], counts: Sequence[int]) -> tuple[str, ...]:
    """The names, with MARK for each measured value that varies among otherwise equal ones."""
    families: dict[tuple[str, ...], list[tuple[int, list[str]]]] = {}
    for place, name in enumerate(names):
        if counts[place] and len(parts := _NUMBER.split(name[:1000])) > 1 and any(parts[::2]):
            families.setdefault(tuple(map(fold, parts[::2])), []).append((place, parts))
    merged = list(names)
    for wording, members in families.items():
        numbers = [parts[1::2] for _, parts in members]
        measured = _measured(wording, numbers, sum(counts[place] for place, _ in members), members[0][1][::2])
        for place, parts in members if measured else ():
            merged[place] = "".join(MARK if at % 2 and at // 2 in measured else part for at, part in enumerate(parts))
    return tuple(merged)


def _measured(wording: Sequence[str], numbers: Sequence[Sequence[str]], rows: int, written: Sequence[str]) -> set[int]:
    """Which of a reason's numbers are times or measurements. The text around them is `written`; folded, `wording`."""
    varying = {slot: seen for slot, seen in enumerate(map(set, zip(*numbers, strict=True))) if len(seen) > 1}
    times = {slot for slot, seen in varying.items() if all(map(_TIME.fullmatch, seen))}
    codes = {
        slot
        for slot, seen in varying.items()
        if any(map(_HEX.fullmatch, seen)) or (re.search(r"[A-Za-z_]$", written[slot]) and slot not in times)
    }
    others = {slot: seen for slot, seen in varying.items() if slot not in times | codes}
    readings = {slot for slot in codes if _varies_like_a_reading(wording[slot], len(varying[slot]), rows)}
    return times | readings | _quantities(wording, others, rows)


def _varies_like_a_reading(before: str, values: int, rows: int) -> bool:
    """A code comes again and again, and a reading seldom does."""
    if {*re.findall(r"[^\W_]+", before)[-1:]} & VALUES["numbered"]:
        return values > max(2 * _FEW, 0.7 * rows)
    return bool(_READ.search(before)) or values > max(_FEW, min(rows / 2, _MOST_CODES))


def _quantities(wording: Sequence[str], values: Mapping[int, set[str]], rows: int) -> set[int]:
    compared = bool(
        re.search("[<>=≤≥]", "".join(wording)) or {*re.findall(r"\w+", " ".join(wording))} & VALUES["compared"]
    )
    many = {slot for slot, seen in values.items() if len(seen) > _FEW or len(seen) > rows / 3}
    likely = {slot for slot in values if _reads_as_quantity(wording[slot], values[slot], wording[slot + 1], compared)}
    unique = {slot for slot in values if len(values[slot]) > max(2 * _FEW, 0.7 * rows)}  # codes would come again
    likely |= {slot for slot in unique if wording[slot].endswith((":", "(")) or _READ.search(wording[slot])}
    likely -= {slot for slot in likely if len(values[slot]) <= _FEW and _RATING.match(wording[slot + 1])}
    return likely & many or {slot for slot in likely if wording[slot]}


def _reads_as_quantity(before: str, values: set[str], after: str, compared: bool) -> bool:
    previous = re.findall(r"\w+", before)[-1:]
    following = re.match(r"[^\s,;:)/\]]*", after)
    if following and following[0] in _UNITS and not (len(following[0]) == 1 and {*previous} & VALUES["numbered"]):
        return True
    if {*previous} & VALUES["numbered"] and not re.search(r"[(=<>]$", before):
        return False
    if any(re.search(r"[.,]", value) for value in values):
        return bool(before)  # a leading 3.1 numbers a test step
    return bool(re.search(r"[=<>]$", before) or {*previous} & VALUES["compared"]) or (
        compared and len(values) > _FEW and bool(before)
    )

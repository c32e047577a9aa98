"""Telling a measured value in a failure reason ("leak 0.52 ccm") from a number that names a mode ("error 101")."""

import re
from collections.abc import Sequence

from qcanalysis.reading.vocabulary import SPELLINGS, VALUES, fold

MARK = "…"
_NUMBER = re.compile(
    r"((?<![A-Za-z0-9_.#])(?:(?<![\w)])[-+−])?\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?(?![.\d]*\d|[A-Za-z]\d|_))"
)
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
        measured = _measured(wording, numbers, sum(counts[place] for place, _ in members))
        for place, parts in members if measured else ():
            merged[place] = "".join(MARK if at % 2 and at // 2 in measured else part for at, part in enumerate(parts))
    return tuple(merged)


def _measured(wording: Sequence[str], numbers: Sequence[Sequence[str]], rows: int) -> set[int]:
    """Which of a reason's numbers are measurements. `wording` is the text around them."""
    values = [set(column) for column in zip(*numbers, strict=True)]
    compared = bool(
        re.search("[<>=≤≥]", "".join(wording)) or {*re.findall(r"\w+", " ".join(wording))} & VALUES["compared"]
    )
    many = {slot for slot, seen in enumerate(values) if len(seen) > _FEW or len(seen) > rows / 3}
    varying = [slot for slot, seen in enumerate(values) if len(seen) > 1]
    likely = {slot for slot in varying if _reads_as_quantity(wording[slot], values[slot], wording[slot + 1], compared)}
    unique = {slot for slot in varying if len(values[slot]) > max(2 * _FEW, 0.7 * rows)}  # codes would come again
    likely |= {slot for slot in unique if wording[slot].endswith((":", "("))}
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

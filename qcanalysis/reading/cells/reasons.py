"""Telling a time or a reading in a reason ("leak 0.52 ccm") from a number that names a mode ("error 101")."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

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
_UNITS = {fold(unit) for unit in SPELLINGS["measures"]}
_RATING = re.compile(r"\S* ?(rail|supply|band|line)\b")  # follows a number that names a circuit
_FEW = 8  # this many values, each seen again and again, are names: a 3.3 V and a 5 V rail
_MOST_CODES = 200  # a list of codes with one wording is shorter than this
_SELDOM_REPEATED = 0.7  # different values for each row; codes would come again more often
_LONGEST = 1000  # characters of a reason that are looked at


@dataclass(frozen=True)
class _Slot:
    """The place of a number that varies among otherwise equal reasons."""

    values: frozenset[str]
    before: str  # the words between it and the number before, folded
    after: str
    is_joined: bool  # to the word before it, as in VDD_3.3
    rows: int  # that have any of the reasons

    @property
    def is_time(self) -> bool:
        return all(map(_TIME.fullmatch, self.values))

    @property
    def looks_like_code(self) -> bool:
        return self.is_joined or any(map(_HEX.fullmatch, self.values))

    @property
    def seldom_repeats(self) -> bool:
        return len(self.values) > max(2 * _FEW, _SELDOM_REPEATED * self.rows)

    def follows(self, listing: str) -> bool:
        """Whether the word before it is in this list of the vocabulary."""
        return not VALUES[listing].isdisjoint(re.findall(r"[^\W_]+", self.before)[-1:])


def without_measurements(names: Sequence[str], counts: Sequence[int]) -> tuple[str, ...]:
    """The names, with MARK for each measured value that varies among otherwise equal ones."""
    by_wording: dict[tuple[str, ...], dict[int, list[str]]] = {}
    for place, name in enumerate(names):
        parts = _NUMBER.split(name[:_LONGEST]) if counts[place] else []  # words and numbers, by turns
        if len(parts) > 1 and any(parts[::2]):
            by_wording.setdefault(tuple(map(fold, parts[::2])), {})[place] = parts
    merged = list(names)
    for wording, reasons in by_wording.items():
        slots = _varying_slots([*reasons.values()], rows=sum(counts[place] for place in reasons))
        if measured := _measured(slots, _compares(wording)):
            for place, parts in reasons.items():
                merged[place] = "".join(MARK if at in measured else part for at, part in enumerate(parts))
    return tuple(merged)


def _varying_slots(reasons: Sequence[Sequence[str]], rows: int) -> dict[int, _Slot]:
    """By their place among the parts of a reason."""
    first, slots = reasons[0], {}
    for at in range(1, len(first), 2):
        if len(values := frozenset(parts[at] for parts in reasons)) > 1:
            is_joined = bool(re.search(r"[A-Za-z_]$", first[at - 1]))
            slots[at] = _Slot(values, fold(first[at - 1]), fold(first[at + 1]), is_joined, rows)
    return slots


def _compares(wording: Sequence[str]) -> bool:
    """As "leak 0.52 above 0.40" does."""
    text = " ".join(wording)
    return bool(re.search("[<>=≤≥]", text)) or not VALUES["compared"].isdisjoint(re.findall(r"\w+", text))


def _measured(slots: dict[int, _Slot], compares: bool) -> set[int]:
    """Those that hold times or readings. Where one reading has many values, another with few is its limit."""
    times = {at for at, slot in slots.items() if slot.is_time}
    codes = {at for at, slot in slots.items() if slot.looks_like_code} - times
    quantities = {at: slots[at] for at in slots.keys() - times - codes if _is_quantity(slots[at], compares)}
    varied = {at for at, slot in quantities.items() if len(slot.values) > min(_FEW, slot.rows / 3)}
    readings = varied or {at for at, slot in quantities.items() if slot.before}
    return times | readings | {at for at in codes if _varies_like_a_reading(slots[at])}


def _varies_like_a_reading(slot: _Slot) -> bool:
    """A code comes again and again, and a reading seldom does."""
    if slot.follows("numbered"):
        return slot.seldom_repeats
    return bool(_READ.search(slot.before)) or len(slot.values) > max(_FEW, min(slot.rows / 2, _MOST_CODES))


def _is_quantity(slot: _Slot, compares: bool) -> bool:
    if len(slot.values) <= _FEW and _RATING.match(slot.after):
        return False
    is_announced = slot.before.endswith((":", "(")) or bool(_READ.search(slot.before))
    if _has_unit(slot) or (is_announced and slot.seldom_repeats):
        return True
    if slot.follows("numbered") and not slot.before.endswith(("(", "=", "<", ">")):  # as in "pin 12"
        return False
    if any("." in value or "," in value for value in slot.values):
        return bool(slot.before)  # a leading 3.1 numbers a test step
    if slot.before.endswith(("=", "<", ">")) or slot.follows("compared"):
        return True
    return compares and len(slot.values) > _FEW and bool(slot.before)


def _has_unit(slot: _Slot) -> bool:
    """The A of "pin 3 A" is none."""
    word = re.split(r"[\s,;:)/\]]", slot.after, maxsplit=1)[0]
    return word in _UNITS and not (len(word) == 1 and slot.follows("numbered"))

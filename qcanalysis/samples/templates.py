"""A made-up example of each kind of file, to download and fill in. Each is long enough to give a verdict."""

import codecs
import random
from collections.abc import Iterator
from datetime import datetime, timedelta

_FIRST_MONDAY = datetime(2026, 3, 2, 6)
_WEEKS = 6
_STENCIL_DAY = 20  # the working day from which line B is worse
_UNITS_A_DAY = 25
_ATTEMPTS = 3
_MODES = {"No contact": (0.10, 0.15), "Leak": (0.04, 0.97)}  # the chance of failing at first, and of failing again

_SUMMARY = """\
failure mode,attempt,count
PASS,1,880
PASS,2,72
PASS,3,9
No contact,1,80
No contact,2,10
No contact,3,2
Leak,1,40
Leak,2,38
Leak,3,37
"""


def is_template(content: bytes) -> bool:
    """Whether a file still holds a template's made-up rows and nothing else, whatever its line ends."""
    if len(content) > 2 * max(map(len, TEMPLATES.values())):
        return False
    lines = content.removeprefix(codecs.BOM_UTF8).splitlines()
    return any(lines == template.splitlines() for template in TEMPLATES.values())


def _working_days() -> list[datetime]:
    return [_FIRST_MONDAY + timedelta(weeks=week, days=day) for week in range(_WEEKS) for day in range(5)]


def _daily(chance: random.Random) -> Iterator[str]:
    yield "date,line,inspected,defective,notes"
    for number, day in enumerate(_working_days()):
        for line, inspected in (("A", 200), ("B", 150)):
            rate = 0.1 if line == "B" and number >= _STENCIL_DAY else 0.03
            defective = sum(chance.random() < rate for _ in range(inspected))
            note = "new stencil" if line == "B" and number == _STENCIL_DAY else ""
            yield f"{day:%Y-%m-%d},{line},{inspected},{defective},{note}"


def _log(chance: random.Random) -> Iterator[str]:
    yield "timestamp,serial,station,result,failure mode"
    starts = [day + timedelta(minutes=18 * place) for day in _working_days() for place in range(_UNITS_A_DAY)]
    for unit, start in enumerate(starts, 1):
        mode = next((name for name, (first, _) in _MODES.items() if chance.random() < first), "")
        for attempt in range(_ATTEMPTS):
            tested = start + timedelta(minutes=4 * attempt)
            yield f"{tested},SN{unit:04},T{1 + unit % 2},{'FAIL' if mode else 'PASS'},{mode}"
            if not mode:
                break
            mode = mode if chance.random() < _MODES[mode][1] else ""


def _csv(lines: Iterator[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


# Python's own generator gives the same numbers in every version, so a template saved last year is still recognised.
TEMPLATES = {"daily": _csv(_daily(random.Random(1))), "log": _csv(_log(random.Random(1))), "summary": _SUMMARY.encode()}

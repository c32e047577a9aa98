"""A log's rows grouped into histories: one unit at one operation, in the order of its attempts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import look_up, tidy
from qcanalysis.reading.cells.serials import merge_spellings, number_units, sort_with_rows
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.logs import without_overlap
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.parallel import side_by_side
from qcanalysis.reading.records import DAY, PASSED, AttemptLog, Labels, Measurements
from qcanalysis.reading.roles.plan import MEASURED, UNUSED
from qcanalysis.reading.rows import REPEATED, Rows, groups, occurrence
from qcanalysis.reading.shapes.modes import NO_VERDICT, finish_modes
from qcanalysis.reading.shapes.references import find_references
from qcanalysis.reading.shapes.repairs import repairs_before
from qcanalysis.reading.vocabulary import meanings

STATUS = "Tester status, not a result"
BEGAN_EARLIER = "Unit's first test is not in the log"
SAME_TEST = "Further defect found by the same test"
_NORMALLY = 0.9  # of the cases
_RECOVERIES = 10  # so many passes after a failure show whether a retest can have the time of the test before
_LISTED = 5  # serial numbers in a remark
_SLIPS = 0.01  # of the rows may be wrongly timed or numbered
_PASSES_ABOVE = 10  # for each pass below its failure, to turn round a log that has no times to confirm it
_STEPS_BACK = 4  # in time for each step forward, in a log written newest first


@dataclass(frozen=True, eq=False)
class _Sequence:
    """Rows in the order of their histories. A place is an index into this order."""

    rows: NDArray[np.int32]  # at each place
    history: NDArray  # at each place; the same number throughout one history

    def starts(self) -> NDArray[np.intp]:
        is_start = np.ones(len(self.rows) + 1, bool)
        is_start[self.retests] = False
        return np.flatnonzero(is_start)

    @cached_property
    def retests(self) -> NDArray[np.intp]:
        """The places that continue the history of the place before."""
        return np.flatnonzero(self.history[1:] == self.history[:-1]) + 1

    @cached_property
    def pairs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row of each retest, and that of the test before it."""
        return self.rows[self.retests].astype(np.intp), self.rows[self.retests - 1].astype(np.intp)

    def without(self, places: NDArray, reason: str, source: Rows, ledger: Ledger) -> "_Sequence":
        if not len(places):
            return self
        ledger.set_aside(source.ids[self.rows[places]], reason)
        if len(places) == len(self.rows):
            raise ledger.nothing_left()
        return _Sequence(np.delete(self.rows, places), np.delete(self.history, places))


def build_log(rows: Rows, operation: str | None, station: str | None, ledger: Ledger) -> AttemptLog:
    rows = without_overlap(rows, ledger)
    if rows.serials is None:
        return _without_serials(rows, operation, station, ledger)
    unit, numbered = number_units(rows.serials)
    unit, serials = merge_spellings(unit, numbered, rows.labels["mode"].codes != PASSED)
    if len(serials) < len(numbered):
        ledger.remarks.append("Serial numbers that differ only in case or spacing were read as one unit.")
    sequence = _by_history(unit, rows.attributes[operation] if operation else None)
    sequence = _usable(_without_references(sequence, rows, unit, serials, ledger), rows, ledger)
    order, starts = sequence.rows, sequence.starts()
    del sequence  # the next step is the peak of a large log's memory
    unit = look_up(unit, order[starts[:-1]])  # now for each history
    time, modes, attributes = side_by_side(
        len(rows),
        lambda: rows.time.take(order),
        lambda: finish_modes(rows.labels["mode"].take(order), ledger),
        lambda: {heading: labels.take(order) for heading, labels in rows.attributes.items()},
    )
    if len(order) < len(rows):
        attributes = {heading: tidy(labels) for heading, labels in attributes.items()}
    log = AttemptLog(starts, time, modes, serials, unit, attributes, operation, station)
    repair = repairs_before(rows.labels["repair"].take(order), log, ledger) if "repair" in rows.labels else None
    return replace(log, equipment=_equipment(rows, station), repair=repair, measurements=_measurements(rows, order))


def _equipment(rows: Rows, station: str | None) -> tuple[str, ...]:
    return tuple(name for name in rows.attributes if name == station or {"station", "equipment"} & {*meanings(name)})


def _measurements(rows: Rows, order: NDArray) -> Measurements | None:
    return Measurements(*(rows.numbers[role][order] for role in MEASURED)) if "value" in rows.numbers else None


def _without_references(sequence: _Sequence, rows: Rows, unit: NDArray, serials: pa.Array, ledger: Ledger) -> _Sequence:
    for reason, units in find_references(rows, unit, serials, unit[sequence.pairs[0]]).items():
        sequence = sequence.without(np.flatnonzero(np.isin(unit, units)[sequence.rows]), reason, rows, ledger)
        names = ", ".join(serials.take(units[:_LISTED]).to_pylist()) + " and others" * (len(units) > _LISTED)
        ledger.remarks.append(f"{reason}: the tests of {names} were set aside.")
    return sequence


def _by_history(unit: NDArray, operations: Labels | None) -> _Sequence:
    keys: NDArray = unit.astype(np.uint64)
    if operations:
        keys *= len(operations.names)
        keys += operations.codes.astype(np.uint64)
    history, order = sort_with_rows(keys)
    return _Sequence(order, history)


def _usable(sequence: _Sequence, rows: Rows, ledger: Ledger) -> _Sequence:
    """In order, without copies, tester statuses, or units whose first test is missing."""
    attempt, modes = _attempt_numbers(rows, sequence, ledger), rows.labels["mode"].codes
    sequence = _without_repeats(_in_order(sequence, rows, attempt, ledger), rows, attempt, ledger)
    sequence = sequence.without(_further_defects(sequence, rows, attempt), SAME_TEST, rows, ledger)
    if attempt is not None:
        sequence = sequence.without(_began_earlier(sequence, attempt), BEGAN_EARLIER, rows, ledger)
    if modes.min() == NO_VERDICT:
        sequence = sequence.without(np.flatnonzero(modes[sequence.rows] == NO_VERDICT), STATUS, rows, ledger)
    return sequence


def _further_defects(sequence: _Sequence, rows: Rows, attempt: NDArray | None) -> NDArray[np.intp]:
    """A test may write a row for each defect. They share a time and attempt, as a failure and its pass never do."""
    retests = sequence.retests
    now, before = sequence.pairs
    tied = _instants(rows, now) == _instants(rows, before)
    if attempt is not None:
        tied &= attempt[now] == attempt[before]
    if not tied.any() or (attempt is None and _have_dates_only(rows, now)):
        return retests[:0]
    mode, earlier = rows.labels["mode"].codes[now], rows.labels["mode"].codes[before]
    recovered = (earlier >= 0) & (mode == PASSED)
    if np.count_nonzero(recovered) < _RECOVERIES or tied[recovered].mean() > _SLIPS:
        return retests[:0]
    return retests[tied & (earlier >= 0) & (mode >= 0)]


def _began_earlier(sequence: _Sequence, attempt: NDArray) -> NDArray[np.intp]:
    """The places of the histories that do not start with attempt 1."""
    starts = sequence.starts()
    late = attempt[sequence.rows[starts[:-1]]] > 1
    if np.count_nonzero(late) > max(2, len(late) / 2):
        choices = (("Number each unit's tests by their order", (("attempt", UNUSED),)),)
        raise InputError(
            "Most units have no attempt 1: the first tests are missing, or the attempt column numbers something else. "
            "Export every attempt, or leave the attempt column out.",
            Question("columns", "Leave the attempt column out?", choices),
        )
    return np.flatnonzero(np.repeat(late, np.diff(starts)))


def _without_serials(rows: Rows, operation: str | None, station: str | None, ledger: Ledger) -> AttemptLog:
    ledger.remarks.append("There are no serial numbers, so every row counts as a unit and retests cannot be followed.")
    rows = rows.without(rows.labels["mode"].codes == NO_VERDICT, STATUS, ledger)
    if not len(rows):
        raise ledger.nothing_left()
    modes = finish_modes(rows.labels["mode"], ledger)
    starts, equipment = np.arange(len(rows) + 1), _equipment(rows, station)
    return AttemptLog(starts, rows.time, modes, None, None, rows.attributes, operation, station, equipment)


def _attempt_numbers(rows: Rows, sequence: _Sequence, ledger: Ledger) -> NDArray | None:
    """The attempt column, if it does number each unit's tests."""
    attempt = rows.numbers.get("attempt")
    if attempt is None or attempt.min() == 0:  # 0: one of the files has none
        return None
    retests = sequence.retests
    if not len(retests) and np.count_nonzero(attempt > 1) > max(2, _SLIPS * len(rows)):
        choices = (("Analyse the final results only", (("attempt", UNUSED),)),)
        raise InputError(
            "Each unit has one row, though many took several attempts: the earlier attempts are not in this log. "
            "Export every attempt, or leave the attempt column out to analyse the final results.",
            Question("columns", "The log holds only each unit's last attempt. Go on with that?", choices),
        )
    now, before = sequence.pairs
    differing = rows.labels["mode"].codes[now] != rows.labels["mode"].codes[before]
    if differing.any() and (attempt[now] == attempt[before]).all():
        ledger.remarks.append("The attempt column is the same on all of a unit's rows, so it was not used.")
        return None
    return attempt


def _instants(rows: Rows, chosen: NDArray) -> NDArray[np.int64]:
    if rows.untimed:
        return np.zeros(len(chosen), np.int64)
    ticks = rows.time.ticks[chosen]
    return ticks - rows.numbers["zone"][chosen].astype(np.int64) * 60_000 if "zone" in rows.numbers else ticks


def _have_dates_only(rows: Rows, chosen: NDArray) -> bool:
    return rows.time.kind == "dates" and not (rows.time.ticks[chosen] % DAY).any()


def _in_order(sequence: _Sequence, rows: Rows, attempt: NDArray | None, ledger: Ledger) -> _Sequence:
    """Sorts only the histories that are out of order, which in a log as the tester wrote it is none."""
    retests = sequence.retests
    now, before = sequence.pairs
    wait = _instants(rows, now) - _instants(rows, before)
    step = wait if attempt is None else np.where(attempt[now] == attempt[before], wait, attempt[now] - attempt[before])
    backwards = _ties_run_backwards(rows, now[step == 0], before[step == 0])
    if backwards and rows.untimed:
        ledger.remarks.append("The log has no times. It was read as newest first, as passes stand above failures.")
    unsorted = step <= 0 if backwards else step < 0
    if not unsorted.any():
        return sequence
    places = _places_of(sequence, retests[unsorted])
    chosen = sequence.rows[places]
    keys: list[NDArray] = [-chosen] if backwards else []  # the last key sorts first
    keys += [_instants(rows, chosen)] if attempt is None else [_instants(rows, chosen), attempt[chosen]]
    order = sequence.rows.copy()
    order[places] = chosen[np.lexsort([*keys, sequence.history[places]])]
    return replace(sequence, rows=order)


def _places_of(sequence: _Sequence, members: NDArray) -> NDArray[np.intp]:
    """Every place in the histories that these places belong to."""
    starts = sequence.starts()
    chosen = np.zeros(len(starts) - 1, bool)
    chosen[np.searchsorted(starts, members, "right") - 1] = True
    return np.flatnonzero(np.repeat(chosen, np.diff(starts)))


def _ties_run_backwards(rows: Rows, now: NDArray, before: NDArray) -> bool:
    """In a log written newest first, a unit's pass stands above its failure of the same minute or day."""
    passed = rows.labels["mode"].codes == PASSED if len(now) else np.zeros(0, bool)
    above, below = np.count_nonzero(passed[before] & ~passed[now]), np.count_nonzero(passed[now] & ~passed[before])
    if above <= below:
        return False
    if rows.untimed:
        return bool(above > _PASSES_ABOVE * (below + 1))
    steps = np.diff(rows.time.ticks)
    return bool(np.count_nonzero(steps < 0) > _STEPS_BACK * np.count_nonzero(steps > 0))


def _contents(rows: Rows, chosen: NDArray | slice) -> list[NDArray]:
    return [labels.codes[chosen] for labels in (rows.labels["mode"], *rows.shared_attributes())]


def _without_repeats(sequence: _Sequence, rows: Rows, attempt: NDArray | None, ledger: Ledger) -> _Sequence:
    """Identical rows are copies only where a retest would have had another attempt number or another time."""
    retests = sequence.retests
    now, before = sequence.pairs
    tied = _instants(rows, now) == _instants(rows, before)
    if not tied.any():
        return sequence
    if not (_numbers_every_test(rows, now, before, attempt) or _clock_tells_apart(rows, now, before, tied)):
        return sequence
    places = np.union1d(retests[tied], retests[tied] - 1)
    chosen = sequence.rows[places]
    same = groups(sequence.history[places], *_contents(rows, chosen), *([] if attempt is None else [attempt[chosen]]))
    return sequence.without(places[occurrence(same, _instants(rows, chosen)) > 0], REPEATED, rows, ledger)


def _numbers_every_test(rows: Rows, now: NDArray, before: NDArray, attempt: NDArray | None) -> bool:
    """A "Retest" column may only be a flag, the same on a unit's second and third tests."""
    if attempt is None:
        return False
    passed = rows.labels["mode"].codes == PASSED
    return attempt.max() != 2 or not np.any((attempt[now] == attempt[before]) & (passed[now] != passed[before]))


def _clock_tells_apart(rows: Rows, now: NDArray, before: NDArray, tied: NDArray[np.bool_]) -> bool:
    """Whether a unit's differing rows normally carry different times."""
    contents = zip(_contents(rows, now), _contents(rows, before), strict=True)
    differing = ~tied | np.logical_or.reduce([a != b for a, b in contents])
    if _have_dates_only(rows, now):
        # A unit can fail twice in a day, however seldom that is. Rows that were pasted twice repeat the passes too.
        repeated_passes = rows.labels["mode"].codes[now[~differing]] == PASSED
        if 2 * np.count_nonzero(repeated_passes) <= len(repeated_passes):
            return False
    if differing.any():
        return bool(np.mean(~tied[differing]) >= _NORMALLY)
    return rows.time.kind != "order" and len(np.unique(rows.time.ticks)) > _NORMALLY * (len(rows) - len(now)) > 1

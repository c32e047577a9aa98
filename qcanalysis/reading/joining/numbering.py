"""Logs of lines that each number their own units, so that one serial number names a different unit in each."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.columns import has_role
from qcanalysis.reading.joining.exports import Export, answer_for, common_grain, export_of_row
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import PASSED
from qcanalysis.reading.rows import Rows, groups

FIRST_ROWS = 100  # of each file are compared, as numbering that starts again shows at once
FEWEST_UNITS = 10  # fewer that pass in both files may well have been tested again


def with_own_numbering(rows: Rows, exports: Sequence[Export], ledger: Ledger) -> Rows:
    """Asks whether files in which the same serials pass hold the same units, and marks the serials if they do not.

    A unit that has passed is seldom tested again.
    """
    clashes = [] if rows.untimed else _clashes(rows, exports)
    if not clashes:
        return rows
    earlier, later = (exports[each] for each in clashes[0])
    answer = answer_for(max(earlier, later, key=lambda each: each.recency), exports)
    if answer == "replace":
        return rows
    apart = _marked(rows.serials, exports, clashes)
    if answer is None:
        raise _ask(earlier.name, later.name, rows.serials, apart)
    ledger.remarks.append("Where files use the same serial numbers for different units, #2, #3... tells them apart.")
    return replace(rows, serials=apart)


def _clashes(rows: Rows, exports: Sequence[Export]) -> list[tuple[int, int]]:
    """The pairs of files that begin with mostly the same units passing at the same operation, but at other times."""
    assert rows.serials is not None
    places = np.concatenate([range(each.rows.start, each.rows.stop)[:FIRST_ROWS] for each in exports])
    places = places[rows.labels["mode"].codes[places] == PASSED]
    if len(places) < 2 * FEWEST_UNITS:
        return []
    operations = [labels.codes[places] for heading, labels in rows.attributes.items() if has_role(heading, exports)]
    unit, export = groups(number_units(rows.serials.take(places))[0], *operations), export_of_row(exports, places)
    repeated = len(unit) - (unit.max() + 1)
    if repeated < FEWEST_UNITS:
        return []
    units = _in_common(unit, export, len(exports))
    copies = _in_common(groups(unit, rows.time.ticks[places] // common_grain(exports)), export, len(exports))
    in_smaller_file = np.minimum.outer(units.diagonal(), units.diagonal())
    enough = np.maximum(in_smaller_file / 2, FEWEST_UNITS)
    return [(int(one), int(other)) for one, other in np.argwhere(np.triu(units - copies >= enough, 1))]


def _in_common(value: NDArray, export: NDArray, exports: int) -> NDArray:
    """For each pair of files, how many different values both have."""
    from scipy.sparse import csr_array  # slow to import, and seldom reached

    has = csr_array((np.ones(len(value), np.int32), (export, value)), (exports, value.max() + 1)).sign()
    return (has @ has.T).toarray()


def _marked(serials: pa.Array, exports: Sequence[Export], clashes: Sequence[tuple[int, int]]) -> pa.Array:
    """Adds " #2", " #3"... to a file's serials: the first mark that none of the files it clashes with has."""
    marks = np.zeros(len(exports), np.intp)
    earlier: dict[int, list[int]] = {}
    for one, other in clashes:
        earlier.setdefault(other, []).append(one)
    for export, others in sorted(earlier.items()):
        marks[export] = np.setdiff1d(np.arange(len(others) + 1), marks[others])[0]
    suffixes = pa.array(["", *(f" #{mark + 2}" for mark in range(marks.max()))], serials.type)
    sizes = [export.size for export in exports]
    return pc.binary_join_element_wise(serials, suffixes.take(np.repeat(marks, sizes)), pa.scalar("", serials.type))


def _ask(one: str, other: str, together: pa.Array, apart: pa.Array) -> InputError:
    choices = (
        (f"Different units: add them up ({len(number_units(apart)[1]):,} units)", "add"),
        (f"The same units, tested again ({len(number_units(together)[1]):,} units)", "replace"),
    )
    return InputError(
        f"Most serial numbers that pass in {one} pass again in {other}, at other times. They could be the same units, "
        "or come from lines that number their units alike. Say which.",
        Question("overlap", "Do these files hold the same units?", choices),
    )

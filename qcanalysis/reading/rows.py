"""Usable rows on their way to becoming records, and the joining of several tables' rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading.attributes import read_attributes
from qcanalysis.reading.cells.labels import BLANK, join_labels, tidy
from qcanalysis.reading.cells.timeline import Times
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.parallel import side_by_side
from qcanalysis.reading.records import Labels, Timeline
from qcanalysis.reading.roles.plan import MEASURED
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import fold

REPEATED = "Repeated row"


@dataclass(frozen=True, eq=False)
class Rows:
    ids: NDArray  # in the ledger
    files: NDArray  # the same number for the rows of one sheet, rising
    time: Timeline
    attributes: Mapping[str, Labels]
    numbers: Mapping[str, NDArray] = field(default_factory=dict)
    labels: Mapping[str, Labels] = field(default_factory=dict)
    serials: pa.Array | None = None
    partial: frozenset[str] = frozenset()  # the attributes, folded, that some of the files lack

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, rows: NDArray | slice) -> "Rows":
        serials, time, attributes, labels = side_by_side(
            len(self),
            lambda: self.serials and _take_texts(self.serials, rows),
            lambda: self.time.take(rows),
            lambda: {heading: labels.take(rows) for heading, labels in self.attributes.items()},
            lambda: {name: labels.take(rows) for name, labels in self.labels.items()},
        )
        return replace(
            self,
            ids=self.ids[rows],
            files=self.files[rows],
            time=time,
            attributes=attributes,
            numbers={name: values[rows] for name, values in self.numbers.items()},
            labels=labels,
            serials=serials,
        )

    def shared_attributes(self) -> list[Labels]:
        return [labels for heading, labels in self.attributes.items() if fold(heading) not in self.partial]

    def without(self, rows: NDArray[np.bool_], reason: str, ledger: Ledger) -> "Rows":
        ledger.set_aside(self.ids[rows], reason)
        return self.take(~rows) if rows.any() else self

    @property
    def untimed(self) -> bool:
        return self.time.kind == "order" and not self.time.names


def _take_texts(texts: pa.Array, rows: NDArray | slice) -> pa.Array:
    if isinstance(rows, slice):
        return texts[rows]
    return texts.filter(rows) if rows.dtype == bool else texts.take(rows)


def usable_rows(table: Table, keep: NDArray[np.bool_], times: Times, ledger: Ledger, whole: Rows) -> Rows:
    """`whole` has every row of the table last entered in the ledger, and no time yet."""
    if not keep.any():
        raise ledger.nothing_left()
    kept = np.count_nonzero(keep)
    rows, chosen = whole, slice(kept) if keep[:kept].all() else keep  # a slice leaves out a footer without a copy
    if kept < len(keep):
        rows = whole.take(chosen)
        attributes = {heading: tidy(labels) for heading, labels in rows.attributes.items()}
        rows = replace(rows, attributes=attributes)
    blank = {h for h, labels in rows.attributes.items() if labels.names == (BLANK,) and h not in table.roles.values()}
    rows = replace(rows, attributes={h: labels for h, labels in rows.attributes.items() if h not in blank})
    return replace(rows, time=times.timeline(chosen, rows.attributes, rows.files))


def all_rows(table: Table, ledger: Ledger) -> Rows:
    """To be called before the table is entered in the ledger."""
    ids = np.arange(ledger.next_id, ledger.next_id + len(table), dtype=np.int32)
    firsts = (ledger.next_id + table.starts[:-1]).astype(np.int32)
    files = np.broadcast_to(firsts, len(table)) if len(firsts) == 1 else np.repeat(firsts, np.diff(table.starts))
    return Rows(
        ids, files, Timeline("order", np.broadcast_to(np.int64(0), len(table))), read_attributes(table, ledger.remarks)
    )


def join(parts: Sequence[Rows]) -> Rows:
    """A column that only some tables have is blank, or 0, in the others."""
    if len(parts) == 1:
        return parts[0]
    if len({part.serials is None for part in parts}) > 1:
        raise InputError("Some of these logs have serial numbers and some do not. Analyse them separately.")
    names = dict.fromkeys(name for part in parts for name in part.numbers)
    headings = [frozenset(map(fold, part.attributes)) for part in parts]
    return Rows(
        np.concatenate([part.ids for part in parts]),
        np.concatenate([part.files for part in parts]),
        _join_times([part.time for part in parts]),
        _join_columns(parts, [part.attributes for part in parts]),
        {name: np.concatenate([part.numbers.get(name, _absent(name, part)) for part in parts]) for name in names},
        _join_columns(parts, [part.labels for part in parts]),
        parts[0].serials and pa.concat_arrays([part.serials for part in parts]),
        frozenset.union(*headings) - frozenset.intersection(*headings),
    )


def _absent(name: str, part: Rows) -> NDArray:
    return np.full(len(part), np.nan if name in MEASURED else 0)


def _join_columns(parts: Sequence[Rows], columns: Sequence[Mapping[str, Labels]]) -> dict[str, Labels]:
    folded = [{fold(heading): labels for heading, labels in each.items()} for each in columns]
    headings = {fold(heading): heading for each in reversed(columns) for heading in each}
    blanks = [Labels(np.zeros(len(part), np.int16), (BLANK,)) for part in parts]
    return {
        heading: join_labels([each.get(key, blank) for each, blank in zip(folded, blanks, strict=True)])
        for key, heading in headings.items()
    }


def _join_times(times: Sequence[Timeline]) -> Timeline:
    if len({(time.kind, bool(time.names)) for time in times}) > 1:
        raise InputError("These files cannot be joined, as only some of them have dates. Analyse them separately.")
    if times[0].kind != "order":
        return Timeline(times[0].kind, np.concatenate([time.ticks for time in times]))
    starts = np.cumsum([0, *(time.ticks.max() + 1 for time in times)])
    ticks = np.concatenate([time.ticks + start for time, start in zip(times, starts, strict=False)])
    return Timeline("order", ticks, tuple(name for time in times for name in time.names))


def groups(*keys: NDArray) -> NDArray[np.intp]:
    """A number from 0 for each row, the same where all the keys are."""
    order, is_new = _sorted_by(keys)
    numbers = np.empty(len(order), np.intp)
    numbers[order] = is_new.cumsum()
    return numbers


def occurrence(*keys: NDArray) -> NDArray[np.intp]:
    """How many earlier rows have the same keys."""
    order, is_new = _sorted_by(keys)
    places, earlier = np.arange(len(order)), np.empty(len(order), np.intp)
    earlier[order] = places - np.maximum.accumulate(places * is_new)
    return earlier


def _sorted_by(keys: Sequence[NDArray]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The rows in a stable order, and where in that order a key differs from the row before."""
    order = np.lexsort(keys[::-1])
    is_new = np.zeros(len(order), bool)
    for key in keys:
        ordered = key[order]
        is_new[1:] |= ordered[1:] != ordered[:-1]
    return order, is_new

"""The tests of a log that were made at times which several files cover, and which of them read alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import BLANK
from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.joining.columns import has_role, is_steady, names_the_line, shared_columns
from qcanalysis.reading.joining.exports import Export, common_grain, export_of_row, share_a_clock, share_seconds
from qcanalysis.reading.records import DAY, PASSED, Labels
from qcanalysis.reading.rows import Rows, groups
from qcanalysis.reading.vocabulary import fold

_PASSING_TWICE = 0.1  # of the passes that two files share, at most so many are second tests and no copies


@dataclass(frozen=True, eq=False)
class SharedTests:
    """Each array has a value for each of `places`."""

    rows: Rows
    exports: Sequence[Export]
    places: NDArray[np.intp]  # in `rows`, rising
    export: NDArray[np.intp]
    unit: NDArray
    occasion: NDArray[np.intp]  # the same for one unit's tests at one time, operation, station and attempt
    content: NDArray[np.intp]  # the same for those of them that also have the same result and labels

    @cached_property
    def time(self) -> NDArray[np.int64]:
        """Rounded as in the coarsest file."""
        return self.rows.time.ticks[self.places] // common_grain(self.exports)

    @cached_property
    def spans(self) -> NDArray[np.int64]:
        """The first and last time of each export, likewise."""
        return np.array([(export.first, export.last) for export in self.exports]) // common_grain(self.exports)

    @cached_property
    def passed(self) -> NDArray[np.bool_]:
        return self.rows.labels["mode"].codes[self.places] == PASSED

    @cached_property
    def recency(self) -> NDArray[np.intp]:
        """For each export its rank, from the oldest."""
        return np.argsort(sorted(range(len(self.exports)), key=lambda each: self.exports[each].recency))

    @cached_property
    def latest_export(self) -> NDArray[np.intp]:
        """The most recent export that has a test on the same occasion."""
        latest = np.zeros(self.occasion.max() + 1, np.intp)
        np.maximum.at(latest, self.occasion, self.recency[self.export])
        return np.argsort(self.recency)[latest[self.occasion]]

    def of_export(self, export: int) -> NDArray[np.intp]:
        return np.arange(*np.searchsorted(self.export, [export, export + 1]))


def find_shared_tests(rows: Rows, places: NDArray, exports: Sequence[Export]) -> SharedTests | None:
    """None if no unit at `places` is in two files, as in the logs of different lines."""
    assert rows.serials is not None
    if not len(places):
        return None
    unit, export = number_units(rows.serials.take(places))[0], export_of_row(exports, places)
    first_export = export[np.unique(unit, return_index=True)[1]]
    in_several = np.isin(unit, unit[export != first_export[unit]])
    if not in_several.any():
        return None
    # Only these need comparing. Each of the other rows gets a number of its own.
    occasion, content = (np.arange(len(places)) + len(places) for _ in range(2))
    occasion[in_several] = _occasions(rows, places[in_several], unit[in_several], exports)
    content[in_several] = _contents(rows, places[in_several], occasion[in_several], exports)
    return SharedTests(rows, exports, places, export, unit, occasion, content)


def numbers_attempts(rows: Rows) -> bool:
    return "attempt" in rows.numbers and rows.numbers["attempt"].min() > 0  # 0 where one of the files has none


def _compared_columns(rows: Rows, exports: Sequence[Export]) -> list[str]:
    """No unit is on two testers in one second. With seconds, another station is a correction or a new name."""
    stations = {export.station for export in exports} if share_seconds(exports) else set()
    return [heading for heading in shared_columns(rows) if fold(heading) not in stations]


def _occasions(rows: Rows, places: NDArray, unit: NDArray, exports: Sequence[Export]) -> NDArray[np.intp]:
    with_roles = [heading for heading in _compared_columns(rows, exports) if has_role(heading, exports)]
    keys = [unit, *(rows.attributes[heading].codes[places] for heading in with_roles)]
    if numbers_attempts(rows):
        keys.append(rows.numbers["attempt"][places])
    if rows.untimed:
        return groups(*keys)
    ticks, grain = rows.time.ticks[places], common_grain(exports)
    cut_short = groups(*keys, ticks // grain)
    if grain == DAY or not (ticks % grain).any():
        return cut_short
    # A file that has lost its seconds, or their fractions, may have rounded them. Then more tests match that way.
    return min(cut_short, groups(*keys, (ticks + grain // 2) // grain), key=np.max)


def _contents(rows: Rows, places: NDArray, occasion: NDArray, exports: Sequence[Export]) -> NDArray[np.intp]:
    modes = rows.labels["mode"].codes[places]
    passed = modes == PASSED

    def tells_tests_apart(heading: str) -> bool:
        """The line always does. Without a clock, so does the shift or any other label that varies within a file."""
        if names_the_line(rows, heading, exports):
            return True
        if share_a_clock(exports) or is_steady(rows, heading, exports):
            return False
        return not _is_numbered_by_export(rows.attributes[heading].take(places[passed]), occasion[passed])

    telling = filter(tells_tests_apart, _compared_columns(rows, exports))
    return groups(occasion, modes, *(rows.attributes[heading].codes[places] for heading in telling))


def _is_numbered_by_export(labels: Labels, occasion: NDArray) -> bool:
    """Given the passes: a unit seldom passes twice in a day, so a number that differs between them is the export's."""
    are_numbers = all(any(map(str.isdigit, name)) for name in labels.names if name != BLANK)
    if not (len(occasion) and are_numbers):
        return False
    occasions = len(np.unique(occasion))
    repeated = len(occasion) - occasions
    with_another_number = groups(occasion, labels.codes).max() + 1 - occasions
    return bool(with_another_number > _PASSING_TWICE * repeated)

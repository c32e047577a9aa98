"""Which columns say what a row is of, so that rows that differ in them are never copies.

The others may change from one export to the next, as a report's name, a status or a running number does.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.exports import Export, export_of_row
from qcanalysis.reading.rows import Rows, groups
from qcanalysis.reading.vocabulary import fold, names_samples

_ROUTINELY = 0.1  # of the samples; a running number splits the odd one by changing in the middle of it


def shared_columns(rows: Rows) -> list[str]:
    """Those that all the files have."""
    return [heading for heading in rows.attributes if fold(heading) not in rows.partial]


def has_role(heading: str, exports: Sequence[Export]) -> bool:
    return any(fold(heading) in export.has_roles for export in exports)


def is_steady(rows: Rows, heading: str, exports: Sequence[Export]) -> bool:
    """Whether each file has one value in it."""
    return all(np.ptp(rows.attributes[heading].codes[export.rows]) == 0 for export in exports)


def names_the_line(rows: Rows, heading: str, exports: Sequence[Export]) -> bool:
    """A known column, such as line or machine, with one value in each file or no value in two."""
    if not names_samples(heading):
        return False
    values = (np.unique(rows.attributes[heading].codes[export.rows]) for export in exports)
    return is_steady(rows, heading, exports) or np.bincount(np.concatenate(list(values))).max() == 1


def telling_columns(
    rows: Rows, places: NDArray, period: NDArray, counts: Sequence[NDArray], exports: Sequence[Export]
) -> list[str]:
    """Also those that a file needs to tell its own rows apart. `period` and `counts` are of the rows at `places`."""
    codes = {heading: rows.attributes[heading].codes[places] for heading in shared_columns(rows)}
    telling = [heading for heading in codes if has_role(heading, exports) or names_the_line(rows, heading, exports)]
    key, export = groups(period, *(codes[heading] for heading in telling)), export_of_row(exports, places)
    samples, copied = groups(export, key), _has_twin(export, key, counts)
    for heading in sorted(codes, key=lambda each: (not names_samples(each), len(rows.attributes[each].names))):
        if samples.max() + 1 == len(places):
            break
        finer = groups(samples, codes[heading])
        is_needed = finer.max() - samples.max() > _ROUTINELY * samples.max()
        if is_needed and not _is_renumbered(codes[heading], copied, export, key, counts):
            telling, samples = [*telling, heading], finer
    return telling


def _is_renumbered(codes: NDArray, copied: NDArray, export: NDArray, key: NDArray, counts: Sequence[NDArray]) -> bool:
    """Where two files have the same totals for several periods, a column that means something divides them alike."""
    if len(np.unique(key[copied])) < 2:
        return False
    alike = _has_twin(export[copied], groups(key[copied], codes[copied]), [values[copied] for values in counts])
    return bool(alike.mean() < 0.5)


def _has_twin(export: NDArray, key: NDArray, counts: Sequence[NDArray]) -> NDArray[np.bool_]:
    """For each row, whether another file has the same totals for its key."""
    _, first, cell = np.unique(export * len(key) + key, return_index=True, return_inverse=True)
    totals = groups(key[first], *(np.bincount(cell, values) for values in counts))
    return (np.bincount(totals) > 1)[totals][cell]

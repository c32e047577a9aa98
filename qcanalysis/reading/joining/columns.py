"""Which columns say what a row is of, so that rows that differ in them are never copies.

The others may change from one export to the next, as a report's name, a status or a running number does.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.exports import Export, export_of_row
from qcanalysis.reading.rows import Rows, groups
from qcanalysis.reading.vocabulary import fold, names_samples

# A column is needed if it splits this share of a file's samples. A running number splits only the odd one, by
# changing in the middle of it.
_ROUTINELY_SPLIT = 0.1


def shared_columns(rows: Rows) -> list[str]:
    """The columns of labels that all the files have."""
    return [heading for heading in rows.attributes if fold(heading) not in rows.partial]


def has_role(heading: str, exports: Sequence[Export]) -> bool:
    return any(fold(heading) in export.role_headings for export in exports)


def is_steady(rows: Rows, heading: str, exports: Sequence[Export]) -> bool:
    """Whether each file has one value in it."""
    return all(np.ptp(rows.attributes[heading].codes[export.rows]) == 0 for export in exports)


def names_the_line(rows: Rows, heading: str, exports: Sequence[Export]) -> bool:
    """Whether it is a known column, such as line or machine, with one value in each file or no value in two."""
    if not names_samples(heading):
        return False
    if is_steady(rows, heading, exports):
        return True
    values = [np.unique(rows.attributes[heading].codes[export.rows]) for export in exports]
    return bool(np.bincount(np.concatenate(values)).max() == 1)


def telling_columns(
    rows: Rows, places: NDArray, period: NDArray, counts: Sequence[NDArray], exports: Sequence[Export]
) -> list[str]:
    """The columns that have a role or name the line, and those that a file needs to tell its own samples apart.

    `period` and `counts` are of the rows at `places`.
    """
    codes = {heading: rows.attributes[heading].codes[places] for heading in shared_columns(rows)}
    telling = [heading for heading in codes if has_role(heading, exports) or names_the_line(rows, heading, exports)]
    key, export = groups(period, *(codes[heading] for heading in telling)), export_of_row(exports, places)
    samples, copied = groups(export, key), _has_twin(export, key, counts)
    likeliest_first = sorted(codes, key=lambda each: (not names_samples(each), len(rows.attributes[each].names)))
    for heading in likeliest_first:
        if samples.max() + 1 == len(places):  # every row is a sample of its own
            break
        finer = groups(samples, codes[heading])
        is_needed = finer.max() - samples.max() > _ROUTINELY_SPLIT * samples.max()
        if is_needed and not _is_renumbered(codes[heading], copied, export, key, counts):
            telling.append(heading)
            samples = finer
    return telling


def _is_renumbered(codes: NDArray, copied: NDArray, export: NDArray, key: NDArray, counts: Sequence[NDArray]) -> bool:
    """Whether files with the same totals for several periods mostly divide them differently by this column."""
    if len(np.unique(key[copied])) < 2:
        return False
    alike = _has_twin(export[copied], groups(key[copied], codes[copied]), [values[copied] for values in counts])
    return bool(alike.mean() < 0.5)


def _has_twin(export: NDArray, key: NDArray, counts: Sequence[NDArray]) -> NDArray[np.bool_]:
    """For each row, whether another file has the same totals for its key."""
    _, first, total_of_row = np.unique(groups(export, key), return_index=True, return_inverse=True)
    totals = groups(key[first], *(np.bincount(total_of_row, values) for values in counts))
    return (np.bincount(totals) > 1)[totals][total_of_row]

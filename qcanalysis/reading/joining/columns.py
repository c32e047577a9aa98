"""Which columns say what a row is of, so that rows that differ in them are never copies.

The others may change from one export to the next, as a report's name, a status or a running number does.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.exports import Export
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


def telling_columns(rows: Rows, places: NDArray, samples: NDArray, exports: Sequence[Export]) -> list[str]:
    """Also those that a file needs to tell its own rows apart. `samples` numbers the periods of each file."""
    shared = shared_columns(rows)
    telling = [heading for heading in shared if has_role(heading, exports) or names_the_line(rows, heading, exports)]
    samples = groups(samples, *(rows.attributes[heading].codes[places] for heading in telling))
    for heading in sorted(shared, key=lambda each: (not names_samples(each), len(rows.attributes[each].names))):
        if samples.max() + 1 == len(places):
            break
        finer = groups(samples, rows.attributes[heading].codes[places])
        if finer.max() - samples.max() > _ROUTINELY * samples.max():
            telling, samples = [*telling, heading], finer
    return telling

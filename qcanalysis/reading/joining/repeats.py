"""An old export that comes to a saved line again, renamed or saved anew, must not undo the corrections made since."""

from collections.abc import Sequence

import numpy as np

from qcanalysis.reading.joining.exports import MINUTE, Export
from qcanalysis.reading.rows import Rows


def find_repeats(rows: Rows, exports: Sequence[Export]) -> set[Export]:
    """The files whose rows are those of a file from an earlier delivery, or its first ones if that has grown.

    A file that was changed and then changed back under its own name is no repeat, as it says something new.
    """
    repeats: set[Export] = set()
    by_start: dict[int, list[Export]] = {}
    for export in sorted(exports, key=lambda each: each.recency):
        earlier = by_start.setdefault(export.first // MINUTE, [])
        last_edition = [each for each in earlier if each.name == export.name][-1:]
        if any(_repeats(rows, export, each) for each in last_edition or earlier):
            repeats.add(export)
        earlier.append(export)
    return repeats


def _repeats(rows: Rows, later: Export, earlier: Export) -> bool:
    if later.origin.delivery == earlier.origin.delivery or later.size > earlier.size or rows.time.kind != "dates":
        return False
    new, old = later.rows, slice(earlier.rows.start, earlier.rows.start + later.size)
    columns = [*rows.numbers.values(), *(labels.codes for labels in (*rows.labels.values(), *rows.attributes.values()))]
    return (
        np.array_equal(rows.time.ticks[new] // MINUTE, rows.time.ticks[old] // MINUTE)
        and all(np.array_equal(column[new], column[old], equal_nan=True) for column in columns)
        and (rows.serials is None or rows.serials[new].equals(rows.serials[old]))
    )

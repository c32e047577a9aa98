"""Other slices that hold nearly the same units as a problem, so that the data cannot tell them apart."""

from collections.abc import Iterator

import numpy as np

from qcanalysis.problems.cells import Cells, Mask
from qcanalysis.problems.problem import Where

_ALIKE = 0.85  # of the units in either of two slices, that are in both
_MOST_VALUES = 3  # more would be no name to give anyone


def slices_alike(cells: Cells, where: Where, during: Mask) -> tuple[Where, ...]:
    inside = cells.inside(where)
    others = [heading for heading in cells.headings if heading not in dict(where)]
    alike = [found for heading in others for found in _same_units(cells, heading, inside & during, during)]
    if len(where) == 1:
        lasting = [heading for heading in others if heading in cells.lasting_headings]
        alike += [where + found for heading in lasting for found in _only_value(cells, heading, inside, during)]
    return tuple(alike)


def _same_units(cells: Cells, heading: str, chosen: Mask, during: Mask) -> Iterator[Where]:
    """The few values of another column that make up the chosen units, and little else."""
    column = cells.columns[heading]
    shared, all_units = (np.bincount(column.codes, cells.inspected * part) for part in (chosen, during))
    members = np.flatnonzero(shared > all_units / 2)
    in_either = shared.sum() + (all_units - shared)[members].sum()
    few = len(members) <= min(_MOST_VALUES, cells.count_values(heading) - 1)
    if few and shared[members].sum() >= _ALIKE * in_either:
        yield ((heading, tuple(column.names[code] for code in members)),)


def _only_value(cells: Cells, heading: str, inside: Mask, during: Mask) -> Iterator[Where]:
    """A machine that ran one product while it was bad, and others the rest of the time, may be bad only at that."""
    column = cells.columns[heading]
    meanwhile, ever = (np.bincount(column.codes, cells.inspected * part) for part in (inside & during, inside))
    code = int(meanwhile.argmax())
    if meanwhile[code] >= _ALIKE * meanwhile.sum() and ever[code] < _ALIKE * ever.sum():
        yield ((heading, (column.names[code],)),)

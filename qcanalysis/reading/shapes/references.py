"""Serial numbers that are no product: units kept for checking the tester, and what is typed when there is no label."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.records import DAY, PASSED
from qcanalysis.reading.rows import Rows
from qcanalysis.reading.vocabulary import SPELLINGS

REFERENCE = "Reference unit"
PLACEHOLDER = "Placeholder for a serial number"
_NAMED = rf"(?i)(^|[^\pL])({'|'.join(SPELLINGS['references'])})(unit|board|sample)?($|[^\pL])"
_TYPED = r"(?i)^\pL{0,3}[-_]?(0+|1{4,}|9{4,}|x+|0?123(4(5(6(7(8(90?)?)?)?)?)?)?|none|na|n\.a\.|tbd)$"
_OFTEN = 3  # tests. A real unit may happen to be number 1111
_AGAIN_AND_AGAIN = 10  # tests, and several times what others get
_OCCASIONS = 5  # passes or days. A faulty unit on a technician's bench has neither
_RARE = 0.05  # of the units. More such names are the plant's way of numbering


def find_references(rows: Rows, unit: NDArray, serials: pa.Array, retested: NDArray) -> dict[str, NDArray]:
    """The units to set aside, by reason. `unit` is each row's, and `retested` each retest's."""
    if not len(retested):
        return {}
    units, retests = np.unique(retested, return_counts=True)
    usual = 1 + np.quantile(retests, 1 - _RARE * len(serials) / len(units)) if len(units) > _RARE * len(serials) else 1
    often = units[retests + 1 >= max(_OFTEN, usual + 1)]
    names = serials.take(often)
    typed, named = (pc.match_substring_regex(names, each).to_numpy(zero_copy_only=False) for each in (_TYPED, _NAMED))
    if named.any() and pc.mean(pc.match_substring_regex(serials[:10_000], _NAMED)).as_py() > 4 * _RARE:
        named = np.zeros(len(often), bool)
    busy = units[retests + 1 >= max(_AGAIN_AND_AGAIN, 4 * usual)]
    placeholders = _passing(often[typed], rows, unit, 2)
    references = np.union1d(
        often[named], np.union1d(_passing(busy, rows, unit, _OCCASIONS * usual), _lasting(busy, rows, unit))
    )
    found = {PLACEHOLDER: placeholders, REFERENCE: np.setdiff1d(references, placeholders)}
    return {reason: each for reason, each in found.items() if len(each)}


def _passing(units: NDArray, rows: Rows, unit: NDArray, times: float) -> NDArray:
    if not len(units):
        return units
    found, passes = np.unique(unit[np.isin(unit, units) & (rows.labels["mode"].codes == PASSED)], return_counts=True)
    return found[passes >= times]


def _lasting(units: NDArray, rows: Rows, unit: NDArray) -> NDArray:
    if not len(units) or rows.time.kind != "dates":
        return units[:0]
    chosen = np.isin(unit, units)
    visits = np.unique(np.column_stack([unit[chosen], rows.time.ticks[chosen] // DAY]), axis=0)
    found, days = np.unique(visits[:, 0], return_counts=True)
    return found[days >= _OCCASIONS].astype(units.dtype)

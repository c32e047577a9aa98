"""Serial numbers that are no product: units kept for checking the tester, and what is typed when there is no label."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.parallel import side_by_side
from qcanalysis.reading.records import DAY, PASSED
from qcanalysis.reading.rows import Rows
from qcanalysis.reading.vocabulary import SPELLINGS

REFERENCE = "Reference unit"
PLACEHOLDER = "Placeholder for a serial number"
_WORD = rf"({'|'.join(SPELLINGS['references'])})(unit|board|sample)?"
_NAMED = rf"(?i)(^|[^\pL]){_WORD}($|[^\pL])"
_PLAINLY_NAMED = rf"(?i)(^|[^\pL\d]){_WORD}\d*($|[^\pL\d])"  # a random serial such as 7CAL9X2 spells a word by chance
_PRODUCT_WORD = rf"(?i)({'|'.join(SPELLINGS['products_too'])})($|[^\pL])"
_RUNNING_NUMBER = r"\d{3}"
_TYPED = r"(?i)^\pL{0,3}[-_]?(0+|1{4,}|9{4,}|x+|0?123(4(5(6(7(8(90?)?)?)?)?)?)?|none|na|n\.a\.|tbd)$"
_OFTEN = 3  # tests. A real unit may happen to be number 1111
_AGAIN_AND_AGAIN = 10  # tests, and several times what others get
_OCCASIONS = 5  # passes or days. A faulty unit on a technician's bench has neither
_TOP = 0.05  # of the units. The others show how many tests are usual
_HANDFUL = 10  # more units with such a name, each tested once or twice, are a product called Gold or Master
_NUMBERING = 0.2  # of the units. More with such a name are the plant's way of numbering
_FIRST_UNITS = 10_000  # enough to show the way of numbering
_FAR_MORE = 4  # times the tests that other units get
_SEARCHED = 100_000  # units. In a larger log, reading every name would take too long for the one or two that it finds


def find_references(rows: Rows, unit: NDArray, serials: pa.Array, retested: NDArray) -> dict[str, NDArray]:
    """The units to set aside, by reason. `unit` is each row's, and `retested` each retest's."""
    units, retests = np.unique(retested, return_counts=True)
    usual = _usual_tests(retests, len(serials))
    often = units[retests + 1 >= max(_OFTEN, usual + 1)]
    busy = units[retests + 1 >= max(_AGAIN_AND_AGAIN, _FAR_MORE * usual)]
    typed, named = side_by_side(
        len(rows), lambda: often[_match(serials.take(often), _TYPED)], lambda: _named(serials, often, rows, unit)
    )
    placeholders = _passing(typed, rows, unit, times=2)
    by_use = np.union1d(_passing(busy, rows, unit, times=_OCCASIONS * usual), _lasting(busy, rows, unit))
    references = np.union1d(named, by_use)
    found = {PLACEHOLDER: placeholders, REFERENCE: np.setdiff1d(references, placeholders)}
    return {reason: each for reason, each in found.items() if len(each)}


def _usual_tests(retests: NDArray, units: int) -> float:
    """The most that a unit gets, the busiest aside. `retests` has a count for each unit that had any."""
    busiest = _TOP * units
    return 1 + float(np.quantile(retests, 1 - busiest / len(retests))) if len(retests) > busiest else 1


def _match(serials: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(serials, pattern).to_numpy(zero_copy_only=False)


def _named(serials: pa.Array, often: NDArray, rows: Rows, unit: NDArray) -> NDArray:
    """The units with a name such as GOLDEN or REF-01. `often` are those tested more than is usual.

    A name such as WATCH-GOLD-0412 or 7CAL9X2 may be a product's, so that unit must also pass again and again.
    """
    named = often[_match(serials.take(often), _NAMED)]
    searched = np.flatnonzero(_match(serials, _PLAINLY_NAMED)) if len(serials) <= _SEARCHED else named
    names = serials.take(searched)
    like_a_product = _match(names, _PRODUCT_WORD) & _match(names, _RUNNING_NUMBER)
    plainly = searched[_match(names, _PLAINLY_NAMED) & ~like_a_product]
    named = np.union1d(_passing(named, rows, unit, times=2), plainly if len(searched) <= _HANDFUL else plainly[:0])
    is_numbering = len(named) and _match(serials[:_FIRST_UNITS], _NAMED).mean() > _NUMBERING
    return named[:0] if is_numbering else named


def _passing(units: NDArray, rows: Rows, unit: NDArray, times: float) -> NDArray:
    if not len(units):
        return units
    found, passes = np.unique(unit[np.isin(unit, units) & (rows.labels["mode"].codes == PASSED)], return_counts=True)
    return found[passes >= times]


def _lasting(units: NDArray, rows: Rows, unit: NDArray) -> NDArray:
    """Those tested on many different days."""
    if not len(units) or rows.time.kind != "dates":
        return units[:0]
    chosen = np.isin(unit, units)
    visits = np.unique(np.column_stack([unit[chosen], rows.time.ticks[chosen] // DAY]), axis=0)
    found, days = np.unique(visits[:, 0], return_counts=True)
    return found[days >= _OCCASIONS].astype(units.dtype)

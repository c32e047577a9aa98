"""Which columns can be a cause, and as many of them as can be searched together."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.inspections import Inspections
from qcanalysis.problems.cells import MOST_COMBINATIONS, Cells, gather_cells
from qcanalysis.problems.comparison import compare
from qcanalysis.reading.records import AttemptLog
from qcanalysis.reading.vocabulary import COUNT_ROLES, heading_words, meanings, names_samples

FEW_CELLS = 30_000  # up to this many, every column is searched
MOST_CELLS = 250_000  # up to this many, those that show something on their own
_TELLING = 8.0  # the log-likelihood ratio at which a column shows something

_NUMBER = re.compile(r"[-+]?[\d.,]+\s?%?")
_NAMING_WORDS = {"id", "no", "nr", "number", "code"}
_FEW_NUMBERS = 12  # values that run from 1 up to no more than this are taken for the numbers of machines
_ALWAYS = 0.95  # the defect rate of a value that only defective units get
_OFTEN = 1 / 3  # of the periods with defects, in which such a value must occur; in fewer it may be a true disaster
_NO_GAP = 0.5  # standard deviations between two groups of rates, within which a rule must have parted them


def gather_suspects(inspections: Inspections, counts: Counts) -> Cells:
    """Cells by the columns that could be a cause, the most telling first where there are too many to search fully."""
    named = [
        heading
        for heading, column in inspections.groupings.items()
        if not is_quantity(heading, column.names, len(column.codes))
    ]
    operation, equipment = log_headings(inspections)
    groups = list(_packs(inspections, named))
    packs = [gather_cells(inspections, counts, group, by_mode=len(groups) == 1) for group in groups]
    pack_of = {
        heading: cells
        for cells in packs
        for heading in cells.columns
        if cells.count_values(heading) > 1 and (heading in equipment or not restates_result(cells, heading, counts))
    }
    if len(packs) == 1 and (len(packs[0]) <= FEW_CELLS or len(named) == 1):
        return packs[0].only(list(pack_of))
    scores = {heading: _score(cells, heading) for heading, cells in pack_of.items()}
    ranked = sorted(scores, key=lambda heading: (heading != operation, -scores[heading]))
    return _gather_best(inspections, counts, {heading: scores[heading] for heading in ranked}, pack_of)


def log_headings(inspections: Inspections) -> tuple[str | None, Sequence[str]]:
    """The heading of a log's operations, and those of its test equipment. Daily counts have neither."""
    data = inspections.data
    return (data.operation, data.equipment) if isinstance(data, AttemptLog) else (None, ())


def _packs(inspections: Inspections, headings: Sequence[str]) -> Iterator[list[str]]:
    """Columns that are quick to add up together."""
    pack: list[str] = []
    size = periods = len(inspections.calendar.axis)
    for heading in headings:
        values = len(inspections.data.attributes[heading].names)
        if pack and size * values > MOST_COMBINATIONS // 8 and len(inspections.rows) > FEW_CELLS:
            yield pack
            pack, size = [], periods
        pack, size = [*pack, heading], size * values
    yield pack


def _gather_best(
    inspections: Inspections, counts: Counts, scores: dict[str, float], pack_of: dict[str, Cells]
) -> Cells:
    """With this much data, a fault in a pair of columns shows in each of them, so the quiet ones can be left out."""
    chosen: list[str] = []
    size = float(len(counts))
    for heading, score in scores.items():
        values_at_a_time = np.count_nonzero(pack_of[heading].units[heading]) / len(counts)
        grown = min(size * values_at_a_time, len(inspections.rows))
        if not chosen or grown <= (MOST_CELLS if score > _TELLING else FEW_CELLS):
            chosen, size = [*chosen, heading], grown
    return gather_cells(inspections, counts, chosen)


def _score(cells: Cells, heading: str) -> float:
    """A difference that began within the data counts for more than one that was always there."""
    units, defects = cells.units[heading], cells.table(heading, cells.defective)
    comparison = compare(defects, defects.sum(axis=0), units / units.sum(axis=0))
    changed = np.abs(comparison.screen().gain).max() - np.log(len(units))
    standing = comparison.level().evidence.max()
    return float(max(changed, min(standing, _TELLING + np.log1p(max(standing, 0)))))


def is_quantity(heading: str, names: Sequence[str], rows: int) -> bool:
    """Whether a column holds counts or readings, and not numbers that name a line or a lot."""
    numbers = [name for name in names if _NUMBER.fullmatch(name)]
    if len(numbers) < max(len(names) - 1, 1) or names_samples(heading):  # one name may stand for blanks
        return False
    if {*COUNT_ROLES} & {*meanings(heading)} or not all(map(str.isdigit, numbers)):
        return True
    if _NAMING_WORDS & {*heading_words(heading)}:
        return False
    values = sorted(map(int, numbers))
    numbered = values[0] == 1 and values[-1] == len(values) <= _FEW_NUMBERS
    codes = len({len(name) for name in numbers}) == 1 and values[0] >= 1000 and rows >= 3 * len(values)
    return not (numbered or codes)


def restates_result(cells: Cells, heading: str, counts: Counts) -> bool:
    """Whether a column was filled in from the result, such as a bin, a disposition or an "over target" mark."""
    units, defects = cells.units[heading], cells.table(heading, cells.defective)
    if counts.counted == "units" and counts.pooled < 0.5:
        doomed = defects.sum(axis=1) >= _ALWAYS * np.maximum(units.sum(axis=1), 1)
        if np.count_nonzero(defects[doomed].any(axis=0)) > _OFTEN * np.count_nonzero(counts.defective):
            return True
    return not names_samples(heading) and _cuts_the_rates(cells, heading, units.sum(axis=1), defects.sum(axis=1))


def _cuts_the_rates(cells: Cells, heading: str, units: np.ndarray, defects: np.ndarray) -> bool:
    """A real cause leaves an overlap or a gap between the rates of its best value and the others; a rule neither."""
    rates = np.where(units > 0, defects / np.maximum(units, 1), np.inf)
    best = cells.columns[heading].codes == rates.argmin()
    if min(best.sum(), (~best).sum()) < 3:
        return False
    roots = np.sqrt(cells.defective / cells.inspected)  # their standard deviation is the same at any rate
    gap = (roots[~best].min() - roots[best].max()) * 2 * np.sqrt(cells.inspected.mean())
    return bool(gap > 0 and (gap < _NO_GAP or not roots[best].any()))

"""Names of periods that are no dates, such as sample numbers, weeks or months, put in order."""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.date_order import YEARS
from qcanalysis.reading.cells.labels import BLANK, having
from qcanalysis.reading.cells.midnight import count_rises_and_falls
from qcanalysis.reading.records import Labels, Timeline
from qcanalysis.reading.vocabulary import MONTHS, VALUES, fold, plain

_SHUFFLED = 1 / 4  # of the moves from row to row go against the others, at least, in a file that is in no order


def name_no_period(labels: Labels, heading: str) -> NDArray[np.bool_]:
    """The blanks, comments, totals and repeated headings."""

    def is_stray(name: str) -> bool:
        is_total = not VALUES["total"].isdisjoint(plain(name).split())
        return not name or name.startswith("#") or fold(name) == fold(heading) or is_total

    return having(labels, is_stray)


def order_periods(labels: Labels, attributes: Iterable[Labels], files: NDArray) -> Timeline:
    """Names that come round again, as months and week numbers do, are new periods."""
    natural = _natural_ranks(labels.names)
    rank = labels.codes.astype(np.intp) if natural is None else natural[labels.codes]
    rises, falls = count_rises_and_falls(rank)
    rounds = np.zeros(len(rank), np.intp)
    if min(rises, falls) <= _SHUFFLED * (rises + falls):
        oldest_first = slice(None, None, -1 if natural is not None and falls > rises else 1)
        restarts = _restarts(rank[oldest_first], [each.codes[oldest_first] for each in attributes])
        if plain(labels.names[0]) not in MONTHS:  # each file has its own sample 1, but the next January is a year on
            restarts |= np.diff(files[oldest_first], prepend=-1) != 0
        rounds = _count_rounds(rank[oldest_first], restarts, len(labels.names))[oldest_first]
    _, first, ticks = np.unique(rounds * len(labels.names) + rank, return_index=True, return_inverse=True)
    return Timeline("order", ticks, tuple(labels.names[code] or BLANK for code in labels.codes[first]))


def _natural_ranks(names: tuple[str, ...]) -> NDArray[np.intp] | None:
    """Each name's place in the order of numbers and months, if they have one."""
    keys = [_sort_key(name) for name in names]
    punctuations = {re.sub(r"\w+", "", name) for name in names}
    if not all(keys) or len({*keys}) < len(keys) or len(punctuations) > 2:
        return None
    if all(len(key) == 2 for key in keys):  # as in 5/1 or Jan-26, the part that changes less often counts for more
        first_changes, second_changes = (np.count_nonzero(np.diff(part)) for part in zip(*keys, strict=True))
        if first_changes > second_changes and max(keys)[0] < YEARS[0]:
            keys = [key[::-1] for key in keys]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))


def _sort_key(name: str) -> tuple[int, ...]:
    """The year, the month, and then the other numbers."""
    words = re.findall(r"\d{1,18}|[^\W\d_]+", plain(name))
    numbers = [int(word) for word in words if word.isdecimal()]
    years = [number for number in numbers if number in YEARS and len(numbers) > 1]
    return (*years, *(MONTHS[word] for word in words if word in MONTHS), *(n for n in numbers if n not in years))


def _restarts(rank: NDArray, attributes: list[NDArray]) -> NDArray[np.bool_]:
    """The rows at which a file sorted by line, say, goes back to the first period for the next line."""
    restarts = np.zeros(len(rank), bool)
    for codes in attributes:
        changes = np.diff(codes, prepend=-1) != 0
        if np.mean(rank[changes] == rank[0]) > 0.5 and not changes.all():
            restarts |= changes
    return restarts


def _count_rounds(rank: NDArray, restarts: NDArray[np.bool_], periods: int) -> NDArray[np.intp]:
    """For each row, how often since the last restart the names fell back by over half of all, as from Dec to Jan."""
    turns = np.cumsum(np.diff(rank, prepend=0) < -(periods - 1) / 2)
    return turns - np.maximum.accumulate(np.where(restarts, turns, 0))

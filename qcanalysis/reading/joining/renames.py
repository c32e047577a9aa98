"""A line, shift or product that a saved line's later exports call by another name is still the same series."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.joining.evidence import SAME_ODDS, Figures, log_odds_of_one_line
from qcanalysis.reading.rows import groups

_FEWEST_AGREEING = 3  # periods. With a new lot every day, one or two agree by chance sooner or later


def with_renames_undone(figures: Figures, delivery: NDArray) -> Figures:
    """Gives a renamed series its earlier number, so that the days under both names count once.

    A series was renamed if it stops where a new one with the same figures starts. `delivery` is each figure's.
    """
    series = figures.series.copy()
    for number in np.unique(delivery)[1:]:
        now, before = delivery == number, delivery < number
        comparable = before & np.isin(figures.period, figures.period[now]) & ~np.isin(series, series[now])
        if not comparable.any():
            continue
        for new in np.setdiff1d(series[now], series[before]):
            arriving = np.flatnonzero(now & (series == new))
            for old in np.unique(series[comparable]):
                in_one_file = np.isin(figures.export[series == old], figures.export[series == new]).any()
                if not in_one_file and _are_the_same(figures, arriving, np.flatnonzero(comparable & (series == old))):
                    series[series == new] = old
                    break
    if np.array_equal(series, figures.series):
        return figures
    return replace(figures, series=series, key=groups(figures.period, series))


def _are_the_same(figures: Figures, new: NDArray, old: NDArray) -> bool:
    old = old[::-1]  # so that the last file's figure for each period is compared
    _, in_new, in_old = np.intersect1d(figures.period[new], figures.period[old], return_indices=True)
    new, old = new[in_new], old[in_old]
    agreeing = (figures.size[new] == figures.size[old]) & (figures.bad[new] == figures.bad[old])
    log_odds = log_odds_of_one_line(figures.chance[new[agreeing]], int((~agreeing).sum()))
    return bool(agreeing.sum() >= _FEWEST_AGREEING and log_odds >= np.log(SAME_ODDS))

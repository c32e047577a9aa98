"""The repairs that a log records, and the signs of repairs that it does not."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.reading.records import HOUR, NOT_REPAIRED
from qcanalysis.retest.models.arrays import unroll
from qcanalysis.retest.models.geometric import Retests
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.tally import Tally

LONG_WAIT = HOUR // 3  # time enough for a repair; a plain retest follows within minutes
NEARLY_ALL = 0.8  # of a mode's passes
FALSE_ALARM = 0.01  # for all modes together


def count_repairs(histories: Histories) -> pd.DataFrame:
    """A row for each `mode` and `repair`, the commonest first: how many were `made`, and how many led to a pass."""
    log, units = histories.log, histories.failed.take(histories.failed.repaired)
    assert log.repair
    unit, step = unroll(units.tests - 1)
    tests = pd.DataFrame({"unit": unit, "repair": log.repair.codes[units.first_row[unit] + step + 1]})
    repairs = tests[tests.repair != NOT_REPAIRED]
    is_last = ~repairs.unit.duplicated(keep="last")
    repairs = repairs.assign(mode=units.mode[repairs.unit], passed=is_last & units.passed[repairs.unit])
    table = repairs.groupby(["mode", "repair"]).passed.agg(made="size", passed="sum")
    table = table.reset_index().sort_values("made", ascending=False, kind="stable", ignore_index=True)
    return table.assign(
        mode=np.array(log.mode.names, object)[table["mode"]], repair=np.array(log.repair.names, object)[table.repair]
    )


def suspect_repairs(tally: Tally, histories: Histories | None) -> set[int]:
    """The codes of the modes that pass only after long waits, or more often at each retest."""
    retests = {code: Retests(tally.tested[code, 1:], tally.failed[code, 1:]) for code in range(len(tally.names))}
    passing = [code for code, own in retests.items() if own.passed.any()]
    slow = _slow_to_pass(histories) if histories else np.zeros(len(tally.names), bool)
    return {code for code in passing if slow[code] or _improves(retests[code], FALSE_ALARM / len(passing))}


def _improves(retests: Retests, false_alarm: float) -> bool:
    chance = retests.constancy()
    return chance is not None and chance < false_alarm and not retests.fades


def _slow_to_pass(histories: Histories) -> NDArray[np.bool_]:
    time, failed, modes = histories.log.time, histories.failed, len(histories.log.mode.names)
    if time.kind == "order":
        return np.zeros(modes, bool)
    passed = np.flatnonzero(failed.passed)
    rows, mode = failed.last_row[passed], failed.mode[passed]
    slow = time.ticks[rows] - time.ticks[rows - 1] >= LONG_WAIT
    return np.bincount(mode, slow, minlength=modes) >= NEARLY_ALL * np.bincount(mode, minlength=modes)

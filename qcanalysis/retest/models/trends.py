"""Whether a mode's rate of first failures changed over time."""

from dataclasses import dataclass, replace

import numpy as np

from qcanalysis.changes.counts import Counts, lay_out
from qcanalysis.changes.trend import Trend
from qcanalysis.defects.models.groups import find_trends
from qcanalysis.retest.models.histories import Histories, cross_count
from qcanalysis.retest.models.modes import Mode

FEWEST_FAILURES = 10
MOST_MODES = 40


@dataclass(frozen=True, eq=False)
class ModeTrend:
    mode: Mode
    trend: Trend


def follow_modes(histories: Histories, modes: tuple[Mode, ...]) -> tuple[ModeTrend, ...]:
    """The commonest modes, each allowing for the number examined."""
    common = sorted((mode for mode in modes if mode.units >= FEWEST_FAILURES), key=lambda mode: -mode.units)
    common = common[:MOST_MODES]
    calendar = lay_out(histories.log.time.take(histories.first_rows), None, single_units=True)
    operation, places = histories.operation_codes, histories.failed_places
    tested_at = cross_count(operation, calendar.row_period, int(operation.max()) + 1, len(calendar.axis))

    def counts_of(mode: Mode) -> Counts:
        """Out of the units at the operations that can fail this way, so that the others' volume does not matter."""
        own = places[histories.failed.mode == mode.code]
        tested = tested_at[np.bincount(operation[own], minlength=len(tested_at)) > 0].sum(0)
        return replace(calendar.axis, inspected=tested, defective=calendar.total(None, own)).take(tested > 0)

    return tuple(map(ModeTrend, common, find_trends([counts_of(mode) for mode in common])))

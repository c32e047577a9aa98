"""Whether a mode's rate of first failures changed over time."""

from dataclasses import dataclass, replace

from qcanalysis.defects.counts import lay_out
from qcanalysis.defects.trend import Trend, find_trend
from qcanalysis.retest.histories import Histories
from qcanalysis.retest.modes import Mode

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
    tested, places = calendar.total(None), histories.failed_places

    def trend_of(mode: Mode) -> Trend:
        failures = calendar.total(None, places[histories.failed.mode == mode.code])
        return find_trend(replace(calendar.axis, inspected=tested, defective=failures).take(tested > 0), len(common))

    return tuple(ModeTrend(mode, trend_of(mode)) for mode in common)

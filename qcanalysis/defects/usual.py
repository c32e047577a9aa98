"""The usual level, and whether some periods stand out from it."""

from typing import Literal

import numpy as np

from qcanalysis.changes.stages import Z_95, Level, Stage, measure_level
from qcanalysis.defects.results import DefectResults, LeadUp
from qcanalysis.defects.situation import Situation

Way = Literal["worse", "better", "neutral"]
_SENTENCES: dict[Way, str] = {"worse": "worse than", "better": "better than", "neutral": "within normal variation of"}


def usual_stage(situation: Situation) -> Stage:
    """While a rise stands, the usual is the level from before it."""
    trend, stage = situation.trend, _usual_now(situation)
    periods = trend.level_periods(stage)
    return Stage(periods.start, periods.stop, trend.stages[stage].level)


def against_usual(results: DefectResults, periods: range) -> Way:
    stage = _usual_now(results.situation)
    return _compare(results, periods, stage, results.trend.stages[stage].level)


def against_time_before(lead_up: LeadUp) -> tuple[Way, Stage]:
    """How the chosen dates compare with what was usual when they began, and that usual level."""
    trend, first = lead_up.results.trend, lead_up.chosen.start
    stage = _usual_before(lead_up.results.situation, first)
    periods, level = trend.level_periods(stage), trend.stages[stage].level
    if periods.stop > first:
        periods = range(periods.start if periods.start < first else trend.stages[stage].start, first)
        level = measure_level(trend.usual_in(periods), trend.scatter)
    return _compare(lead_up.results, lead_up.chosen, stage, level), Stage(periods.start, periods.stop, level)


def hides_rise(chosen: DefectResults) -> bool:
    """Whether the chosen dates were worse than usual through an earlier rise, which their own verdict cannot show."""
    lead_up, changes = chosen.lead_up, chosen.trend.changes
    if not lead_up or any(change.rises for change in changes):
        return False
    has_own_news = bool(changes) or chosen.situation.is_local
    if has_own_news and not lead_up.results.situation.is_worse:
        return False
    return against_time_before(lead_up)[0] == "worse"


def _usual_now(situation: Situation) -> int:
    trend = situation.trend
    rise_stands = trend.verdict == "worse" and not (situation.mix or trend.is_long_held)
    return trend.usual_stage(trend.standings[-1].main if rise_stands else len(trend.changes))


def _usual_before(situation: Situation, index: int) -> int:
    trend = situation.trend
    stage = sum(change.index < index for change in trend.changes)
    if stage and not situation.mix and not trend.is_long_ago(trend.changes[stage - 1].settled, index - 1):
        standing = trend.standings[stage - 1]
        stage = standing.main if standing.outcome == "worse" else stage
    return trend.usual_stage(stage)


def _compare(results: DefectResults, periods: range, stage: int, usual: Level) -> Way:
    """Periods stand out where the trend or the search for problems says so, and their own figure bears that out."""
    trend = results.trend
    errors = measure_level(trend.counts.take(np.array(periods)), trend.scatter).errors_above(usual)
    at_usual = [trend.level_periods(at) for at in range(len(trend.stages)) if stage in (at, trend.usual_stage(at))]
    at_another_level = not any(periods[0] in own and periods[-1] in own for own in at_usual)
    in_problem = any(p.start < periods.stop and periods.start < p.stop for p in results.problems if not p.standing)
    if abs(errors) > Z_95 and (trend.left_out(periods) or at_another_level or (in_problem and errors > 0)):
        return "worse" if errors > 0 else "better"
    return "neutral"


def compare_in_words(way: Way, usual: str) -> str:
    return f"{_SENTENCES[way]} the usual {usual}"

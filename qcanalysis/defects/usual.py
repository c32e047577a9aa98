"""The usual level, and whether some periods stand out from it."""

from typing import Literal

import numpy as np

from qcanalysis.changes.stages import Z_95, Stage, measure_level
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.situation import Situation

Way = Literal["worse", "better", "neutral"]
_SENTENCES: dict[Way, str] = {"worse": "worse than", "better": "better than", "neutral": "within normal variation of"}


def usual_stage(situation: Situation) -> Stage:
    """While a rise stands, the usual is the level from before it."""
    trend = situation.trend
    stands = situation.kind in ("worse", "partly_back") and trend.main is not None
    stage = trend.usual_stage(trend.main or 0) if stands else -1
    periods = trend.level_periods(stage)
    return Stage(periods.start, periods.stop, trend.stages[stage].level)


def against_usual(results: DefectResults, periods: range) -> Way:
    """Periods stand out where the trend or the search for problems says so, and their own figure bears that out."""
    trend, usual = results.trend, usual_stage(results.situation).level
    errors = measure_level(trend.counts.take(np.array(periods)), trend.scatter).errors_above(usual)
    at_usual_level = np.allclose(trend.curve()[periods.start : periods.stop], usual.value, atol=0)
    in_problem = any(p.start < periods.stop and periods.start < p.stop for p in results.problems if not p.standing)
    is_known = trend.left_out(periods) or not at_usual_level or (in_problem and errors > 0)
    if is_known and abs(errors) > Z_95:
        return "worse" if errors > 0 else "better"
    return "neutral"


def compare_in_words(way: Way, usual: str) -> str:
    return f"{_SENTENCES[way]} the usual {usual}"

"""A line, shift or product whose rise the story of the whole would not tell."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.changes.counts import FEWEST_PERIODS
from qcanalysis.changes.inspections import Inspections
from qcanalysis.changes.scatter import Floats, two_level_dispersion
from qcanalysis.changes.trend import Change, Trend, find_trend
from qcanalysis.defects.models.origin import Origin

_WORTH_A_LOOK = 3.5  # standard errors
_FAR = 5  # for a jump, which rests on a period or two
_MOST_LOOKS = 3
_SURE = 0.95  # more than a change in the whole takes, since nobody asked about this group


@dataclass(frozen=True, eq=False)
class HiddenRise:
    heading: str
    name: str
    trend: Trend  # the group's own
    change: Change | None  # None for a jump in its latest periods


def find_hidden_rise(inspections: Inspections, whole: Trend, origin: Origin | None) -> HiddenRise | None:
    """Every group gets a quick score, and the few that stand out get the full analysis."""
    # After a partial fall, the group behind the rise may have recovered while another has not.
    blamed = origin if origin and origin.kind == "group" and whole.verdict == "worse" else None
    fell_since = blamed and any(not change.rises for change in whole.changes[whole.main :])
    if whole.verdict in ("worse", "too_little_data") and not fell_since:
        return None
    scores = [
        (score, heading, code)
        for heading, inspected, defective in inspections.by_group(whole.counts)
        if not blamed or heading == blamed.heading
        for code, score in enumerate(_score_rises(inspected, defective).tolist())
    ]
    for score, heading, code in sorted(scores, reverse=True)[:_MOST_LOOKS]:
        if score < _WORTH_A_LOOK:
            break
        name = inspections.data.attributes[heading].names[code]
        trend = find_trend(inspections.count_group(heading, name), looks=len(scores))
        if trend.verdict == "worse" and trend.main is not None and _is_news(trend, trend.changes[trend.main], whole):
            told_already = blamed and blamed.name == name
            return None if told_already else HiddenRise(heading, name, trend, trend.changes[trend.main])
        if score > _FAR and trend.jump is not None and whole.jump is None and not blamed:
            return HiddenRise(heading, name, trend, None)
    return None


def _score_rises(inspected: Floats, defective: Floats) -> Floats:
    """For each group that still runs, its clearest step up, in standard errors that allow for scatter."""
    units, bad = (np.array([sums[:-1], sums[-1] - sums[:-1]]) for sums in (inspected.cumsum(0), defective.cumsum(0)))
    rates = bad / np.maximum(units, 1)
    before, after = np.arcsin(np.sqrt(rates))
    steps = 2 * (after - before) * np.sqrt(units.prod(0) / np.maximum(units.sum(0), 1))
    last_before, groups = steps.argmax(0), np.arange(steps.shape[1])
    fitted = np.where(np.arange(len(inspected))[:, None] <= last_before, *rates[:, last_before, groups])
    dispersion = two_level_dispersion(inspected, defective, fitted)
    return steps.max(0) / np.sqrt(dispersion) * inspected[-FEWEST_PERIODS:].any(0)


def _is_news(trend: Trend, change: Change, whole: Trend) -> bool:
    """Not where the whole has fallen since: the group's own fall may only be slower to show."""
    rose = trend.counts.slots[change.latest]
    falls = [fall for fall in whole.changes if not fall.rises and whole.counts.slots[fall.earliest] > rose]
    if falls:
        since = trend.counts.take(trend.counts.slots > whole.counts.slots[falls[-1].latest])
        if not len(since) or since.pooled < (change.before.value + change.after.value) / 2:
            return False
    return change.probability >= _SURE

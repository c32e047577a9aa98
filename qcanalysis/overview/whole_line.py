"""What the whole line did, on a briefing's basis. As a defect rate, it is in the words of the Daily defects page."""

from dataclasses import replace

from qcanalysis.changes.naming import around
from qcanalysis.defects import clauses, wording
from qcanalysis.defects.situation import Situation
from qcanalysis.overview.basis import Basis
from qcanalysis.present.section import Verdict


def line_news(situation: Situation, basis: Basis) -> str:
    """A sentence without its full stop. A steady line that has a target gets none: the target's gives its level."""
    if situation.kind in ("steady", "long_held") and basis.target is not None:
        return ""
    return _yield_news(situation, basis) if basis.as_yield and situation.change else wording.title(situation)


def line_verdict(situation: Situation, basis: Basis) -> Verdict:
    """For a line that has got worse, or has too little data to tell."""
    verdict, counts = wording.verdict(situation), situation.trend.counts
    if not basis.as_yield:
        return verdict
    if situation.kind == "too_little_data":
        so_far = f"{basis.show(counts.pooled)}, over {counts.length(len(counts))}"
        return replace(verdict, text=f"Too little data to judge a trend. So far the {basis.name} is {so_far}.")
    return replace(verdict, text=f"{_yield_news(situation, basis)}.")


def _yield_news(situation: Situation, basis: Basis) -> str:
    trend, change, mix, latest = situation.trend, situation.change, situation.mix, situation.trend.changes[-1]
    assert change
    now, subject = trend.now.value, f"The {basis.measure}"

    def went(before: float, after: float) -> str:
        return f"{'fell' if after > before else 'rose'} {basis.move(before, after)}"

    fell = f"{went(change.before.value, change.after.value)} {around(trend.counts, change)}"
    if situation.kind == "worse_like_for_like" and mix and mix.like_for_like:
        fell = f"{went(*mix.like_for_like)} {around(trend.counts, change)}"
        return f"Like for like, the {basis.measure} {fell}; an easier mix by {mix.heading} hides it"
    if situation.kind == "only_mix" and mix:
        earlier = trend.stages[trend.standings[-1].baseline].level.value
        return f"{subject} {went(earlier, now)}, but only through the mix by {mix.heading}"
    if situation.kind == "partly_back":
        earlier = change.before.value
        return f"{subject} is up to {basis.show(now, earlier)}, but still below the earlier {basis.show(earlier, now)}"
    if situation.kind == "seems_over":
        return f"{subject} {fell}, but that seems to be over"
    if situation.kind == "back_to_normal":
        return f"{subject} is back at {basis.show(now)}: it {fell}"
    moved = f"{went(latest.before.value, latest.after.value)} {around(trend.counts, latest)}"
    return f"{subject} {moved}{clauses.without(trend, -2, named=False)}"

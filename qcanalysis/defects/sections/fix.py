"""The section on whether a fix worked."""

from datetime import date

import numpy as np

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.mix import mix_between, partial_mix_between
from qcanalysis.changes.naming import near, stretch, unusual
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects import clauses, wording
from qcanalysis.defects.charts.fix import fix_figure
from qcanalysis.defects.models.fix import FEWEST_PERIODS, FixCheck, FixOutcome, Stretch, Turn, check_fix
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import Fix, narrowed
from qcanalysis.defects.subjects import EVERYTHING, Subject, count_subject, subject_of
from qcanalysis.drawing.axis import scoped
from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Tone, Verdict

TITLE = "Did the fix work?"

_FINDINGS: dict[FixOutcome, tuple[str, Tone]] = {
    "back": ("Back to the old level since the fix: {move}", "better"),
    "not_back": ("Better since the fix, but not back: {move}", "unsure"),
    "better": ("Better since the fix: {move}", "better"),
    "no_better": ("No better since the fix: {after} against {bad} before", "worse"),
    "worse": ("Worse since the fix: {move}", "worse"),
    "already_down": ("Already down before the fix: {bad} then, and {after} since", "neutral"),
    "too_early": ("Too early to say whether the fix {fully}worked", "unsure"),
    "cut_short": ("The fix had too little time to show: {after} against {bad} before", "unsure"),
    "no_defects": ("There were no defects for the fix to remove", "neutral"),
}
_BRIEF = 5  # periods: a rise that is shorter might have ended by itself


def fix_section(results: DefectResults, stamp: Stamp, fix: Fix, key: str = "fix") -> Section:
    """With no chart where the data on show cannot judge the fix. `key` tells several in one report apart."""
    if results.lead_up and isinstance(fix.when, date):  # a few chosen dates lack the time before the fix
        stamp, results = results.lead_up.restamp(stamp), results.lead_up.results
    subject, title = _subject(results, fix), f"{TITLE} {name_fix(fix, results.trend.counts)}"
    counts = count_subject(results, subject)
    index = _first_period(results.trend.counts, counts, fix) if counts else 0
    if not counts or index < FEWEST_PERIODS:
        return Section(key, title, Verdict(_why_not(subject, counts), "unsure"))
    trend = results.trend if subject == EVERYTHING else find_trend(counts)
    check = check_fix(trend, index, _problem_start(results, subject, counts, index))
    finding, verdict = _judge(results, subject, check)
    stamp = scoped(subject.mark(stamp), counts, check.left_out)
    figure = fix_figure(check, _when(fix, results.trend.counts))
    chart = Chart(f"{key}-check", finding, figure, stamp, "Lines: the rate over each stretch, with its 95% range.")
    return Section(key, title, verdict, _figures(check), (chart,))


def name_fix(fix: Fix, counts: Counts) -> str:
    """Such as "28 Mar 2026, machine M3: new nozzle"."""
    name = ", ".join(filter(None, [_when(fix, counts), Subject(fix.where, fix.mode).name]))
    return f"{name}: {fix.note}" if fix.note else name


def _when(fix: Fix, counts: Counts) -> str:
    if isinstance(fix.when, date):
        return words.day(fix.when)
    return counts.name(fix.when - 1) if fix.when <= len(counts) else f"{counts.period} {fix.when}"


def _subject(results: DefectResults, fix: Fix) -> Subject:
    """Without what the filters in force already say, and spelt as the problem that it was meant for."""
    where = narrowed(tuple(pair for pair in narrowed(fix.where) if pair not in narrowed(results.where)))
    known = (subject_of(each) for each in results.problems if (narrowed(each.where), each.mode) == (where, fix.mode))
    return next(known, Subject(where, fix.mode))


def _first_period(whole: Counts, counts: Counts, fix: Fix) -> int:
    if isinstance(fix.when, date):
        return counts.index_from(fix.when)
    return int(np.searchsorted(counts.slots, whole.slots[fix.when - 1])) if fix.when <= len(whole) else len(counts)


def _problem_start(results: DefectResults, subject: Subject, counts: Counts, index: int) -> int | None:
    """Of the subject's latest problem that ran up to the fix, as an index of its own counts."""
    slots, last_before = results.trend.counts.slots, counts.slots[index - 1]
    own = (each for each in results.problems if subject_of(each) == subject and not each.standing)
    starts = [slots[each.start] for each in own if slots[each.start] <= last_before <= slots[each.stop - 1]]
    return int(np.searchsorted(counts.slots, max(starts))) if starts else None


def _why_not(subject: Subject, counts: Counts | None) -> str:
    if counts is None:
        return f"This fix cannot be judged here: the data on show have no rows for {subject.name}."
    needed = counts.length(FEWEST_PERIODS)
    return f"This fix cannot be judged here: it takes {needed} from before it, and the data begin at {counts.name(0)}."


def _judge(results: DefectResults, subject: Subject, check: FixCheck) -> tuple[str, Verdict]:
    """The finding, and the verdict that leads with it."""
    counts, rates = check.counts, (check.bad.level.value, (check.after or check.bad).level.value)
    bad, after = words.alike(*rates, counted=counts.counted)
    move, fully = words.move(*rates, counts.counted), "fully " if check.clearly_lower else ""
    finding = _FINDINGS[check.outcome][0].format(bad=bad, after=after, move=move, fully=fully)
    if subject.name:
        finding = f"{subject.name}: {finding[0].lower()}{finding[1:]}"
    without = f", not counting {unusual(counts, check.left_out)}" if check.left_out else ""
    only_mix, tone = _only_mix(results, subject, check), _tone(results, subject, check)
    doubt = only_mix or _doubt(results, subject, check) or _overruled(results, subject, check)
    if only_mix or (doubt and tone == "better"):
        tone = "unsure"
    return finding, Verdict(f"{finding}{without}. {doubt or _detail(check, bad, after)}".strip(), tone)


def _tone(results: DefectResults, subject: Subject, check: FixCheck) -> Tone:
    tone = _FINDINGS[check.outcome][1]
    if check.outcome == "no_better" and not check.baseline:
        return "neutral"  # nothing was wrong
    if tone == "worse" and subject == EVERYTHING and not (check.turn or results.situation.is_worse):
        return "unsure"  # over the whole record it is no clear or recent rise
    return tone


def _detail(check: FixCheck, bad: str, after: str) -> str:
    counts = check.counts
    if check.outcome == "too_early":
        so_far = "It is better" if check.clearly_lower else "It may or may not be better"
        state = f"{so_far}, at {after} against {bad} before" if check.after else "There is no data since the fix"
        if check.more_periods:
            return f"{state}; it needs about {counts.length(check.more_periods)} more at this sample size."
        return f"{state}; there is too little data from before the fix for more to settle it."
    if check.baseline:
        old = words.rate(check.baseline.level.value, check.bad.level.value, counts.counted)
        return f"Before the rise it was {old}."
    return {
        "better": "The data hold no earlier, lower level to compare with.",
        "no_better": "The data hold no earlier, lower level to return to.",
        "already_down": f"It fell {near(counts, check.bad.periods.start)}.",
    }.get(check.outcome, "")


def _only_mix(results: DefectResults, subject: Subject, check: FixCheck) -> str:
    mix = mix_between(results.inspections, *_sides(check)) if check.after and subject == EVERYTHING else None
    return f"But that comes from the mix: {clauses.describe_mix(mix, check.counts)}." if mix else ""


def _sides(check: FixCheck) -> list[Counts]:
    return [check.counts.take(np.array(part.periods)) for part in (check.bad, check.after) if part]


def _doubt(results: DefectResults, subject: Subject, check: FixCheck) -> str:
    """The weightiest reason not to take the finding at face value, or as the state of things now."""
    counts = check.counts
    if not check.after and _has_stopped(counts, results.trend.counts):
        return f"It has not run since {counts.name(len(counts) - 1)}, so check this fix for all defects instead."
    if check.was_falling and check.clearly_lower:
        return "The rate was already drifting down, so that may not be the fix's doing."
    if check.turn:
        return _tell_turn(check, check.turn)
    if not check.clearly_lower:
        return ""
    if check.baseline and len(check.bad.periods) < _BRIEF and not counts.is_coarse:
        return f"The rise lasted only {counts.length(len(check.bad.periods))}, and might have ended anyway."
    if subject == EVERYTHING and (mix := partial_mix_between(results.inspections, *_sides(check))):
        return f"{clauses.partly_mix(mix, counts)}."
    return ""


def _overruled(results: DefectResults, subject: Subject, check: FixCheck) -> str:
    situation = results.situation
    is_good_news = subject == EVERYTHING and check.outcome in ("back", "better")
    is_still_bad = situation.is_worse or situation.is_local
    return f"But the verdict now is: {wording.label(situation).lower()}." if is_good_news and is_still_bad else ""


def _has_stopped(counts: Counts, whole: Counts) -> bool:
    """Whether the subject has been idle for longer than it ever was before."""
    return bool(whole.slots[-1] - counts.slots[-1] > max(np.diff(counts.slots).max(), _BRIEF))


def _tell_turn(check: FixCheck, turn: Turn) -> str:
    when = near(check.counts, turn.index)
    if turn.rises:
        again = "again " if check.clearly_lower else ""
        return f"The rate drifted up {again}from {when}." if turn.gradual else f"The rate rose {again}{when}."
    if check.clearly_lower:
        return f"A further fall {when} came too late to be the fix's doing."
    return f"The rate fell only later, {when}, which points to another cause."


def _figures(check: FixCheck) -> tuple[KeyFigure, ...]:
    stretches = {"Old level": check.baseline, "Before the fix": check.bad, "After the fix": check.after}
    return tuple(_figure(check, name, part) for name, part in stretches.items() if part)


def _figure(check: FixCheck, name: str, part: Stretch) -> KeyFigure:
    counts = check.counts
    counted = counts.take(np.setdiff1d(part.periods, part.left_out))
    detail = f"{words.count(counted.defective.sum())} in {words.how_many(counted.inspected.sum(), 'unit')}"
    detail += f", {stretch(counts, part.periods)}"
    if part.left_out:
        detail += f", without {unusual(counts, part.left_out, named=False)}"
    return KeyFigure(name, words.rate(part.level.value, check.bad.level.value, counts.counted), detail)

"""The section that breaks the defects down by one column, such as line, shift, product or station."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from qcanalysis.changes.naming import around
from qcanalysis.changes.trend import Outcome
from qcanalysis.defects import clauses, wording
from qcanalysis.defects.charts.trend import small_figure
from qcanalysis.defects.models.groups import Group
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.situation import classify
from qcanalysis.drawing.axis import scoped
from qcanalysis.drawing.bars import bar_figure, labelled_bars
from qcanalysis.drawing.problem import problem_chart, problem_colour
from qcanalysis.drawing.rate_plot import HEADROOM, plot_for
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Tone, Verdict
from qcanalysis.present.tables import rate_format
from qcanalysis.problems.naming import name_problem, name_state
from qcanalysis.problems.problem import Problem

MOST_CHARTS, MOST_BARS, MOST_NAMED = 8, 15, 3  # groups that are drawn over time, ranked, and named in the verdict
_MOVES: dict[Outcome, str] = {"worse": "got worse", "back_to_normal": "changed and came back", "better": "got better"}

Suspects = Mapping[str, Problem]  # by the name of the group


def groups_section(results: DefectResults, heading: str, groups: tuple[Group, ...], stamp: Stamp) -> Section:
    """The search for problems compares groups with each other; a group's own trend only adds what it did over time."""
    suspects = {name: each for each in reversed(results.problems) for name in dict(each.where).get(heading, ())}
    groups = tuple(sorted(groups, key=lambda group: (group.name not in suspects, not group.trend.changes)))
    lasting = [group for group in groups if len(group.trend.counts) > len(results.trend.counts) / 3]
    charts = _trend_charts(results, heading, lasting[:MOST_CHARTS], suspects, stamp)
    notes = [f"The verdicts allow for looking at {len(groups):,} at once, so that none is blamed by chance."]
    if len(charts) < len(groups):
        charts.insert(0, _rates_chart(results, groups, suspects, stamp))
    if len(lasting) > MOST_CHARTS:
        notes.append(f"{MOST_CHARTS} of them are drawn over time: the suspects first, then those that changed.")
    verdict, table = _judge(results, heading, groups, suspects), _table(heading, groups, suspects)
    return Section("groups", f"By {heading}", verdict, (), tuple(charts), (table,), tuple(notes))


def _trend_charts(
    results: DefectResults, heading: str, groups: list[Group], suspects: Suspects, stamp: Stamp
) -> list[Chart]:
    """On one scale. A suspect that its own trend misses is drawn as the search found it."""
    top = max((plot_for(group.trend).top for group in groups), default=0) / HEADROOM
    charts = []
    for rank, group in enumerate(groups, 1):
        trend, key = group.trend, f"group-{rank}"
        if _only_search_sees(group, suspects, results.situation.cleared):
            chart = problem_chart(results.inspections, results.trend.counts, suspects[group.name], stamp, key, 150)
        else:
            finding = wording.title(classify(trend)).replace(": ", "; ")
            own = replace(stamp, filters=(*stamp.filters, f"{heading}: {group.name}"))
            title = f"{group.name}: {finding[0].lower()}{finding[1:]}"
            chart = Chart(key, title, small_figure(trend, 0, top), scoped(own, trend.counts, trend.one_off), height=150)
        charts.append(replace(chart, half=True))
    return charts


def _only_search_sees(group: Group, suspects: Suspects, cleared: Problem | None) -> bool:
    problem = suspects.get(group.name)
    if problem is None or problem.standing:
        return False
    return group.trend.verdict != "worse" if problem.open else problem is cleared or not group.trend.changes


def _rates_chart(results: DefectResults, groups: tuple[Group, ...], suspects: Suspects, stamp: Stamp) -> Chart:
    counts = results.trend.counts
    shown = sorted(groups, key=lambda group: (group.name not in suspects, -group.trend.counts.pooled))[:MOST_BARS]
    shown.sort(key=lambda group: -group.trend.counts.pooled)
    rates = [group.trend.counts.pooled for group in shown]
    colours = [problem_colour(suspects[group.name]) if group.name in suspects else theme.MUTED for group in shown]
    texts = [
        f"{words.rate(rate, rates[0], counts.counted)} · {words.count(group.trend.counts.inspected.sum())} inspected"
        + (" · <b>suspect</b>" if group.name in suspects else "")
        for rate, group in zip(rates, shown, strict=True)
    ]
    bars = labelled_bars(list(range(len(shown))), rates, colours, texts)
    figure = bar_figure([bars], [group.name for group in shown], rates[0] * 1.25)
    title = f"“{shown[0].name}” has the highest rate overall: {words.rate(rates[0], counted=counts.counted)}"
    part = f", for {len(shown)} of {len(groups):,}" if len(groups) > len(shown) else ""
    reading = f"The rate over all the data{part}. A high one among few units may be chance."
    return Chart("group-rates", title, figure, scoped(stamp, counts), reading, 30 + 26 * len(shown))


def _judge(results: DefectResults, heading: str, groups: tuple[Group, ...], suspects: Suspects) -> Verdict:
    standing = [group for group in groups if group.name in suspects and suspects[group.name].standing]
    blamed = [group for group in groups if group.name in suspects and group not in standing]
    with_news = [group for group in groups if group not in blamed and not group.trend.is_long_held]
    moved = {outcome: [group for group in with_news if group.trend.verdict == outcome] for outcome in _MOVES}
    findings = [
        (blamed, "is among the suspects" if len(blamed) == 1 else "are among the suspects"),
        (standing, "ran higher all along"),
        *((moved[outcome], phrase) for outcome, phrase in _MOVES.items()),
    ]
    parts = [f"{_quote(which)} {phrase}" for which, phrase in findings if which]
    text = "; ".join(parts) or f"No {heading} stands out, or has clearly changed of late"
    is_worse = moved["worse"] or any(name_state(problem) == "Open" for problem in suspects.values())
    tone: Tone = "worse" if is_worse and results.situation.is_worse else "neutral"
    return Verdict(f"{text}. {_other_cause(results, heading, bool(moved['worse']))}".strip(), tone)


def _quote(groups: list[Group]) -> str:
    return words.listed([f"“{group.name}”" for group in groups], MOST_NAMED)


def _other_cause(results: DefectResults, heading: str, any_got_worse: bool) -> str:
    mix = results.situation.mix
    if mix and mix.heading == heading:
        return f"The total moved with the mix: {clauses.describe_mix(mix, results.trend.counts)}."
    # A problem in another column drags up the groups of this one.
    news = [each for each in results.problems if each.is_current or each is results.situation.cleared]
    causes = [each for each in news if each.where and heading not in dict(each.where)]
    causes.sort(key=lambda each: each.early)
    return f"The likelier cause of that is {name_problem(causes[0])}." if any_got_worse and causes else ""


def _table(heading: str, groups: tuple[Group, ...], suspects: Suspects) -> Table:
    rows = []
    for group in groups:
        trend, problem = group.trend, suspects.get(group.name)
        main = None if trend.main is None else trend.changes[trend.main]
        change = (around(trend.counts, main), main.before.value, main.after.value) if main else [None] * 3
        verdict = f"Suspect: {name_state(problem).lower()}" if problem else wording.label(classify(trend))
        sums = int(trend.counts.inspected.sum()), int(trend.counts.defective.sum())
        rows.append((group.name, verdict, *change, *sums, trend.counts.pooled))
    columns = ["Group", "Verdict", "Own change", "Before", "After", "Inspected", "Defects", "Overall"]
    rate = rate_format(groups[0].trend.counts.counted)
    formats: dict[str, Format] = {"Before": rate, "After": rate, "Overall": rate}
    return Table("groups", f"Each {heading}", pd.DataFrame(rows, columns=columns).dropna(axis=1, how="all"), formats)

"""The sections on where the extra defects come from: the ranking, and one suspect in detail."""

from collections import Counter
from dataclasses import replace

import pandas as pd

from qcanalysis.changes.counts import Counts
from qcanalysis.defects.charts.suspects import ROW_HEIGHT, grid_figure, ranking_figure
from qcanalysis.defects.results import DefectResults
from qcanalysis.drawing.axis import scoped
from qcanalysis.drawing.problem import problem_chart
from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Tone, Verdict
from qcanalysis.present.tables import rate_format
from qcanalysis.problems import naming
from qcanalysis.problems.grid import pair_grid
from qcanalysis.problems.problem import Problem

MOST_RANKED = 8
CAUTION = "A suspect points to a cause and does not prove one, above all when it is a person."
_KINDS = {  # what one problem in each state is called, and several if an "s" will not do
    "Open": ("open problem", ""),
    "Early alarm": ("early alarm", ""),
    "Over": ("problem that is over", "problems that are over"),
    "Standing": ("standing difference", ""),
}


def suspects_section(results: DefectResults, stamp: Stamp) -> Section:
    problems, counts = results.problems, results.trend.counts
    if not any(map(naming.name_problem, problems)):
        return Section("suspects", "Suspects", _no_suspects(results))
    shown = problems[:MOST_RANKED]
    reading = "Extra defects beyond the rate that each is compared with. Those that still go on come first."
    figure, height = ranking_figure(shown, counts), ROW_HEIGHT * len(shown) + 10
    chart = Chart("suspects", _finding(problems[0], counts), figure, scoped(stamp, counts), reading, height)
    return Section("suspects", "Suspects", _sum_up(results), charts=(chart,), tables=(_table(problems, counts),))


def suspect_section(results: DefectResults, problem: Problem, stamp: Stamp) -> Section:
    """Its own chart against the rest, and for a pair of columns their grid."""
    counts = results.trend.counts
    charts = [problem_chart(results.inspections, counts, problem, stamp, "suspect")]
    if len(problem.where) == 2:
        rates, (first, second) = pair_grid(results.inspections, problem), problem.where
        figure = grid_figure(rates, (first[1][0], second[1][0]), counts.counted)
        title = f"The rate by {first[0]} and {second[0]}, {naming.name_time(problem, counts)}"
        during = scoped(stamp, counts.take(slice(problem.start, problem.stop)))
        charts = [replace(charts[0], half=True), Chart("suspect-grid", title, figure, during, height=260, half=True)]
    note = f"{naming.name_alike(problem)} {CAUTION}".strip()
    return Section("suspect", "", charts=tuple(charts), notes=(note,) if problem.where else ())


def reported_suspects(results: DefectResults, stamp: Stamp) -> Section | None:
    """For a report: any ranking, and the first suspect's own chart; or nothing where there is none."""
    ranking = suspects_section(results, stamp)
    if not ranking.charts:
        return None
    first = suspect_section(results, results.problems[0], stamp)
    ranked = ranking.charts if len(results.problems) > 1 else ()  # a lone bar shows nothing
    return replace(ranking, charts=ranked + first.charts, notes=first.notes)


def _finding(first: Problem, counts: Counts) -> str:
    extra = f"about {words.about(first.extra)} extra {words.DEFECT[counts.counted]}s"
    return f"{naming.title_problem(first)} comes first, with {extra}"


def _sum_up(results: DefectResults) -> Verdict:
    first, *others = results.problems
    states = Counter(map(naming.name_state, others))
    found = [words.how_many(states[state], *nouns) for state, nouns in _KINDS.items() if states[state]]
    also = f" Also found: {words.listed(found, len(found))}." if found else ""
    urgent = naming.name_state(first) == "Open" and results.situation.is_worse
    otherwise: Tone = "unsure" if first.early else "neutral"
    return Verdict(f"{naming.state_problem(first, results.trend.counts)}.{also}", "worse" if urgent else otherwise)


def _no_suspects(results: DefectResults) -> Verdict:
    if results.lead_up and results.situation.kind == "too_little_data":
        return Verdict("These dates are too few to search by themselves.", prompt="Widen them to see the suspects.")
    if results.situation.kind == "too_little_data":
        return Verdict("There is too little data to name a suspect.")
    if results.situation.kind == "only_mix":
        return Verdict("No part of the line got worse: only the mix moved.")
    if results.problems:
        return Verdict("No part of the line rose much more than the rest. Look for something that all of it shares.")
    return Verdict("No part of the line stands out from the rest.")


def _table(problems: tuple[Problem, ...], counts: Counts) -> Table:
    rows = [
        {
            "Suspect": naming.title_problem(problem),
            "State": naming.name_state(problem),
            "When": naming.name_time(problem, counts),
            "Inspected": problem.inspected,
            "Defects": problem.defective,
            "Rate": problem.rate,
            "Usual": problem.usual,
            "Usual is from": naming.name_usual(problem, counts),
            "Extra": round(problem.extra),
        }
        for problem in problems
    ]
    formats: dict[str, Format] = dict.fromkeys(["Rate", "Usual"], rate_format(counts.counted))
    return Table("suspects", "The sums behind each suspect", pd.DataFrame(rows), formats, listing=True)

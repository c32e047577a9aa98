"""Modes that got worse, from the search for problems."""

import pandas as pd

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.drawing.problem import problem_chart
from qcanalysis.present.section import Format, Section, Stamp, Table, Verdict
from qcanalysis.problems.naming import describe_problem, name_slice, name_time
from qcanalysis.problems.problem import Problem
from qcanalysis.retest import wording
from qcanalysis.retest.models.problems import mode_of
from qcanalysis.retest.results import RetestResults

MOST_CHARTS = 4
CHART_HEIGHT = 220
TITLE = "Modes over time"
PROBLEM_FORMATS: dict[str, Format] = {"Rate": "rate", "Against": "rate"}


def trend_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not results.histories:
        return ()
    search, stamp = results.search, wording.scoped(results, stamp)
    problems = [each for each in search.problems if not each.standing]
    if not problems:
        enough = len(search.counts) >= FEWEST_PERIODS
        text = "No mode shows a clear rise." if enough else "There are too few periods to follow a mode over time."
        return (Section("mode-trends", TITLE, Verdict(text)),)
    charts = tuple(
        problem_chart(search.inspections, search.counts, problem, stamp, f"mode-trend-{number}", CHART_HEIGHT)
        for number, problem in enumerate(problems[:MOST_CHARTS], 1)
    )
    rows = [
        {"Where": name_slice(each.where) or "Whole line", **problem_columns(each, search.counts)} for each in problems
    ]
    table = Table("mode-changes", "Rises beyond chance", pd.DataFrame(rows), PROBLEM_FORMATS)
    return (Section("mode-trends", TITLE, _verdict(problems[0], search.counts), (), charts, (table,)),)


def problem_columns(problem: Problem, counts: Counts) -> dict[str, object]:
    mode = mode_of(problem)
    return {
        "Mode": problem.mode or (f"All, mostly {mode}" if mode else "All"),
        "When": name_time(problem, counts),
        "Rate": problem.rate,
        "Against": problem.usual,
        "Extra failures": round(problem.extra),
    }


def _verdict(top: Problem, counts: Counts) -> Verdict:
    if not top.open:
        return Verdict(f"No mode is up now. {describe_problem(top, counts)}")
    cause = f" that could cause {wording.quoted(mode)}" if (mode := mode_of(top)) else ""
    return Verdict(describe_problem(top, counts), "unsure" if top.early else "worse", f"Ask what changed then{cause}.")

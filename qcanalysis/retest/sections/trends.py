"""Modes that got worse, from the search for problems."""

from dataclasses import replace

import numpy as np
import pandas as pd

from qcanalysis.changes.counts import FEWEST_PERIODS, Counts
from qcanalysis.drawing.problem import problem_chart
from qcanalysis.present import theme
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict
from qcanalysis.problems.naming import describe_problem, name_slice, name_time
from qcanalysis.problems.problem import Problem
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.heat_map import heat_map
from qcanalysis.retest.models.grids import Grid, count_by_mode
from qcanalysis.retest.models.problems import Search, mode_of
from qcanalysis.retest.results import RetestResults

MOST_CHARTS = 3
CHART_HEIGHT = 220
TITLE = "Over time"
PROBLEM_FORMATS: dict[str, Format] = {"Rate": "rate", "Against": "rate"}

_STATE_COLOURS = {"Up now": theme.WORSE, "Watch": theme.UNSURE_INK, "Was up": theme.BETTER}


def trend_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not (results.histories and results.modes):
        return ()
    search = results.search
    if len(search.counts) < FEWEST_PERIODS:
        return (Section("mode-trends", TITLE, Verdict("There are too few periods to follow a mode over time.")),)
    problems = [each for each in search.problems if not each.standing]
    charts = [_heat_chart(count_by_mode(results.histories), problems, wording.scoped(results, stamp))]
    if search.wider_filters is not None:
        stamp = replace(stamp, filters=search.wider_filters)
    charts += [
        problem_chart(search.inspections, search.counts, problem, stamp, f"mode-trend-{number}", CHART_HEIGHT)
        for number, problem in enumerate(problems[:MOST_CHARTS], 1)
    ]
    rows = [
        {"Where": name_slice(each.where) or "Whole line", **problem_columns(each, search.counts)} for each in problems
    ]
    tables = (Table("mode-changes", "Rises beyond chance", pd.DataFrame(rows), PROBLEM_FORMATS),) if rows else ()
    verdict = _verdict(problems, search.counts)
    return (Section("mode-trends", TITLE, verdict, charts=tuple(charts), tables=tables, notes=search_notes(search)),)


def search_notes(search: Search) -> tuple[str, ...]:
    if search.wider_filters is None:
        return ()
    return ("The chosen dates are too few to go by alone, so problems are looked for in all the time up to their end.",)


def _heat_chart(grid: Grid, problems: list[Problem], stamp: Stamp) -> Chart:
    """The modes with problems, and then the commonest."""
    states = {grid.names.index(mode): _state(each) for each in reversed(problems) if (mode := mode_of(each))}
    totals = grid.failures.sum(1)
    present = sorted(np.flatnonzero(totals).tolist(), key=lambda code: (code not in states, -totals[code]))
    marks = {code: parts.mark(f"<b>{state}</b>", _STATE_COLOURS[state]) for code, state in states.items()}
    figure, height, scale = heat_map(grid, present[: parts.MOST_ROWS], marks)
    finding = wording.by_state({grid.names[code]: states[code] for code in present if code in states}, _STATE_COLOURS)
    reading = f"First tests that fail each way, {scale}"
    if len(present) > parts.MOST_ROWS:
        reading += f"; {parts.MOST_ROWS} of {len(present):,} modes"
    return Chart("modes-by-week", finding or "No single mode shows a clear rise", figure, stamp, reading, height)


def _state(problem: Problem) -> str:
    if not problem.open:
        return "Was up"
    return "Watch" if problem.early else "Up now"


def problem_columns(problem: Problem, counts: Counts) -> dict[str, object]:
    mode = mode_of(problem)
    return {
        "Mode": problem.mode or (f"All, mostly {mode}" if mode else "All"),
        "When": name_time(problem, counts),
        "Rate": problem.rate,
        "Against": problem.usual,
        "Extra failures": round(problem.extra),
    }


def _verdict(problems: list[Problem], counts: Counts) -> Verdict:
    if not problems:
        return Verdict("No mode shows a clear rise.")
    top = problems[0]
    if not top.open:
        return Verdict(f"No mode is up now. {describe_problem(top, counts)}")
    mode = mode_of(top)
    cause = f" that could cause {wording.quoted(mode)}" if mode else ""
    return Verdict(describe_problem(top, counts), "unsure" if top.early else "worse", f"Ask what changed then{cause}.")

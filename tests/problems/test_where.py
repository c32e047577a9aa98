from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from qcanalysis.analysis import analyze_groups
from qcanalysis.defects.results import measure_defects
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.suspects import suspect_section, suspects_section
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.present.section import Stamp
from qcanalysis.problems.grid import pair_grid
from qcanalysis.problems.naming import describe_problem, label_problems, name_rates, name_slice
from tests.problems.tables import MACHINES, SHIFTS, grid, inspections_of

STAMP = Stamp(("plant.csv",))
PLANT = grid(machine=MACHINES, shift=SHIFTS)
LOT = (PLANT.day + PLANT.machine.str[1].astype(int)) // 8


def results_of(splay, flash=15, **columns):
    counts = {"type:Splay": splay, "type:Flash": flash}
    return measure_defects(inspections_of(PLANT.assign(**columns, inspected=1000, defective=splay + flash, **counts)))


@pytest.fixture(scope="module")
def bad_lot():
    return results_of(np.where(LOT == 5, 37, 10), lot="L" + (2607 + LOT).astype(str))


def test_a_lot_in_one_sentence(bad_lot):
    sentence = describe_problem(bad_lot.problems[0], bad_lot.trend.counts)
    assert sentence == "Lot L2612, used 10–20 Feb: 5.2% against 2.5% for the rest, mostly Splay."


def test_a_problem_can_be_told_in_yields(bad_lot):
    problem, counts = bad_lot.problems[0], bad_lot.trend.counts
    assert name_rates(problem, counts, as_yield=True) == "yield 94.8% against 97.5% for the rest, losses mostly Splay"
    of_mode = replace(problem, mode="Splay", mostly=None)
    assert name_rates(of_mode, counts, as_yield=True) == "fails 5.2% of units against 2.5% for the rest"


def test_the_ranking_gives_the_extra_defects(bad_lot):
    (chart,) = suspects_section(bad_lot, STAMP).charts
    assert chart.figure.data[0].x == approx([27 * 12 * 8])
    assert chart.finding == "Lot L2612 comes first, with about 2,600 extra defective units"


def test_the_breakdown_and_the_types_agree_with_the_suspects(bad_lot):
    section = groups_section(bad_lot, "lot", analyze_groups(bad_lot, "lot"), STAMP)
    assert section.verdict.text == "“L2612” is among the suspects."
    assert section.charts[0].finding == "“L2612” has the highest rate overall: 5.2%"
    assert pareto_section(bad_lot, STAMP).verdict.text == "“Splay” is up most for lot L2612: from 1.0% to 3.7%."


def test_types_that_rose_alike_have_no_leader():
    late = 1 + (PLANT.day >= 40)
    results = results_of(10 * late, 15 * late)
    assert pareto_section(results, STAMP).verdict.text.startswith("No one type stands out")
    assert suspects_section(results, STAMP).verdict.text.startswith("No part of the line rose much more than the rest")


def test_the_types_leave_out_the_unusual_days_that_the_problem_does():
    factor = 1 + (PLANT.day >= 40) + 8 * (PLANT.day == 12)
    results = results_of(10 * factor, 15 * factor)
    assert results.problems[0].left_out == 1
    assert pareto_section(results, STAMP).verdict.text.endswith("“Flash”, rose from 1.5% to 3.0%.")


def test_a_pair_has_a_grid_of_plain_rates():
    results = results_of(10 + 50 * ((PLANT.day >= 40) & (PLANT.machine == "M3") & (PLANT["shift"] == "Night")))
    rates = pair_grid(results.inspections, results.problems[0])
    assert (rates.loc["M3", "Night"], rates.loc["M3", "Late"], rates.shape) == (0.075, 0.025, (4, 3))
    over_time, in_grid = suspect_section(results, results.problems[0], STAMP).charts
    assert over_time.stamp.scope.endswith("1,500 defective of 20,000 inspected · before: 5 Jan – 13 Feb")
    assert in_grid.key == "suspect-grid"


def test_a_slice_that_comes_up_twice_is_told_apart_by_its_time():
    results = results_of(10 + 50 * ((PLANT.machine == "M3") & (PLANT.day // 10).isin([2, 5])))
    assert [*label_problems(results.problems, results.trend.counts)] == [
        "Machine M3, since 24 Feb",
        "Machine M3, 25 Jan – 3 Feb",
    ]


def test_a_heading_is_not_said_twice():
    assert name_slice((("line", ("Line C",)), ("weekday", ("Monday",)))) == "Line C on Mondays"


def test_users_text_stays_text_in_the_charts():
    results = results_of(10 + 50 * (PLANT.machine == "M3"), machine=PLANT.machine + "<a href='x'>")
    charts = suspects_section(results, STAMP).charts + suspect_section(results, results.problems[0], STAMP).charts
    texts = [note.text for chart in charts for note in chart.figure.layout.annotations]
    assert any("&lt;a" in text for text in texts) and not any("<a" in text for text in texts)


def test_a_value_that_says_what_it_is_needs_no_heading():
    assert name_slice((("station", ("Tester 4",)), ("shift", ("Night",)))) == "Tester 4, shift Night"

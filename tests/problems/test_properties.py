import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from plotly.graph_objects import Figure
from pytest import approx
from scipy.stats import chi2_contingency

from qcanalysis.analysis import analyze_groups
from qcanalysis.defects.results import measure_defects
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.suspects import suspect_section, suspects_section
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.present.section import Stamp
from qcanalysis.problems.comparison import compare
from qcanalysis.problems.model import fit_weights
from qcanalysis.problems.naming import describe_problem
from qcanalysis.problems.problem import WEEKDAYS
from tests.problems.tables import draw, find, inspections_of

STAMP = Stamp(("plant.csv",))


@st.composite
def plants(draw_value):
    """Ragged ones too: few days, missing rows, no defects or nothing else, and faults of any size."""
    rng = np.random.default_rng(draw_value(st.integers(0, 10**6)))
    days, rows = draw_value(st.sampled_from([1, 2, 5, 9, 30, 70])), draw_value(st.sampled_from([2, 12, 90, 500]))
    table = pd.DataFrame({"day": np.sort(rng.integers(days, size=rows))})
    for heading in ("machine", "shift")[: draw_value(st.integers(0, 2))]:
        table[heading] = rng.choice([*"ABCDE"][: draw_value(st.integers(1, 5))], rows)
    table["lot"] = "L" + ((table.day + rng.integers(draw_value(st.integers(1, 3)), size=rows)) // 6).astype(str)
    rates = np.full((2, rows), draw_value(st.sampled_from([0, 1e-4, 0.02, 0.5])))
    for _ in range(draw_value(st.integers(0, 2))):
        column = table[rng.choice(table.columns[1:])]
        struck = (column == column.iloc[rng.integers(rows)]) & (table.day >= rng.integers(days))
        rates[: rng.integers(1, 3), struck] = draw_value(st.sampled_from([0, 0.1, 0.5]))
    table = draw(table, {"Flash": rates[0], "Sink": rates[1]}, draw_value(st.sampled_from([1, 50, 10**5])))
    return table.assign(inspected=np.maximum(table.inspected, table.defective))


@given(plants())
@settings(max_examples=60, derandomize=True, deadline=None)
def test_every_problem_is_confirmed_by_plain_sums_and_can_be_shown(table):
    results = measure_defects(inspections_of(table))
    counts, days = results.trend.counts, np.unique(table.day)
    rows = table.assign(weekday=np.array(WEEKDAYS)[table.day % 7])
    sections = [suspects_section(results, STAMP), pareto_section(results, STAMP)]
    for problem in results.problems:
        inside = np.all(
            [rows.day.isin(days[problem.start : problem.stop]), *(rows[h].isin(v) for h, v in problem.where)], 0
        )
        sums = rows.inspected[inside].sum(), rows[f"type:{problem.mode}" if problem.mode else "defective"][inside].sum()
        assert problem.left_out or (problem.inspected, problem.defective) == sums
        assert problem.rate > problem.usual and (problem.open or not problem.early)
        assert "nan" not in describe_problem(problem, counts)
        sections.append(suspect_section(results, problem, STAMP))
    sections.append(groups_section(results, "lot", analyze_groups(results, "lot")[:3], STAMP))
    for chart in (chart for section in sections[:3] if section for chart in section.charts):
        Figure(chart.figure.to_dict() | {"layout": {**chart.figure.to_dict()["layout"], "template": None}})


@given(plants())
@settings(max_examples=20, derandomize=True, deadline=None)
def test_the_order_of_the_rows_does_not_matter(table):
    assert find(table.sample(frac=1, random_state=0)) == find(table)


def test_the_fit_is_that_of_a_poisson_regression():
    import statsmodels.formula.api as smf

    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers([10, 3, 4], size=(400, 3)), columns=["day", "machine", "part"])
    table["defects"] = rng.poisson(200 * (1 + table.machine) * (1 + table.part / 2) * (1 + table.day % 2))
    reference = smf.poisson("defects ~ C(day) + C(machine) + C(part)", table).fit(disp=0).predict()
    day, defects = table.day.to_numpy(), table.defects.to_numpy(float)
    weights = fit_weights(defects, day, [table.machine.to_numpy() + 1, table.part.to_numpy() + 1], np.ones(400))
    assert weights * (np.bincount(day, defects) / np.bincount(day, weights))[day] == approx(reference, rel=0.01)


def test_without_noise_the_evidence_is_a_g_test_less_a_little_for_the_unknown_size():
    hits = np.repeat([20.0, 30.0], [300, 20])[None]
    evidence, size = compare(hits, np.full(320, 100.0), np.full(320, 0.2), np.zeros(1, int)).stretch(0, 300, 320)
    g = chi2_contingency([[6000, 24000], [600, 1400]], correction=False, lambda_="log-likelihood").statistic
    assert g / 2 - 5 < evidence < g / 2
    assert size == approx(np.log(30 / 70 / (20 / 80)), abs=0.01)

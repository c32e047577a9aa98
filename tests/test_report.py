import io
import re

import numpy as np
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import qcanalysis
from qcanalysis.changes.trend import find_trend
from qcanalysis.defects.models.power import Scenario
from qcanalysis.defects.settings import DailySettings, Fix, Volume
from qcanalysis.export import deck, document, workbook
from qcanalysis.present import frame
from qcanalysis.present.tables import print_table
from qcanalysis.report import build_report
from qcanalysis.samples.board_line import board_line_csv
from qcanalysis.samples.daily import golf_balls_csv
from qcanalysis.samples.templates import TEMPLATES
from tests.defects.lines import counts_of
from tests.retest.builders import any_histories, table_of


def daily(defective, inspected=200):
    days = pd.date_range("2026-01-01", periods=len(defective))
    return pd.DataFrame({"date": days, "inspected": inspected, "defective": defective})


def charts_of(report):
    return [
        chart for section in (*(each.lead for each in report.briefings), *report.sections) for chart in section.charts
    ]


@pytest.mark.parametrize(
    ("source", "story"),
    [
        (board_line_csv(), ["overview", "review", "verdict", "suspects", "cost", "retests"]),
        (daily([9, 11, 10] * 10), ["overview", "review", "verdict"]),
        (TEMPLATES["log"], ["overview", "review", "verdict", "retests", "policy"]),
        (TEMPLATES["summary"], ["overview", "policy"]),
    ],
    ids=["board line", "steady", "steady log", "summary"],
)
def test_the_deck_tells_a_story_of_at_most_six_slides(source, story):
    report = build_report(qcanalysis.analyze(source))
    assert [each.lead.key for each in report.briefings] + [topic.section.key for topic in report.highlights] == story
    assert len(deck.plan(report)) == len(story)


def test_a_sheet_names_only_the_filters_that_were_applied_to_it():
    counts = pd.concat([daily([9, 11, 10] * 10).assign(shift=name) for name in ("Day", "Night")])
    report = build_report(qcanalysis.analyze([counts, TEMPLATES["summary"]], where={"shift": "Night"}))
    sources = {
        sheet["A2"].value.split(" · 26 Jan")[0]
        for sheet in openpyxl.load_workbook(io.BytesIO(workbook.of_report(report)))
    }
    assert sources == {"table 1 and table 2 · shift: Night (table 1 only)", "table 1 · shift: Night", "table 2"}
    assert all(
        ("shift: Night" in chart.stamp.filters) == ("table 1" in chart.stamp.files) for chart in charts_of(report)
    )


@pytest.mark.parametrize("wait", [5, 20])
def test_the_rise_that_would_be_noticed_usually_is(wait):
    rate = find_trend(counts_of([10] * 60, 200)).smallest_visible_rise(wait)
    scenario = Scenario(0.05, rate, change=61, periods=60 + wait, sample_size=200)
    assert 0.65 <= np.mean([find_trend(scenario.simulate(seed)).verdict == "worse" for seed in range(100)]) <= 0.95


@pytest.mark.parametrize("source", [golf_balls_csv(), board_line_csv()], ids=["golf balls", "board line"])
def test_every_chart_is_valid_plotly_with_a_name_of_its_own(source):
    charts = charts_of(build_report(qcanalysis.analyze(source), DailySettings(target=0.05, fixes=(Fix(50),))))
    for chart in charts:
        go.Figure(frame.framed(chart, 900))  # raises on any property that Plotly does not know
    assert len({chart.key for chart in charts}) == len(charts)


def test_exports_leave_out_prompts_meant_for_the_dashboard():
    report = build_report(qcanalysis.analyze(golf_balls_csv()))
    prompts = [section.verdict.prompt for section in report.sections if section.verdict and section.verdict.prompt]
    assert prompts
    assert not any(prompt.encode() in document.of_report(report) for prompt in prompts)


@st.composite
def lines(draw):
    stages = draw(
        st.lists(st.tuples(st.integers(1, 25), st.sampled_from([0, 1e-5, 0.02, 0.3, 1])), min_size=1, max_size=4)
    )
    rates = np.concatenate([np.full(days, rate) for days, rate in stages])
    inspected = draw(st.sampled_from([1, 5, 200, 10**6]))
    table = daily(np.random.default_rng(draw(st.integers(0, 9))).binomial(inspected, rates), inspected)
    return table if draw(st.booleans()) else table.drop(columns="date")


@settings(max_examples=15)
@given(lines(), st.integers(1, 60))
def test_any_line_gets_a_whole_report_in_plain_figures(table, fix):
    day = (pd.Timestamp("2026-01-01") + pd.Timedelta(days=fix)).date()
    chosen = DailySettings(
        ((day, "New ink"),), 0.05, (Fix(day), Fix(fix)), (Volume("day", 5000), Volume("sample", 5000)), 2.5
    )
    assert_whole(build_report(qcanalysis.analyze(table, columns={"defective": "defective"}), chosen))


@settings(max_examples=10)
@given(any_histories, st.integers(1, 3), st.integers(1, 2), st.sampled_from([None, "week"]))
def test_any_log_gets_a_whole_report_in_plain_figures(histories, stations, operations, period):
    tests = table_of(histories)
    tests["station"] = [f"T{row % stations}" for row in tests.index]
    log = pd.concat([tests.assign(operation=f"Step {step}") for step in "AB"[:operations]])
    roles = {"unit": "serial", "result": "result", "operation": "operation", "station": "station"}
    assert_whole(build_report(qcanalysis.analyze(log, columns=roles, period=period)))


def test_the_cost_counts_a_unit_at_each_of_its_operations():
    day, serial = np.repeat(np.arange(60), 100), np.arange(6000)
    failed = serial % 100 < np.where(day < 30, 2, 8)
    units = pd.DataFrame({"date": pd.Timestamp("2026-01-01") + pd.to_timedelta(day, "D"), "serial": serial + 10**6})
    log = pd.concat(
        units.assign(operation=name, result=np.where(np.roll(failed, shift), "FAIL", "PASS"))
        for name, shift in (("ICT", 0), ("FCT", 50))
    )
    report = build_report(qcanalysis.analyze(log), DailySettings(volumes=(Volume("day", 100),)))
    cost = next(section for section in report.sections if section.key == "cost")
    assert cost.figures[0].value == str(2 * 6 * 30)


def assert_whole(report):
    listed = [finding for each in report.briefings for group in each.lists for finding in group.findings]
    told = [*listed, *(each.lead for each in report.briefings), *report.sections]
    texts = [str(part.verdict) for part in told if part.verdict] + [chart.finding for chart in charts_of(report)]
    texts += [str(each.lead.figures) for each in report.briefings]
    texts += [str(print_table(table, 50)) for section in report.sections for table in section.tables]
    assert not re.search(r"\b(nan|inf)\b", " ".join(texts))
    assert deck.figures(deck.plan(report, appendix=True))
    assert workbook.of_report(report).startswith(b"PK")

import re
from itertools import product

import plotly.graph_objects as go
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.present.section import Stamp
from qcanalysis.present.tables import print_table
from qcanalysis.retest.chapters import retest_chapters
from qcanalysis.retest.charts.parts import labels
from qcanalysis.retest.results import measure_retests
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.samples.board_line import simulate_board_line
from tests.retest.builders import any_counts, any_histories, from_counts, from_histories, from_table, log_of, table_of

STAMP = Stamp(("tests.csv",))
PRICED = RetestSettings(limit=2, limits=(("leak", 5),), test_cost=3, unit_value=40)


def sections_of(results, chosen=PRICED):
    return {section.key: section for chapter in retest_chapters(results, STAMP, chosen) for section in chapter.sections}


def everything_said(results):
    texts = []
    for section in sections_of(results).values():
        texts += [section.verdict.text] if section.verdict else []
        texts += [*section.notes, *(chart.finding for chart in section.charts)]
        texts += [f"{figure.value} {figure.detail}" for figure in section.figures]
        texts += [cell for table in section.tables for row in print_table(table, 50).rows for cell in row]
    return "\n".join(texts)


def assert_readable(results):
    assert not re.findall(r"\b(?:nan|inf|None)\b|np\.|(?<![.\d])(?!100)\d{3}(?:\.\d+)?%", everything_said(results))


@pytest.fixture(scope="module")
def sample():
    return measure_retests(log_of(simulate_board_line().log), None, None)


def test_the_headline_names_the_real_defect_and_the_false_failure(sample):
    verdict = sections_of(sample)["retests"].verdict
    assert re.match("“Solder short” loses most units: .* “Probe contact” wastes most retests", verdict.text)


def test_every_chart_is_valid_plotly_with_a_key_of_its_own(sample):
    charts = [chart for section in sections_of(sample).values() for chart in section.charts]
    for chart in charts:
        assert go.Figure(chart.figure.to_plotly_json()).data
        assert "5 Jan – 1 May 2026" in chart.stamp.scope
    assert len({chart.key for chart in charts}) == len(charts)


def test_the_parting_of_the_models_is_explained_by_the_move(sample):
    assert "“Boot timeout” units read “Firmware checksum”" in sections_of(sample)["models"].verdict.text


def test_a_forecast_is_marked_and_kept_out_of_the_saving():
    sections = sections_of(from_counts(leak=(100, 60, 50, 48), hum=(80, 20, 5, 1)))
    policy = sections["tried"]
    assert (
        "25 tests, and rejected 19 units that went on to pass. Forecast: the extra attempt would take 48"
        in policy.verdict.text
    )
    assert (policy.figures[-1].label, policy.figures[-1].value) == ("Net loss", "685")
    assert "passed by luck" in " ".join(sections["policy"].notes)


def test_a_gap_that_could_be_the_pick_of_many_pairs_is_not_asserted():
    pair, chosen = {"A": (200, 112), "B": (200, 88)}, RetestSettings(first="A", second="B")
    assert "unlikely to be chance" in sections_of(from_counts(**pair), chosen)["pair"].verdict.text
    many = pair | {f"M{index}": (200, 100) for index in range(10)}
    assert "among 66 possible pairs" in sections_of(from_counts(**many), chosen)["pair"].verdict.text


def test_a_mode_whose_retests_all_pass_is_not_said_to_keep_failing():
    said = everything_said(from_histories([["leak"]] * 70 + [["leak", "PASS"]] * 30))
    assert ("Often not retested" in said, "Keeps failing" in said) == (True, False)


def test_the_first_figures_account_for_every_unit():
    figures = sections_of(from_histories([["PASS", "leak"]] * 3 + [["leak"] * 4] * 5))["retests"].figures
    assert (figures[1].detail, figures[2].value) == ("20 good, 3 failed after passing", "5")


def test_a_range_has_one_unit():
    assert "ppm" not in everything_said(from_counts(pin=(250, 2), hum=(90_000, 20)))


@pytest.mark.parametrize("width", [130, 190])
def test_long_names_that_differ_only_in_the_middle_keep_what_tells_them_apart(width):
    name = "Transmit power out of range on radio {} at the {} channel after warm-up and calibration"
    names = [name.format(radio, end) for radio in "AB" for end in ("lowest", "highest")]
    for label, (radio, end) in zip(labels(names, width, lines=1), product("AB", ("lowest", "highest")), strict=True):
        assert (f" {radio}" in label, end in label) == (True, True)


def test_markup_in_a_mode_is_inert_in_every_chart():
    name = '<a href="x">y</a>'
    results = from_histories([[name, "<i>hum", "PASS"], [name] * 4, ["<i>hum", name, name, "PASS"]] * 12)
    drawn = "".join(
        str(chart.figure.to_plotly_json()) for each in sections_of(results).values() for chart in each.charts
    )
    assert ("&lt;a href" in drawn, "<a href" in drawn, "<i>hum" in drawn) == (True, False, False)


@pytest.mark.parametrize(
    ("results", "key", "sentence"),
    [
        (from_histories([]), "retests", "No unit failed its first test"),
        (from_histories([["PASS", "leak"]] * 3), "retests", "3 failed a later one"),
        (from_histories([["leak"]] * 30), "retests", "too few retests to tell"),
        (from_histories([["leak"]] * 70 + [["leak", "PASS"]] * 30), "retests", "most of them with no retest"),
        (from_histories([["leak"]] * 70 + [["leak", "PASS"]] * 30), "modes", "most of its lost units got no retest"),
        (from_counts(leak=(30, 60, 90), hum=(9, 9, 9)), "retests", "Of the others, “hum” loses most"),
        (from_histories([["leak", "PASS"]] * 30), "retests", "No unit has been scrapped"),
        (from_histories([["leak", "hum", "PASS"]] * 30, repaired=()), "modes", "“leak” usually clears"),
        (from_counts(leak=(90, 30)), "retests", "only failure mode: 30 of 90 units never passed. 60 retests went"),
        (from_histories([["leak"]] * 70 + [["leak", "PASS"]] * 30), "ranking", "most of them with no retest"),
        (from_counts(leak=(90, 30)), "attempts", "cannot show what later ones would do"),
        (from_counts(leak=(900, 300, 100, 33)), "attempts", "No mode's pass rate clearly changes"),
        (from_counts(leak=(900, 300, 280, 278)), "attempts", "dead units mixed with false failures"),
        (from_histories([["PASS", *["leak"] * 3]] * 25 + [["hum", "PASS"]] * 9), "retests", "25 units passed, failed"),
        (from_histories([["leak", "+PASS"]] * 30), "retests", "“leak” takes most repairs"),
        (from_histories([["leak", "+PASS"]] * 30), "modes", "“leak” needs a repair"),
        (from_histories([["leak", "PASS"]] * 30, limit=1), "modes", "“leak” often clears only beyond"),
        (from_histories([["leak", "+PASS"]] * 30 + [["hum"] * 2]), "ranking", "“leak”: 30 units needed a repair"),
        (from_histories([["leak", "+PASS"]] * 30 + [["leak"] * 2] * 2), "ranking", "Another 30 needed a repair"),
        (
            from_histories([["leak", "+PASS"]] * 30 + [["leak"] * 2, ["hum"] * 2]),
            "retests",
            "“leak” takes most repairs",
        ),
        (from_histories([["leak"] * 3] * 30 + [["leak"]], closing=0), "retests", "never passed, and 1 is still open"),
        (from_counts(leak=(30, 60, 90)), "retests", "do not show what became"),
        (from_counts(leak=(0, 0, 0), PASS=(0, 0, 0)), "retests", "no first tests"),
        (from_counts(leak=(0, 9, 4)), "retests", "no first tests"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_edge_cases_get_a_sentence_that_fits(results, key, sentence):
    assert sentence in sections_of(results)[key].verdict.text
    assert_readable(results)


@pytest.mark.parametrize(
    ("histories", "key", "finding"),
    [
        ([["leak", "PASS"]] * 30, "policy", "Stopping every mode at 1 attempt would have saved 30 tests"),
        ([["leak", "PASS"]] * 30 + [["PASS", "hum"]] * 50, "yields", "bring it down to 50.0%"),
    ],
)
def test_a_chart_cropped_out_alone_has_a_true_finding(histories, key, finding):
    assert finding in sections_of(from_histories(histories))[key].charts[0].finding


def test_a_pass_rate_of_a_handful_of_units_is_not_drawn():
    figure = sections_of(from_counts(leak=(90, 30, 4, 1)))["attempts"].charts[0].figure.to_plotly_json()
    assert [list(trace["x"]) for trace in figure["data"] if trace.get("mode") == "lines+markers"] == [[2, 3]]


def test_models_that_are_a_few_points_apart_agree_however_many_units_there_are():
    assert "models agree" in sections_of(from_counts(leak=(10**7, 5 * 10**6, 3 * 10**6)))["models"].verdict.text


def test_three_hundred_modes_and_twenty_attempts_give_charts_of_a_readable_size():
    results = from_counts(**{f"M{n}": [round((50 + n) * (0.5 + n / 700) ** r) for r in range(20)] for n in range(300)})
    heights = [chart.height for section in sections_of(results).values() for chart in section.charts]
    assert (len(results.modes), results.max_attempts, max(heights) <= 520) == (300, 20, True)


@settings(max_examples=25)
@given(any_histories, st.sets(st.sampled_from(["station", "operation", "timestamp"])), st.sampled_from([1, 3000]))
def test_any_log_gives_readable_sections(histories, columns, minutes):
    table = table_of(histories, closing=0, minutes=minutes)
    table = table.assign(
        station=(table.index % 3).astype(str), operation=table.serial.str[-1].isin([*"135"]).astype(str)
    )
    assert_readable(from_table(table.drop(columns=columns)))


@settings(max_examples=25)
@given(any_counts)
def test_any_summary_gives_readable_sections(counts):
    assert_readable(from_counts(**counts))

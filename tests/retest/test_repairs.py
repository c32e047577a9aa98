"""Repairs, recorded or not, and the units that passed without one."""

import json

import numpy as np
import pandas as pd
import pytest

import qcanalysis
from qcanalysis.cli import main
from qcanalysis.present.section import Stamp
from qcanalysis.present.tables import print_table
from qcanalysis.retest.results import RepairAnswers, measure_retests
from qcanalysis.retest.sections.escapes import escape_sections
from qcanalysis.retest.sections.repairs import repair_sections
from qcanalysis.retest.sections.summary import answer_section
from tests.retest.builders import from_counts, from_histories, from_table, log_of, named, table_of

STAMP = Stamp(("tests.csv",))
SLOW = table_of([["no part", "PASS"]] * 30, minutes=90)


def test_a_repaired_mode_is_a_real_defect_and_has_no_persistence():
    results = from_histories([["no part", "+PASS"], ["pin", "PASS"], ["short", "short", "+short", "+PASS"]] * 30)
    found = {
        mode.name: (mode.label, mode.outcomes.repaired, mode.geometric and mode.geometric.value)
        for mode in results.modes
    }
    assert found == {"no part": ("persistent", 30, None), "pin": ("recovers", 0, 0), "short": ("persistent", 30, 1)}
    assert repair_sections(results, STAMP)[0].tables[0].rows.iloc[0].tolist() == ["short", "Rework", 60, 30, 0.5]


def test_a_unit_that_is_out_of_retests_is_open_while_it_may_be_repaired():
    mode = from_histories([["short", "short", "+PASS"]] * 30 + [["short", "short"]], closing=0).modes[0]
    assert (mode.outcomes.open, mode.outcomes.lost, mode.evidence.not_cleared) == (1, 0, 31)


@pytest.mark.parametrize(
    ("results", "asked"),
    [
        (from_table(SLOW), True),
        (from_table(SLOW, repaired=()), False),
        (from_table(SLOW.assign(repair="")), False),
        (from_histories([["no part", "PASS"]] * 30), False),
        (from_table(table_of([["no part", "PASS"]] * 3 + [["no part"] * 2] * 7, minutes=90)), False),
        (from_counts(leak=(100, 90, 5)), True),
        (from_counts(leak=(100, 30, 9)), False),
        (from_counts(leak=(100, 30, 6)), False),
        (from_table(SLOW.assign(timestamp=SLOW.timestamp - pd.to_timedelta(85 * (SLOW.index % 4 == 1), "min"))), False),
    ],
    ids=[
        "slow",
        "answered",
        "a repair column",
        "quick",
        "few",
        "rising pass rate",
        "steady pass rate",
        "a rise by chance",
        "half are slow",
    ],
)
def test_the_tester_is_not_blamed_where_repairs_are_likely(results, asked):
    step = answer_section(results, STAMP).verdict.next_step
    assert (results.modes[0].maybe_repaired, "are repaired" in step, asked and "fixture" in step) == (
        asked,
        asked,
        False,
    )


def test_an_answer_about_other_modes_does_not_settle_the_question():
    results = measure_retests(log_of(SLOW), None, None, RepairAnswers(("bridge",), ("bridge", "hum")))
    assert results.modes[0].maybe_repaired


def test_the_answer_is_an_option_of_the_call_and_the_command(tmp_path, capsys):
    SLOW.to_csv(path := tmp_path / "log.csv", index=False)
    for options, expected in {"--repaired-mode=*": (30, "persistent"), "--no-repairs": (0, "recovers")}.items():
        main(["analyze", str(path), options])
        mode = json.loads(capsys.readouterr().out)["retest"]["modes"]["no part"]
        assert (mode["repaired"], mode["label"], mode["maybe_repaired"]) == (*expected, False)
    assert named(qcanalysis.analyze(path, repaired_modes=["No Part"]).retests, "no part").outcomes.repaired == 30
    with pytest.raises(qcanalysis.InputError, match='no failure mode "part"'):
        qcanalysis.analyze(path, repaired_modes=["part"])


def test_the_bound_on_escapes_has_every_unit_that_was_retested_until_it_passed():
    lucky = [["leak", "PASS"], ["leak", "leak", "leak", "PASS"], ["PASS", "hum", "hum", "PASS"]]
    others = [["leak", "+PASS"], ["leak"] * 4, ["PASS", "hum"], ["PASS", "hum", "+PASS"]]
    (section,) = escape_sections(from_histories(lucky + others), STAMP)
    serials = section.tables[1].rows
    assert serials[["Serial", "Failures"]].to_numpy().tolist() == [["U00001", 3], ["U00002", 2], ["U00000", 1]]
    assert section.verdict.text.startswith("At most 3 faulty units")


@pytest.mark.parametrize(
    ("counts", "bound"),
    [
        ({"PASS": (900, 50, 5), "A": (60, 10, 5), "B": (40,)}, 55),
        ({"PASS": (900, 50, 5), "A": (100, 10, 2), "B": (0, 40, 43)}, 55),
        ({"PASS": (900, 50, 5, 3, 1), "A": (200, 150, 145, 5, 1)}, 59),
        ({"A": (100, 90, 0, 0), "B": (50, 20, 10, 5)}, 145),
    ],
    ids=["unclear modes", "a change of code", "beyond the limit", "no count of passes"],
)
def test_a_summary_bounds_the_escapes_by_all_its_retest_passes(counts, bound):
    (section,) = escape_sections(from_counts(**counts), STAMP)
    assert section.verdict.text.startswith(f"At most {bound} faulty units")


@pytest.mark.parametrize(("high", "margins"), [(20, [2, 30]), (np.nan, [2, 70])])
def test_a_margin_is_given_only_where_the_reading_was_what_failed(high, margins):
    table = table_of([["low", "PASS"], ["low", "PASS"], ["pin", "PASS"]], closing=0)
    table = table.assign(reading=[9, 17, 8, 10.2, 15, 10.1], **{"low limit": 10, "high limit": high})
    (section,) = escape_sections(from_table(table), STAMP)
    assert section.tables[1].rows["Margin, %"].tolist() == pytest.approx([*margins, np.nan], nan_ok=True)
    assert section.figures[2].value == "1"


def test_a_small_reading_keeps_its_digits():
    table = table_of([["leak", "PASS"]], closing=0)
    table = table.assign(reading=[0.0007, 0.00049], **{"low limit": np.nan, "high limit": 0.0005})
    serials = escape_sections(from_table(table), STAMP)[0].tables[1]
    assert {"0.00049", "2.00"} <= {*print_table(serials, 1).rows[0]}

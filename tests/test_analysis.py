import json

import numpy as np
import pandas as pd
import pytest

import qcanalysis
from qcanalysis.samples.daily import golf_balls_csv
from tests.browser import files


def two_lines():
    days = np.tile(pd.date_range("2026-01-05", periods=70), 2)
    defective = np.r_[np.full(70, 20), np.full(35, 20), np.full(35, 60)]
    return pd.DataFrame({"date": days, "Line": np.repeat(["A", "B"], 70), "inspected": 500, "defective": defective})


def test_a_path_bytes_and_a_frame_give_the_same_plain_values(tmp_path):
    (path := tmp_path / "golf.csv").write_bytes(golf_balls_csv())
    results = [
        qcanalysis.analyze(source).to_dict() for source in (path, str(path), golf_balls_csv(), pd.read_csv(path))
    ]
    assert all(result == results[0] for result in results)
    assert json.loads(json.dumps(results[0], allow_nan=False)) == results[0]
    assert (results[0]["kind"], results[0]["retest"], results[0]["defects"]["verdict"]) == ("daily", None, "worse")


def test_a_breakdown_is_each_group_on_its_own():
    groups = qcanalysis.analyze(two_lines(), by="line").to_dict()["defects"]["groups"]
    assert {name: group["verdict"] for name, group in groups.items()} == {"A": "no_change", "B": "worse"}
    alone = qcanalysis.analyze(two_lines(), where={"LINE": "b"}).to_dict()["defects"]
    assert (alone["defective"], alone["changes"][0]["position"]) == (35 * 80, 36)
    assert groups["B"]["changes"][0]["after"]["value"] == alone["changes"][0]["after"]["value"] == pytest.approx(0.12)


def test_a_filter_on_a_log_keeps_whole_histories():
    result = qcanalysis.analyze(files.log(), where={"line": ["East"]}).to_dict()
    assert (result["defects"]["inspected"], result["retest"]["units"], result["retest"]["retests"]) == (1000, 1000, 200)


def test_days_add_up_into_weeks():
    weekly = qcanalysis.analyze(two_lines(), period="week").to_dict()["defects"]
    assert (weekly["periods"], weekly["inspected"], weekly["changes"][0]["date"]) == (10, 70_000, "2026-02-09")


def test_files_of_different_kinds_feed_their_own_parts():
    result = qcanalysis.analyze([golf_balls_csv(), files.log()]).to_dict()
    assert (result["defects"]["inspected"], result["retest"]["units"]) == (6000, 2000)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"by": "shift"}, "Choose from Line"), ({"where": {"line": "C"}}, "holds A and B"), ({"period": "year"}, "year")],
)
def test_an_option_that_does_not_fit_is_named(options, cause):
    with pytest.raises(qcanalysis.InputError, match=cause):
        qcanalysis.analyze(two_lines(), **options)

import pytest

from qcanalysis import analyze
from qcanalysis.samples.templates import TEMPLATES, is_template


def test_the_daily_template_shows_its_rise():
    assert analyze(TEMPLATES["daily"]).to_dict()["defects"]["verdict"] == "worse"


def test_the_log_template_is_long_enough_to_judge_its_trend():
    assert analyze(TEMPLATES["log"]).to_dict()["defects"]["verdict"] == "no_change"


@pytest.mark.parametrize("kind", ["log", "summary"])
def test_the_retest_templates_tell_a_real_defect_from_a_false_failure(kind):
    modes = analyze(TEMPLATES[kind]).to_dict()["retest"]["modes"]
    assert {name: mode["label"] for name, mode in modes.items()} == {"Leak": "persistent", "No contact": "recovers"}


@pytest.mark.parametrize("template", TEMPLATES.values(), ids=TEMPLATES)
def test_a_template_is_recognised_until_its_rows_change(template):
    assert is_template(template)
    assert is_template(b"\xef\xbb\xbf" + template.replace(b"\n", b"\r\n"))
    assert not is_template(template.replace(b"1", b"2", 1))
    assert not is_template(template.splitlines()[0])

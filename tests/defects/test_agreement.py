"""No two parts of a report disagree about whether things are worse."""

import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import qcanalysis
from qcanalysis.defects.settings import DailySettings, Fix
from qcanalysis.report import build_report

FIRST = date(2026, 1, 1)
WORSE = {"worse", "partly_back", "worse_like_for_like", "local_problem"}
GOOD_NEWS = re.compile("Chance it got better|Nothing needs you|No problem was open|no extra cost|Defects avoided")
BAD_NEWS = re.compile("Chance it got worse|needs? you today:|Defects are up|Early alarm")

# what is struck, from and until when as a share of the record, and by what factor
spells = st.tuples(
    st.sampled_from(["all", "all", "line", "type", "mix"]),
    st.sampled_from([0.2, 0.4, 0.6, 0.8, 0.92, 0.98]),
    st.sampled_from([0.15, 0.3, 1, 1]),
    st.sampled_from([0.25, 0.6, 1.5, 2.5, 5]),
)


@st.composite
def plants(draw):
    days, size = draw(st.sampled_from([30, 70, 220])), draw(st.sampled_from([60, 600]))
    day, line = np.indices((days, 3)).reshape(2, -1)
    inspected, rates = size * np.array([1.0, 1.0, 0.3])[line], np.outer(np.array([1, 4, 1])[line], [0.01, 0.004])
    for what, start, length, factor in draw(st.lists(spells, max_size=3)):
        during = (day >= start * days) & (day < (start + length) * days)
        if what == "mix":
            inspected[during & (line == 1)] *= factor
        else:
            rates[during & ((line == 2) | (what != "line")), int(what == "type") :] *= factor
    inspected = np.ceil(inspected).astype(int)
    found = np.random.default_rng(draw(st.integers(0, 99))).binomial(inspected[:, None], rates.clip(max=0.45))
    columns = {"inspected": inspected, "defective": found.sum(axis=1), "Dent": found[:, 0], "Crack": found[:, 1]}
    dates = pd.Timestamp(FIRST) + pd.to_timedelta(day, "D")
    table = pd.DataFrame({"date": dates, "line": np.array(list("ABC"))[line], **columns})
    return table, Fix(FIRST + timedelta(int(days * draw(st.sampled_from([0.4, 0.6, 0.8])))))


@settings(max_examples=30, phases=[Phase.generate])  # shrinking whole reports takes minutes
@given(plants(), st.sampled_from([None, "week", "month"]), st.sampled_from(["units", "defects"]))
def test_every_part_of_a_report_agrees_on_whether_things_are_worse(plant, period, counts):
    table, fix = plant
    analysis = qcanalysis.analyze(table, period=period, counts=counts, by="line")
    answer, report = analysis.to_dict()["defects"], build_report(analysis, DailySettings(fixes=(fix,), price=2))
    parts = {section.key: section for section in reversed(report.sections) if section.verdict}
    parts["overview"] = report.briefings[0].lead
    tones = {key: section.verdict.tone for key, section in parts.items()}
    said = " ".join(f"{section.verdict.text} {section.figures}" for section in parts.values())

    assert parts["verdict"].verdict.text == answer["headline"]
    assert len(re.findall(r"\.( |$)", answer["headline"])) <= 2
    if answer["situation"] in WORSE:
        assert tones["verdict"] == tones["overview"] == tones["cost"] == "worse"
        assert "better" not in tones.values()
        assert not GOOD_NEWS.search(said), said
        assert answer["verdict"] == "worse" or answer["situation"] == "local_problem"
        assert any(problem["open"] for problem in answer["problems"]) or answer["mix"]
    elif answer["situation"] == "early_alarm":
        assert tones["verdict"] == tones["overview"] == "unsure"
        assert not GOOD_NEWS.search(said), said
    else:
        tones.pop("fix-1", None)  # a fix that failed stays a failure after the rate has come down
        assert "worse" not in tones.values(), (tones, said)
        assert not BAD_NEWS.search(said), said
    if counts == "defects":
        assert "defective" not in said + " ".join(chart.finding for part in parts.values() for chart in part.charts)

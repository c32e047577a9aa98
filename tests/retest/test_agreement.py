"""Every count on the pages against a count unit by unit, and so against every other."""

from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.present.section import Stamp
from qcanalysis.retest.models.lists import listed_histories
from qcanalysis.retest.models.policy import LimitEffect, effect_of
from qcanalysis.retest.sections import escapes, modes, repairs, summary, yields
from tests.retest.builders import any_histories, from_counts, from_histories

STAMP = Stamp(("tests.csv",))
ENDINGS = ["Passed untouched", "Passed after repair", "Never passed", "Open"]


def follow(tests):
    """The unit's mode, its tests up to its first pass, and those of them before any repair."""
    tests = [tests[0].lstrip("+"), *tests[1:]]
    run = tests[: next((at + 1 for at, test in enumerate(tests) if "PASS" in test), None)]
    return run[0], run, run[: next((at for at, test in enumerate(run) if "+" in test), None)]


def ending(run, untouched):
    return "no pass" if "PASS" not in run[-1] else "untouched" if run == untouched else "repaired"


def endings_in_table(results):
    return modes.modes_section(results).tables[0].rows.set_index("Mode").reindex(columns=ENDINGS, fill_value=0)


@settings(max_examples=60)
@given(any_histories, st.none() | st.integers(1, 6))
def test_the_models_agree_with_a_count_unit_by_unit(histories, limit):
    results, units = from_histories(histories, closing=0, limit=limit), list(map(follow, histories))
    limit, lists = results.max_attempts, listed_histories(results.histories)
    assert results.yields.good == sum("PASS" in tests[-1] for tests in histories)
    assert results.yields.retests == sum(len(run) - 1 for _, run, _ in units)
    assert lists["beyond_limit"].tolist() == [at for at, unit in enumerate(units) if len(unit[2]) > limit]
    for mode in results.modes:
        own = [(run, untouched) for name, run, untouched in units if name == mode.name]
        found = {
            "untouched": mode.outcomes.passed_untouched,
            "repaired": mode.outcomes.repaired,
            "no pass": mode.outcomes.lost + mode.outcomes.open,
        }
        assert +Counter(found) == Counter(ending(*unit) for unit in own)
        assert mode.wasted == sum(len(run) - 1 for run, untouched in own if ending(run, untouched) == "untouched")
        retests = [test for _, untouched in own for test in untouched[1:limit]]
        assert (mode.retests.total, mode.retests.failures) == (len(retests), len(retests) - retests.count("PASS"))
        retests = [test for _, untouched in own for test in untouched[1:]]
        assert effect_of(mode, 1) == LimitEffect(len(retests), retests.count("PASS"))


@settings(max_examples=30)
@given(any_histories, st.none() | st.integers(1, 6))
def test_the_figures_chart_tables_and_lists_agree_with_one_another(histories, limit):
    results = from_histories([["leak", "leak", "PASS"], *histories], closing=0, limit=limit)
    answer, table = summary.answer_section(results, STAMP), endings_in_table(results)
    untouched, repaired, lost, still_open = table.sum()
    drawn = {bar["name"]: sum(bar["x"]) for bar in answer.charts[0].figure.to_plotly_json()["data"] if "name" in bar}
    assert drawn == {name: count for name, count in table.sum().items() if count}
    assert table.sum(axis=1).tolist() == [mode.units for mode in results.modes]
    assert (answer.figures[2].value, answer.figures[3].detail.split()[0]) == (str(lost), str(untouched))
    ledger = yields.yield_sections(results, STAMP)[0].tables[0].rows.set_index("Outcome").Units
    assert [ledger.filter(like=name).sum() for name in ENDINGS] == [untouched, repaired, lost, still_open]
    assert ledger["All units"] == len(histories) + 1 == table.sum().sum() + ledger.get("Passed first time", 0)
    sizes = {name: len(units) for name, units in listed_histories(results.histories).items()}
    assert [sizes["repaired"], sizes["scrapped"] + sizes["left"], sizes["open"]] == [repaired, lost, still_open]
    (section,) = escapes.escape_sections(results, STAMP)
    by_mode, serials = (each.rows for each in section.tables)
    assert by_mode[by_mode.Mode.isin(table.index)]["In all"].sum() == untouched
    assert str(len(serials)) == str(by_mode["In all"].sum()) == section.figures[0].value
    for section in repairs.repair_sections(results, STAMP):
        assert sum(each.rows["Led to a pass"].sum() for each in section.tables) == repaired


@settings(max_examples=30)
@given(
    st.lists(st.lists(st.integers(1, 300), min_size=4, max_size=4), min_size=1, max_size=3), st.booleans(), st.data()
)
def test_a_summary_agrees_with_itself_under_any_limit(rows, lists_retest_passes, data):
    counts = {f"M{number}": sorted(row, reverse=True) for number, row in enumerate(rows)}
    failures = [sum(column) for column in zip(*counts.values(), strict=True)]
    passes = [500] + [failures[at] - failures[at + 1] for at in range(3)] * lists_retest_passes
    limit, repaired = data.draw(st.none() | st.integers(1, 6)), data.draw(st.sampled_from([(), ("M0",)]))
    results = from_counts(limit, repaired, PASS=passes, **counts)
    totals = results.yields
    assert endings_in_table(results).sum().tolist() == [
        totals.outcomes.passed_untouched,
        totals.outcomes.repaired,
        totals.outcomes.lost,
        0,
    ]
    assert totals.outcomes.lost == failures[-1]

"""Stations on simulated lines, where something else could be taken for a station's fault."""

from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

import qcanalysis
from qcanalysis.analysis import View, analyze_records
from qcanalysis.present.section import Stamp
from qcanalysis.retest.models.grids import count_by_mode, count_by_station
from qcanalysis.retest.models.stations import Moved
from qcanalysis.retest.sections.stations import station_section, station_sections
from qcanalysis.retest.sections.trends import trend_sections
from qcanalysis.selection import Selection
from tests.retest.builders import from_table, table_of

STAMP = Stamp(("tests.csv",))
DAY, PLACE = np.repeat(np.arange(42), 400), np.tile(np.arange(4), 4200)
LUCK, MIX = np.random.default_rng(0).random((2, len(DAY)))
PRODUCT = np.where(np.where(PLACE == 1, 0.9, 0.15) > MIX, "X", "Y")  # station 1 gets most of X


def line(rate, station=PLACE, mode="leak", **columns):
    table = pd.DataFrame({"serial": np.arange(len(DAY)), "station": station, **columns}).astype(str)
    table["timestamp"], table["result"] = (DAY + 4).astype("datetime64[D]"), np.where(rate > LUCK, mode, "PASS")
    return from_table(table)


def findings(results):
    return [section.charts[0].finding for section in station_sections(results, STAMP)]


@pytest.mark.parametrize(
    "build",
    [
        lambda: line(np.where(DAY < 10, 0.2, 0.02), np.where(DAY < 10, PLACE, PLACE % 3)),
        lambda: line(np.where(PLACE < 2, 0.2, 0.02), operation=PLACE // 2),
        lambda: line(np.where(PRODUCT == "X", 0.08, 0.015), product=PRODUCT),
    ],
    ids=["ran only in a bad month", "has the harder operation", "gets the harder product"],
)
def test_a_station_is_not_blamed_that(build):
    assert findings(build()) == ["No station stands out"]


def test_a_station_that_is_failing_is_told_from_one_that_was_mended():
    bad = ((PLACE == 1) & (DAY >= 8) & (DAY < 20)) | ((PLACE == 3) & (DAY >= 38))
    (section,) = station_sections(line(np.where(bad, 0.3, 0.02)), STAMP)
    assert section.charts[0].finding == "Service now: “3”. Was mended: “1”"
    assert section.verdict.next_step == "Check station 3 and what feeds it."
    assert section.verdict.text.endswith("Mended after a bad spell: station 1.")


def test_the_chart_gives_no_all_clear_that_the_verdict_withholds():
    assert findings(line(np.full(len(DAY), 0.0002))) == ["There are too few failures to compare the stations"]


def test_a_failing_station_that_was_taken_out_of_use_is_not_said_to_be_mended():
    station = np.where(DAY < 32, PLACE, PLACE % 3)
    (section,) = station_sections(line(np.where((station == 3) & (DAY >= 20), 0.3, 0.02), station), STAMP)
    assert (section.charts[0].finding, section.verdict.tone) == ("Not in use: “3”", "neutral")


def test_every_column_of_equipment_is_looked_at():
    fixture = (MIX * 5).astype(int)
    assert findings(line(np.where(fixture == 2, 0.08, 0.02), fixture=fixture)) == [
        "Always worse: “2”",
        "No “station” stands out",
    ]


def test_moving_is_not_credited_to_the_tester_where_it_leaves_a_bad_fixture():
    fixture = (MIX * 5).astype(int)
    first = pd.DataFrame({"serial": np.arange(len(DAY)), "station": PLACE, "fixture": fixture, "day": DAY})
    first["result"] = np.where(np.where(fixture == 2, 0.3, 0.02) > LUCK, "leak", "PASS")
    failed = first[first.result == "leak"]
    moved = failed.serial % 2
    again = failed.assign(station=(failed.station + moved) % 4, fixture=(failed.fixture + moved) % 5)
    again["result"] = np.where((failed.fixture == 2) & (moved == 0), "leak", "PASS")
    table = pd.concat([first, again])
    days = (table.pop("day") + 4).to_numpy().astype("datetime64[D]")
    fixtures, testers = station_sections(from_table(table.astype(str).assign(timestamp=days)), STAMP)
    assert fixtures.verdict.next_step.startswith("Service fixture 2: of the units that fail there, 100% pass")
    assert not [note for note in testers.notes if note.startswith("Moving")]


def test_the_analysis_searches_a_log_once():
    rows = "".join(
        f"{np.datetime64(20_000 + n // 20, 'D')},U{n},T{n % 2},{'PASS' if n % 9 else 'leak'}\n" for n in range(400)
    )
    analysis = qcanalysis.analyze(f"Date,Serial,Station,Result\n{rows}".encode())
    assert analysis.retests.search.inspections is analysis.defects.inspections


def test_a_station_that_is_failing_gets_no_all_clear_when_only_yesterday_is_chosen():
    failing = np.where((PLACE == 3) & (DAY >= 30), 0.06, 0.015) > LUCK
    log = pd.DataFrame({"date": np.datetime64("2026-03-02") + DAY, "serial": np.arange(len(DAY)) + 10**6})
    log = log.assign(station=np.char.add("T", PLACE.astype(str)), result=np.where(failing, "leak", "PASS"))
    results = analyze_records(qcanalysis.analyze(log).records, View(Selection(start=date(2026, 4, 12)))).retests
    assert findings(results) == ["Service now: “T3”"]
    heat_map, *problems = trend_sections(results, replace(STAMP, filters=("from 12 Apr 2026",)))[0].charts
    assert (heat_map.stamp.filters, problems[0].stamp.filters) == (("from 12 Apr 2026",), ())


def test_a_mode_has_only_its_own_problems():
    rate = np.where((PLACE == 2) & (DAY >= 30), 0.2, 0.04)
    results = line(rate, mode=np.where(LUCK < 0.03, "hum", "leak"))
    found = [station_section(results, STAMP, "station", mode).charts[0].finding for mode in ("hum", "leak")]
    assert found == ["No station stands out", "Service now: “2”"]


def test_the_heat_map_counts_each_station_by_week():
    histories = line(np.full(len(DAY), 0.1)).histories
    grid = count_by_station(histories, histories.log.attributes["station"], None)
    assert grid.failures.tolist() == pd.crosstab(PLACE, DAY // 7, LUCK < 0.1, aggfunc="sum").to_numpy().tolist()
    assert (grid.units == 700).all()


def test_a_week_is_shown_day_by_day():
    grid = count_by_mode(from_table(table_of([["leak"], ["PASS"]] * 600, closing=0, minutes=6)).histories)
    assert (grid.periods.period, grid.units.tolist()) == ("day", [[240] * 5])


def test_a_mode_does_not_seem_to_fall_because_another_operation_got_busier():
    sealing = np.where(DAY < 21, 3, 1) > PLACE
    grid = count_by_mode(line(0.1 * sealing, operation=sealing).histories)
    assert grid.units.tolist() == [[2100] * 3 + [700] * 3]


@pytest.mark.parametrize(
    ("moved", "helps"),
    [(Moved(5, 0, 5, 5), True), (Moved(4, 0, 4, 4), False), (Moved(5, 5, 5, 0), False), (Moved(0, 0, 9, 9), False)],
)
def test_moving_helps_where_chance_is_under_one_in_a_hundred(moved, helps):
    """Five of five against none of five has a chance of 1 in 252, and four of four of 1 in 70."""
    assert moved.helps() == helps

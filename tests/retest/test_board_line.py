"""What the analysis finds on simulated lines, against the truth behind them."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from qcanalysis.retest.lists import describe_units, listed_histories, look_up
from qcanalysis.retest.moves import count_moves
from qcanalysis.retest.results import measure_retests
from qcanalysis.retest.trends import follow_modes
from qcanalysis.samples.board_line import simulate_board_line
from tests.retest.builders import log_of, named


@pytest.fixture(scope="module")
def line():
    return simulate_board_line()


@pytest.fixture(scope="module")
def results(line):
    return measure_retests(log_of(line.log), None, None)


def test_each_kind_of_mode_is_recognised(line, results):
    truth = line.truth
    assert (results.modes[0].name, results.most_wasteful.name) == (truth.persistent, truth.false_failure)
    labels = [named(results, name).label for name in (truth.persistent, truth.false_failure, truth.mixed)]
    assert labels == ["persistent", "recovers", "mixed"]


def test_the_bad_station_is_the_only_one_pointed_out(line, results):
    (spot,) = results.stations.hotspots
    assert (spot.mode.name, results.stations.names[spot.station]) == (line.truth.false_failure, line.truth.bad_station)
    assert spot.failures / spot.expected == pytest.approx(6, rel=0.15)
    assert spot.moved.helps()


def test_the_rise_and_the_fix_are_dated(line, results):
    (changed,) = [each for each in follow_modes(results.histories, results.modes) if each.trend.changes]
    days = [changed.trend.counts.when(change.index).date() for change in changed.trend.changes]
    assert (changed.mode.name, changed.trend.verdict) == (line.truth.mixed, "back_to_normal")
    assert max(abs(days[0] - line.truth.rise), abs(days[1] - line.truth.fix)) <= timedelta(3)


def test_the_change_of_code_is_counted(line, results):
    (move,) = count_moves(results.histories)
    first = line.log.groupby("serial").result.transform("first")
    moved = (first == move.first) & (line.log.result == move.then)
    assert (move.first, move.then, move.retests) == (*line.truth.changes_code, moved.sum())


def test_lists_and_the_look_up_give_back_the_rows_of_the_log(line, results):
    log = results.histories.log
    listed = describe_units(log, listed_histories(results.histories)["last_attempt"])
    assert set(listed.Serial) == set(line.log.query("attempt == 4 and result == 'PASS'").serial)
    found, rows = look_up(log, f" {listed.Serial[0].lower()} "), line.log[line.log.serial == listed.Serial[0]]
    assert (found.Attempt.tolist(), found.station.tolist()) == ([1, 2, 3, 4], rows.station.tolist())
    assert look_up(log, "no such serial").empty


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_pointed_out_on_an_untroubled_line(seed):
    results = measure_retests(log_of(simulate_board_line(20_000, seed, troubled=False).log), None, None)
    assert not results.stations.hotspots
    assert not any(moved.helps(len(results.stations.moved)) for _, moved in results.stations.moved)
    assert not any(each.trend.changes for each in follow_modes(results.histories, results.modes))


def hotspots(rate, stations, operation=None):
    """Of 30 days of 600 units. Each argument is a function of the day, a number from 0 to 3, or both."""
    day, place = np.repeat(np.arange(30), 600), np.tile(np.arange(4), 4500)
    failed = np.random.default_rng(0).random(len(day)) < rate(day, place)
    table = pd.DataFrame({"serial": np.arange(len(day)).astype(str), "station": stations(day, place).astype(str)})
    table["timestamp"], table["result"] = day.astype("datetime64[D]"), np.where(failed, "leak", "PASS")
    if operation:
        table["operation"] = operation(place).astype(str)
    return measure_retests(log_of(table), None, None).stations.hotspots


def test_a_station_that_ran_only_in_a_bad_month_is_not_blamed():
    assert not hotspots(lambda day, _: np.where(day < 10, 0.2, 0.02), lambda day, at: np.where(day < 10, at, at % 3))


def test_a_station_with_a_harder_operation_is_not_blamed():
    assert not hotspots(lambda _, at: np.where(at < 2, 0.2, 0.02), lambda _, at: at, lambda at: at // 2)


def test_one_bad_batch_at_a_station_is_no_lasting_fault_but_twice_the_rate_is():
    assert not hotspots(lambda day, at: np.where((day == 9) & (at == 1), 0.8, 0.02), lambda _, at: at)
    assert len(hotspots(lambda _, at: np.where(at == 1, 0.04, 0.02), lambda _, at: at)) == 1

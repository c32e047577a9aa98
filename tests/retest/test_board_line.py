"""What the analysis finds on simulated lines, against the truth behind them."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from qcanalysis.retest.models.lists import describe_units, listed_histories, look_up
from qcanalysis.retest.models.moves import count_moves
from qcanalysis.retest.models.trends import follow_modes
from qcanalysis.retest.results import measure_retests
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


def test_a_mode_does_not_seem_to_fall_because_another_operation_got_busier():
    day = np.concatenate([np.repeat(np.arange(40), 300), np.repeat(np.arange(20, 40), 600)])
    sealing = np.arange(len(day)) < 12_000
    failed = sealing & (np.random.default_rng(0).random(len(day)) < 0.08)
    table = pd.DataFrame({"serial": np.arange(len(day)).astype(str), "timestamp": day.astype("datetime64[D]")})
    table["operation"], table["result"] = np.where(sealing, "Seal", "Run"), np.where(failed, "leak", "PASS")
    results = measure_retests(log_of(table), None, None)
    (found,) = follow_modes(results.histories, results.modes)
    assert (found.trend.verdict, found.trend.counts.pooled) == ("no_change", pytest.approx(failed.sum() / 12_000))

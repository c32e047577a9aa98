"""Stations on simulated lines where something else could be taken for a station's fault."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from qcanalysis.present.section import Stamp
from qcanalysis.retest.models.rivals import Rival
from qcanalysis.retest.models.stations import FALSE_ALARM, Moved
from qcanalysis.retest.results import measure_retests
from qcanalysis.retest.sections.stations import station_sections
from tests.retest.builders import log_of

DAY, PLACE = np.repeat(np.arange(30), 600), np.tile(np.arange(4), 4500)
LUCK, MIX = np.random.default_rng(0).random((2, len(DAY)))
PRODUCT = np.where(np.where(PLACE == 1, 0.9, 0.15) > MIX, "X", "Y")  # station 1 gets most of X


def line(rate, station=PLACE, **columns):
    table = pd.DataFrame({"serial": np.arange(len(DAY)), "station": station, **columns}).astype(str)
    table["timestamp"], table["result"] = DAY.astype("datetime64[D]"), np.where(rate > LUCK, "leak", "PASS")
    return measure_retests(log_of(table), None, None)


def said(results):
    return station_sections(results, Stamp(("tests.csv",)))[0].verdict.text


def test_a_station_that_ran_only_in_a_bad_month_is_not_blamed():
    assert not line(np.where(DAY < 10, 0.2, 0.02), np.where(DAY < 10, PLACE, PLACE % 3)).stations.hotspots


def test_a_station_with_a_harder_operation_is_not_blamed():
    stations = line(np.where(PLACE < 2, 0.2, 0.02), operation=PLACE // 2).stations
    assert (stations.hotspots, stations.peers(3)) == ((), [2, 3])


def test_one_bad_batch_at_a_station_is_no_lasting_fault_but_twice_the_rate_is():
    assert not line(np.where((DAY == 9) & (PLACE == 1), 0.8, 0.02)).stations.hotspots
    assert len(line(np.where(PLACE == 1, 0.04, 0.02)).stations.hotspots) == 1


def test_a_station_that_gets_the_harder_product_is_not_blamed():
    results = line(np.where(PRODUCT == "X", 0.08, 0.015), product=PRODUCT, shift=DAY % 3)
    assert not results.stations.hotspots
    assert [spot.rival for spot in results.stations.explained] == [Rival("product", "X", explains=True)]
    assert "they go with product “X”" in said(results)


def test_a_product_that_only_one_station_tests_is_named_with_it():
    results = line(np.where(PLACE == 1, 0.08, 0.02), product=np.where(PLACE == 1, "X", "Y"))
    assert "No other station has product “X”" in said(results)


RATE = np.where(PLACE == 1, 0.08, 0.02)


@pytest.mark.parametrize(
    "column",
    [PRODUCT, RATE > LUCK, RATE * 0.7 > LUCK, DAY * 4 + PLACE],
    ids=["an innocent product", "a copy of the result", "scrapped or not", "lots that stay at one station"],
)
def test_a_bad_station_is_not_excused_by(column):
    (spot,) = line(RATE, other=column).stations.hotspots
    assert (spot.station, spot.rival) == (1, None)


@given(*[st.integers(0, 40)] * 4)
def test_moving_is_judged_by_fishers_exact_test(stayed_passed, stayed_failed, moved_passed, moved_failed):
    stayed, moved = stayed_passed + stayed_failed, moved_passed + moved_failed
    chance = hypergeom.sf(moved_passed - 1, stayed + moved, stayed_passed + moved_passed, moved)
    assert Moved(stayed, stayed_passed, moved, moved_passed).helps() == (chance < FALSE_ALARM)

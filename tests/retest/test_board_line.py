"""What the analysis finds on simulated lines, against the truth behind them."""

from datetime import timedelta

import pytest

import qcanalysis
from qcanalysis.present.section import Stamp
from qcanalysis.retest.models.code_changes import count_code_changes
from qcanalysis.retest.models.lists import describe_units, listed_histories, look_up
from qcanalysis.retest.models.problems import mode_of
from qcanalysis.retest.sections.stations import station_sections
from qcanalysis.retest.sections.units import note_on_serial
from qcanalysis.samples.board_line import LIMIT, board_line_csv, simulate_board_line
from tests.retest.builders import from_table, named, table_of

STAMP = Stamp(("tests.csv",))


@pytest.fixture(scope="module")
def line():
    return simulate_board_line()


@pytest.fixture(scope="module")
def results():
    return qcanalysis.analyze(board_line_csv()).retests


def test_each_kind_of_mode_is_recognised(line, results):
    truth = line.truth
    assert (results.modes[0].name, results.most_wasteful.name) == (truth.persistent, truth.false_failure)
    labels = [named(results, name).label for name in (truth.persistent, truth.false_failure, truth.mixed)]
    assert labels == ["persistent", "recovers", "mixed"]
    repaired = named(results, truth.always_repaired)
    assert (repaired.label, repaired.outcomes.passed_untouched, results.max_attempts) == ("persistent", 0, LIMIT)


def test_the_failing_station_and_the_mended_one_are_told_apart(line, results):
    (section,), truth = station_sections(results, STAMP), line.truth
    assert section.charts[0].finding == f"Service now: “{truth.bad_station}”. Was mended: “{truth.mended_station}”"
    assert "pass a retest on another station" in section.verdict.next_step


def test_the_rise_and_the_fix_are_dated(line, results):
    (rise,) = [problem for problem in results.search.problems if mode_of(problem) == line.truth.mixed]
    assert max(abs(rise.since - line.truth.rise), abs(rise.until - line.truth.fix)) <= timedelta(3)


def test_the_change_of_code_is_counted(line, results):
    (move,) = count_code_changes(results.histories)
    first = line.log.groupby("serial").result.transform("first")
    moved = (first == move.first) & (line.log.result == move.then) & line.log.repair.isna()
    assert (move.first, move.then, move.retests) == (*line.truth.changes_code, moved.sum())


def test_lists_and_the_look_up_give_back_the_rows_of_the_log(line, results):
    log = results.histories.log
    listed = describe_units(log, listed_histories(results.histories)["last_attempt"])
    assert set(listed.Serial) == set(line.log.query("attempt == @LIMIT and result == 'PASS' and repair.isna()").serial)
    found, rows = look_up(log, f" {listed.Serial[0].lower()} "), line.log[line.log.serial == listed.Serial[0]]
    assert (found.Attempt.tolist(), found.station.tolist()) == ([1, 2, 3], rows.station.tolist())
    assert look_up(log, "no such serial").empty


def test_a_serial_whose_rows_were_set_aside_is_not_denied():
    table = table_of([["leak", "PASS"]] * 9)
    records = qcanalysis.analyze(table.assign(attempt=table.groupby("serial").cumcount() + 1)[1:]).records
    assert "set aside: 1 row as" in note_on_serial(records, "u00000", found=False)
    assert note_on_serial(records, "X1", found=False) == "The log has no serial “X1”."


@pytest.mark.parametrize("seed", range(3))
def test_nothing_is_pointed_out_on_an_untroubled_line(seed):
    (section,) = station_sections(from_table(simulate_board_line(20_000, seed, troubled=False).log), STAMP)
    assert (section.verdict.text, len(section.notes)) == ("No station stands out now.", 1)

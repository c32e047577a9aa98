"""A line that follows a folder."""

import os
import time
from pathlib import Path

import pytest

from qcanalysis.lines import folder as folder_module
from qcanalysis.lines import following, store
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions
from tests.lines.exports import text, totals, truth


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "exports").mkdir()
    following.follow(store.create_empty("Press"), tmp_path / "exports")
    return tmp_path / "exports"


@pytest.fixture
def wait(monkeypatch):
    def wait(seconds):
        clock = time.time
        monkeypatch.setattr(time, "time", lambda: clock() + seconds)

    return wait


def write(path, content, age=3600):
    path.write_bytes(content.encode())
    os.utime(path, (time.time() - age,) * 2)


def look(**answers):
    return following.look(store.require("Press"), ReadOptions(**answers))


def test_figures_outlive_an_export_that_is_overwritten_or_removed(folder, wait):
    for start in (0, 5, 10):
        write(folder / "export.csv", text(range(start, start + 7)))
        assert look().added[0].files == ("export.csv",)
        wait(1)
    assert not look().added
    (folder / "export.csv").unlink()
    assert (look().trouble, totals()) == (None, truth(range(17)))
    folder.rmdir()
    assert ("cannot be opened" in look().trouble, totals()) == (True, truth(range(17)))


def test_lock_files_and_other_documents_are_passed_over(folder):
    for name in ("~$export.xlsx", ".~lock.export.csv", "export.csv.tmp", "photo.png"):
        write(folder / name, "x")
    (folder / "old.csv").mkdir()
    found = look()
    assert not (found.added or found.waiting or found.unread)


def test_a_file_is_left_until_it_is_written(folder, wait):
    write(folder / "export.csv", text(range(5))[:-2], age=0)
    assert look().waiting == ("export.csv",)
    wait(folder_module.QUIET + 1)
    assert look().waiting == ("export.csv",)  # its last count may be missing a digit
    write(folder / "export.csv", text(range(5)), age=0)
    wait(folder_module.QUIET + 1)
    assert (look().waiting, totals()) == ((), truth(range(5)))


@pytest.mark.parametrize(("line_end", "waiting"), [("\n", ("b.csv",)), ("", ())])
def test_a_missing_line_end_is_waited_for_longer_where_exports_have_one(folder, line_end, waiting):
    write(folder / "a.csv", text(range(5)).rstrip() + line_end)
    look()
    write(folder / "b.csv", text([5]).rstrip(), age=30)
    assert look().waiting == waiting


def test_a_log_that_never_rests_gives_its_whole_rows_and_is_not_listed_again_and_again(folder, wait):
    for stop in range(3, 9):
        write(folder / "export.csv", text(range(stop))[:-2], age=0)
        found = look()
        wait(folder_module.LONGEST_WAIT + 1)
    assert (len(found.line.files), totals()) == (2, truth(range(7)))
    wait(folder_module.QUIET_IN_MID_ROW)
    assert (look().waiting, totals()[0]) == ((), truth(range(8))[0])  # at rest, so that is how its last row ends


def test_a_locked_file_is_reported_in_the_end_and_taken_once_released(folder, wait, monkeypatch):
    def locked(path):
        raise PermissionError(13, "Permission denied")

    write(folder / "export.csv", text(range(5)))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", locked)
        assert look().waiting == ("export.csv",)
        wait(folder_module.LONGEST_WAIT + 1)
        assert "Permission denied" in look().unread["export.csv"]
    assert (look().unread, totals()) == ({}, truth(range(5)))


def test_an_unreadable_file_is_reported_and_holds_up_no_other(folder, wait):
    write(folder / "a.csv", text(range(5)))
    write(folder / "b.csv", "%PDF-1.4\n")
    write(folder / "c.csv", text(range(5, 9)))
    for _ in range(2):
        assert "PDF" in look().unread["b.csv"]
        assert (list(look().unread), totals()) == (["b.csv"], truth(range(9)))
    wait(1)
    write(folder / "b.csv", text([9]))
    assert (look().unread, totals()) == ({}, truth(range(10)))


def test_two_lines_in_one_folder_are_asked_about_once(folder):
    def morning(n):
        write(folder / f"A 2026-03-0{n + 1}.csv", text([n]))
        write(folder / f"B 2026-03-0{n + 1}.csv", text([n], {n: (500, 9)}))

    morning(0)
    assert (look().question.option, len(look().unread), look().line.files) == ("overlap", 2, ())
    look(overlap="add")
    morning(1)
    assert (look().question, totals()[0]) == (None, truth(range(2))[0] + 1000)


def test_a_holidays_empty_export_is_no_trouble(folder):
    write(folder / "a.csv", text(range(5)))
    look()
    write(folder / "b.csv", text([]))
    assert (look().unread, totals()) == ({}, truth(range(5)))


def test_a_file_that_was_taken_out_stays_out(folder):
    write(folder / "a.csv", text(range(5)))
    write(folder / "b.csv", text([5]), age=60)
    line = look().line
    store.take_out(line, line.files[-1])
    assert (look().added, totals()) == ((), truth(range(5)))


@pytest.mark.parametrize("name", ["missing", "x" * 5000, "a\0b", "~nobody/x"])
def test_only_a_real_folder_can_be_followed(folder, name):
    with pytest.raises(InputError, match="no folder"):
        following.follow(store.require("Press"), Path(name))


def test_a_file_that_is_changed_back_counts_as_it_is_now(folder, wait):
    for changed in ({}, {2: (1014, 500)}, {}):
        write(folder / "log.csv", text(range(5), changed))
        look()
        wait(1)
    assert totals() == truth(range(5))


def test_a_utf_16_log_that_never_rests_is_cut_between_two_rows(folder, wait):
    for _ in range(2):
        (folder / "log.csv").write_bytes(text(range(5))[:-2].encode("utf-16"))
        os.utime(folder / "log.csv", (time.time(),) * 2)
        found = look()
        wait(folder_module.LONGEST_WAIT + 1)
    assert found.line.files[0].path.read_bytes() == text(range(4)).encode("utf-16")


def test_a_file_that_ends_with_a_whole_row_is_still_left_for_a_moment(folder):
    write(folder / "export.csv", text(range(5)), age=0)
    assert look().waiting == ("export.csv",)


def test_a_large_log_is_not_read_again_without_a_pause(folder, wait):
    padding = "\0" * 5_000_000  # as some loggers leave
    write(folder / "log.csv", text(range(5)))
    look()
    write(folder / "log.csv", text(range(6)) + padding)
    assert not look().added
    wait(6)
    assert (look().unread, totals()) == ({}, truth(range(6)))

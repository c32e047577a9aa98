"""What is on disk survives a kill, a full disk, damage to what is derived, and later releases."""

import dataclasses
import errno
import os
import shutil
import sqlite3
import sys
from collections.abc import Mapping
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from qcanalysis.lines import adding, database, derived, opened, store
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files import delimited
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.samples.board_line import board_line_csv
from qcanalysis.settings.daily import daily_settings
from tests.lines.exports import export, totals, truth
from tests.reading.reading_helpers import workbook


@pytest.fixture
def line():
    return adding.create("Press", [export(range(10))], {"note": ["2026-03-02 New die"]}).line


def copy_folder(folder, to):
    return shutil.copytree(folder, to, copy_function=shutil.copyfile)  # Wine lacks the call that the default makes


@contextmanager
def every_state_of(home):
    """What a kill would leave: a copy of the folder, taken whenever it has changed from one statement to the next."""
    states, last = [], None

    def trace(frame, event, argument):
        nonlocal last
        if Path(frame.f_code.co_filename).name not in (
            "adding.py",
            "delivery.py",
            "store.py",
            "database.py",
            "derived.py",
        ):
            return None
        now = {path: path.stat()[6:9:2] for path in home.rglob("*")}
        if now != last:
            last = now
            states.append(copy_folder(home, home.with_name(f"killed-{len(states)}")))
        return trace

    earlier = sys.gettrace()
    sys.settrace(trace)
    try:
        yield states
    finally:
        sys.settrace(earlier)


CHANGES = {
    "a new file": (lambda line: adding.add(line, [export(range(8, 14), "new.csv")]), range(14)),
    "a grown file": (lambda line: adding.add(line, [export(range(14))]), range(14)),
    "taking out": (lambda line: store.take_out(line, line.files[-1]), range(5)),
}


@pytest.mark.parametrize("case", CHANGES)
def test_a_kill_at_any_moment_leaves_the_line_as_it_was_or_as_it_would_be(case, home, monkeypatch):
    change, days_after = CHANGES[case]
    line = adding.add(adding.create("Press", [export(range(5))], {}).line, [export(range(10))]).line
    with every_state_of(home) as states:
        change(line)
    found = set()
    for state in states:
        monkeypatch.setenv("QCANALYSIS_HOME", str(state))
        kept = totals()
        assert read_sources(store.require("Press").sources()).daily.defective.sum() == kept[1]
        found.add(kept)
    assert found == {truth(range(10)), truth(days_after)}


def no_room(*arguments):
    raise OSError(errno.ENOSPC, "No space left on device")


def test_a_disk_too_full_for_the_copy_changes_nothing(line, monkeypatch):
    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(database.StoreError, match=r"Nothing was changed.*No space left"):
        adding.add(line, [export([10], "new.csv")], ReadOptions(day_first=True))
    assert (store.get(line.id).revision, totals()) == (line.revision, truth(range(10)))
    assert list(line.files[0].path.parent.iterdir()) == [line.files[0].path]


def test_a_disk_too_full_for_the_database_changes_nothing(line, monkeypatch):
    def cramped(*arguments, connect=sqlite3.connect, **options):
        connection = connect(*arguments, **options)
        connection.execute("PRAGMA max_page_count = 1")
        return connection

    monkeypatch.setattr(sqlite3, "connect", cramped)
    with pytest.raises(database.StoreError, match="disk is full"):
        store.change_setting(line, "note", lambda notes: ["x" * 50_000])
    assert store.get(line.id).settings == line.settings


def test_a_copy_that_could_not_be_listed_is_not_left_to_fill_the_disk(line, monkeypatch):
    monkeypatch.setattr(store, "insert_file", no_room)
    with pytest.raises(database.StoreError, match="No space left"):
        adding.add(line, [export([10], "new.csv")])
    assert list(line.files[0].path.parent.iterdir()) == [line.files[0].path]


def test_a_disk_too_full_for_what_is_derived_only_makes_opening_slower(line, monkeypatch):
    monkeypatch.setattr(derived, "pack", no_room)
    adding.add(line, [export([10], "new.csv")])
    assert (totals(), list(database.derived_of(line.id).glob("*.npz"))) == (truth(range(11)), [])


def plain(value):
    if isinstance(value, np.ndarray):
        return str(value.dtype), value.shape, value.tobytes()
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return str(value.type), value.to_pylist()
    if dataclasses.is_dataclass(value):
        return type(value), [plain(getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, Mapping):
        return [(key, plain(part)) for key, part in value.items()]
    return tuple(map(plain, value)) if isinstance(value, tuple) else value


def test_what_is_kept_equals_reading_the_originals_afresh(monkeypatch):
    header, *rows = board_line_csv().splitlines(True)
    files = [Source(f"{start}.csv", b"".join([header, *rows[start : start + 1200]])) for start in (0, 1000, 2000)]
    files += [
        export(range(9)),
        Source("summary.csv", b"mode,attempt,count\nPASS,1,90\nLeak,1,10\nLeak,2,4\nTotal,,104\n"),
    ]
    book = workbook(
        Counts=[["date", "inspected", "defective"], ["2026-05-01", 90, 3], *[[]] * 300, ["2026-05-02", 80, 1]]
    )
    files.insert(2, Source("counts.xlsx", book))
    line = adding.create("Press", files[:1], {}).line
    for file in files[1:]:
        line = adding.add(line, [file]).line
    afresh = read_sources(line.sources(), line.answers())
    monkeypatch.setattr(derived, "read_sources", None)
    assert plain(derived.read_line(line)) == plain(afresh)


@pytest.mark.parametrize(
    "damage",
    [
        lambda kept: kept[:-99],
        lambda kept: b"",
        lambda kept: kept.replace(b"\xe8\3", b"\xe9\3").replace(b"1007", b"1008"),
    ],
)
def test_damage_to_what_is_derived_is_noticed(line, damage):
    for path in database.derived_of(line.id).rglob("*"):
        if path.is_file():
            path.write_bytes(damage(path.read_bytes()))
    assert totals() == truth(range(10))


def test_adding_a_day_parses_only_the_new_file(line, monkeypatch):
    def parse(body, types, really=delimited.parse_body):
        parsed.append(body.text.end)
        return really(body, types)

    parsed, new = [], export([10], "new.csv")
    monkeypatch.setattr(delimited, "parse_body", parse)
    adding.add(line, [new])
    assert (parsed, totals()) == ([len(new.content)], truth(range(11)))


def test_another_answer_or_program_reads_the_originals_again(monkeypatch):
    line = adding.create("Press", [Source("a.csv", b"date,defects\n2026-03-01,4\n")], {"sample_size": ["50"]}).line
    store.change_setting(line, "sample_size", lambda _: ["80"])
    assert totals() == (80, 4)
    monkeypatch.setattr(derived, "_program", lambda: "the next release")
    line.files[0].path.unlink()
    with pytest.raises(InputError, match=r"a\.csv cannot be opened"):
        totals()


def test_a_line_saved_in_format_1_opens_whole(home):
    copy_folder(Path(__file__).with_name("format-1"), home)
    line = store.require("Línea 1/A")
    assert [(file.name, file.overlap) for file in line.files] == [("a.csv", None), ("a.csv", None), ("b.csv", "add")]
    assert totals(line.name) == (700, 23)
    settings = daily_settings(line.settings)
    assert (settings.target, settings.price, settings.events[0][1]) == (0.025, 12.5, "New die")
    assert (line.folder, adding.add(line, [export([20])]).effect.changed) == (Path("exports"), ())


def test_a_newer_format_is_refused_untouched(line, home):
    with closing(sqlite3.connect(home / "lines.sqlite")) as connection:
        connection.execute(f"PRAGMA user_version = {database.FORMAT + 1}")
    for action in (store.all_lines, lambda: store.delete(line)):
        with pytest.raises(database.StoreError, match="newer qcanalysis"):
            action()
    assert line.files[0].path.exists()


def test_a_damaged_database_gives_a_message_and_costs_no_original(line, home):
    (home / "lines.sqlite").write_bytes(b"not a database" * 99)
    with pytest.raises(database.StoreError, match="cannot be opened"):
        store.all_lines()
    (home / "lines.sqlite").unlink()
    store.delete(adding.create("Other", [export([1])], {}).line)
    assert line.files[0].path.exists()


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: os.truncate(path, 100)], ids=["gone", "cut short"])
def test_a_damaged_copy_is_reported_and_mended_by_adding_the_file_again(line, damage):
    damage(line.files[0].path)
    shutil.rmtree(database.derived_of(line.id))
    with pytest.raises(InputError, match=r"export\.csv"):
        totals()
    adding.add(line, [export(range(10))])
    assert totals() == truth(range(10))


def test_a_tab_that_still_shows_an_undone_export_spoils_nothing(line):
    grown = adding.add(line, [export(range(14))]).line
    store.take_out(line, grown.files[-1])
    with pytest.raises(InputError):
        derived.read_line(grown)
    adding.add(line, [export(range(14))])
    assert totals() == truth(range(14))


def test_a_file_is_not_refused_because_another_process_replaced_a_copy_meanwhile(line, monkeypatch):
    def interrupted(before, really=derived.read_days):
        monkeypatch.setattr(derived, "read_days", really)
        adding.add(line, [export(range(12))])
        return really(before)

    monkeypatch.setattr(derived, "read_days", interrupted)
    adding.add(line, [export([12], "monday.csv")])
    assert totals() == truth(range(13))


@pytest.mark.parametrize("change", [Path.unlink, lambda path: os.truncate(path, 128)], ids=["replaced", "cut back"])
def test_a_copy_that_changes_while_it_is_read_gives_a_message_and_no_total(line, monkeypatch, change):
    def interrupted(source, options, really=opened.open_source):
        sheets = really(source, options)
        change(source.content)
        return sheets

    shutil.rmtree(database.derived_of(line.id))
    monkeypatch.setattr(opened, "open_source", interrupted)
    with pytest.raises(InputError):
        totals()
    assert not database.derived_of(line.id).exists()


def test_a_line_on_a_read_only_disk_opens_and_says_why_it_cannot_change(line, monkeypatch):
    def read_only(path, *arguments, connect=sqlite3.connect, **options):
        return connect(f"{path.as_uri()}?mode=ro", *arguments, uri=True, **options)

    def refuse(*arguments, **options):
        raise OSError(errno.EROFS, "Read-only file system")

    shutil.rmtree(database.derived_of(line.id))
    monkeypatch.setattr(sqlite3, "connect", read_only)
    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(database.StoreError, match=r"Nothing was changed.*Read-only"):
        adding.add(line, [export([10], "new.csv")])
    assert totals() == truth(range(10))

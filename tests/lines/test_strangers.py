import os

import pandas as pd
import pytest

from qcanalysis.lines import adding, following, strangers
from qcanalysis.lines.adding import NO_ANSWERS
from qcanalysis.reading.source import Source
from tests.browser import files


def export(days, name="export.csv", machines=("M1", "M2")):
    """Each week has a lot of its own."""
    rows = [
        (pd.Timestamp("2026-03-02") + pd.Timedelta(days=day), machine, f"Lot {day // 7}", 500, 10 + day % 4)
        for day in days
        for machine in machines
    ]
    table = pd.DataFrame(rows, columns=["Date", "Machine", "Lot", "Inspected", "Defective"])
    return Source(name, table.to_csv(index=False).encode())


def doubt(file, *earlier):
    line = adding.create("Press", earlier or [export(range(28))], {}).line
    stranger = strangers.find_stranger(line, [file], NO_ANSWERS, [line])
    return stranger and stranger.why


@pytest.mark.parametrize(
    "file",
    [export([28]), export([28], "monday.csv"), export([28], machines=["M2", "M3"]), Source("export.csv", b"\0\1")],
    ids=["a new lot", "no habit of names yet", "a new machine beside a known one", "unreadable"],
)
def test_an_ordinary_morning_raises_no_doubt(file):
    assert doubt(file) is None


@pytest.mark.parametrize(
    ("file", "why"),
    [
        (export([28], machines=["Oven"]), "has Oven in the column “Machine”, where this line has M1 and M2"),
        (Source("export.csv", files.log()), "is read as a test log"),
        (Source("export.csv", b"day,tested,rejects\n2026-03-30,100,3\n"), "has other columns"),
    ],
)
def test_another_lines_contents_are_noticed(file, why):
    assert why in doubt(file)


@pytest.mark.parametrize(
    ("name", "is_doubted"), [("press 3 2026-03-30 (1).csv", False), ("press 4 2026-03-30.csv", True)]
)
def test_a_name_counts_once_the_lines_exports_are_named_alike(name, is_doubted):
    earlier = export(range(27), "press 3 2026-03-28.csv"), export([27], "press 3 2026-03-29.csv")
    assert bool(doubt(export([28], name), *earlier)) == is_doubted


def test_a_folder_takes_a_changeover_but_holds_another_lines_export_until_it_is_added_by_hand(tmp_path):
    line = following.follow(adding.create("Press", [export(range(28), "press 2026-03-29.csv")], {}).line, tmp_path)
    changeover, oven = export([28], "press 2026-03-30.csv", ["M9"]), export([28], "oven 2026-03-30.csv", ["Oven"])
    for file in (changeover, oven):
        (tmp_path / file.name).write_bytes(file.content)
        os.utime(tmp_path / file.name, (0, 1e9))
    look = following.look(line)
    assert ([file.name for file in look.line.files[1:]], list(look.unread)) == ([changeover.name], [oven.name])
    assert not following.look(adding.add(look.line, [oven]).line).unread

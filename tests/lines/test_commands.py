"""Saved lines on the command line."""

import json
import os
import shlex
from pathlib import Path

import pytest

from qcanalysis.cli import main
from qcanalysis.lines import store
from tests.lines.exports import text, truth


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    def run(*arguments, status=0):
        assert main(arguments) == status
        return "".join(capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    Path("week 1.csv").write_text(text(range(7)))
    Path("week 2.csv").write_text(text(range(5, 14)))
    return run


def totals(output):
    defects = json.loads(output[output.index("{") : output.rindex("}") + 1])["defects"]
    return defects["inspected"], defects["defective"]


def test_a_line_from_first_file_to_last(run):
    assert "7 new days" in run("add", "Press", "week 1.csv")
    assert "7 new days" in run("add", "press", "week 2.csv")
    assert totals(run("analyze", "--line", "Press")) == truth(range(14))
    assert "week 2.csv" in run("lines", "Press")
    assert "has no file" in run("remove", "Press", "week 3.csv", status=2)
    run("remove", "Press", "week 2.csv")
    run("rename", "Press", "Press 2")
    assert run("lines").startswith("Press 2: 1 file")
    assert 'The saved lines are "Press 2"' in run("analyze", "--line", "Press", status=2)
    run("delete", "Press 2")
    assert "No line" in run("lines")


def test_a_followed_folder_is_looked_into_before_each_analysis(run, tmp_path):
    os.utime("week 1.csv", (0, 0))
    assert "week 2.csv is still being written" in run("follow", "Press", ".")
    os.utime("week 2.csv", (9, 9))
    assert totals(run("analyze", "--line", "Press")) == truth(range(14))
    assert "follows" not in run("unfollow", "Press")


def test_options_given_with_a_line_hold_only_once(run):
    Path("tally.csv").write_text("date,defects\n2026-03-01,4\n")
    run("add", "--sample-size", "50", "Press", "tally.csv")
    assert totals(run("analyze", "--line", "Press", "--sample-size", "80")) == (80, 4)
    assert totals(run("analyze", "--line", "Press")) == (50, 4)


def test_the_attempt_limit_is_kept(run):
    Path("log.csv").write_text("serial,result\nA,Leak\nA,PASS\nB,PASS\n")
    run("add", "--max-attempts", "4", "Press", "log.csv")
    assert json.loads(run("analyze", "--line", "Press"))["retest"]["max_attempts"] == 4


def test_a_line_takes_the_options_about_repairs(run):
    Path("log.csv").write_text("serial,result\nA,Leak\nA,PASS\nB,PASS\n")
    run("add", "Press", "log.csv")
    for option, repaired in ((["--repaired-mode", "Leak"], 1), (["--no-repairs"], 0)):
        assert json.loads(run("analyze", "--line", "Press", *option))["retest"]["modes"]["Leak"]["repaired"] == repaired
    assert "Dent" in run("analyze", "--line", "Press", "--repaired-mode", "Dent", status=2)


def test_the_report_has_the_lines_name_target_and_notes(run):
    run("add", "Press 7", "week 1.csv", "week 2.csv")
    for key, entered in (("target", "1.7"), ("note", "2026-03-04 New die")):
        store.change_setting(store.require("Press 7"), key, lambda _, entered=entered: [entered])
    run("report", "--line", "Press 7", "-o", "report.html")
    page = Path("report.html").read_text(encoding="utf-8")
    assert [words for words in ("Press 7", "1.7%", "New die") if words not in page] == []


QUESTIONS = {
    "overlap": [text([0]), text([0], {0: (700, 31)})],
    "day_first": ["date,inspected,defective\n01/02/2026,100,3\n"],
    "pass_values": ["serial,result\nA,so so\nB,other\nC,so so\n"],
    "columns": ["date,inspected,X 1,X 2\n2026-03-01,100,3,9\n2026-03-02,100,5,2\n"],
}


@pytest.mark.parametrize("option", QUESTIONS)
def test_a_question_comes_with_the_options_that_answer_it(run, option):
    files = [f"{name}.csv" for name in ("press", "lathe")][: len(QUESTIONS[option])]
    for file, content in zip(files, QUESTIONS[option], strict=True):
        Path(file).write_text(content)
    first_choice = run("analyze", *files, status=2).splitlines()[2]
    run("analyze", *files, *shlex.split(first_choice))


@pytest.mark.parametrize("arguments", [[], ["week 1.csv", "--line", "Press"]])
def test_either_files_or_a_line(run, arguments):
    assert "either" in run("analyze", *arguments, status=2)

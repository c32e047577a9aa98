"""What the command line does with saved lines. Reports go to standard output, and warnings to standard error."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qcanalysis.analysis import Analysis, View, analyze_records
from qcanalysis.datasets import retest_data
from qcanalysis.lines import adding, following, store
from qcanalysis.lines.derived import read_line
from qcanalysis.lines.line import Line, SavedFile
from qcanalysis.present import words
from qcanalysis.reading.choices import describe_choices
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.retest.results import ALL_MODES, RepairAnswers, require_modes
from qcanalysis.selection import Selection
from qcanalysis.settings.answers import as_texts, read_options
from qcanalysis.settings.setting import Stored
from qcanalysis.settings.view import EXCLUDE, MAX_ATTEMPTS, repair_answers


def add(name: str, files: Sequence[Path], answers: ReadOptions, max_attempts: int | None = None) -> None:
    sources, line = [Source(file.name, file) for file in files], store.find(name)
    added = adding.add(line, sources, answers) if line else adding.create(name, sources, as_texts(answers))
    if max_attempts:
        store.change_setting(added.line, MAX_ATTEMPTS.key, lambda _: MAX_ATTEMPTS.texts(max_attempts))
    print(f"{added.line.name}: {added.describe()}")


def follow(name: str, folder: Path, answers: ReadOptions) -> None:
    following.check_folder(folder)
    line = following.follow(store.find(name) or store.create_empty(name), folder)
    print(f"{line.name} follows {line.folder}.")
    _catch_up(line, answers)


def unfollow(name: str) -> None:
    print(_describe(following.follow(store.require(name), None)))


def show(name: str | None) -> None:
    if name is None:
        print("\n".join(map(_describe, store.all_lines())) or "No line has been saved yet.")
        return
    line = store.require(name)
    print(_describe(line))
    for file in line.files:
        print(f"{file.id:>6}  {file.added:%Y-%m-%d %H:%M}  {file.name}  {file.effect}")


def remove(name: str, files: Sequence[str]) -> None:
    line = store.require(name)
    print(_describe(store.take_out(line, *(_chosen(line, file) for file in files))))


def rename(name: str, new_name: str) -> None:
    print(_describe(store.rename(store.require(name), new_name)))


def delete(name: str) -> None:
    line = store.require(name)
    store.delete(line)
    print(f"{line.name} is deleted, with its copies of {words.how_many(len(line.files), 'file')}.")


def analyze(
    name: str,
    answers: ReadOptions,
    where: Mapping[str, tuple[str, ...]],
    repaired_modes: Sequence[str] | None = None,
    **chosen: Any,
) -> tuple[Analysis, Stored]:
    """Up to date with the line's folder. The options, of which `chosen` are fields of a View, hold only this once."""
    line = _catch_up(store.require(name), adding.NO_ANSWERS)
    if answers == adding.NO_ANSWERS:
        records = read_line(line)
    else:
        options = replace(read_options(adding.with_answers(line, answers)), overlap=answers.overlap)
        records = read_sources(line.sources(), options)
    selection = Selection(tuple(where.items()), excluded=EXCLUDE.read(line.settings))
    repairs = repair_answers(line.settings)
    if repaired_modes is not None:
        repairs = RepairAnswers(tuple(repaired_modes), (ALL_MODES,))
        if data := retest_data(records):
            require_modes(data, repairs.repaired)
    view = View(selection, max_attempts=MAX_ATTEMPTS.read(line.settings), line=line.name, repairs=repairs)
    return analyze_records(records, replace(view, **chosen)), line.settings


def _catch_up(line: Line, answers: ReadOptions) -> Line:
    look = following.look(line, answers)
    by_problem: dict[str, list[str]] = {}
    for name, problem in look.unread.items():
        by_problem.setdefault(problem, []).append(name)
    notices = [
        *(f"Added {words.listed(added.files)}. {added.describe()}" for added in look.added),
        *(f"{name} is still being written, and will be added once it is finished." for name in look.waiting),
        *(f"Not added: {words.listed(names)}. {problem}" for problem, names in by_problem.items()),
        *describe_choices(look.question),
    ]
    for notice in filter(None, [*notices, look.trouble]):
        print(notice, file=sys.stderr)
    return look.line


def _describe(line: Line) -> str:
    latest = f", the latest added {words.day(line.files[-1].added)}" if line.files else ""
    folder = f"; follows {line.folder}" if line.folder else ""
    return f"{line.name}: {words.how_many(len(line.files), 'file')}{latest}{folder}"


def _chosen(line: Line, wanted: str) -> SavedFile:
    found = [file for file in line.files if wanted in (file.name, str(file.id))]
    if len(found) == 1:
        return found[0]
    problem = f"has {len(found)} files called" if found else "has no file"
    raise InputError(f'{line.name} {problem} "{wanted}". Give a number from: qcanalysis lines "{line.name}"')

"""A line that follows a folder. It copies each new or changed export, so one that is overwritten is not lost."""

import json
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, Literal

from qcanalysis.lines import adding, store, strangers
from qcanalysis.lines.adding import NO_ANSWERS, Added
from qcanalysis.lines.database import StoreError, home, reading, writing
from qcanalysis.lines.folder import LONGEST_WAIT, Entry, finished_content, list_exports
from qcanalysis.lines.line import Line
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.source import ReadOptions, Source

State = Literal["added", "waiting", "refused"]
_BYTES_PER_SECOND_OF_REST = 1_000_000  # so that a large log that keeps growing is not read again without a pause


@dataclass(frozen=True, eq=False)
class Look:
    """What one look into the folder found."""

    line: Line  # as it is now
    added: tuple[Added, ...] = ()
    waiting: tuple[str, ...] = ()  # the names of files still being written
    unread: Mapping[str, str] = field(default_factory=dict)  # by name, why each file could not be added
    question: Question | None = None  # that holds up some of those; look again with its answer
    trouble: str | None = None  # why the folder could not be looked into, or its files not saved


@dataclass(frozen=True)
class _Seen:
    """A row of the table `seen`: what became of a file in the folder when it was last looked at."""

    size: int
    modified: int
    state: State
    since: float
    revision: str
    problem: str
    question: str | None

    def is_of(self, entry: Entry) -> bool:
        return (self.size, self.modified) == (entry.size, entry.modified)


def follow(line: Line, folder: Path | None) -> Line:
    """None stops following. The files that came from a folder stay in the line."""
    folder = folder and check_folder(folder)
    with writing() as database:
        if store.load(database, line.id).folder != folder:
            database.execute("DELETE FROM seen WHERE line = ?", (line.id,))
        database.execute("UPDATE lines SET folder = ? WHERE id = ?", (folder and str(folder), line.id))
        return store.load(database, line.id)


def check_folder(folder: Path) -> Path:
    full = os.path.abspath(os.path.expanduser(folder))  # noqa: PTH100, PTH111 - unlike Path, never raises for odd text
    if not os.path.isdir(full) or not full.isprintable():  # noqa: PTH112
        raise InputError(f"There is no folder {full}. Give its full path.")
    if Path(full).resolve().is_relative_to((home() / "lines").resolve()):
        raise InputError("That folder holds the saved lines themselves. Give the one that the exports are written to.")
    return Path(full)


def look(line: Line, answers: ReadOptions = NO_ANSWERS) -> Look:
    """Adds what is ready. With nothing new it only lists the folder, so it may be called every few seconds."""
    if line.folder is None:
        return Look(line)
    added: list[Added] = []
    try:
        entries = list_exports(line.folder)
        for due in _due(line, entries, retry=answers != NO_ANSWERS):
            added += _add(line, _ready(line, due), answers)
        return _outcome(line, entries, added)
    except OSError as error:
        return Look(line, tuple(added), trouble=f"The folder {line.folder} cannot be opened: {error.strerror}.")
    except StoreError as error:
        return Look(line, tuple(added), trouble=str(error))


def _seen(line: Line) -> dict[str, _Seen]:
    with reading() as database:
        rows = database.execute("SELECT * FROM seen WHERE line = ?", (line.id,))
        return {name: _Seen(*rest) for _, name, *rest in rows}


def _due(line: Line, entries: Sequence[Entry], retry: bool) -> tuple[list[Entry], list[Entry]]:
    """The new files, and apart from them the refused ones, which other files or answers may since have mended."""
    new, refused, seen = [], [], _seen(line)
    for entry in entries:
        last = seen.get(entry.name)
        if last is None or last.state == "waiting":
            new.append(entry)
        elif not last.is_of(entry):
            if abs(time.time() - last.since) >= entry.size / _BYTES_PER_SECOND_OF_REST:
                new.append(entry)
        elif last.state == "refused" and (retry or last.revision != line.revision):
            refused.append(entry)
    return new, refused


def _ready(line: Line, entries: Sequence[Entry]) -> dict[Entry, bytes]:
    """The contents of those that are finished. The others are noted as waiting or refused."""
    ready, seen = {}, _seen(line) if entries else {}
    last_export = line.files[-1].path if line.files else None
    for entry in entries:
        last = seen.get(entry.name)
        waited = time.time() - last.since if last and last.state == "waiting" else 0
        try:
            if (content := finished_content(entry, waited, last_export)) is not None:
                ready[entry] = content
                continue
        except InputError as error:
            _note(line, [entry], "refused", error)
            continue
        except OSError as error:  # Windows locks a file that is being written
            if waited > LONGEST_WAIT:
                _note_locked(line, entry, error)
        if not waited:
            _note(line, [entry], "waiting")
    return ready


def _add(line: Line, ready: dict[Entry, bytes], answers: ReadOptions) -> list[Added]:
    """Adds them as one delivery, without those at fault. Where no one file is to blame, all are refused."""
    while entries := list(ready):
        try:
            files = [Source(entry.name, ready[entry]) for entry in entries]
            strangers.refuse_strangers(store.get(line.id) or line, files, answers)
            added = adding.add(line, files, answers, from_folder=True)
        except StoreError:
            raise
        except InputError as error:
            at_fault = entries if error.source is None else [entries[error.source]]
            _note(line, at_fault, "refused", error)
            ready = {entry: content for entry, content in ready.items() if entry not in at_fault}
        else:
            # Noted with the size that was taken, so that the rest of a growing log is fetched later.
            _note(line, [replace(entry, size=len(ready[entry])) for entry in entries], "added")
            return [_one_edition_a_day(added)] if added.files else []
    return []


def _one_edition_a_day(added: Added) -> Added:
    """A log that grows all day would otherwise be listed again each minute. Its latest edition holds all the rows."""
    between = [file for editions in added.line.editions for file in editions.files[:-1] if file != editions.deciding]
    passed = [file for file in between if file.added.date() == date.today()]
    return Added(store.take_out(added.line, *passed), added.files, added.effect) if passed else added


def _note(line: Line, entries: Sequence[Entry], state: State, error: InputError | None = None) -> None:
    question = json.dumps(astuple(error.question)) if error and error.question else None
    with writing() as database:
        facts = state, time.time(), store.load(database, line.id).revision, str(error or ""), question
        rows = [(line.id, entry.name, entry.size, entry.modified, *facts) for entry in entries]
        database.executemany("REPLACE INTO seen VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _note_locked(line: Line, entry: Entry, error: OSError) -> None:
    """It goes on waiting, as it may be released unchanged."""
    problem = f"It cannot be opened: {error.strerror}. Close it in any program that has it open."
    with writing() as database:
        database.execute("UPDATE seen SET problem = ? WHERE line = ? AND name = ?", (problem, line.id, entry.name))


def _outcome(line: Line, entries: Sequence[Entry], added: Sequence[Added]) -> Look:
    seen = _seen(line)
    present = {entry.name: seen[entry.name] for entry in entries if entry.name in seen}
    questions = (Question(*_as_tuples(json.loads(each.question))) for each in present.values() if each.question)
    return Look(
        line=store.get(line.id) or line,
        added=tuple(added),
        waiting=tuple(name for name, each in present.items() if each.state == "waiting" and not each.problem),
        unread={name: each.problem for name, each in present.items() if each.problem},
        question=next(questions, None),
    )


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value

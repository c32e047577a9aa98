"""Making a line, and adding files to it. They are read first, so a file that cannot be used changes nothing."""

import hashlib
import os
import re
import sqlite3
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from qcanalysis.lines import derived, store
from qcanalysis.lines.database import originals_of, reading, writing
from qcanalysis.lines.derived import Derived
from qcanalysis.lines.effect import Effect, compare
from qcanalysis.lines.line import Line, SavedFile
from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.opening import open_source
from qcanalysis.reading.source import Overlap, ReadOptions, Source
from qcanalysis.settings.answers import ANSWERS, as_texts, read_options
from qcanalysis.settings.setting import Stored

NO_ANSWERS = ReadOptions()
_NAME_KEPT = 50  # characters of a file's name that its copy keeps, well within Windows' longest path


@dataclass(frozen=True, eq=False)
class Added:
    line: Line  # as it is now
    files: tuple[str, ...]  # the names of those that it did not have yet
    effect: Effect

    def describe(self) -> str:
        if self.files or self.effect.changed:
            return self.effect.describe()
        return "The line already has these figures, so nothing was added."


@dataclass(frozen=True, eq=False)
class _Plan:
    before: Line
    after: Line  # its new files have the id 0
    copies: Mapping[Path, bytes]  # to be written
    places: Mapping[Path, int]  # of each copy among the files that were given


def create(name: str, files: Sequence[Source], settings: Stored) -> Added:
    """`settings` include the answers about the files."""
    line = store.draft(name)
    own = {key: list(texts) for key, texts in settings.items() if key != ANSWERS["overlap"].key}
    plan = _plan(line, own, [_in_memory(file) for file in files], read_options(settings).overlap)
    read, effect = _check(plan)
    with writing() as database:
        store.insert(database, line)
        saved = _save(database, plan, effect)
    return _finish(saved, plan, read, effect)


def add(line: Line, files: Sequence[Source], answers: ReadOptions = NO_ANSWERS, may_be_empty: bool = False) -> Added:
    """`answers` join those that the line has. An InputError's `source` is a place in `files`."""
    contents = [_in_memory(file) for file in files]
    while True:
        with reading() as database:
            line = store.load(database, line.id)
        plan = _plan(line, with_answers(line, answers), contents, answers.overlap)
        if plan.after.revision == line.revision:
            return Added(line, (), Effect())
        read, effect = _check(plan)
        if effect == Effect() and len(contents) == 1 and not may_be_empty:
            _refuse_if_empty(*contents[0], plan.after.answers())
        with writing() as database:
            if store.load(database, line.id).revision != line.revision:
                continue  # another tab changed it meanwhile, so check again
            saved = _save(database, plan, effect)
        return _finish(saved, plan, read, effect)


def with_answers(line: Line, answers: ReadOptions) -> dict[str, list[str]]:
    """The line's settings. An answer about overlap is not among them, as it is kept with the files it was given for."""
    settings, lists = dict(line.settings), {setting.key for setting in ANSWERS.values() if setting.many}
    for key, texts in as_texts(replace(answers, overlap=None)).items():
        earlier = settings.get(key, []) if key in lists else []
        settings[key] = [*(text for text in earlier if text not in texts), *texts]
    return settings


def _in_memory(file: Source) -> tuple[str, bytes]:
    """So that the bytes that are checked are the bytes that are kept."""
    name = file.name.encode(errors="replace").decode()
    if isinstance(file.content, bytes):
        return name, file.content
    try:
        limits.check(file.content.stat().st_size, limits.FILE_BYTES, f"bytes in {name}", "Export a shorter period.")
        return name, file.content.read_bytes()
    except OSError as error:
        raise InputError(f"The file {file.content} cannot be opened: {error.strerror}.") from error


def _plan(
    line: Line, settings: dict[str, list[str]], files: Sequence[tuple[str, bytes]], overlap: Overlap | None
) -> _Plan:
    after, copies, places = replace(line, settings=settings), {}, {}
    delivery = max((old.delivery for old in line.files), default=0) + 1
    for place, (name, content) in enumerate(files):
        sha256 = hashlib.sha256(content).hexdigest()
        if any(old.name == name and old.sha256 == sha256 and overlap in (None, old.overlap) for old in after.files):
            continue
        path, now = _new_path(line, name), datetime.now().replace(microsecond=0)
        after = _with_file(after, SavedFile(0, name, path, sha256, len(content), now, delivery, overlap, ""), content)
        copies[path], places[path] = content, place
    return _Plan(line, after, copies, places)


def _new_path(line: Line, name: str) -> Path:
    safe = re.sub(r"[^A-Za-z0-9.-]+", "_", name)[-_NAME_KEPT:].rstrip(".")
    return originals_of(line.id) / f"{uuid.uuid4().hex[:12]}-{safe}"


def _with_file(line: Line, new: SavedFile, content: bytes) -> Line:
    """A file that has only grown begins with all of its last edition, which then needs no copy of its own."""
    last = next((old for old in reversed(line.files) if old.name == new.name), None)
    if last is None or hashlib.sha256(memoryview(content)[: last.size]).hexdigest() != last.sha256:
        return replace(line, files=(*line.files, new))
    files = (replace(old, path=new.path) if old.path == last.path else old for old in line.files)
    return replace(line, files=(*files, replace(new, overlap=new.overlap or last.overlap)))


def _check(plan: _Plan) -> tuple[Derived, Effect]:
    before = None
    with suppress(InputError):  # the new files or answers may be what mends it
        before = derived.read_days(plan.before)
    try:
        read = derived.derive(plan.after, plan.copies)
    except InputError as error:
        place = None if error.source is None else plan.places.get(plan.after.files[error.source].path)
        raise InputError(str(error), error.question, place) from None
    return read, compare(before, read.days)


def _refuse_if_empty(name: str, content: bytes, answers: ReadOptions) -> None:
    """Among others an export without rows is harmless. Added by itself, it is most likely an export that failed."""
    if not any(sheet.head for sheet in open_source(Source(name, content), answers)):
        raise InputError(f"{name} has no data rows under its headings.", source=0)


def _save(database: sqlite3.Connection, plan: _Plan, effect: Effect) -> Line:
    """The copies are safely on disk before the transaction that lists them ends."""
    line = plan.after
    for key, texts in line.settings.items():
        if texts != plan.before.settings.get(key):
            store.write_setting(database, line.id, key, texts)
    _write_copies(plan.copies)
    for file in line.files:
        if file.id:
            database.execute("UPDATE files SET stored_as = ? WHERE id = ?", (file.path.name, file.id))
        else:
            facts = file.name, file.path.name, file.sha256, file.size, file.added.isoformat(), file.delivery
            row = line.id, *facts, file.overlap, effect.describe()
            database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
    return store.load(database, line.id)


def _write_copies(copies: Mapping[Path, bytes]) -> None:
    try:
        for path, content in copies.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
    except OSError:
        for path in copies:  # give a full disk its room back
            with suppress(OSError):
                path.unlink()
        raise


def _finish(saved: Line, plan: _Plan, read: Derived, effect: Effect) -> Added:
    store.clear_away(saved)
    derived.keep(saved, read)
    return Added(saved, tuple(file.name for file in plan.after.files if not file.id), effect)

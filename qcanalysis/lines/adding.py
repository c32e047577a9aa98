"""Making a line, and adding files to it. They are read first, so a file that cannot be used changes nothing."""

import hashlib
import os
import re
import sqlite3
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from qcanalysis.lines import derived, store
from qcanalysis.lines.database import reading, writing
from qcanalysis.lines.effect import Effect, compare, figures_by_day
from qcanalysis.lines.line import Line, SavedFile
from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.records import Records
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.settings.answers import ANSWERS, as_texts, read_options
from qcanalysis.settings.setting import Stored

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


def create(name: str, files: Sequence[Source], settings: Stored) -> Added:
    """`settings` include the answers about the files."""
    empty = store.draft(name)
    planned = replace(empty, settings={key: list(texts) for key, texts in settings.items() if key != _OVERLAP})
    added = _try_adding(empty, planned, [_in_memory(file) for file in files], read_options(settings), is_new=True)
    assert added
    return added


def add(line: Line, files: Sequence[Source], answers: ReadOptions = ReadOptions()) -> Added:  # noqa: B008
    """`answers` join those that the line has. An InputError's `source` is a place in `files`."""
    files = [_in_memory(file) for file in files]
    while True:  # again if another tab changed the line meanwhile
        with reading() as database:
            line = store.load(database, line.id)
        if added := _try_adding(line, replace(line, settings=with_answers(line, answers)), files, answers):
            return added


_OVERLAP = ANSWERS["overlap"].key  # answered for each delivery, and so kept with its files


def with_answers(line: Line, answers: ReadOptions) -> dict[str, list[str]]:
    settings, lists = dict(line.settings), {setting.key for setting in ANSWERS.values() if setting.many}
    for key, texts in as_texts(replace(answers, overlap=None)).items():
        earlier = settings.get(key, []) if key in lists else []
        settings[key] = [*(text for text in earlier if text not in texts), *texts]
    return settings


def _try_adding(
    line: Line, planned: Line, files: Sequence[Source], answers: ReadOptions, is_new: bool = False
) -> Added | None:
    fresh = _fresh(line, files, answers)
    if not fresh and planned.revision == line.revision and not is_new:
        return Added(line, (), Effect())
    kept = [old for old in line.files if not any(_continues(files[place], new, old) for place, new in fresh.items())]
    planned = replace(planned, files=(*kept, *fresh.values()))
    before = _figures(line)
    records = _read(planned, {new.path: (place, files[place]) for place, new in fresh.items()})
    effect = compare(before, figures_by_day(records))
    with writing() as database:
        if is_new:
            store.insert(database, line)
        elif store.load(database, line.id).revision != line.revision:
            return None
        _save(database, line, planned, [(files[place], new) for place, new in fresh.items()], effect)
        saved = store.load(database, line.id)
    store.clear_away(saved)
    derived.keep(saved, records)
    return Added(saved, tuple(new.name for new in fresh.values()), effect)


def _in_memory(file: Source) -> Source:
    """So that the bytes that are checked are the bytes that are kept."""
    name = file.name.encode(errors="replace").decode()
    if not isinstance(file.content, Path):
        return Source(name, file.content)
    try:
        limits.check(file.content.stat().st_size, limits.FILE_BYTES, f"bytes in {name}", "Export a shorter period.")
        return Source(name, file.content.read_bytes())
    except OSError as error:
        raise InputError(f"The file {name} cannot be opened: {error.strerror}.") from error


def _content(file: Source) -> bytes:
    assert isinstance(file.content, bytes)
    return file.content


def _fresh(line: Line, files: Sequence[Source], answers: ReadOptions) -> dict[int, SavedFile]:
    """By their place in `files`, those that the line does not have, or has with another answer."""
    known = {(old.name, old.sha256): old.overlap for old in line.files}
    delivery, now = max((old.delivery for old in line.files), default=0) + 1, datetime.now().replace(microsecond=0)
    fresh = {}
    for place, file in enumerate(files):
        sha256 = hashlib.sha256(_content(file)).hexdigest()
        if (file.name, sha256) in known and answers.overlap in (None, known[file.name, sha256]):
            continue
        known[file.name, sha256] = answers.overlap
        safe_name = re.sub(r"[^A-Za-z0-9.-]+", "_", file.name)[-_NAME_KEPT:].rstrip(".")
        path = store.originals_of(line.id) / f"{uuid.uuid4().hex[:12]}-{safe_name}"
        size = len(_content(file))
        fresh[place] = SavedFile(0, file.name, path, sha256, size, now, delivery, answers.overlap, "")
    return fresh


def _continues(file: Source, new: SavedFile, old: SavedFile) -> bool:
    """A file that has only grown holds all of its earlier copy, which need not be kept as well."""
    start = memoryview(_content(file))[: old.size]
    return new.name == old.name and hashlib.sha256(start).hexdigest() == old.sha256


def _figures(line: Line) -> dict:
    with suppress(InputError):  # the new files or answers may be what mends it
        return figures_by_day(derived.read_line(line))
    return {}


def _read(planned: Line, unsaved: dict[Path, tuple[int, Source]]) -> Records:
    sources = [
        replace(file.source(), content=unsaved[file.path][1].content) if file.path in unsaved else file.source()
        for file in planned.files
    ]
    try:
        return read_sources(sources, planned.answers())
    except InputError as error:
        at_fault = None if error.source is None else unsaved.get(planned.files[error.source].path)
        raise InputError(str(error), error.question, at_fault[0] if at_fault else None) from None


def _save(
    database: sqlite3.Connection, line: Line, planned: Line, fresh: Sequence[tuple[Source, SavedFile]], effect: Effect
) -> None:
    """The copies are safely on disk before the transaction that lists them ends."""
    for key, texts in planned.settings.items():
        if texts != line.settings.get(key):
            store.write_setting(database, line.id, key, texts)
    database.executemany("DELETE FROM files WHERE id = ?", [(old.id,) for old in {*line.files} - {*planned.files}])
    _write_copies({new.path: _content(file) for file, new in fresh})
    for _, new in fresh:
        facts = new.name, new.path.name, new.sha256, new.size, new.added.isoformat(), new.delivery, new.overlap
        database.execute(
            "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (line.id, *facts, effect.describe())
        )


def _write_copies(copies: dict[Path, bytes]) -> None:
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

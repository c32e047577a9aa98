"""Making a line, and adding files to it. They are read first, so a file that cannot be used changes nothing."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from qcanalysis.lines import derived, store
from qcanalysis.lines.database import StoreError, writing
from qcanalysis.lines.delivery import UNSAVED, Arrival, Delivery, plan_delivery, receive
from qcanalysis.lines.derived import Derived
from qcanalysis.lines.effect import Days, Effect, compare
from qcanalysis.lines.line import Line
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.files.opening import open_source
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.settings.answers import ANSWERS, as_texts, read_options
from qcanalysis.settings.setting import Stored

NO_ANSWERS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Added:
    line: Line  # as it is now
    files: tuple[str, ...]  # the names of those that it did not have yet
    effect: Effect

    def describe(self) -> str:
        if self.files or self.effect.changed:
            return self.effect.describe()
        return "The line already has this export, so nothing was added."


def create(name: str, files: Sequence[Source], settings: Stored) -> Added:
    """`settings` include the answers about the files."""
    line, arrivals = store.draft(name), [receive(file) for file in files]
    own = {key: list(texts) for key, texts in settings.items() if key != ANSWERS["overlap"].key}
    delivery = plan_delivery(line, arrivals, own, read_options(settings).overlap)
    read, effect = _check(delivery, arrivals)
    with _saving(line) as database:
        store.insert(database, line)
        saved = _save(database, delivery, effect)
    return _finish(saved, delivery, read, effect)


def add(line: Line, files: Sequence[Source], answers: ReadOptions = NO_ANSWERS, from_folder: bool = False) -> Added:
    """`answers` join those that the line has. An InputError's `source` is a place in `files`."""
    arrivals = [receive(file) for file in files]
    while True:  # again if another tab or process changes the line meanwhile
        line = store.current(line)
        try:
            added = _try_to_add(line, arrivals, answers, from_folder)
        except InputError:
            if _has_same_files(store.current(line), line):
                raise
        else:
            if added:
                return added


def _try_to_add(line: Line, arrivals: Sequence[Arrival], answers: ReadOptions, from_folder: bool) -> Added | None:
    delivery = plan_delivery(line, arrivals, with_answers(line, answers), answers.overlap, from_folder)
    if not delivery.arrivals and delivery.after.revision == line.revision:
        return Added(line, (), Effect())
    read, effect = _check(delivery, arrivals)
    if not effect.by_kind and len(arrivals) == 1 and not from_folder:  # a scheduled export runs on holidays too
        _refuse_if_empty(arrivals[0], delivery.after.answers())
    with _saving(line) as database:
        if not _has_same_files(store.load(database, line.id), line):
            return None
        saved = _save(database, delivery, effect)
    return _finish(saved, delivery, read, effect)


def _has_same_files(now: Line, before: Line) -> bool:
    """And the same answers about them. A new note does not matter."""
    return now.files == before.files and now.answers() == before.answers()


def with_answers(line: Line, answers: ReadOptions) -> dict[str, list[str]]:
    """The line's settings. An answer about overlap is not among them, as it is kept with the files it was given for."""
    settings, lists = dict(line.settings), {setting.key for setting in ANSWERS.values() if setting.many}
    for key, texts in as_texts(replace(answers, overlap=None)).items():
        earlier = settings.get(key, []) if key in lists else []
        settings[key] = [*(text for text in earlier if text not in texts), *texts]
    return settings


def _check(delivery: Delivery, given: Sequence[Arrival]) -> tuple[Derived, Effect]:
    """Reads the line as it would be. An error blames a file by its place among those `given`."""
    before: Days = {}
    with suppress(InputError):  # the new files or answers may be what mends it
        before = derived.read_days(delivery.before)
    try:
        read = derived.derive(delivery.after, delivery.copies)
    except InputError as error:
        at_fault = None if error.source is None else delivery.arrivals.get(delivery.after.files[error.source].path)
        raise InputError(str(error), error.question, given.index(at_fault) if at_fault else None) from None
    return read, compare(before, read.days)


def _refuse_if_empty(file: Arrival, answers: ReadOptions) -> None:
    """Among others an export without rows is harmless. Added by itself, it is most likely an export that failed."""
    if not any(sheet.head for sheet in open_source(Source(file.name, file.content), answers)):
        raise InputError(f"{file.name} has no data rows under its headings.", source=0)


@contextmanager
def _saving(line: Line) -> Iterator[sqlite3.Connection]:
    try:
        with writing() as database:
            yield database
    except StoreError:
        store.clear_away(line)  # gives a full disk its room back
        raise


def _save(database: sqlite3.Connection, delivery: Delivery, effect: Effect) -> Line:
    """The copies are safely on disk before the transaction that lists them ends."""
    line, copies = delivery.after, delivery.copies
    for key, texts in line.settings.items():
        if texts != delivery.before.settings.get(key):
            store.write_setting(database, line.id, key, texts)
    _write_copies(copies)
    for file in line.files:
        if file.id == UNSAVED:
            store.insert_file(database, line.id, replace(file, effect=effect.describe()))
        elif file.path in copies:
            database.execute("UPDATE files SET stored_as = ? WHERE id = ?", (file.path.name, file.id))
    return store.load(database, line.id)


def _write_copies(copies: Mapping[Path, bytes]) -> None:
    for path, content in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())


def _finish(saved: Line, delivery: Delivery, read: Derived, effect: Effect) -> Added:
    store.clear_away(saved)
    derived.keep(saved, read)
    return Added(saved, tuple(file.name for file in delivery.arrivals.values()), effect)

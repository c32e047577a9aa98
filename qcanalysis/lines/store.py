"""Finding, renaming and deleting lines, changing their settings, and taking files out."""

import json
import os
import shutil
import sqlite3
import unicodedata
import uuid
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from qcanalysis.lines.database import StoreError, derived_of, folder_of, originals_of, reading, writing
from qcanalysis.lines.line import Line, SavedFile
from qcanalysis.reading.errors import InputError

LONGEST_NAME = 80


def all_lines() -> list[Line]:
    """In the order of their names."""
    with reading() as database:
        found = database.execute("SELECT id FROM lines WHERE folded_name NOT NULL ORDER BY folded_name").fetchall()
        return [load(database, line_id) for (line_id,) in found]


def find(name: str) -> Line | None:
    """Case and spacing do not matter."""
    return _find("folded_name", _folded(name))


def get(line_id: str) -> Line | None:
    return _find("id", line_id)


def current(line: Line) -> Line:
    """The line as it is now."""
    with reading() as database:
        return load(database, line.id)


def require(name: str) -> Line:
    if line := find(name):
        return line
    names = ", ".join(f'"{line.name}"' for line in all_lines())
    offer = f"The saved lines are {names}." if names else "None has been saved yet."
    raise InputError(f'There is no saved line "{name}". {offer}')


def create_empty(name: str) -> Line:
    """For a line whose files will come from a folder."""
    line = draft(name)
    with writing() as database:
        insert(database, line)
    return line


def draft(name: str) -> Line:
    """A line that is not saved yet."""
    with reading() as database:
        return Line(uuid.uuid4().hex[:12], _free_name(database, name)[0])


def rename(line: Line, name: str) -> Line:
    with writing() as database:
        load(database, line.id)  # fails if it has been deleted
        shown, folded = _free_name(database, name, line.id)
        database.execute("UPDATE lines SET name = ?, folded_name = ? WHERE id = ?", (shown, folded, line.id))
        return load(database, line.id)


def change_setting(line: Line, key: str, change: Callable[[list[str]], Sequence[str]]) -> Line:
    """`change` is given the texts as they are stored now, so that two tabs never undo each other's work."""
    with writing() as database:
        write_setting(database, line.id, key, change(load(database, line.id).settings.get(key, [])))
        return load(database, line.id)


def take_out(line: Line, *files: SavedFile) -> Line:
    """Any figures that the files had replaced come back."""
    with writing() as database:
        before = load(database, line.id)
        database.executemany("DELETE FROM files WHERE id = ? AND line = ?", [(file.id, line.id) for file in files])
        left = load(database, line.id)
    clear_away(line)
    if left.revision != before.revision:
        shutil.rmtree(derived_of(line.id), ignore_errors=True)
    return left


def delete(line: Line) -> None:
    """A folder that it follows is left alone."""
    with writing() as database:
        database.execute("UPDATE lines SET name = '', folded_name = NULL, folder = NULL WHERE id = ?", (line.id,))
        for table in ("files", "settings", "seen"):
            database.execute(f"DELETE FROM {table} WHERE line = ?", (line.id,))
    clear_away(line)


def clear_away(line: Line) -> None:
    """Removes the copies that nothing lists, cuts others back to their longest edition, and removes deleted lines.

    What a kill or a Windows lock leaves behind goes the next time.
    """
    with suppress(StoreError), writing() as database:
        query = "SELECT stored_as, max(size) FROM files WHERE line = ? GROUP BY stored_as"
        sizes = dict(database.execute(query, (line.id,)))
        for path in originals_of(line.id).glob("*"):
            with suppress(OSError):
                if path.name not in sizes:
                    path.unlink()
                elif path.stat().st_size > sizes[path.name]:
                    os.truncate(path, sizes[path.name])
        for (deleted,) in database.execute("SELECT id FROM lines WHERE folded_name IS NULL").fetchall():
            shutil.rmtree(folder_of(deleted), ignore_errors=True)
            if not folder_of(deleted).exists():
                database.execute("DELETE FROM lines WHERE id = ?", (deleted,))


def load(database: sqlite3.Connection, line_id: str) -> Line:
    found = database.execute("SELECT name, folder FROM lines WHERE id = ? AND folded_name NOT NULL", (line_id,))
    if not (row := found.fetchone()):
        raise StoreError("This line has been deleted.")
    texts = database.execute("SELECT key, texts FROM settings WHERE line = ? ORDER BY key", (line_id,))
    settings = {key: json.loads(stored) for key, stored in texts}
    return Line(line_id, row[0], _files(database, line_id), settings, Path(row[1]) if row[1] else None)


def insert(database: sqlite3.Connection, line: Line) -> None:
    database.execute("INSERT INTO lines VALUES (?, ?, ?, NULL)", (line.id, *_free_name(database, line.name)))


def insert_file(database: sqlite3.Connection, line_id: str, file: SavedFile) -> None:
    copy = file.path.name, file.sha256, file.size
    row = line_id, file.name, *copy, file.added.isoformat(), file.delivery, file.overlap, file.effect
    database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def write_setting(database: sqlite3.Connection, line_id: str, key: str, texts: Sequence[str]) -> None:
    if texts:
        database.execute("REPLACE INTO settings VALUES (?, ?, ?)", (line_id, key, json.dumps(list(texts))))
    else:
        database.execute("DELETE FROM settings WHERE line = ? AND key = ?", (line_id, key))


def _free_name(database: sqlite3.Connection, name: str, line_id: str = "") -> tuple[str, str]:
    """The name as it is shown and as it is compared, provided that no other line has it."""
    name = _printable(name)
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"Give the line a name of 1 to {LONGEST_NAME} characters.")
    if database.execute("SELECT 1 FROM lines WHERE folded_name = ? AND id != ?", (_folded(name), line_id)).fetchone():
        raise InputError(
            f'There is already a line called "{name}". Choose another name, or add the files to that line.'
        )
    return name, _folded(name)


def _find(column: str, value: str) -> Line | None:
    with reading() as database:
        row = database.execute(f"SELECT id FROM lines WHERE {column} = ? AND folded_name NOT NULL", (value,)).fetchone()
        return load(database, row[0]) if row else None


def _files(database: sqlite3.Connection, line_id: str) -> tuple[SavedFile, ...]:
    columns, originals = "id, name, stored_as, sha256, size, added, delivery, overlap, effect", originals_of(line_id)
    rows = database.execute(f"SELECT {columns} FROM files WHERE line = ? ORDER BY id", (line_id,))
    return tuple(
        SavedFile(number, name, originals / stored_as, sha256, size, datetime.fromisoformat(added), *rest)
        for number, name, stored_as, sha256, size, added, *rest in rows
    )


def _printable(name: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in name).split())


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", _printable(name)).casefold()

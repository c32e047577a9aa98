"""The folder of saved lines and its SQLite database. Every change is one transaction, so a kill loses nothing."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import platformdirs

from qcanalysis.reading.errors import InputError

FORMAT = 1  # docs/lines.md describes it. A change needs a migration, and a stored example in the tests
_PATIENCE = 60  # seconds to wait for another writer, which may be copying a large file
_TABLES = (
    """CREATE TABLE lines (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        folded_name TEXT UNIQUE,  -- null once deleted, until its files are gone
        folder TEXT
    )""",
    """CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        line TEXT NOT NULL REFERENCES lines ON DELETE CASCADE,
        name TEXT NOT NULL,
        stored_as TEXT NOT NULL,
        sha256 TEXT NOT NULL,
        size INTEGER NOT NULL,
        added TEXT NOT NULL,
        delivery INTEGER NOT NULL,
        overlap TEXT,
        effect TEXT NOT NULL
    )""",
    """CREATE TABLE settings (
        line TEXT NOT NULL REFERENCES lines ON DELETE CASCADE,
        key TEXT NOT NULL,
        texts TEXT NOT NULL,  -- a JSON list
        PRIMARY KEY (line, key)
    )""",
    """CREATE TABLE seen (  -- the files of a followed folder
        line TEXT NOT NULL REFERENCES lines ON DELETE CASCADE,
        name TEXT NOT NULL,
        size INTEGER NOT NULL,
        modified INTEGER NOT NULL,
        state TEXT NOT NULL,  -- added, waiting or refused
        since REAL NOT NULL,
        revision TEXT NOT NULL,  -- of the line, at that time
        problem TEXT NOT NULL,
        question TEXT,  -- JSON
        PRIMARY KEY (line, name)
    )""",
)


class StoreError(InputError):
    """The fault lies with the disk or the database, not with the user's files."""


def home() -> Path:
    named = os.environ.get("QCANALYSIS_HOME")
    return Path(named).expanduser().absolute() if named else platformdirs.user_data_path("qcanalysis", appauthor=False)


def folder_of(line_id: str) -> Path:
    return home() / "lines" / line_id


def originals_of(line_id: str) -> Path:
    return folder_of(line_id) / "originals"


def derived_of(line_id: str) -> Path:
    return folder_of(line_id) / "derived"


@contextmanager
def reading() -> Iterator[sqlite3.Connection]:
    """Creates nothing on disk: until a line is saved, it shows an empty database."""
    with _explained("The saved lines in {} cannot be opened"):
        if _path().exists():
            with _transaction(_path(), "BEGIN") as database:
                if _format(database):
                    yield database
                    return
        with _transaction(":memory:", "BEGIN") as database:
            _make_tables(database)
            yield database


@contextmanager
def writing() -> Iterator[sqlite3.Connection]:
    """Holds off every other writer until the block ends."""
    with _explained("Nothing was changed, as {} cannot be written to"):
        home().mkdir(0o700, parents=True, exist_ok=True)
        with _transaction(_path(), "BEGIN IMMEDIATE") as database:
            if not _format(database):
                _make_tables(database)
            yield database


def _path() -> Path:
    return home() / "lines.sqlite"


@contextmanager
def _transaction(path: Path | str, begin: str) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None)) as database:
        database.execute("PRAGMA foreign_keys = ON")
        database.execute("PRAGMA secure_delete = ON")
        with database:
            database.execute(begin)
            yield database


def _format(database: sqlite3.Connection) -> int:
    (found,) = database.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise StoreError(f"The lines in {home()} were saved by a newer qcanalysis. Update this one to open them.")
    return found


def _make_tables(database: sqlite3.Connection) -> None:
    for statement in (*_TABLES, f"PRAGMA user_version = {FORMAT}"):
        database.execute(statement)


@contextmanager
def _explained(message: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"{message.format(home())}: {getattr(error, 'strerror', None) or error}.") from error

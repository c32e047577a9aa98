"""A line that follows a folder: new and changed exports are copied into it, and nothing in the folder is touched."""

import os
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from qcanalysis.lines import adding, store
from qcanalysis.lines.adding import Added
from qcanalysis.lines.database import StoreError, home, reading, writing
from qcanalysis.lines.line import Line
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions, Source

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
QUIET = 3  # seconds without a change, after which a file counts as written
QUIET_IF_CUT_SHORT = 60  # for one that stops in the middle of a row
_LOCK_FILES = ("~$", ".")  # Excel's and LibreOffice's


@dataclass(frozen=True)
class _Export:
    path: Path
    size: int
    modified: int  # nanoseconds since 1970

    @property
    def age(self) -> float:
        return abs(time.time() - self.modified / 1e9)  # a file server's clock may be ahead of ours


@dataclass(frozen=True, eq=False)
class Look:
    """What one look into the folder found."""

    line: Line  # as it is now
    added: tuple[Added, ...] = ()
    waiting: tuple[str, ...] = ()  # the names of files still being written
    unread: Mapping[str, str] = field(default_factory=dict)  # by name, why each file could not be added
    trouble: str | None = None  # why the folder could not be looked into, or its files not saved


def follow(line: Line, folder: Path | None) -> Line:
    """None stops following. The files that came from a folder stay in the line."""
    folder = folder and check_folder(folder)
    with writing() as database:
        if store.load(database, line.id).folder != folder:
            database.execute("DELETE FROM seen WHERE line = ?", (line.id,))
        database.execute("UPDATE lines SET folder = ? WHERE id = ?", (folder and str(folder), line.id))
        return store.load(database, line.id)


def check_folder(folder: Path) -> Path:
    folder = Path(os.path.expanduser(folder)).absolute()  # noqa: PTH111 - Path's own raises for an unknown user
    if not os.path.isdir(folder):  # noqa: PTH112 - Path's own raises for a name that is too long
        raise InputError(f"There is no folder {folder}. Give its full path.")
    if folder.resolve().is_relative_to((home() / "lines").resolve()):
        raise InputError("That folder holds the saved lines themselves. Give the one that the exports are written to.")
    return folder


def look(line: Line, answers: ReadOptions = ReadOptions()) -> Look:  # noqa: B008
    """Adds what is ready. With nothing new it only lists the folder, so it may be called every few seconds."""
    if line.folder is None:
        return Look(line)
    try:
        exports = _exports(line.folder)
    except OSError as error:
        return Look(line, trouble=f"The folder {line.folder} cannot be opened: {error.strerror}.")
    pending = _pending(line, exports, retry=answers != ReadOptions())
    ready = {export: content for export in pending if (content := _finished(export)) is not None}
    added: list[Added] = []
    try:
        _take(line, ready, answers, added)
    except StoreError as error:
        return Look(added[-1].line if added else line, tuple(added), trouble=str(error))
    line = added[-1].line if added else line
    unread = _unread(line, exports)
    waiting = tuple(export.path.name for export in _pending(line, exports) if export.path.name not in unread)
    return Look(line, tuple(each for each in added if each.files), waiting, unread)


def _exports(folder: Path) -> list[_Export]:
    """The oldest first."""
    exports = []
    for path in folder.iterdir():
        if path.suffix.lower() in SUFFIXES and not path.name.startswith(_LOCK_FILES) and (export := _export(path)):
            exports.append(export)
    return sorted(exports, key=lambda export: (export.modified, export.path.name))


def _export(path: Path) -> _Export | None:
    try:
        facts = path.stat()
        return _Export(path, facts.st_size, facts.st_mtime_ns) if path.is_file() else None
    except OSError:  # gone since the folder was listed
        return None


def _pending(line: Line, exports: list[_Export], retry: bool = False) -> list[_Export]:
    """A file that could not be read is tried again once the line has other files or answers."""
    with reading() as database:
        query = "SELECT name, size, modified FROM seen WHERE line = ? AND (problem IS NULL OR revision = ?)"
        seen = {*database.execute(query, (line.id, None if retry else line.revision))}
    return [export for export in exports if _identity(export) not in seen]


def _unread(line: Line, exports: list[_Export]) -> dict[str, str]:
    with reading() as database:
        rows = database.execute("SELECT name, size, modified, problem FROM seen WHERE line = ?", (line.id,))
        problems = {(name, size, modified): problem for name, size, modified, problem in rows}
    return {export.path.name: problem for export in exports if (problem := problems.get(_identity(export)))}


def _identity(export: _Export) -> tuple[str, int, int]:
    return export.path.name.encode(errors="replace").decode(), export.size, export.modified


def _finished(export: _Export) -> bytes | None:
    if export.age < QUIET:
        return None
    try:
        content = export.path.read_bytes()
    except OSError:  # Windows locks a file that is being written
        return None
    is_text = export.path.suffix.lower() in SUFFIXES[:3]
    cut_short = is_text and not content.rstrip(b"\0").endswith((b"\n", b"\r"))
    if _export(export.path) != export or (cut_short and export.age < QUIET_IF_CUT_SHORT):
        return None
    return content


def _take(line: Line, ready: dict[_Export, bytes], answers: ReadOptions, added: list[Added]) -> None:
    """Adds them together, leaving out any at fault. Where no one file is to blame, each half is tried in turn."""
    ready = dict(ready)
    while exports := list(ready):
        try:
            added.append(adding.add(line, [Source(export.path.name, ready[export]) for export in exports], answers))
        except StoreError:
            raise
        except InputError as error:
            if error.source is None and len(exports) > 1:
                for half in (exports[: len(exports) // 2], exports[len(exports) // 2 :]):
                    _take(line, {export: ready[export] for export in half}, answers, added)
                return
            del ready[at_fault := exports[error.source or 0]]
            _note(line, [at_fault], str(error))
        else:
            _note(line, exports, None)
            return


def _note(line: Line, exports: list[_Export], problem: str | None) -> None:
    with writing() as database:
        revision = store.load(database, line.id).revision
        rows = [(line.id, *_identity(export), problem, revision) for export in exports]
        database.executemany("REPLACE INTO seen VALUES (?, ?, ?, ?, ?, ?)", rows)

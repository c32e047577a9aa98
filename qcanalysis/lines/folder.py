"""The exports in a folder, and whether each has been written to its end. Nothing here changes the folder."""

import codecs
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from qcanalysis.reading import limits

TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LINE_ENDS = (b"\n", b"\r", b"\n\0")  # the last is UTF-16's
_LOCK_FILES = ("~$", ".")  # Excel's and LibreOffice's

QUIET = 3  # seconds without a change, after which a file counts as written
QUIET_WITHOUT_LINE_END = 10  # the same for one whose last row may be cut short
QUIET_IN_MID_ROW = 300  # and where it surely is, as the last export did end its rows
LONGEST_WAIT = 60  # seconds, for a log that is never quiet or a file that stays locked


@dataclass(frozen=True)
class Entry:
    path: Path
    size: int
    modified: int  # nanoseconds since 1970

    @property
    def name(self) -> str:
        return self.path.name.encode(errors="replace").decode()


def list_exports(folder: Path) -> list[Entry]:
    """The oldest first."""
    paths = (path for path in folder.iterdir() if path.suffix.lower() in TEXT_SUFFIXES + WORKBOOK_SUFFIXES)
    entries = (_entry(path) for path in paths if not path.name.startswith(_LOCK_FILES))
    return sorted(filter(None, entries), key=lambda entry: (entry.modified, entry.name))


def _entry(path: Path) -> Entry | None:
    try:
        facts = path.stat()
        return Entry(path, facts.st_size, facts.st_mtime_ns) if path.is_file() else None
    except OSError:  # gone since the folder was listed
        return None


def finished_content(entry: Entry, waited: float, last_export: Path | None) -> bytes | None:
    """None while it is being written. Of a log that never rests, the whole rows that it has so far."""
    age = abs(time.time() - entry.modified / 1e9)  # a file server's clock may be ahead of ours
    is_text = entry.path.suffix.lower() in TEXT_SUFFIXES
    never_rests = is_text and waited > LONGEST_WAIT
    if age < QUIET and not never_rests:
        return None
    limits.check(entry.size, limits.FILE_BYTES, "bytes in the file", "Export a shorter period.")
    content, quiet = entry.path.read_bytes(), QUIET
    if is_text and not content.endswith(LINE_ENDS):
        quiet = QUIET_IN_MID_ROW if last_export and _ends_its_rows(last_export) else QUIET_WITHOUT_LINE_END
    if age >= quiet and _entry(entry.path) == entry:
        return content
    return _whole_rows(content) if never_rests else None


def _whole_rows(content: bytes) -> bytes | None:
    line_end = b"\n\0" if content.startswith(codecs.BOM_UTF16_LE) else b"\n"
    rows, found, _ = content.rpartition(line_end)
    return rows + line_end if found else None


def _ends_its_rows(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        file.seek(-2, os.SEEK_END)
        return file.read().endswith(LINE_ENDS)
    return False

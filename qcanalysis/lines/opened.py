"""Each of a line's files as it was opened, so that adding a day does not parse the whole year again.

Opening one file does not depend on the others, so this changes no result. All that follows is done afresh.
"""

import functools
import hashlib
import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from qcanalysis.reading.files.opening import open_source
from qcanalysis.reading.files.sheet import Cells, Grid, Sheet
from qcanalysis.reading.source import ReadOptions, Source

T = TypeVar("T")
_CHECKSUM_BYTES = 8  # so that Arrow's buffers stay aligned after it


@dataclass(eq=False)
class OpenedFiles:
    """What is not in `folder` yet stays in memory until `save`, as the files may still be refused."""

    folder: Path
    program: str
    _files: set[str] = field(default_factory=set)
    _unsaved: dict[str, Callable[[], bytes]] = field(default_factory=dict)

    def open(self, sha256: str, source: Source, options: ReadOptions) -> list[Sheet]:
        key = _digest(sha256, source.name, options, self.program)
        self._files.add(key)
        open_now = functools.cache(lambda: open_source(source, options))
        sheets = self._recall(key, lambda: list(map(_facts, open_now())), _to_json, _from_json)
        return [self._sheet(key, place, facts, open_now) for place, facts in enumerate(sheets)]

    def _sheet(self, key: str, place: int, facts: dict[str, Any], open_now: Callable[[], list[Sheet]]) -> Sheet:
        """One that opens its file only for what has not been kept."""

        def load(wanted: Sequence[str]) -> Cells:
            name = f"{key}-{_digest(place, list(wanted))}"
            return self._recall(name, lambda: open_now()[place].load(wanted), _to_arrow, _from_arrow)

        def sample(runs: int) -> Grid:
            return self._recall(f"{key}-{place}-{runs}", lambda: open_now()[place].sample(runs), _to_json, _from_json)

        typed: dict[str, Any] = {name: tuple(value) for name, value in facts.items() if isinstance(value, list)}
        if facts["row_numbers"] is not None:
            typed["row_numbers"] = np.array(facts["row_numbers"], np.intp)
        return Sheet(**facts | typed, load=load, sample=sample)

    def _recall(
        self, name: str, work: Callable[[], T], write: Callable[[T], bytes], read: Callable[[pa.Buffer], T]
    ) -> T:
        """What is kept under this name, if it is undamaged; or else the result of `work`, to be kept later."""
        # Read into Arrow's memory, which unlike Python's is given back once the files are joined.
        with suppress(OSError), pa.OSFile(str(self.folder / name)) as file:
            whole = file.read_buffer()  # in one go, as another tab may be writing it
            checksum, content = whole[:_CHECKSUM_BYTES], whole[_CHECKSUM_BYTES:]
            if checksum.to_pybytes() == _checksum(content):
                return read(content)
        value = work()
        self._unsaved[name] = lambda: write(value)
        return value

    def save(self) -> None:
        """Also removes what was kept of files that the line no longer has."""
        with suppress(OSError):
            self.folder.mkdir(exist_ok=True)
            for path in self.folder.iterdir():
                if path.name.partition("-")[0] not in self._files:
                    path.unlink()
            for name, write in self._unsaved.items():
                content = write()
                with (self.folder / name).open("wb") as file:
                    file.writelines([_checksum(content), content])


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


def _checksum(content: bytes | pa.Buffer) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


def _facts(sheet: Sheet) -> dict[str, Any]:
    return {
        each.name: getattr(sheet, each.name) for each in fields(sheet) if each.name not in ("load", "sample", "origin")
    }


def _to_json(value: Any) -> bytes:
    return json.dumps(value, default=lambda numbers: numbers.tolist()).encode()


def _from_json(content: pa.Buffer) -> Any:
    return json.loads(content.to_pybytes())


def _to_arrow(cells: Cells) -> bytes:
    table, sink = cells.columns.replace_schema_metadata({"overfull": _to_json(cells.overfull)}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue().to_pybytes()


def _from_arrow(content: pa.Buffer) -> Cells:
    table = pa.ipc.open_stream(content).read_all()
    return Cells(table.replace_schema_metadata(), json.loads(table.schema.metadata[b"overfull"]))

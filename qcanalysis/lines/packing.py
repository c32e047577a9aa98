"""Records as one NumPy archive: the arrays as they are, and the rest as JSON. Nothing is pickled or memory-mapped."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from qcanalysis.reading import records
from qcanalysis.reading.cells.labels import text_bytes
from qcanalysis.reading.records import Records

_DAYS = "days of "  # before a kind of data, the name of its daily totals in the archive


def pack(value: Records, days: Mapping[str, NDArray], file: BinaryIO) -> None:
    arrays: list[NDArray] = []
    outline = json.dumps(_outline(value, arrays))
    named: dict[str, Any] = {_DAYS + kind: totals for kind, totals in days.items()}
    np.savez(file, *arrays, outline=np.frombuffer(outline.encode(), np.uint8), **named)


def unpack(path: Path) -> Records:
    """The archive's checksums are verified as it is read."""
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return _rebuilt(json.loads(archive["outline"].tobytes()), archive)


def unpack_days(path: Path) -> dict[str, NDArray]:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        return {name.removeprefix(_DAYS): archive[name] for name in archive if name.startswith(_DAYS)}


def _outline(value: Any, arrays: list[NDArray]) -> Any:
    """A plain value as itself, and any other as [its kind, its parts]."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, tuple) and all(type(part) is str for part in value):  # the bulk of a long list of files
        return ["texts", value]
    if isinstance(value, tuple):
        return ["tuple", [_outline(part, arrays) for part in value]]
    if isinstance(value, Mapping):
        return ["dict", [_outline(pair, arrays) for pair in value.items()]]
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return ["numpy", f"arr_{len(arrays) - 1}"]
    if isinstance(value, pa.Array):
        return ["arrow", _outline(text_bytes(value), arrays)]
    return [type(value).__name__, {f.name: _outline(getattr(value, f.name), arrays) for f in dataclasses.fields(value)}]


def _rebuilt(outline: Any, archive: Mapping[str, NDArray]) -> Any:
    match outline:
        case ["texts", texts]:
            return tuple(texts)
        case ["tuple", parts]:
            return tuple(_rebuilt(part, archive) for part in parts)
        case ["dict", pairs]:
            return dict(_rebuilt(pair, archive) for pair in pairs)
        case ["numpy", name]:
            return archive[name]
        case ["arrow", parts]:
            bounds, data = _rebuilt(parts, archive)
            return pa.StringArray.from_buffers(len(bounds) - 1, pa.py_buffer(bounds), pa.py_buffer(data))
        case [kind, fields]:
            return getattr(records, kind)(**{name: _rebuilt(part, archive) for name, part in fields.items()})
    return outline

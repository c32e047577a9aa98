"""Bytes as UTF-8 text."""

import codecs

import numpy as np
import pyarrow as pa

from qcanalysis.reading.errors import InputError, Question

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1254": "Turkish",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp874": "Thai",
    "cp1258": "Vietnamese",
}
_DETECTED = [*ENCODINGS.keys() - {"cp874", "cp1258"}, "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32"]


def detect_encoding(content: bytes) -> str:
    import chardet  # slow to import, and most files are Unicode

    found = chardet.detect(content, max_bytes=len(content), include_encodings=_DETECTED, compat_names=False)
    if found["encoding"] is None:
        raise InputError("This is neither text nor a workbook, so it holds no table. Export the data as CSV.")
    return found["encoding"]


def name_encoding(encoding: str) -> str:
    return next((name for known, name in ENCODINGS.items() if encoding.startswith(known)), encoding)


def as_utf8(content: bytes, encoding: str) -> bytes:
    """The same object, if it is UTF-8 already."""
    try:
        if codecs.lookup(encoding).name.startswith("utf-8"):
            _check_utf8(content)
            return content
        return content.decode(encoding).encode()
    except (LookupError, ValueError) as error:
        choices = tuple((label, each) for each, label in ENCODINGS.items())
        raise InputError(
            f'The file cannot be read in the encoding "{encoding}". Choose its encoding, or save it as CSV UTF-8.',
            Question("encoding", "Which alphabet is the file written in?", choices),
        ) from error


def _check_utf8(content: bytes) -> None:
    """Decoding a large file only to check it would take up to four times its size."""
    bounds = pa.py_buffer(np.array([0, len(content)], np.int64))
    pa.LargeStringArray.from_buffers(1, bounds, pa.py_buffer(content)).validate(full=True)

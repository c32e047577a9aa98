"""Bytes as UTF-8 text."""

import codecs
import io
import itertools

import chardet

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
_GUESSED = [*ENCODINGS.keys() - {"cp874", "cp1258"}, "utf-8-sig", "utf-16-le", "utf-16-be"]
_TELLING_LINES = 100


def guess_encoding(content: bytes) -> str:
    """From the lines with other letters than ASCII, which rows of figures would drown."""
    lines = () if content.isascii() else itertools.filterfalse(bytes.isascii, io.BytesIO(content))
    sample = b"".join(itertools.islice(lines, _TELLING_LINES)) or content[:1024]
    guess = chardet.detect(sample, include_encodings=_GUESSED, compat_names=False, empty_input_encoding="utf-8")
    return codecs.lookup(guess["encoding"] or "utf-8").name


def name_encoding(encoding: str) -> str:
    return next((name for known, name in ENCODINGS.items() if encoding.startswith(known)), encoding)


def as_utf8(content: bytes, encoding: str) -> bytes:
    try:
        if codecs.lookup(encoding).name != "utf-8" or not content.isascii():
            content = content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8)
    except (LookupError, ValueError) as error:
        raise _ask(f'The file cannot be read in the encoding "{encoding}".') from error
    content = content.rstrip(b"\0\x1a")  # left by loggers and by DOS
    if content.count(b"\0", 0, 4096) > 8:
        raise _ask("This does not look like a text file.")
    return content


def _ask(problem: str) -> InputError:
    choices = tuple((label, encoding) for encoding, label in ENCODINGS.items())
    question = Question("encoding", "Which alphabet is the file written in?", choices)
    return InputError(f"{problem} Choose its encoding, or save it as CSV UTF-8.", question)

"""What separates the cells of a text file: a mark such as the comma, or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from qcanalysis.reading import limits
from qcanalysis.reading.errors import InputError

csv.field_size_limit(max(csv.field_size_limit(), limits.ROW_BYTES))

Separator = str | re.Pattern[str]  # a mark, or the pattern of one cell among spaces

_MARKS = ("\t", ";", "|", ",")
_ALIGNED_CELL = re.compile(r"\S+(?: \S+)*")  # two spaces or more lie between the columns
_SPACED_CELL = re.compile(r'"[^"]*"|\d[\d./-]{5,9} \d\d?:[\d:.]+(?: [AP]M)?|\S+')  # quoted, a date and time, or a word
_COMMA_HANDICAP = 0.1  # of two marks that fit about equally, the comma is the likelier to be part of a number
_MARK_FITS = 0.5
_SPACES_FIT = 0.8  # more is asked of spaces, as they cut any text into cells


def find_separator(lines: Sequence[str]) -> Separator:
    """The one that cuts most lines into several cells, and most evenly."""
    lines = [line for line in lines if line.strip() and not line.startswith("# ")]
    lines = lines[:10] + lines[10:][-30:]  # the last are surely below any titles
    text = "".join(lines)

    @cache
    def fitness(separator: Separator) -> float:
        rows = list(split_lines(lines, separator))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        split, equally_wide = widths.total(), max(widths.values(), default=0)
        return (split + equally_wide) / (2 * len(rows)) if rows else 0

    present = [mark for mark in _MARKS if mark in text]
    mark = max(present, key=lambda mark: fitness(mark) - (_COMMA_HANDICAP if mark == "," else 0), default=",")
    if fitness(mark) > _MARK_FITS:
        return mark
    spaces = max((_ALIGNED_CELL, _SPACED_CELL), key=fitness)
    return spaces if fitness(spaces) > _SPACES_FIT else mark


def split_lines(lines: Iterable[str], separator: Separator) -> Iterator[list[str]]:
    if not isinstance(separator, str):
        yield from ([cell.strip('"') for cell in separator.findall(line)] for line in lines)
        return
    try:
        yield from csv.reader(lines, delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise InputError(
            "This does not look like a table: one cell runs on for pages. Check its quote marks."
        ) from error

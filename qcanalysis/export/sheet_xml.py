"""A worksheet's rows as XML, a whole column at a time.

XlsxWriter makes the rest of the workbook, but takes seconds over the million cells of a large log's lists of units.
"""

import functools
import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name

from qcanalysis.present import words

BLOCK_ROWS = 8192
MOST_LETTERS = 32_767  # that Excel takes in a cell
_NEEDS_CARE = r"[^ -~]|[&<>]|_x|^ | $"  # escaping, or a mark that keeps its outer spaces
_EXCEL_ESCAPE = re.compile(r"_x[0-9A-Fa-f]{4}_")  # which Excel would turn into another character


@dataclass(frozen=True, eq=False)
class StyledColumn:
    """Each row has a text, a number or neither, and no text becomes a formula."""

    texts: pa.Array
    numbers: NDArray[np.float64]
    styles: Sequence[Format]  # one for each row, or one for all


@dataclass(frozen=True, eq=False)
class RowRange:
    columns: Sequence[StyledColumn]
    heights: NDArray[np.int64]  # in points
    first: int  # as Excel counts


def as_xml(rows: RowRange, style_numbers: Mapping[Format, int]) -> Iterator[memoryview]:
    """In blocks that fit the processor's cache."""
    for start in range(0, len(rows.heights), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        height = _as_text(rows.heights[block])
        number = _as_text(np.arange(len(height)) + rows.first + start)
        cells = [
            _cells(column, block, xl_col_to_name(place), number, style_numbers)
            for place, column in enumerate(rows.columns)
        ]
        lines = _joined('<row r="', number, '" ht="', height, '" customHeight="1">', *cells, "</row>")
        yield memoryview(lines.buffers()[2])[: pc.sum(pc.binary_length(lines)).as_py()]


def _cells(
    column: StyledColumn, block: slice, letters: str, row: pa.Array, style_numbers: Mapping[Format, int]
) -> pa.Array:
    texts, numbers = column.texts[block], column.numbers[block]
    if len(column.styles) == 1:
        style = str(style_numbers[column.styles[0]])
    else:
        style = _as_text(np.array([style_numbers[each] for each in column.styles[block]]))
    opening, kinds = (f'<c r="{letters}', row, '" s="', style), []
    if texts.null_count < len(texts):
        kinds.append(_joined(*opening, '" t="inlineStr"><is>', *_text_element(texts), "</is></c>"))
    finite = np.isfinite(numbers)
    if finite.any():
        kinds.append(_joined(*opening, '"><v>', pa.array(numbers, mask=~finite).cast(pa.string()), "</v></c>"))
    return pc.coalesce(*kinds, "")


def _as_text(numbers: NDArray[np.int64]) -> pa.Array:
    return pa.array(numbers).cast(pa.string())


def _text_element(texts: pa.Array) -> tuple[str, pa.Array, str]:
    texts = texts.cast(pa.string())
    awkward = pc.or_(pc.match_substring_regex(texts, _NEEDS_CARE), pc.greater(pc.binary_length(texts), MOST_LETTERS))
    if not pc.any(awkward).as_py():
        return "<t>", texts, "</t>"
    mended = pa.array(map(functools.cache(_escape), texts.filter(awkward).to_pylist()), pa.string())
    return '<t xml:space="preserve">', pc.replace_with_mask(texts, awkward.fill_null(False), mended), "</t>"


def _escape(text: str) -> str:
    return _EXCEL_ESCAPE.sub(r"_x005F\g<0>", html.escape(words.printable(text[:MOST_LETTERS]), quote=False))


def _joined(*parts: "str | pa.Array") -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")

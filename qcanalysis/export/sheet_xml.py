"""A worksheet's rows as XML, a whole column at a time.

XlsxWriter makes the rest of the workbook, but takes seconds over the million cells of a large log's lists of units.
"""

import functools
import html
import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from xlsxwriter.utility import xl_col_to_name

from qcanalysis.present import words

MOST_LETTERS = 32_767  # that Excel takes in a cell
_NEEDS_ESCAPING = r"[^ -~]|[&<>]|_x"
_EXCEL_ESCAPE = re.compile(r"_x[0-9A-Fa-f]{4}_")  # which Excel would turn into another character


def cells(texts: pa.Array, numbers: NDArray[np.float64], styles: NDArray[np.integer]) -> pa.Array:
    """Each cell from its style on: its text if it has one, else its number, else null. No text becomes a formula."""
    style = pa.array(styles).cast(pa.string())
    as_text = _joined(style, '" t="inlineStr"><is><t xml:space="preserve">', _escaped(texts), "</t></is></c>")
    as_number = _joined(style, '"><v>', pa.array(numbers, mask=~np.isfinite(numbers)).cast(pa.string()), "</v></c>")
    return pc.coalesce(as_text, as_number)


def rows(columns: Sequence[pa.Array], heights: NDArray[np.float64], first: int) -> bytes:
    """`columns` come from `cells`, `heights` are in points, and `first` counts from 1."""
    number = pa.array(np.arange(first, first + len(heights))).cast(pa.string())
    placed = (
        _joined(f'<c r="{xl_col_to_name(place)}', number, '" s="', column).fill_null("")
        for place, column in enumerate(columns)
    )
    height = pa.array(heights).cast(pa.string())
    lines = _joined('<row r="', number, '" ht="', height, '" customHeight="1">', *placed, "</row>")
    return "".join(lines.to_pylist()).encode()


def _escaped(texts: pa.Array) -> pa.Array:
    texts = pc.utf8_slice_codeunits(texts.cast(pa.string()), 0, MOST_LETTERS)
    awkward = pc.match_substring_regex(texts, _NEEDS_ESCAPING).fill_null(False)
    mended = pa.array(map(functools.cache(_escape), texts.filter(awkward).to_pylist()), pa.string())
    return pc.replace_with_mask(texts, awkward, mended)


def _escape(text: str) -> str:
    return _EXCEL_ESCAPE.sub(r"_x005F\g<0>", html.escape(words.printable(text), quote=False))


def _joined(*parts: "str | pa.Array") -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")

"""Where the quoted cells of delimited text lie, found without a loop over the bytes.

Only runs of an odd number of quote marks matter, as a pair is a quote mark inside a cell. At the start of a cell such a
run opens or closes a quote. Anywhere else it closes one, or is plain text such as the inches in 5" screen.
"""

import re
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

QUOTE, LINE_FEED, RETURN = b'"\n\r'


@dataclass(frozen=True, eq=False)
class Quotes:
    opens: NDArray[np.intp]
    closes: NDArray[np.intp]  # just past each closing mark; the text's length for a quote that stays open

    def outside(self, places: NDArray[np.intp]) -> NDArray[np.intp]:
        """Those of the sorted places that are in no quoted cell."""
        if not len(self.opens):
            return places
        edges = np.searchsorted(places, np.column_stack([self.opens, self.closes]).ravel())
        lengths = np.diff(edges, prepend=0, append=len(places))  # of the stretches outside and inside, by turns
        return places[np.repeat(np.arange(len(lengths)) % 2 == 0, lengths)]


def find_quotes(text: bytes, separator: str) -> Quotes:
    """`text` runs from the start of a row to a line feed."""
    data = np.frombuffer(text, np.uint8)
    marks = np.flatnonzero(data == QUOTE) if QUOTE in text else np.zeros(0, np.intp)
    run_firsts = np.flatnonzero(np.diff(marks, prepend=-2) > 1)
    run_lengths = np.diff(run_firsts, append=len(marks))
    is_odd = run_lengths % 2 == 1
    starts, lengths = marks[run_firsts[is_odd]], run_lengths[is_odd]
    toggles = _ends_cell(data.take(starts - 1), separator)  # before the first byte comes the last line feed
    # After any other run, no quote is open. From there on, one is open after every second toggle.
    toggled = np.cumsum(toggles)
    toggled_since: NDArray = toggled - np.maximum.accumulate(np.where(toggles, 0, toggled))
    opening = np.flatnonzero(toggled_since % 2 == 1)
    return Quotes(starts[opening], np.r_[starts + lengths, len(text)][opening + 1])


def may_span_lines(text: bytes) -> bool:
    """Whether some line has an odd number of quote marks, as the first line of a cell of several lines does."""
    if QUOTE not in text:
        return False
    marks = np.flatnonzero(np.frombuffer(text, np.uint8) == QUOTE)
    return bool((np.searchsorted(marks, _line_feeds(text)) % 2).any())


def end_of_rows(text: bytes, separator: str) -> int:
    """The length of the whole rows that the text starts with."""
    end = text.rfind(b"\n") + 1
    last = text.rfind(b'"', 0, end)
    follows_text = last > 0 and text[last - 1] not in b'"\r\n' + separator.encode()  # so it leaves no quote open
    if last < 0 or follows_text:
        return end
    ends = find_quotes(text[:end], separator).outside(_line_feeds(text))
    return int(ends[-1]) + 1 if len(ends) else 0


def find_unclosed(text: bytes, separator: str, width: int) -> int | None:
    """The row, from 0, in which a quote mark that was never closed swallows the rows after it."""
    data, quotes, feeds = np.frombuffer(text, np.uint8), find_quotes(text, separator), _line_feeds(text)
    first_lines, last_lines = np.searchsorted(feeds, quotes.opens), np.searchsorted(feeds, quotes.closes)
    spanning = first_lines < last_lines
    opens, closes, first_lines = quotes.opens[spanning], quotes.closes[spanning], first_lines[spanning]
    separators = np.diff(np.searchsorted(np.flatnonzero(data == ord(separator)), feeds), prepend=0)  # in each line
    closed_well = (closes < len(text)) & _ends_cell(data.take(closes, mode="clip"), separator)
    could_be_row = separators == width - 1
    doubtful = ~closed_well | (could_be_row[first_lines] & could_be_row.take(first_lines + 1, mode="clip"))
    row_ends = quotes.outside(feeds)
    bounds = np.r_[-1, row_ends, len(text) - 1]
    for row, close in zip(np.searchsorted(row_ends, opens[doubtful]).tolist(), closes[doubtful].tolist(), strict=True):
        ends_its_cell = text[close : close + 8].lstrip(b" ")[:1] in (separator.encode(), b"\r", b"\n")
        if not ends_its_cell or _are_rows(text[bounds[row] + 1 : bounds[row + 1]], separator.encode(), width):
            return row
    return None


def _are_rows(text: bytes, separator: bytes, width: int) -> bool:
    """Two ditto marks look like one cell of several lines, but each line is a row, and they begin alike."""
    lines = text.split(b"\n")
    if any(line.count(separator) != width - 1 for line in lines):
        return False
    return len({re.sub(rb"\d+", b"0", line.partition(separator)[0]) for line in lines}) == 1


def _line_feeds(text: bytes) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(text, np.uint8) == LINE_FEED)


def _ends_cell(data: NDArray[np.uint8], separator: str) -> NDArray[np.bool_]:
    return (data == ord(separator)) | (data == LINE_FEED) | (data == RETURN)

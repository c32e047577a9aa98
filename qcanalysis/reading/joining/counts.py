"""Counts from several files: daily counts, summaries, and logs without serial numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.columns import has_role, is_steady, names_the_line, shared_columns, telling_columns
from qcanalysis.reading.joining.evidence import Cells, chance_of
from qcanalysis.reading.joining.exports import Export, common_grain, export_of_row, exports_of, share_any_time
from qcanalysis.reading.joining.sorting import Pair, Sorting, sort_into_lines
from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.records import PASSED
from qcanalysis.reading.rows import Rows, groups, occurrence
from qcanalysis.reading.source import Overlap


@dataclass(frozen=True, eq=False)
class Tally:
    """What each row counts."""

    size: NDArray
    bad: NDArray
    wording: str  # of the totals, with {size} and {bad}
    period: NDArray | None = None  # where it is not the row's time
    series: Sequence[NDArray] = ()  # beside the columns to filter by
    each_row_a_test: bool = False


def without_overlap(rows: Rows, ledger: Ledger) -> Rows:
    if rows.files[0] == rows.files[-1]:
        return rows
    exports, tally = exports_of(rows, ledger), _tally(rows)
    if tally.period is None and not share_any_time(exports):
        return rows
    return count_once(rows, np.arange(len(rows)), tally, exports, ledger)


def _tally(rows: Rows) -> Tally:
    if "count" in rows.numbers:
        count, modes = rows.numbers["count"], rows.labels["mode"].codes
        series = modes, rows.numbers["attempt"]
        return Tally(count, count * (modes != PASSED), "{bad:,} failures", np.zeros(len(rows), int), series)
    inspected, defective = rows.numbers["inspected"], rows.numbers["defective"]
    wording = "{bad:,} defective of {size:,}" if (inspected != defective).any() else "{bad:,} defects"
    period = occurrence(rows.files) if rows.untimed else None
    return Tally(inspected, defective, wording, period)


def count_once(rows: Rows, places: NDArray, tally: Tally, exports: Sequence[Export], ledger: Ledger) -> Rows:
    """Only the rows at `places` are compared."""
    if not len(places):
        return rows
    cell_of_row, cells = _cells(rows, places, tally, exports)
    if cells.key.max() + 1 == len(cells.key):
        return rows

    def dropped(sorting: Sorting) -> NDArray[np.bool_]:
        chosen = np.zeros(len(rows), bool)
        chosen[places] = ~sorting.counted[cell_of_row]
        return chosen

    sorting = sort_into_lines(cells, exports, tally.period is None, tally.each_row_a_test)
    if sorting.doubts:
        totals = {answer: _totals(tally, dropped(sorting.supposing(answer))) for answer in get_args(Overlap)}
        raise _ask(sorting.doubts[0], rows, totals)
    ledger.remarks += _remarks(sorting)
    if any(pair.meeting.labelled_apart for pair in sorting.replaced):
        rows = _without_export_names(rows, exports)
    return rows.without(dropped(sorting), OVERLAP, ledger)


def _without_export_names(rows: Rows, exports: Sequence[Export]) -> Rows:
    naming = [h for h in shared_columns(rows) if is_steady(rows, h, exports) and not names_the_line(rows, h, exports)]
    kept = {h: labels for h, labels in rows.attributes.items() if h not in naming or has_role(h, exports)}
    return replace(rows, attributes=kept)


def _cells(rows: Rows, places: NDArray, tally: Tally, exports: Sequence[Export]) -> tuple[NDArray, Cells]:
    grain, export = common_grain(exports), export_of_row(exports, places)
    period = rows.time.ticks[places] // grain * grain if tally.period is None else tally.period[places]
    own = [np.zeros(len(places), np.int8), *(column[places] for column in tally.series)]
    counts = tally.size[places], tally.bad[places]
    telling = telling_columns(rows, places, groups(period, *own), counts, exports)
    series = groups(*own, *(rows.attributes[heading].codes[places] for heading in telling))
    key = groups(period, series)
    _, first, cell = np.unique(export * len(places) + key, return_index=True, return_inverse=True)
    others = (
        rows.attributes[heading].codes[places[first]] for heading in shared_columns(rows) if heading not in telling
    )
    label = groups(own[0][first], *others)
    size, bad = (np.bincount(cell, values).astype(np.int64) for values in counts)
    busy = _busy_share(period) if tally.each_row_a_test else 1
    chances = busy * chance_of(key[first], size, bad), busy * chance_of(key[first], size)
    return cell, Cells(export[first], period[first], series[first], key[first], label, size, bad, *chances)


def _busy_share(times: NDArray) -> float:
    """The chance that another line tested anything at one of these times."""
    gaps = np.diff(np.unique(times))
    return float(np.gcd.reduce(gaps) / np.median(gaps)) if len(gaps) else 1


def _totals(tally: Tally, dropped: NDArray[np.bool_]) -> str:
    return tally.wording.format(size=int(tally.size[~dropped].sum()), bad=int(tally.bad[~dropped].sum()))


def _ask(pair: Pair, rows: Rows, totals: Mapping[str, str]) -> InputError:
    choices = (
        (f"One line: count them once ({totals['replace']})", "replace"),
        (f"Different lines: add them up ({totals['add']})", "add"),
    )
    alike = pair.meeting.log_odds > -1 or pair.meeting.equal_sizes.all()
    return InputError(
        f"{_both(pair)} both have counts for {_shared_ground(pair, rows)}. They could be exports of one line, or come "
        "from different lines. Say whether one replaces the other, or they add up.",
        Question("overlap", "Are these files from one line?", choices if alike else choices[::-1]),
    )


def _both(pair: Pair) -> str:
    return (
        f"Two files called {pair.new.name}"
        if pair.new.name == pair.old.name
        else f"{pair.old.name} and {pair.new.name}"
    )


def _shared_ground(pair: Pair, rows: Rows) -> str:
    if rows.time.kind != "dates":
        return "the same rows"
    days = dict.fromkeys(np.datetime64(tick, "ms").item().date() for tick in pair.meeting.shared_new.span)
    return " to ".join(f"{day.day} {day:%b %Y}" for day in days)


def _remarks(sorting: Sorting) -> list[str]:
    differing = [pair for pair in sorting.replaced if not pair.meeting.agreeing.all()]
    replaced = "{} overlap and differ in places. There the later or more complete export was used."
    added = "{} have their own counts for the same rows, so they were added together."
    return [text.format(_both(pairs[-1])) for text, pairs in ((replaced, differing), (added, sorting.added)) if pairs]

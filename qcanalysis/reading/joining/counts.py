"""Counts from several files: daily counts, summaries, and logs without serial numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.joining.columns import has_role, is_steady, names_the_line, shared_columns, telling_columns
from qcanalysis.reading.joining.deletions import deletion_question
from qcanalysis.reading.joining.evidence import TELLING_ODDS, Figures, chance_of
from qcanalysis.reading.joining.exports import Export, common_grain, export_of_row, exports_of, share_any_time
from qcanalysis.reading.joining.renames import with_renames_undone
from qcanalysis.reading.joining.repeats import find_repeats
from qcanalysis.reading.joining.sorting import Files, Pair, Sorting, sort_into_lines
from qcanalysis.reading.ledger import OVERLAP, Ledger
from qcanalysis.reading.records import PASSED
from qcanalysis.reading.rows import Rows, groups, occurrence
from qcanalysis.reading.source import Overlap


@dataclass(frozen=True, eq=False)
class RowCounts:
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
    exports, counts = exports_of(rows, ledger), _row_counts(rows)
    if counts.period is None and not share_any_time(exports):
        return rows
    return count_once(rows, np.arange(len(rows)), counts, exports, ledger)


def _row_counts(rows: Rows) -> RowCounts:
    if "count" in rows.numbers:
        count, modes = rows.numbers["count"], rows.labels["mode"].codes
        series = modes, rows.numbers["attempt"]
        return RowCounts(
            count, count * (modes != PASSED), "{bad:,} failures", period=np.zeros(len(rows), int), series=series
        )
    inspected, defective = rows.numbers["inspected"], rows.numbers["defective"]
    wording = "{bad:,} defective of {size:,}" if (inspected != defective).any() else "{bad:,} defects"
    period = occurrence(rows.files) if rows.untimed else None
    return RowCounts(inspected, defective, wording, period)


def count_once(rows: Rows, places: NDArray, counts: RowCounts, exports: Sequence[Export], ledger: Ledger) -> Rows:
    """Sets aside the rows that another export of their line has too. Only those at `places` are compared."""
    if not len(places):
        return rows
    figure_of_row, figures = _figures(rows, places, counts, exports)
    timed = counts.period is None
    if timed and not counts.each_row_a_test:
        figures = with_renames_undone(figures, np.array([each.origin.delivery for each in exports])[figures.export])
    if figures.key.max() + 1 == len(figures.key):  # no two files have the same key
        return rows

    def dropped(sorting: Sorting) -> NDArray[np.bool_]:
        chosen = np.zeros(len(rows), bool)
        chosen[places] = ~sorting.counted[figure_of_row]
        return chosen

    sorting = sort_into_lines(Files(exports, figures, timed, counts.each_row_a_test, find_repeats(rows, exports)))
    if sorting.doubts:
        totals = {answer: _totals(counts, dropped(sorting.supposing(answer))) for answer in get_args(Overlap)}
        raise _ask(sorting.doubts[0], rows, totals)
    if sorting.missing:
        pair, missing = sorting.missing[0]
        raise _ask_if_deleted(pair, figures.take(missing), rows, counts)
    ledger.remarks += _remarks(sorting)
    if any(pair.meeting.labelled_apart for pair in sorting.replaced):
        rows = _without_export_names(rows, exports)
    return rows.without(dropped(sorting), OVERLAP, ledger)


def _without_export_names(rows: Rows, exports: Sequence[Export]) -> Rows:
    """A column such as "Week 10" would be a useless filter."""

    def names_the_export(heading: str) -> bool:
        is_known = has_role(heading, exports) or names_the_line(rows, heading, exports)
        return is_steady(rows, heading, exports) and not is_known

    naming = {*filter(names_the_export, shared_columns(rows))}
    return replace(rows, attributes={name: each for name, each in rows.attributes.items() if name not in naming})


def _figures(rows: Rows, places: NDArray, counts: RowCounts, exports: Sequence[Export]) -> tuple[NDArray, Figures]:
    """Adds up each file's rows by period and series. Also gives the figure that each row went into."""
    grain, export = common_grain(exports), export_of_row(exports, places)
    period = rows.time.ticks[places] // grain * grain if counts.period is None else counts.period[places]
    values = counts.size[places], counts.bad[places]
    series, label = _series_and_labels(rows, places, counts, period, exports)
    key = groups(period, series)
    _, first, figure_of_row = np.unique(export * len(places) + key, return_index=True, return_inverse=True)
    size, bad = (np.bincount(figure_of_row, each).astype(np.int64) for each in values)
    busy = _busy_share(period) if counts.each_row_a_test else 1
    return figure_of_row, Figures(
        export=export[first],
        period=period[first],
        series=series[first],
        key=key[first],
        label=label[first],
        size=size,
        bad=bad,
        chance=busy * chance_of(key[first], size, bad),
        size_chance=busy * chance_of(key[first], size),
    )


def _series_and_labels(
    rows: Rows, places: NDArray, counts: RowCounts, period: NDArray, exports: Sequence[Export]
) -> tuple[NDArray, NDArray]:
    """Numbers each row by the columns that tell samples apart, and by the other columns."""
    constant = np.zeros(len(places), np.int8)  # as either set of columns may be empty
    given = [column[places] for column in counts.series]
    telling = telling_columns(rows, places, groups(period, *given), (counts.size[places], counts.bad[places]), exports)
    codes = {heading: rows.attributes[heading].codes[places] for heading in shared_columns(rows)}
    others = [column for heading, column in codes.items() if heading not in telling]
    return groups(constant, *given, *(codes[heading] for heading in telling)), groups(constant, *others)


def _busy_share(times: NDArray) -> float:
    """The chance that another line tested anything at one of these times."""
    gaps = np.diff(np.unique(times))
    return float(np.gcd.reduce(gaps) / np.median(gaps)) if len(gaps) else 1


def _totals(counts: RowCounts, dropped: NDArray[np.bool_]) -> str:
    return counts.wording.format(size=int(counts.size[~dropped].sum()), bad=int(counts.bad[~dropped].sum()))


def _ask(pair: Pair, rows: Rows, totals: Mapping[str, str]) -> InputError:
    choices = (
        (f"One line: count them once ({totals['replace']})", "replace"),
        (f"Different lines: add them up ({totals['add']})", "add"),
    )
    alike = pair.meeting.log_odds > -np.log(TELLING_ODDS) or pair.meeting.equal_sizes.all()
    return InputError(
        f"{_both(pair)} both have counts for {_days_of(pair.meeting.shared_new, rows)}. They could be exports of one "
        "line, or come from different lines. Say whether one replaces the other, or they add up.",
        Question("overlap", "Are these files from one line?", choices if alike else choices[::-1]),
    )


def _ask_if_deleted(pair: Pair, missing: Figures, rows: Rows, counts: RowCounts) -> InputError:
    totals = counts.wording.format(size=int(missing.size.sum()), bad=int(missing.bad.sum()))
    return InputError(
        f"{pair.new.name} repeats most of what the line has for the same time, but lacks counts for "
        f"{_days_of(missing, rows)}. They may have been deleted, or given another date. Say whether to keep them.",
        deletion_question("counts", totals),
    )


def _both(pair: Pair) -> str:
    return (
        f"Two files called {pair.new.name}"
        if pair.new.name == pair.old.name
        else f"{pair.old.name} and {pair.new.name}"
    )


def _days_of(figures: Figures, rows: Rows) -> str:
    if rows.time.kind != "dates":
        return "the same rows"
    days = dict.fromkeys(np.datetime64(tick, "ms").item().date() for tick in figures.span)
    return " to ".join(f"{day.day} {day:%b %Y}" for day in days)


def _remarks(sorting: Sorting) -> list[str]:
    differing = [pair for pair in sorting.replaced if not pair.meeting.agreeing.all()]
    replaced = "{} overlap and differ in places. There the later or more complete export was used."
    added = "{} have their own counts for the same rows, so they were added together."
    return [text.format(_both(pairs[-1])) for text, pairs in ((replaced, differing), (added, sorting.added)) if pairs]

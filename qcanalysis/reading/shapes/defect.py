"""A row that is part of a sample: one type of defect, one booking of good or scrapped units, or one defect found."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.errors import is_error
from qcanalysis.reading.cells.labels import BLANK, having, tidy
from qcanalysis.reading.cells.timeline import read_times
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import Labels
from qcanalysis.reading.rows import Rows, all_rows, groups, occurrence
from qcanalysis.reading.shapes.counts import Counts, find_reversed, read_count_roles, sample_size
from qcanalysis.reading.shapes.daily import TYPE, enter_counts, read_notes, without_excess
from qcanalysis.reading.shapes.modes import ask_about_other_results, ask_pass, finish_modes, names_no_mode
from qcanalysis.reading.shapes.pooling import SOME, by_day, merge, pool, share_among
from qcanalysis.reading.shapes.rates import defective_from_rate
from qcanalysis.reading.shapes.repeated_sizes import count_sizes_once
from qcanalysis.reading.shapes.shared_output import count_shared_output_once
from qcanalysis.reading.shapes.unfilled import without_unfilled
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import (
    VALUES,
    booked_as,
    is_bad,
    is_other_booking,
    names_no_defect,
    names_samples,
    plain,
)

NO_TYPE = "No type given"
_TYPE_CELLS = 50_000_000  # types times samples: 400 MB of counts
_TYPES_A_PERIOD = 1.5  # on average, at least, in a tally


def read_defect_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    """One row for each sample. Nothing is inspected in those of a list whose units are in another table."""
    rows = _enter(table, options, ledger)
    if table.plan.output_headings is not None:
        rows = by_day(rows)
        key = groups(rows.files, rows.time.ticks, *(labels.codes for labels in rows.attributes.values()))
        return merge(_with_types(rows, ledger), key, ledger)
    if rows.numbers["inspected"].any():
        rows = count_sizes_once(rows, table, options, ledger)
    elif not rows.numbers["booked"].any():
        rows = _with_sample_size(rows, table, options, ledger)
    booked = rows.numbers["booked"]
    numbers = {"inspected": rows.numbers["inspected"] + booked, "defective": rows.numbers["defective"]}
    rows = _without_outcome_labels(replace(rows, numbers=numbers))
    rows = without_unfilled(table, pool(_with_types(rows, ledger), ledger), options, ledger)
    return without_excess(count_shared_output_once(table, rows, options, ledger), table.plan, options, ledger)


def _enter(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    """`inspected` is a size as stated, which other rows may repeat. `booked` is units that this row alone counts."""
    times = read_times(table, options.day_first)
    counts, _, faults = read_count_roles(table, options, ledger.remarks)
    labels = {role: tidy(table.labels(role)) for role in ("defect_type", "result") if role in table.roles}
    faults += [find_reversed(table, table.plan.parts[role][0], [*labels.values()]) for role in counts]
    stated = counts.get("inspected", counts.get("good", np.full(len(table), np.nan)))
    defective = _defective(table, counts, labels, options, faults, ledger)
    numbers = _booked(table, counts, labels, stated, defective, options)
    gaps = _find_gaps(defective, stated, options)
    if "result" in table.roles:
        results = table.labels("result")
        unjudged = having(results, lambda text: not text or is_error(text)) & (defective > 0)
        faults.append(table.fault("result", unjudged, "No result", "a result"))
        gaps |= having(results, lambda text: plain(text) in VALUES["status"] - {"error"})
    whole = replace(all_rows(table, ledger), numbers=numbers, labels=labels | read_notes(table))
    return enter_counts(table, whole, times, faults, gaps, options, ledger)


def _find_gaps(defective: NDArray, size: NDArray, options: ReadOptions) -> NDArray[np.bool_]:
    """A blank beside some units is 0 if defects are booked on rows of their own, or if the table never writes 0."""
    sized = size > 0
    booked_apart = np.count_nonzero((defective > 0) & ~sized) > np.count_nonzero((defective > 0) & sized)
    blank_is_zero = booked_apart or not ((defective == 0).any() or options.blank_is_zero is False)
    return np.isnan(defective) & ~(blank_is_zero & sized)


def _defective(
    table: Table, counts: Counts, labels: dict[str, Labels], options: ReadOptions, faults: list[Fault], ledger: Ledger
) -> NDArray:
    if "defective" in counts:
        return counts["defective"]
    if "good" not in counts and "rate" not in table.roles:
        return _one_for_each_find(table, counts, labels, options)
    size = counts["inspected"] if "inspected" in counts else np.full(len(table), sample_size(options, "for each row"))
    if "good" in counts:
        too_many = counts["good"] > size
        faults.append(table.fault("good", too_many, "More good units than inspected", "no more than were inspected"))
        return size - counts["good"]
    defective, fault = defective_from_rate(table, size, options.rate_in_percent, ledger.remarks)
    faults.append(fault)
    return defective


def _one_for_each_find(table: Table, counts: Counts, labels: dict[str, Labels], options: ReadOptions) -> NDArray:
    """In a list without quantities. A row that names no defect counts nothing, nor does a unit's second row."""
    found = np.ones(len(table))
    if "defect_type" in labels:
        types = labels["defect_type"]
        found[having(types, lambda name: "inspected" in counts if name == BLANK else names_no_defect(name))] = 0
    if "unit" in table.roles and options.counts == "units":
        found[occurrence(table.labels("unit").codes) > 0] = 0
    return found


def _booked(
    table: Table, counts: Counts, labels: dict[str, Labels], stated: NDArray, amount: NDArray, options: ReadOptions
) -> Counts:
    """A row's label may say that its amount is of good units, or of all units."""
    kinds = labels.get("result", labels.get("defect_type"))
    booked = np.full(len(table), None)
    if kinds:
        booked = np.array([booked_as(name, options.pass_values) for name in kinds.names], object)[kinds.codes]
    good, everything = booked == "good", booked == "inspected"
    defective, nothing = np.where(good | everything, 0 * amount, amount), np.zeros(len(table))
    if "result" in labels:
        _ask_about_other_bookings(table.roles["result"], labels["result"], options.pass_values)
    if "inspected" in counts or ("good" in counts and "defective" not in counts):
        return {"inspected": stated, "defective": defective, "booked": nothing}
    if "good" in counts:
        return {"inspected": stated, "defective": defective, "booked": defective}
    if everything.any():
        return {"inspected": np.where(everything, amount, np.nan), "defective": defective, "booked": nothing}
    if kinds and "result" in labels and not good.any() and not options.sample_size:
        raise ask_pass(table.roles["result"], kinds, options.pass_values)
    return {"inspected": stated, "defective": defective, "booked": amount if good.any() else nothing}


def _ask_about_other_bookings(heading: str, kinds: Labels, pass_values: Sequence[str]) -> None:
    """Beside Good and Scrap, a further label may not be of defective units."""
    good = {name for name in kinds.names if booked_as(name, pass_values) == "good"}
    if good and any(map(is_bad, kinds.names)):
        neither = {name for name in kinds.names if booked_as(name) or is_other_booking(name) or name == BLANK}
        ask_about_other_results(heading, kinds, good, neither, pass_values)


def _with_sample_size(rows: Rows, table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    """A tally by type has a sample for each line and period. A list of single finds has one for each day."""
    lines = {heading: labels for heading, labels in rows.attributes.items() if names_samples(heading)}
    types = [rows.labels[role].codes for role in ("defect_type",) if role in rows.labels]
    key = groups(rows.files, rows.time.ticks, *(labels.codes for labels in lines.values()))
    tally = "defective" in table.roles and groups(key, *types).max() + 1 == len(rows)
    by_period = np.bincount(key).mean() > _TYPES_A_PERIOD or np.array_equal(by_day(rows).time.ticks, rows.time.ticks)
    if not (tally and by_period):  # each find may have its own time
        rows, lines = by_day(rows), {}
        key = groups(rows.files, rows.time.ticks)
        ledger.remarks.append("Days on which no defect is listed are left out: the list does not say if work went on.")
    each = "".join(f' for each "{heading}"' for heading, labels in lines.items() if len(labels.names) > 1)
    size = sample_size(options, f"each {'day' if rows.time.kind == 'dates' else 'period'}{each}")
    return replace(rows, attributes=lines, numbers={**rows.numbers, "inspected": size * (occurrence(key) == 0)})


def _without_outcome_labels(rows: Rows) -> Rows:
    """A column that reads "Scrap" on the rows of scrap is no line or shift, and would be blamed for it all."""
    bad, inspected = rows.numbers["defective"] > 0, rows.numbers["inspected"]
    good = inspected > rows.numbers["defective"]
    kept = {heading: labels for heading, labels in rows.attributes.items() if share_among(labels, bad, good) > SOME}
    return replace(rows, attributes=kept)


def _with_types(rows: Rows, ledger: Ledger) -> Rows:
    """With a number for each type of defect."""
    numbers = {name: rows.numbers[name] for name in ("inspected", "defective")}
    types, bad = rows.labels.get("defect_type", rows.labels.get("result")), np.flatnonzero(numbers["defective"])
    if types is None or not len(bad):
        return replace(rows, numbers=numbers)
    types = finish_modes(types.take(bad), ledger)
    most = min(limits.MODES, _TYPE_CELLS // len(rows))
    limits.check(len(types.names), most, "different types of defect", "Choose a column of defect codes, not free text.")
    counts = np.zeros((len(types.names), len(rows)), np.int64)
    counts[types.codes, bad] = numbers["defective"][bad]
    if len(types.names) > 1 or not (types.names[0] == BLANK or names_no_mode(plain(types.names[0]))):
        numbers |= {
            TYPE + (NO_TYPE if name == BLANK else name): row for name, row in zip(types.names, counts, strict=True)
        }
    return replace(rows, numbers=numbers)

"""Whether rows that state the same size are one sample, with a row for each type of defect, or several samples."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import BLANK, having, last_written
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import Labels
from qcanalysis.reading.roles.plan import UNUSED
from qcanalysis.reading.rows import Rows, groups, occurrence
from qcanalysis.reading.shapes.pooling import by_day
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Table
from qcanalysis.reading.totals import describe_counts
from qcanalysis.reading.vocabulary import meanings, names_samples

SELDOM = 0.3  # sizes that are equal less often than this from one period to the next are not equal by chance
THE_RULE = 0.9  # of the cases
_KINDS = ("defect_type", "result")
_SLIPS = 0.02  # of the rows may name a type twice


def count_sizes_once(rows: Rows, table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    """Leaves each sample's size on its first row only, and drops the labels that differ within a sample.

    `head` is, for each row, the first row of its sample.
    """
    sized = np.flatnonzero(rows.numbers["inspected"] > 0)
    head = last_written(rows.numbers["inspected"] == 0) if rows.untimed else np.arange(len(rows))
    head[sized] = sized
    if len(typed := _typed_rows(rows, sized)):
        kinds = (rows.labels[role].codes[typed] for role in _KINDS if role in rows.labels)
        sample, certain = _find_samples(rows.take(typed), groups(*kinds))
        head[typed] = typed[np.unique(sample, return_index=True)[1]][sample]
        if not certain and "defect_type" in table.roles.keys() - dict(options.columns).keys():
            raise _ask(rows, head, table.roles["defect_type"])
    repeats = np.zeros(len(rows), bool)
    repeats[sized] = head[sized] != sized
    if repeats.any():
        ledger.remarks.append("Each sample has a row for each type of defect, so its units were counted once.")
    attributes = {
        name: each for name, each in rows.attributes.items() if (each.codes == each.codes[head])[repeats].all()
    }
    numbers = {**rows.numbers, "inspected": np.where(repeats, 0, rows.numbers["inspected"])}
    return replace(rows, time=rows.time.take(head), attributes=attributes, numbers=numbers)


def _typed_rows(rows: Rows, sized: NDArray) -> NDArray:
    """Those that could repeat a size. A row with neither a type nor a defect has no reason to: it books more units.

    The first such row with its size in a period may still head the rows of that sample's defects.
    """
    kinds = [rows.labels[role] for role in _KINDS if role in rows.labels]
    named = np.logical_or.reduce([~having(each, BLANK.__eq__) for each in kinds] + [rows.numbers["defective"] > 0])
    if not (kinds and named[sized].any()):
        return sized[:0]
    lines = (labels.codes[sized] for heading, labels in rows.attributes.items() if names_samples(heading))
    keys = rows.files[sized], rows.time.ticks[sized], rows.numbers["inspected"][sized], named[sized]
    return sized[named[sized] | (occurrence(*keys, *lines) == 0)]


def _find_samples(rows: Rows, types: NDArray) -> tuple[NDArray, bool]:
    """A number for each row, the same within a sample; and whether the table settles that."""
    size, separate = rows.numbers["inspected"], np.arange(len(rows))
    period = groups(rows.files, _blocks(size) if rows.untimed else rows.time.ticks)
    lines = _sample_labels(rows, period, types)
    key = groups(period, *lines)
    sample, chance = groups(key, size), equal_by_chance(size, key, lines)
    if sample.max() + 1 == len(rows):
        return _within_days(rows, lines) or (separate, True)
    repeated = (len(rows) - sample.max() - 1) / (len(rows) - key.max() - 1)  # of a period's further rows
    if repeated < min(chance + SELDOM, THE_RULE):
        return separate, True
    turn = occurrence(sample, types)  # a type that comes up again may begin the next sample
    if _list_every_type(groups(sample, turn), types):
        return groups(sample, turn), True
    return sample, bool((chance < SELDOM and repeated >= THE_RULE) or np.mean(turn > 0) <= _SLIPS)


def _list_every_type(sample: NDArray, types: NDArray) -> bool:
    every = len(np.unique(types))
    return every > 1 and bool((np.bincount(sample) == every).all())


def _blocks(size: NDArray) -> NDArray:
    return np.cumsum(np.diff(size, prepend=0) != 0)


def _sample_labels(rows: Rows, period: NDArray, types: NDArray) -> list[NDArray]:
    """Those that tell a period's samples apart, such as the line, and not those that describe a defect."""
    size = rows.numbers["inspected"]
    chosen = {name: labels.codes for name, labels in rows.attributes.items() if names_samples(name)}
    for name, labels in rows.attributes.items():
        key = groups(period, *chosen.values())
        if name not in chosen and "defect_detail" not in meanings(name) and _divides_evenly(labels, key, types):
            chosen[name] = labels.codes
    for name in list(chosen):  # where the defect was found, say, beside the day's whole output
        others = [codes for other, codes in chosen.items() if other != name]
        key = groups(period, *others)
        one_sample = groups(key, size).max() == key.max() and groups(key, types).max() + 1 == len(rows)
        if one_sample and (equal_by_chance(size, key, others) < SELDOM or _list_every_type(key, types)):
            del chosen[name]
    return list(chosen.values())


def _divides_evenly(labels: Labels, key: NDArray, types: NDArray) -> bool:
    """As morning and afternoon do: each period has every value, and a type comes up under more than one."""
    everywhere = groups(key, labels.codes).max() + 1 > THE_RULE * (key.max() + 1) * len(np.unique(labels.codes))
    return bool(everywhere and groups(key, types, labels.codes).max() > groups(key, types).max())


def equal_by_chance(size: NDArray, key: NDArray, lines: list[NDArray]) -> float:
    """How often a line's size is the same as in its period before."""
    first = np.unique(key, return_index=True)[1]
    line = groups(np.zeros(len(first)), *(codes[first] for codes in lines))
    order = np.argsort(line, kind="stable")
    same_line = np.diff(line[order]) == 0
    equal = np.diff(size[first][order]) == 0
    compared = equal[same_line] if same_line.any() else equal
    return float(compared.mean()) if len(compared) else 1


def _within_days(rows: Rows, lines: list[NDArray]) -> tuple[NDArray, bool] | None:
    """Each defect may have its own time, beside the units of the whole day."""
    size, key = rows.numbers["inspected"], groups(rows.files, by_day(rows).time.ticks, *lines)
    one_size = key.max() + 1 < THE_RULE * len(rows) and groups(key, size).max() == key.max()
    return (key, False) if one_size and equal_by_chance(size, key, lines) < SELDOM else None


def _ask(rows: Rows, head: NDArray, heading: str) -> InputError:
    size, booked, defective = rows.numbers["inspected"], rows.numbers["booked"].sum(), rows.numbers["defective"].sum()
    once, each = (describe_counts(units.sum() + booked, defective) for units in (size[np.unique(head)], size))
    choices = (
        (f"One sample, with a row for each defect: {once}", (("defect_type", heading),)),
        (f"Each row is a sample of its own: {each}", (("defect_type", UNUSED),)),
    )
    return InputError(
        "Several rows of a period give the same number of units. Say whether they are one sample or several.",
        Question("columns", "What are rows with the same date and size?", choices),
    )

"""A table with a row for each test."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import distinct, having, last_written
from qcanalysis.reading.cells.numbers import parse_attempt, read_numbers
from qcanalysis.reading.cells.serials import read_serials
from qcanalysis.reading.cells.timeline import read_times
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import Labels
from qcanalysis.reading.rows import Rows, all_rows, usable_rows
from qcanalysis.reading.shapes.modes import read_modes, unnamed
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import retests_among

MEASURED = ("value", "low", "high")


def read_log_rows(table: Table, options: ReadOptions, ledger: Ledger) -> Rows:
    serials, no_serial = read_serials(table) if "unit" in table.roles else (None, None)
    times = read_times(table, options.day_first)
    modes = read_modes(table, options.pass_values, ledger)
    faults = [*times.faults, *filter(None, [no_serial]), no_mode(table, modes)]
    numbers: dict[str, NDArray] = {}
    if "attempt" in table.roles and serials is not None:
        numbers["attempt"], no_attempt = read_attempts(table, ledger)
        faults.append(no_attempt)
    if (zone := times.zone(slice(None))) is not None:
        numbers["zone"] = zone
    if "value" in table.roles and serials is not None:
        numbers |= {role: read_numbers(table.column(role), whole=False) for role in MEASURED if role in table.roles}
    labels = {"mode": modes} | ({"repair": distinct(table.column("repair"))} if "repair" in table.roles else {})
    whole = replace(all_rows(table, ledger), numbers=numbers, labels=labels, serials=serials)
    return usable_rows(table, ledger.enter(table, faults), times, ledger, whole)


def no_mode(table: Table, modes: Labels) -> Fault:
    return table.fault("result" if "result" in table.roles else "mode", unnamed(modes), "No result", "a result")


def read_attempts(table: Table, ledger: Ledger) -> tuple[NDArray[np.int32], Fault]:
    """Attempts from 1, whether the file counts from 0 or 1."""
    values = distinct(table.column("attempt"))
    known = [-1 if number is None else number for number in map(parse_attempt, values.names)]
    numbered = [code for code, number in enumerate(known) if number >= 0]
    for code, retest in zip(numbered, retests_among([values.names[code] for code in numbered]), strict=True):
        known[code] += retest and 0 not in known
    attempt = np.array(known, np.int32)[values.codes]
    blank = having(values, lambda name: not name)
    if table.kind == "summary" and blank.mean() > 0.3:  # a grouped report names each attempt on its first row only
        attempt = attempt[last_written(blank)]
    if table.kind == "log" and blank.mean() > 0.5:  # only retests are numbered
        attempt[blank] = 0 if (attempt == 1).any() else 1
    zeros = np.count_nonzero(attempt == 0)
    if zeros and (table.kind == "summary" or zeros > 0.1 * np.count_nonzero(attempt == 1)):
        ledger.remarks.append(f'The column "{table.roles["attempt"]}" counts from 0, so 0 is the first test.')
        attempt = np.where(attempt < 0, attempt, attempt + 1)
    return attempt, table.fault("attempt", attempt < 1, "No attempt number", "an attempt number")

"""Lists of units to act on."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.present import words
from qcanalysis.present.section import Format, Section, Table
from qcanalysis.reading.records import Records
from qcanalysis.reading.vocabulary import fold
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.lists import ListName, describe_units, listed_histories, look_up

LISTS: dict[ListName, tuple[str, str]] = {
    "scrapped": ("Scrapped", "failed every attempt allowed, or failed after a repair"),
    "left": ("Left without a pass", "testing stopped short of the limit"),
    "open": ("Open", "failed recently and may yet be retested"),
    "repaired": ("Passed after repair", "confirmed defects"),
    "beyond_limit": ("Beyond the limit", "tested more often than allowed"),
    "last_attempt": ("Passed at the last attempt", "the likeliest to have passed by luck"),
    "failed_after_passing": ("Failed after passing", "the latest test failed"),
}


def list_sizes(histories: Histories) -> dict[ListName, int]:
    return {name: len(chosen) for name, chosen in listed_histories(histories).items()}


def unit_list(histories: Histories, name: ListName) -> Table:
    return _listing(histories, name, listed_histories(histories)[name])


def units_section(histories: Histories) -> Section:
    tables = (_listing(histories, name, chosen) for name, chosen in listed_histories(histories).items() if len(chosen))
    return Section("units", "Units to act on", tables=tuple(tables))


def serial_history(histories: Histories, serial: str) -> Table:
    rows = look_up(histories.log, serial)
    return Table("unit-history", f"Every test of {serial.strip()}", rows, list_formats(rows), listing=True)


def note_on_serial(records: Records, serial: str, found: bool) -> str:
    """What the look-up says besides the tests that it `found`."""
    reasons = Counter(row.reason for row in records.set_aside if fold(row.serial or "") == fold(serial))
    if reasons:
        why = words.listed([f"{words.how_many(rows, 'row')} as “{reason}”" for reason, rows in reasons.items()])
        return f"“{serial}” has {'further rows' if found else 'rows'} in the file that were set aside: {why}."
    if found:
        return ""
    if unlisted := records.rows.read - records.rows.used - len(records.set_aside):
        return f"No test of “{serial}” is in use. It may be among {words.how_many(unlisted, 'row')} set aside unlisted."
    return f"The log has no serial “{serial}”."


def _listing(histories: Histories, name: ListName, chosen: NDArray[np.int64]) -> Table:
    rows = describe_units(histories.log, chosen)
    return Table(f"units-{name}".replace("_", "-"), ": ".join(LISTS[name]), rows, list_formats(rows), listing=True)


def list_formats(rows: pd.DataFrame) -> dict[str, Format]:
    formats: dict[str, Format] = {"Reading": "reading"} if "Reading" in rows.select_dtypes("float") else {}
    return formats | dict.fromkeys(rows.select_dtypes("datetime").columns, "datetime")

"""Lists of units to act on."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from qcanalysis.present.section import Format, Section, Table
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.lists import ListName, describe_units, listed_histories, look_up

LISTS: dict[ListName, tuple[str, str]] = {
    "scrapped": ("Scrapped", "failed every attempt allowed"),
    "left": ("Left without a pass", "testing stopped short of the limit"),
    "open": ("Still open", "failed recently and may yet be retested"),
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
    return Table("unit-history", f"Every test of {serial.strip()}", rows, _time_formats(rows), listing=True)


def _listing(histories: Histories, name: ListName, chosen: NDArray[np.int64]) -> Table:
    rows = describe_units(histories.log, chosen)
    return Table(f"units-{name}".replace("_", "-"), ": ".join(LISTS[name]), rows, _time_formats(rows), listing=True)


def _time_formats(rows: pd.DataFrame) -> dict[str, Format]:
    return dict.fromkeys(rows.select_dtypes("datetime").columns, "datetime")

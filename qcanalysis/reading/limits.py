"""The most that is read. Each is far above real use, and keeps one file from exhausting the machine."""

import psutil

from qcanalysis.reading.errors import InputError

FILE_BYTES = 2_000_000_000
ROWS = 50_000_000
SPACED_ROWS = 5_000_000  # space-separated text is split by Python, and slowly
ROW_BYTES = 16_000_000
COLUMNS = 2_000
WORKBOOK_BYTES = 1_000_000_000  # unpacked
WORKBOOK_CELLS = 30_000_000  # in the rows and columns that hold anything
MODES = 5_000
GROUPS = 10_000  # distinct values in a column to filter or group by
ATTEMPT = 10_000
COUNT = 10**12
UNUSABLE_SHARE = 0.05
_ALWAYS_THERE = 100_000_000  # bytes that the system can always free by paging


def check(found: int, most: int, what: str, remedy: str) -> None:
    if found > most:
        raise InputError(f"There are {found:,} {what}, and the limit is {most:,}. {remedy}")


def check_columns(found: int) -> None:
    check(found, COLUMNS, "columns", "Export only the columns that matter.")


def check_memory(needed: float, what: str) -> None:
    """Refuses beforehand, as a computer that runs out of memory freezes or ends the dashboard."""
    if needed > _ALWAYS_THERE and needed > (free := psutil.virtual_memory().available):
        raise InputError(
            f"Reading {what} needs about {needed / 1e9:.1f} GB of memory, and this computer has {free / 1e9:.1f} GB "
            "free. Export a shorter period or fewer columns, or close other programs and start the dashboard again."
        )

"""The most that is read. Each is far above real use, and keeps one file from exhausting the machine."""

from qcanalysis.reading.errors import InputError

FILE_BYTES = 2_000_000_000
ROWS = 50_000_000
COLUMNS = 2_000
WORKBOOK_BYTES = 1_000_000_000  # unpacked
WORKBOOK_CELLS = 30_000_000  # in the rectangle around a sheet's contents
MODES = 5_000
GROUPS = 10_000  # distinct values in a column to filter or group by
ATTEMPT = 10_000
COUNT = 10**12
UNUSABLE_SHARE = 0.05


def check(found: int, most: int, what: str, remedy: str) -> None:
    if found > most:
        raise InputError(f"There are {found:,} {what}, and the limit is {most:,}. {remedy}")

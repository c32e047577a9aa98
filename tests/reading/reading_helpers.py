"""Small files, and their records reduced to plain values."""

import io
from collections import Counter
from datetime import date, timedelta

import numpy as np
import openpyxl
import pytest

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.reading.totals import add_up

DAYS = [date(2026, 1, 5) + timedelta(days=n) for n in range(30)]
DEFECTS = [3, 8, 0, 5, 11, 2, 7, 4, 9, 6] * 3
TRUTH = {str(day): (200, count) for day, count in zip(DAYS, DEFECTS, strict=True)}


def read(*contents, **options):
    sources = [Source(f"file{n}", c.encode() if isinstance(c, str) else c) for n, c in enumerate(contents, 1)]
    options["columns"] = tuple(dict(options.get("columns", ())).items())
    return read_sources(sources, ReadOptions(**options))


def refusal(*contents, **options):
    with pytest.raises(InputError) as caught:
        read(*contents, **options)
    return caught.value


def totals(*contents, **options):
    """The units, and those that were defective or failed first time."""
    found = add_up(read(*contents, **options).datasets[0])
    return found.units, found.failed


def month(header, row):
    return "".join(f"{line}\n" for line in [header, *map(row, DAYS, DEFECTS)] if line)


def by_day(records):
    daily, totals = records.daily, {}
    days = daily.time.ticks.astype("datetime64[ms]").astype("datetime64[D]").astype(str)
    for day, inspected, defective in zip(days.tolist(), daily.inspected, daily.defective, strict=True):
        totals[day] = tuple(np.add(totals.get(day, (0, 0)), (inspected, defective)).tolist())
    return totals


def by_step(records):
    daily = records.daily
    return np.bincount(np.unique(daily.time.ticks, return_inverse=True)[1], daily.defective).astype(int).tolist()


def histories(records):
    """Sorted, each as "serial: result result"."""
    log = records.log
    results = np.array([*log.mode.names, "pass"])[log.mode.codes]
    serials = log.serials.take(log.unit).to_pylist()
    parts = np.split(results, log.starts[1:-1])
    return sorted(f"{serial}: {' '.join(part)}" for serial, part in zip(serials, parts, strict=True))


def table(records):
    summary, counts = records.summary, Counter()
    for code, attempt, count in zip(summary.mode.codes, summary.attempt, summary.count, strict=True):
        counts[[*summary.mode.names, "pass"][code], int(attempt)] += int(count)
    return dict(+counts)


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()

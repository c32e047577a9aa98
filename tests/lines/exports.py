"""A line's exports, and its totals worked out apart from the product."""

from datetime import date, timedelta

from qcanalysis.lines import derived, store
from qcanalysis.reading.source import Source


def counts(n):
    return 1000 + 7 * n % 90, 20 + 5 * n % 17


def text(days, changed=None):
    figures = {n: counts(n) for n in days} | (changed or {})
    rows = (f"{date(2026, 3, 1) + timedelta(n)},{size},{bad}\n" for n, (size, bad) in figures.items())
    return "date,inspected,defective\n" + "".join(rows)


def export(days, name="export.csv", changed=None):
    return Source(name, text(days, changed).encode())


def truth(days):
    return tuple(map(sum, zip(*map(counts, days), strict=True)))


def totals(name="Press"):
    daily = derived.read_line(store.require(name)).daily
    return daily.inspected.sum(), daily.defective.sum()

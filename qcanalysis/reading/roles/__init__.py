"""Which kind of table a sheet is, and what each column does in it."""

from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.casting import Casting
from qcanalysis.reading.roles.daily import as_daily
from qcanalysis.reading.roles.log import as_log
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.summary import as_summary
from qcanalysis.reading.source import ReadOptions


def make_plan(columns: Sequence[Column], options: ReadOptions) -> Plan:
    """The kinds are tried from the most distinctive to the least."""
    return (
        as_summary(Casting(columns, options))
        or as_log(Casting(columns, options))
        or as_daily(Casting(columns, options), options)
    )

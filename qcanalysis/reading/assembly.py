"""Tables, each with its plan, to records."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import blaming
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import AttemptLog, FileReport, Kind, Records
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.rows import Rows, join
from qcanalysis.reading.shapes.daily import build_daily
from qcanalysis.reading.shapes.defect import read_defect_rows
from qcanalysis.reading.shapes.histories import build_log
from qcanalysis.reading.shapes.measurement import read_measurement_rows
from qcanalysis.reading.shapes.sample import read_sample_rows
from qcanalysis.reading.shapes.summary import build_summary, read_summary_rows
from qcanalysis.reading.shapes.test import read_test_rows
from qcanalysis.reading.shapes.unsure import UnsureRowsError, ask_about_rows
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.stopping import checkpoint
from qcanalysis.reading.table import Table
from qcanalysis.reading.totals import describe_reading

PREVIEW_ROWS = 5
_SHAPES = {
    "sample": read_sample_rows,
    "output": read_sample_rows,
    "defect": read_defect_rows,
    "test": read_test_rows,
    "measurement": read_measurement_rows,
    "summary": read_summary_rows,
}


def assemble(tables: Sequence[Table], options: ReadOptions) -> Records:
    ledger, files = Ledger(), list[FileReport]()
    rows: dict[Kind, list[Rows]] = {}
    for table in tables:
        ledger.remarks += [remark for sheet in table.sheets for remark in sheet.remarks]
        with blaming(*(sheet.origin for sheet in table.sheets)):
            try:
                rows.setdefault(table.kind, []).append(_SHAPES[table.plan.row](table, options, ledger))
            except UnsureRowsError as unsure:
                raise ask_about_rows(unsure, options, lambda answered: assemble(tables, answered)) from None
        files += report_files(table.sheets, table.columns, table.plan, rows[table.kind][-1].attributes)
        checkpoint()
    plans = {kind: [table.plan for table in tables if table.kind == kind] for kind in rows}
    daily = build_daily(rows["daily"], plans["daily"], options, ledger) if "daily" in rows else None
    log = _join_logs(rows["log"], plans["log"], ledger) if "log" in rows else None
    summary = build_summary(join(rows["summary"]), ledger) if "summary" in rows else None
    names = {kind: tuple(file.name for file in files if file.kind == kind) for kind in rows}
    data = {"daily": daily, "log": log, "summary": summary}
    return Records(
        rows=ledger.count(),
        names=names,
        daily=daily,
        log=log,
        summary=summary,
        files=tuple(files),
        set_aside=ledger.listing(),
        remarks=tuple(dict.fromkeys(ledger.remarks)),
        reading=". ".join(describe_reading(plans[kind], each) for kind in rows if (each := data[kind])),
    )


def _join_logs(parts: Sequence[Rows], plans: Sequence[Plan], ledger: Ledger) -> AttemptLog:
    """Files may head their operations and stations differently. The first file's headings serve for all."""
    shared = {
        role: plan.roles[role] for plan in reversed(plans) for role in ("operation", "station") if role in plan.roles
    }
    renamed = []
    for part, plan in zip(parts, plans, strict=True):
        names = {plan.roles[role]: heading for role, heading in shared.items() if role in plan.roles}
        renamed.append(replace(part, attributes={names.get(h, h): labels for h, labels in part.attributes.items()}))
    return build_log(join(renamed), shared.get("operation"), shared.get("station"), ledger)


def report_files(
    sheets: Sequence[Sheet], columns: Sequence[Column], plan: Plan, filters: Iterable[str]
) -> list[FileReport]:
    judged_by = plan.roles.get("result", plan.roles.get("mode"))
    results = tuple(value for column in columns if column.heading == judged_by for value in column.distinct)
    shared = [heading for role in ("inspected", "good", "defective") for heading in plan.parts.get(role, ())]
    shared = [heading for heading in shared if heading not in plan.roles.values()]
    return [
        FileReport(
            name=sheet.name,
            kind=plan.kind,
            headings=sheet.headings,
            roles=plan.roles,
            tallies=tuple(dict.fromkeys([*plan.tallies, *shared])),
            preview=tuple(map(tuple, sheet.head[:PREVIEW_ROWS])),
            encoding=sheet.encoding,
            worksheet=sheet.worksheet,
            worksheets=sheet.worksheets,
            filters=tuple(filters),
            results=results,
        )
        for sheet in sheets
    ]

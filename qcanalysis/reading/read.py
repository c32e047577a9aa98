"""Files to records."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from qcanalysis.reading.causes import naming_true_cause
from qcanalysis.reading.columns import Column, columns_of
from qcanalysis.reading.errors import InputError, Question, blaming
from qcanalysis.reading.files.opening import open_source
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.identity import ask_about_operations, find_missed_serials, has_false_operations
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import PASSED, AttemptLog, FileReport, Kind, Records
from qcanalysis.reading.roles import make_plan
from qcanalysis.reading.roles.plan import ALL_ROLES, UNUSED, Plan, find_headings
from qcanalysis.reading.rows import Rows, join
from qcanalysis.reading.shapes.daily import build_daily, read_daily_rows
from qcanalysis.reading.shapes.histories import build_log
from qcanalysis.reading.shapes.log import read_log_rows
from qcanalysis.reading.shapes.summary import build_summary, read_summary_rows
from qcanalysis.reading.sheets import open_sheets
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.reading.table import load_table
from qcanalysis.reading.totals import describe_reading

PREVIEW_ROWS = 5
_READERS = {"daily": read_daily_rows, "log": read_log_rows, "summary": read_summary_rows}


@dataclass(frozen=True, eq=False)
class _Stack:
    """Sheets with the same headings. They are read as one, so that each helps to settle the others' dates."""

    sheets: list[Sheet]
    columns: list[Column]
    plan: Plan


def read_sources(sources: Sequence[Source], options: ReadOptions = ReadOptions()) -> Records:  # noqa: B008
    sheets = open_sheets(sources, options)
    with naming_true_cause(sheets, options):
        _check_columns(sheets, options.columns)
        records = _read_sheets(sheets, options)
    if records.log and "operation" not in dict(options.columns):
        ask_about_operations(records.log)
        if has_false_operations(records.log):
            remark = f'The column "{records.log.operation}" is not the operation: it changes only after a failure.'
            records = _read_sheets(sheets, replace(options, columns=(*options.columns, ("operation", UNUSED))))
            return replace(records, remarks=(remark, *records.remarks))
    return records


def _read_sheets(sheets: Sequence[Sheet], options: ReadOptions) -> Records:
    stacks, ledger = _stack(sheets, options), Ledger()
    first_ids, parts = [], []
    for stack in stacks:
        with blaming(*(sheet.origin for sheet in stack.sheets)):
            first_ids.append(ledger.next_id)
            parts.append(_read_stack(stack, options, ledger))
    records = _build(stacks, parts, options, ledger)
    if records.log and len(records.log.starts) > len(records.log.mode.codes) and "unit" not in dict(options.columns):
        for stack, rows, first_id in zip(stacks, parts, first_ids, strict=True):  # no unit was ever retested
            if stack.plan.kind == "log" and (heading := _missed_serials(stack, rows, first_id)):
                records = _read_sheets(sheets, replace(options, columns=(*options.columns, ("unit", heading))))
                remark = f'The column "{heading}" was read as the serial number: its values come back after failures.'
                return replace(records, remarks=(remark, *records.remarks))
    return records


def _missed_serials(stack: _Stack, rows: Rows, first_id: int) -> str | None:
    sheets, failed = [sheet for sheet in stack.sheets if sheet.head], rows.labels["mode"].codes != PASSED
    return find_missed_serials(sheets, stack.columns, stack.plan, rows.ids - first_id, failed)


def _build(stacks: Sequence[_Stack], parts: Sequence[Rows], options: ReadOptions, ledger: Ledger) -> Records:
    rows: dict[Kind, list[Rows]] = {}
    for stack, part in zip(stacks, parts, strict=True):
        rows.setdefault(stack.plan.kind, []).append(part)
    daily = build_daily(join(rows["daily"]), options, ledger) if "daily" in rows else None
    log = _join_logs(rows["log"], [s.plan for s in stacks if s.plan.kind == "log"], ledger) if "log" in rows else None
    summary = build_summary(join(rows["summary"]), ledger) if "summary" in rows else None
    files = tuple(file for stack, part in zip(stacks, parts, strict=True) for file in _reports(stack, part.attributes))
    names = {kind: tuple(file.name for file in files if file.kind == kind) for kind in rows}
    remarks = tuple(dict.fromkeys(ledger.remarks))
    found = zip(("one test", "one sample", "a count of results"), (log, daily, summary), strict=True)
    reading = ". ".join(describe_reading(row, data) for row, data in found if data)
    return Records(ledger.count(), names, daily, log, summary, files, ledger.listing(), remarks, reading)


def describe_sources(sources: Sequence[Source], options: ReadOptions) -> tuple[FileReport, ...]:
    """As much as can be told of files that failed to read, so that their roles or encoding can be mended."""
    files: list[FileReport] = []
    for source in sources:
        with suppress(InputError):
            largest = max(open_source(source, options), key=lambda sheet: sheet.size)
            files += _reports(_stack([largest], options)[0], ())
    return tuple(files)


def _check_columns(sheets: Sequence[Sheet], chosen: Sequence[tuple[str, str | int]]) -> None:
    layouts = dict.fromkeys(sheet.headings for sheet in sheets)
    met = {role for role, wanted in chosen if wanted == UNUSED or any(find_headings(h, wanted) for h in layouts)}
    for role, wanted in chosen:
        if role not in ALL_ROLES:
            raise InputError(f'"{role}" is not a role. The roles are {", ".join(ALL_ROLES)}.')
        if role not in met:
            headings = sheets[0].headings[:16]
            choices = (*((heading, ((role, heading),)) for heading in headings), ("None of them", ((role, UNUSED),)))
            raise InputError(
                f'There is no column "{wanted}" to use as {role}. The columns are {", ".join(headings)}.',
                Question("columns", f'Which column takes the place of "{wanted}"?', choices),
            )


def _stack(sheets: Sequence[Sheet], options: ReadOptions) -> list[_Stack]:
    alike: dict[tuple[str, ...], list[Sheet]] = {}
    for sheet in sheets:
        alike.setdefault(sheet.headings, []).append(sheet)
    stacks = []
    for same in alike.values():
        columns = columns_of(same)
        stacks.append(_Stack(same, columns, make_plan(columns, options)))
    return stacks


def _read_stack(stack: _Stack, options: ReadOptions, ledger: Ledger) -> Rows:
    sheets = [sheet for sheet in stack.sheets if sheet.head]
    if not sheets:
        raise InputError("There are no data rows under the headings.")
    if stack.plan.doubt:
        raise stack.plan.doubt
    ledger.remarks += [*(remark for sheet in stack.sheets for remark in sheet.remarks), *stack.plan.remarks]
    return _READERS[stack.plan.kind](load_table(sheets, stack.plan, stack.columns), options, ledger)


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


def _reports(stack: _Stack, filters: Iterable[str]) -> list[FileReport]:
    plan = stack.plan
    judged_by = plan.roles.get("result", plan.roles.get("mode"))
    results = tuple(value for column in stack.columns if column.heading == judged_by for value in column.different)
    return [
        FileReport(
            name=sheet.name,
            kind=plan.kind,
            headings=sheet.headings,
            roles=plan.roles,
            tallies=plan.tallies + plan.sizes,
            preview=tuple(map(tuple, sheet.head[:PREVIEW_ROWS])),
            encoding=sheet.encoding,
            worksheet=sheet.worksheet,
            worksheets=sheet.worksheets,
            filters=tuple(filters),
            results=results,
        )
        for sheet in stack.sheets
    ]

"""Files to records."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from qcanalysis.reading.assembly import assemble, report_files
from qcanalysis.reading.causes import naming_true_cause
from qcanalysis.reading.columns import columns_of
from qcanalysis.reading.errors import InputError, Question, blaming
from qcanalysis.reading.files.opening import open_source
from qcanalysis.reading.files.packing import release_memory
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.records import FileReport, Records
from qcanalysis.reading.roles.decision import Trial, decide
from qcanalysis.reading.roles.doubts.merged import move_one_way, rows_after_passes
from qcanalysis.reading.roles.plan import ALL_ROLES, OUTCOMES, Plan, find_headings, names_no_column, unused_in
from qcanalysis.reading.roles.proposals import likeliest_plan
from qcanalysis.reading.sheets import open_sheets
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.reading.stacks import Stack, load_stacks
from qcanalysis.reading.table import Table
from qcanalysis.reading.totals import describe_totals


def read_sources(sources: Sequence[Source], options: ReadOptions = ReadOptions()) -> Records:  # noqa: B008
    sheets = open_sheets(sources, options)
    with naming_true_cause(sheets, options):
        _check_columns(sheets, options.columns)
        records = _read_stacks(load_stacks(sheets, options), options)
    release_memory(records.rows.read)
    return records


def _read_stacks(stacks: Sequence[Stack], options: ReadOptions) -> Records:
    trials = [_settle(stack, options) for stack in stacks]
    if len(stacks) > 1:  # what was wrong with one table alone, the others may supply
        tables = [replace(s.table, plan=t.plan) for s, t in zip(stacks, trials, strict=True)]
        records = assemble(tables, options)
        if not any("operation" in stack.draft.chosen for stack in stacks):
            _ask_about_stations(tables, records, options)
        return records
    if isinstance(outcome := trials[0].outcome, InputError):
        raise outcome
    return outcome


def _ask_about_stations(tables: Sequence[Table], records: Records, options: ReadOptions) -> None:
    """Each station may export its own columns, so that only the joined log shows units going from one to the next."""
    log = records.log
    if not (log and log.station) or log.operation:
        return
    if not move_one_way(log.attributes[log.station], rows_after_passes(log)):
        return
    staged = [replace(t, plan=t.plan.changed(operation=t.plan.parts.get("station", ()))) for t in tables]
    by_operation = assemble([t for t in staged if t.kind == "log"], options).datasets[0]
    named = tuple({("operation", t.roles["station"]): None for t in tables if "station" in t.roles})
    unnamed = tuple(("operation", unused_in(table.sheets[0].headings)) for table in tables)
    choices = (
        (f'"{log.station}" names the operation: {describe_totals(by_operation)}', named),
        (f"A unit's further rows are retests: {describe_totals(log)}", unnamed),
    )
    reason = f'Units are tested again after passing, at another "{log.station}". Say how to read the files.'
    raise InputError(reason, Question("columns", "Which of these is right?", choices))


def _settle(stack: Stack, options: ReadOptions) -> Trial:
    with blaming(*(sheet.origin for sheet in stack.table.sheets)):
        return decide(stack.table, stack.draft, stack.plans, lambda table: assemble([table], options))


def describe_sources(sources: Sequence[Source], options: ReadOptions) -> tuple[FileReport, ...]:
    """As much as can be told of files that failed to read, so that their roles or encoding can be mended."""
    files: list[FileReport] = []
    for source in sources:
        with suppress(InputError):
            largest = max(open_source(source, options), key=lambda sheet: sheet.size)
            columns = columns_of([largest])
            plan = likeliest_plan(columns, options) or Plan("sample", {})
            if plan.guessed:  # shown, a guess would look like a role in force
                plan = plan.changed(**dict.fromkeys({*OUTCOMES, "result"} - dict(options.columns).keys(), ()))
            files += report_files([largest], columns, plan, ())
    return tuple(files)


def _check_columns(sheets: Sequence[Sheet], chosen: Sequence[tuple[str, str | int]]) -> None:
    layouts = dict.fromkeys(sheet.headings for sheet in sheets)
    met = {role for role, wanted in chosen if names_no_column(wanted) or any(find_headings(h, wanted) for h in layouts)}
    for role, wanted in chosen:
        if role not in ALL_ROLES:
            raise InputError(f'"{role}" is not a role. The roles are {", ".join(ALL_ROLES)}.')
        if role not in met:
            headings = sheets[0].headings[:16]
            none = tuple((role, unused_in(layout)) for layout in layouts)
            choices = (*((heading, ((role, heading),)) for heading in headings), ("None of them", none))
            raise InputError(
                f'There is no column "{wanted}" to use as {role}. The columns are {", ".join(headings)}.',
                Question("columns", f'Which column takes the place of "{wanted}"?', choices),
            )

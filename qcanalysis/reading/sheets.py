"""Sources to the sheets that hold their data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from qcanalysis.reading.columns import Column, columns_of
from qcanalysis.reading.errors import InputError, Origin, Question, blaming
from qcanalysis.reading.files.opening import open_source
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.files.sheet_choice import ALL_SHEETS, SheetChoice
from qcanalysis.reading.roles.plan import Plan
from qcanalysis.reading.roles.proposals import draft_of, likeliest_plan, propose_output
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.reading.stopping import checkpoint
from qcanalysis.reading.vocabulary import fold

_SHARED_HEADINGS = 0.7  # of the wider sheet's, for two sheets to be of one series
_PROMPT = "Which sheet holds the data?"


def open_sheets(sources: Sequence[Source], options: ReadOptions) -> list[Sheet]:
    if not sources:
        raise InputError("There are no files to read.")
    sheets = []
    for place, source in enumerate(sources):
        checkpoint()
        origin = Origin(
            place, source.name if len(sources) > 1 else None, source.delivery, source.overlap, options.overlap
        )
        with blaming(origin):
            taken = _choose((source.opener or open_source)(source, options), options, alone=len(sources) == 1)
        sheets += [replace(sheet, origin=origin) for sheet in taken]
    _check_chosen(sheets, SheetChoice.parse(options.sheet))
    return _noting_empty(sheets)


def _noting_empty(sheets: list[Sheet]) -> list[Sheet]:
    """An export of a day without production has only its headings. Among others like it, it is no error."""
    filled = {sheet.headings: place for place, sheet in enumerate(sheets) if sheet.head}
    for sheet in [sheet for sheet in sheets if not sheet.head and sheet.headings in filled]:
        place = filled[sheet.headings]
        remark = f"{sheet.name} has headings but no data rows."
        sheets[place] = replace(sheets[place], remarks=(*sheets[place].remarks, remark))
    return sheets


def _choose(sheets: list[Sheet], options: ReadOptions, alone: bool) -> list[Sheet]:
    """Of one source's sheets, those to read."""
    choice = SheetChoice.parse(options.sheet)
    chosen = [sheet for sheet in sheets if choice.takes(sheet.worksheet)]
    found = _holding_data(sheets, options) if len(sheets) > max(len(chosen), 1) else sheets
    new = [sheet for sheet in found if sheet not in chosen]
    earlier = SheetChoice() if alone else choice  # what it says of other workbooks must be kept
    if chosen and new:
        problem = f"The sheet {_titles(chosen)} was chosen, and now there are also data in {_titles(new)}."
        raise _ask(problem, [*new[::-1], *chosen], earlier)
    if len(new) > 1 and not choice.takes_all:
        raise _ask(f"Several sheets hold data: {_titles(new)}.", new, earlier)
    return _with_names(chosen or found)


def _with_names(taken: list[Sheet]) -> list[Sheet]:
    """Where a workbook has several sheets, each is named, and a remark lists those that were not read."""
    left_out = [title for title in taken[0].worksheets if title not in {sheet.worksheet for sheet in taken}]
    if left_out:
        remark = f"Sheets read in {taken[0].name}: {_titles(taken)}. Not read: {', '.join(left_out)}."
        taken[0] = replace(taken[0], remarks=(*taken[0].remarks, remark))
    if len(taken) > 1 or left_out:  # the name heads every page and chart
        return [replace(sheet, name=f"{sheet.name} ({sheet.worksheet})") for sheet in taken]
    return taken


def _holding_data(sheets: list[Sheet], options: ReadOptions) -> list[Sheet]:
    """Not covers and look-up lists, nor reports on the data of other sheets."""
    columns = {sheet: columns_of([sheet]) for sheet in sheets if sheet.head}
    plans = _recognise(columns, options)
    dated = [sheet for sheet, plan in plans.items() if "time" in plan.roles] or list(plans)
    logs = [sheet for sheet in dated if _follows_units(plans[sheet], columns[sheet])]
    best = logs or dated or [max(columns or sheets, key=lambda sheet: sheet.size)]
    if not plans and best[0] in columns and not likeliest_plan(columns[best[0]], options):
        return best  # it will be refused, so there is no point in asking which sheet
    return [sheet for sheet in sheets if sheet in best or (sheet.head and any(_alike(sheet, each) for each in best))]


def _recognise(columns: Mapping[Sheet, Sequence[Column]], options: ReadOptions) -> dict[Sheet, Plan]:
    """The sheets whose headings support a reading, with the likeliest one."""
    likeliest = {sheet: likeliest_plan(each, options) for sheet, each in columns.items()}
    plans = {sheet: plan for sheet, plan in likeliest.items() if plan and not plan.guessed}
    if plans and all(plan.lacks_size for plan in plans.values()):  # another sheet may have the units made
        for sheet in [sheet for sheet in columns if sheet not in plans]:
            if output := propose_output(draft_of(sheet.headings, columns[sheet], options)):
                plans[sheet] = output
    return plans


def _follows_units(plan: Plan, columns: Sequence[Column]) -> bool:
    """Whether it is a log of units and their results. A stock list with an empty column for defects is not."""
    judged = {heading for role in ("result", "mode", "value") for heading in plan.parts.get(role, ())}
    return plan.kind == "log" and "unit" in plan.roles and any(c.filled for c in columns if c.heading in judged)


def _alike(one: Sheet, other: Sheet) -> bool:
    """Next week's sheet may have gained a column, or have too few rows yet to be recognised."""
    fewer, more = sorted(map(_written_headings, (one, other)), key=len)
    return len(fewer) > 1 and len(fewer & more) > _SHARED_HEADINGS * len(more)


def _written_headings(sheet: Sheet) -> set[str]:
    return {fold(heading) for heading in sheet.headings if not heading.startswith("Column ")}


def _titles(sheets: Sequence[Sheet]) -> str:
    return ", ".join(str(sheet.worksheet) for sheet in sheets)


def _ask(problem: str, offered: Sequence[Sheet], earlier: SheetChoice) -> InputError:
    choices = [
        (str(sheet.worksheet), str(earlier.choosing([str(sheet.worksheet)], sheet.worksheets))) for sheet in offered
    ]
    question = Question("sheet", _PROMPT, (*choices, ("All of them", ALL_SHEETS)))
    return InputError(f"{problem} Choose one sheet, or all.", question)


def _check_chosen(sheets: Sequence[Sheet], choice: SheetChoice) -> None:
    """A remembered answer may be about an earlier workbook, but a sheet that was asked for by name must be there."""
    titles = list(dict.fromkeys(title for sheet in sheets for title in sheet.worksheets))
    named = choice.chosen if choice.passed_over is None and not choice.takes_all else ()
    missing = [name for name in named if not any(map(SheetChoice((name,)).takes, titles))]
    if titles and missing:
        choices = tuple((title, str(SheetChoice().choosing([title], titles))) for title in titles)
        question = Question("sheet", _PROMPT, choices)
        raise InputError(f'There is no sheet "{missing[0]}". The sheets are {", ".join(titles)}.', question)

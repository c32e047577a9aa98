"""Sources to the sheets that hold their data."""

from collections.abc import Sequence
from dataclasses import replace

from qcanalysis.reading.columns import columns_of
from qcanalysis.reading.errors import InputError, Origin, Question, blaming
from qcanalysis.reading.files.opening import open_source
from qcanalysis.reading.files.sheet import Sheet
from qcanalysis.reading.roles import make_plan
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.reading.stopping import checkpoint

ALL_SHEETS = "*"  # no worksheet can have this name


def open_sheets(sources: Sequence[Source], options: ReadOptions) -> list[Sheet]:
    if not sources:
        raise InputError("There are no files to read.")
    sheets = []
    for place, source in enumerate(sources):
        checkpoint()
        origin = Origin(
            place, source.name if len(sources) > 1 else None, source.delivery, source.overlap or options.overlap
        )
        with blaming(origin):
            sheets += [replace(sheet, origin=origin) for sheet in _data_sheets(open_source(source, options), options)]
    _check_sheet(sheets, options.sheet)
    return sheets


def _data_sheets(sheets: list[Sheet], options: ReadOptions) -> list[Sheet]:
    """Of a workbook's sheets, the one that holds the data."""
    if len(sheets) == 1:
        return sheets
    plans = {sheet: make_plan(columns_of([sheet]), options) for sheet in sheets if sheet.head}
    usable = [sheet for sheet, plan in plans.items() if plan.doubt is None]
    usable = [sheet for sheet in usable if "time" in plans[sheet].roles] or usable  # the others are reports on these
    usable = [sheet for sheet in usable if plans[sheet].kind == "log" and "unit" in plans[sheet].roles] or usable
    largest = max(usable or sheets, key=lambda sheet: sheet.size)
    rivals = [sheet for sheet in usable if sheet.headings == largest.headings or 4 * sheet.size > largest.size]
    if len(rivals) < 2:
        return [largest]
    if options.sheet == ALL_SHEETS:
        return [replace(sheet, name=f"{sheet.name} ({sheet.worksheet})") for sheet in rivals]
    titles = [str(sheet.worksheet) for sheet in rivals]
    question = Question(
        "sheet", "Which sheet holds the data?", (*zip(titles, titles, strict=True), ("All of them", ALL_SHEETS))
    )
    raise InputError(
        f"Several sheets hold data: {', '.join(titles)}. Choose a sheet, or {ALL_SHEETS} for all.", question
    )


def _check_sheet(sheets: Sequence[Sheet], chosen: str | None) -> None:
    titles = list(dict.fromkeys(title for sheet in sheets for title in sheet.worksheets))
    if titles and chosen and chosen.casefold() not in (ALL_SHEETS, *map(str.casefold, titles)):
        question = Question("sheet", "Which sheet holds the data?", tuple(zip(titles, titles, strict=True)))
        raise InputError(f'There is no sheet "{chosen}". The sheets are {", ".join(titles)}.', question)

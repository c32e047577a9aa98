"""The true cause of a failed read, where the error that ended it is only a symptom."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from qcanalysis.reading.cells.errors import describe_error, is_error
from qcanalysis.reading.errors import InputError, Question, blame
from qcanalysis.reading.files.encodings import ENCODINGS, name_encoding
from qcanalysis.reading.files.heading_row import TITLE_ROWS
from qcanalysis.reading.files.headings import unique_headings
from qcanalysis.reading.files.sheet import RUN_ROWS, RUNS, Sheet
from qcanalysis.reading.source import ReadOptions
from qcanalysis.reading.vocabulary import COUNT_ROLES, EXACT, meanings

_ABOUT_COLUMNS = (None, "columns", "sample_size", "pass_values")  # the questions that a spoilt column leads to
_NEEDED = {*COUNT_ROLES, "flaw", "time", "unit", "result"}


@contextmanager
def naming_true_cause(sheets: Sequence[Sheet], options: ReadOptions) -> Iterator[None]:
    """Garbled headings are asked about beforehand: the read might go through, with another column in their place."""
    for sheet in sheets:
        if garbled := _garbled_headings(sheet, chosen=options.encoding is not None):
            raise blame(garbled, sheet.origin)
    try:
        yield
    except MemoryError:
        raise InputError("This computer ran out of memory. Export a shorter period or fewer columns.") from None
    except InputError as error:
        if (error.question.option if error.question else None) not in _ABOUT_COLUMNS:
            raise
        for sheet in sheets:
            if error.source in (None, sheet.origin.place) and (cause := _find_cause(sheet, options, error)):
                raise blame(cause, sheet.origin) from error
        raise


def _find_cause(sheet: Sheet, options: ReadOptions, error: InputError) -> InputError | None:
    if cause := _broken_column(sheet) or _no_table(sheet, error):
        return cause
    lack = None if options.columns or not sheet.head else _what_is_lacking(sheet)
    return InputError(f"{lack} {error}", error.question) if lack and not str(error).startswith("Row ") else None


def _what_is_lacking(sheet: Sheet) -> str | None:
    if sheet.headings == unique_headings([""] * len(sheet.headings)) and sheet.size > TITLE_ROWS:
        return f"No headings were found in the first {TITLE_ROWS} rows."
    empty = (heading for heading, cells in _needed_columns(sheet) if not any(cells) and sheet.size <= RUNS * RUN_ROWS)
    return next((f'The column "{heading}" is empty.' for heading in empty), None)


def _garbled_headings(sheet: Sheet, chosen: bool) -> InputError | None:
    """A few words among many figures are too little to be sure of an encoding.

    One that the user chose is doubted only for a file in UTF-8, as the choice may have been made for an earlier file.
    """
    if not sheet.encoding or sheet.encoding.startswith("utf") or "".join(sheet.headings).isascii():
        return None
    spellings = {}
    for encoding in ["utf-8"] if chosen else ENCODINGS:
        with suppress(UnicodeError):
            spellings[encoding] = [heading.encode(sheet.encoding).decode(encoding) for heading in sheet.headings]
    better = [each for each, headings in spellings.items() if _known(headings) > _known(sheet.headings)]
    if not better:
        return None
    better.sort(key=lambda each: -_known(spellings[each]))
    offered = {each: spellings[each] for each in better} | {sheet.encoding: list(sheet.headings)}
    choices = tuple((f"{_shown(headings)} ({name_encoding(each)})", each) for each, headings in offered.items())
    return InputError(
        f'The headings look garbled: "{_shown(sheet.headings)}". The encoding is probably {better[0]}. '
        "Choose it, or save the file as CSV UTF-8.",
        Question("encoding", "Which of these shows the headings rightly?", choices),
    )


def _known(headings: Sequence[str]) -> int:
    return sum(int(max(meanings(heading).values(), default=0)) for heading in headings)


def _shown(headings: Sequence[str]) -> str:
    return ", ".join(heading for heading in headings if not heading.isascii())[:50]


def _needed_columns(sheet: Sheet) -> list[tuple[str, Sequence[str]]]:
    """The heading and some cells of each column that a reading would rest on."""
    named = {role for heading in sheet.headings for role in meanings(heading)}
    needed = _NEEDED | (set() if named & {"defective", "good", "result"} else {"rate", "yield", "mode"})
    columns = zip(sheet.headings, zip(*sheet.sample(RUNS), strict=True), strict=False)
    return [(heading, cells) for heading, cells in columns if needed & {*meanings(heading)}]


def _broken_column(sheet: Sheet) -> InputError | None:
    """A column that is mostly #REF! is no column of counts, so the read ends by asking for one."""
    for heading, cells in _needed_columns(sheet):
        errors = list(filter(is_error, cells))
        if len(errors) > sum(map(bool, cells)) / 3:
            place = f'The sheet "{sheet.worksheet}"' if len(sheet.worksheets) > 1 else "The file"
            return InputError(f"{place} {describe_error(errors[0], heading)}")
    return None


def _no_table(sheet: Sheet, error: InputError) -> InputError | None:
    """Prose falls into long cells at its commas, or into words at its spaces."""
    cells = [cell for row in [sheet.headings, *sheet.head] for cell in row if cell]
    wordy = sum(len(cell.split()) > 3 for cell in cells) >= len(cells) / 2
    no_figures = error.question is None and not any(map(str.isdigit, "".join(cells)))
    counted = any(meanings(heading).get(role, 0) >= EXACT for heading in sheet.headings for role in _NEEDED - {"time"})
    if counted or not (wordy or no_figures or len(sheet.headings) == 1):
        return None
    return InputError(
        f"No table was found in the first {TITLE_ROWS} rows. Export the data as CSV, with the headings at the top."
    )

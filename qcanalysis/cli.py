"""The `qcanalysis` command. Each subcommand imports only what it needs, so that `analyze` starts quickly."""

import argparse
import atexit
import gc
import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from qcanalysis.reading.choices import describe_choices
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions, RowKind
from qcanalysis.settings.answers import parse_count_rows

if TYPE_CHECKING:
    from qcanalysis.analysis import Analysis
    from qcanalysis.settings.setting import Stored

Parser = argparse.ArgumentParser
_OBJECTS_BETWEEN_COLLECTIONS = 500_000  # more than the imports make
_MAX_ATTEMPTS = "tests allowed before scrap, the first included"
_REPAIRED_MODE = "its units are repaired before a retest; repeat for more, or give * for all"


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(_parser().parse_args(argv))
    run = arguments.pop("run")
    if run is not _serve:
        arguments = {name: value for name, value in arguments.items() if name not in ("port", "no_browser")}
        if argv is None:  # the process is ours, and ends with the command
            _collect_less_garbage()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a line's name may not fit the console's code page
        sys.stdout.reconfigure(errors="replace")
    try:
        run(**arguments)
    except InputError as error:
        print(error, *describe_choices(error.question), sep="\n", file=sys.stderr)
        return 2
    except BrokenPipeError:  # as when piped to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _collect_less_garbage() -> None:
    """Saves a quarter of a short command's time, which goes on searching the libraries' objects, also on exit."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


def _serve(port: int | None = None, no_browser: bool = False) -> None:
    from qcanalysis.launcher import serve

    serve(port, open_browser=not no_browser)


def _analyze(**arguments: Any) -> None:
    analysis, _ = _analysis(**arguments)
    print(json.dumps(analysis.to_dict(), indent=2, allow_nan=False), flush=True)


def _report(output: Path, **arguments: Any) -> None:
    from qcanalysis.export import document
    from qcanalysis.report import build_report
    from qcanalysis.settings.daily import daily_settings
    from qcanalysis.settings.retest import retest_settings

    if output.resolve() in [file.resolve() for file in arguments.get("files", ())]:
        raise InputError(
            f"The report would overwrite {output}, which is one of the files to read. Choose another name."
        )
    analysis, stored = _analysis(**arguments)
    page = document.of_report(build_report(analysis, daily_settings(stored), retest_settings(stored)))
    try:
        output.write_bytes(page)
    except OSError as error:
        raise InputError(f"The report could not be saved as {output}: {error.strerror}.") from error


def _analysis(files: Sequence[Path] = (), line: str | None = None, **options: Any) -> "tuple[Analysis, Stored]":
    """With the settings that were saved for it, if it is of a line."""
    if bool(files) == (line is not None):
        raise InputError("Give either the files to read, or a saved line with --line.")
    pairs = options.pop("where", ())
    where = {heading: tuple(value for name, value in pairs if name == heading) for heading, _ in pairs}
    if line is not None:
        answers = _take_answers(options)
        return _lines().analyze(line, answers, where, **options)
    from qcanalysis.analysis import analyze

    columns, count_rows = dict(options.pop("columns", ())), dict(options.pop("count_rows", ()))
    return analyze(files, columns=columns, count_rows=count_rows, where=where, **options), {}


def _add(**arguments: Any) -> None:
    answers = _take_answers(arguments)
    _lines().add(answers=answers, **arguments)


def _follow(**arguments: Any) -> None:
    answers = _take_answers(arguments)
    _lines().follow(answers=answers, **arguments)


def _lines() -> Any:
    """The module with the commands for saved lines."""
    from qcanalysis.lines import commands

    return commands


def _take_answers(arguments: dict[str, Any]) -> ReadOptions:
    """Removes the reading options from `arguments`."""
    given: dict[str, Any] = {}
    for name in arguments.keys() & {field.name for field in fields(ReadOptions)}:
        value = arguments.pop(name)
        given[name] = tuple(value) if isinstance(value, list) else value
    return ReadOptions(**given)


def _parser() -> Parser:
    parser = Parser(
        prog="qcanalysis", description="With no command, starts the dashboard.", argument_default=argparse.SUPPRESS
    )
    parser.add_argument("--port", type=_positive, help="the dashboard's port (default: 8501, or the next one free)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def command(name: str, run: Callable[..., None], about: str, *parents: Parser) -> Callable[..., object]:
        added = commands.add_parser(
            name, parents=parents, help=about, description=about, argument_default=argparse.SUPPRESS
        )
        added.set_defaults(run=run)
        return added.add_argument

    command("analyze", _analyze, "print the analysis as JSON", _view_options(), _reading_options())
    add = command("report", _report, "write the management report", _view_options(), _reading_options())
    add("-o", "--output", type=Path, required=True, metavar="REPORT.html")
    _line_commands(command)
    return parser


def _line_commands(command: Callable[..., Callable[..., object]]) -> None:
    named = _options()
    named.add_argument("name", metavar="NAME", help="the saved line")
    add = command("add", _add, "add files to a saved line, making it if it is new", named, _reading_options())
    add("files", nargs="+", type=Path, metavar="FILE")
    add("--max-attempts", type=_positive, metavar="N", help=_MAX_ATTEMPTS)
    add = command("follow", _follow, "let a line take in the exports in a folder", named, _reading_options())
    add("folder", type=Path, metavar="FOLDER")
    command("unfollow", lambda name: _lines().unfollow(name), "stop following a folder, and keep its files", named)
    add = command("lines", lambda name=None: _lines().show(name), "list the saved lines, or the files of one")
    add("name", nargs="?", metavar="NAME")
    add = command("remove", lambda name, files: _lines().remove(name, files), "take files out of a line", named)
    add("files", nargs="+", metavar="FILE", help="its name, or its number in the line's list")
    add = command("rename", lambda name, new_name: _lines().rename(name, new_name), "rename a line", named)
    add("new_name", metavar="NEW_NAME")
    command("delete", lambda name: _lines().delete(name), "delete a line and its copies of the files", named)


def _options() -> Parser:
    return Parser(add_help=False, argument_default=argparse.SUPPRESS)


def _view_options() -> Parser:
    parser = _options()
    add = parser.add_argument
    add("files", nargs="*", type=Path, default=[], metavar="FILE", help="daily counts, retest summaries or test logs")
    add("--line", metavar="NAME", help="a saved line, in place of files")
    add("--max-attempts", type=_positive, metavar="N", help=_MAX_ATTEMPTS)
    add("--repaired-mode", dest="repaired_modes", action="append", metavar="MODE", help=_REPAIRED_MODE)
    add("--no-repairs", dest="repaired_modes", action="store_const", const=[], help="units are retested as they are")
    add("--where", action="append", type=_pair, metavar="HEADING=VALUE", help="only these rows; repeat for more")
    add("--by", metavar="HEADING", help="break the results down by this column")
    add("--period", choices=("hour", "day", "week", "month"), help="the period of the defect rate")
    return parser


def _reading_options() -> Parser:
    """Each is a field of ReadOptions."""
    parser = _options()
    add = parser.add_argument_group("how to read the files").add_argument
    add("--column", dest="columns", action="append", type=_column, metavar="ROLE=HEADING", help="repeat for more")
    add("--pass-value", "--pass-values", dest="pass_values", action="append", metavar="VALUE", help="means a pass")
    add("--sample-size", type=_positive, metavar="N", help="units inspected per period, where the file does not say")
    add("--day-first", action=argparse.BooleanOptionalAction, help="how to read dates that fit both ways")
    add("--sheet", help="the worksheet")
    add("--encoding", help="the text encoding")
    add("--rate-in-percent", action=argparse.BooleanOptionalAction, help="whether a rate of 0.5 means 0.5%% or 50%%")
    add("--blank-is-zero", action=argparse.BooleanOptionalAction, help="whether a blank count of defects means none")
    add("--count-rows", action="append", type=_count_rows, metavar="KIND=yes|no", help="whether doubtful rows count")
    add("--counts", choices=("units", "defects"), help="defective units, or defects of which a unit can have several")
    add("--overlap", choices=("replace", "add"), help="for files that cover the same days, where it could be either")
    return parser


def _column(text: str) -> tuple[str, str | int]:
    role, column = _pair(text)
    return role, int(column) if column.isdecimal() else column


def _count_rows(text: str) -> tuple[RowKind, bool]:
    try:
        return parse_count_rows(text)
    except ValueError:
        kinds = ", ".join(get_args(RowKind))
        raise argparse.ArgumentTypeError(f'expected KIND=yes or KIND=no ({kinds}), but found "{text}"') from None


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'expected NAME=VALUE, but found "{text}"')
    return name, value


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'expected a whole number from 1, but found "{text}"')
    return int(text)

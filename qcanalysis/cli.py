"""The `qcanalysis` command. Each subcommand imports only what it needs, so that `analyze` starts quickly."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from qcanalysis.reading.errors import InputError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = vars(_parser().parse_args(argv))
    try:
        arguments.pop("run")(**arguments)
    except InputError as error:
        print(error, file=sys.stderr)
        return 2
    except BrokenPipeError:  # as when piped to `head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return 0


def _serve(port: int | None, no_browser: bool) -> None:
    from qcanalysis.launcher import serve

    serve(port, open_browser=not no_browser)


def _analyze(**arguments: Any) -> None:
    print(json.dumps(_analysis(**arguments).to_dict(), indent=2, allow_nan=False), flush=True)


def _report(output: Path, **arguments: Any) -> None:
    from qcanalysis.export import document
    from qcanalysis.findings import build_report

    if output.resolve() in [file.resolve() for file in arguments["files"]]:
        raise InputError(
            f"The report would overwrite {output}, which is one of the files to read. Choose another name."
        )
    page = document.of_report(build_report(_analysis(**arguments)))
    try:
        output.write_bytes(page)
    except OSError as error:
        raise InputError(f"The report could not be saved as {output}: {error.strerror}.") from error


def _analysis(files: list[Path], port: None, no_browser: bool, **options: Any) -> Any:
    from qcanalysis.analysis import analyze

    if "columns" in options:
        options["columns"] = {role: int(name) if name.isdecimal() else name for role, name in options["columns"]}
    if "where" in options:
        pairs = options["where"]
        options["where"] = {heading: [value for name, value in pairs if name == heading] for heading, _ in pairs}
    return analyze(files, **options)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="qcanalysis", description="With no command, starts the dashboard.")
    parser.add_argument("--port", type=_positive, help="the dashboard's port (default: 8501, or the next one free)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands")
    analyze = commands.add_parser("analyze", parents=[_analysis_options()], help="print the analysis as JSON")
    analyze.set_defaults(run=_analyze)
    report = commands.add_parser("report", parents=[_analysis_options()], help="write the management report")
    report.add_argument("-o", "--output", type=Path, required=True, metavar="REPORT.html")
    report.set_defaults(run=_report)
    return parser


def _analysis_options() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    add = parser.add_argument
    add("files", nargs="+", type=Path, metavar="FILE", help="daily counts, retest summaries or test logs")
    pairs: dict[str, Any] = {"action": "append", "type": _pair}
    add("--column", dest="columns", metavar="ROLE=HEADING", help="a column's role; repeat for more", **pairs)
    add("--pass-value", "--pass-values", dest="pass_values", action="append", metavar="VALUE", help="means a pass")
    add("--sample-size", type=_positive, metavar="N", help="units inspected per period, where the file does not say")
    add("--max-attempts", type=_positive, metavar="N", help="tests allowed before scrap, the first included")
    add("--day-first", action=argparse.BooleanOptionalAction, help="how to read dates that fit both ways")
    add("--sheet", help="the worksheet")
    add("--encoding", help="the text encoding")
    add("--where", metavar="HEADING=VALUE", help="only these rows; repeat for more", **pairs)
    add("--by", metavar="HEADING", help="break the results down by this column")
    add("--period", choices=("hour", "day", "week", "month"), help="the period of the defect rate")
    add("--rate-in-percent", action=argparse.BooleanOptionalAction, help="whether a rate of 0.5 means 0.5%% or 50%%")
    add("--counts", choices=("units", "defects"), help="defective units, or defects of which a unit can have several")
    return parser


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f'expected NAME=VALUE, but found "{text}"')
    return name, value


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'expected a whole number from 1, but found "{text}"')
    return int(text)

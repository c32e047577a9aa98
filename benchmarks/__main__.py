"""Measures speed, accuracy and steadiness, and prints Markdown tables. With no names, runs everything."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.accuracy import accuracy
from benchmarks.calls import command_line, daily, large
from benchmarks.changes import changes, many_series
from benchmarks.encodings import encodings
from benchmarks.exports import exports
from benchmarks.fits import fits
from benchmarks.lines import saved_line
from benchmarks.pages import launch, pages
from benchmarks.problems import causes, problem_search
from benchmarks.retests import retest_costs, retest_habits
from benchmarks.review import review
from benchmarks.steadiness import steadiness

SPEED = (
    daily,
    large,
    many_series,
    problem_search,
    saved_line,
    command_line,
    launch,
    pages,
    fits,
    retest_costs,
    exports,
)
ACCURACY = (encodings, accuracy, changes, causes, review, retest_habits)
PARTS = {part.__name__: part for part in (*SPEED, *ACCURACY, steadiness)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(PARTS)}")
    names = parser.parse_args().names
    if unknown := {*names} - {*PARTS}:
        parser.error(f"no benchmark is called {unknown.pop()}")
    for name in names or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder))

"""The samples on offer."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from qcanalysis.ui.state.trays import Upload


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    file_name: str
    make: Callable[[], bytes]


def _golf_balls() -> bytes:
    from qcanalysis.samples.daily import golf_balls_csv

    return golf_balls_csv()


def _board_line() -> bytes:
    from qcanalysis.samples.board_line import board_line_csv

    return board_line_csv()


SAMPLES = {
    "golf_balls": Sample(
        "Golf balls", "counts from Gemello Engineering AB, with made-up dates", "sample_golf_balls.csv", _golf_balls
    ),
    "board_line": Sample("Board test line", "a simulated test log", "simulated_board_line.csv", _board_line),
}


@functools.cache
def sample_file(name: str) -> Upload:
    return Upload.of(SAMPLES[name].file_name, SAMPLES[name].make())

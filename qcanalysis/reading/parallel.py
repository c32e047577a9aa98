"""Steps that do not depend on each other, on several cores. NumPy and Arrow let other threads run while they work."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import pyarrow as pa

from qcanalysis.reading.blocks import BLOCK, blocks

THREADS = min(pa.cpu_count(), 8)
_WORTH_THREADS = 200_000  # rows; fewer take about as long as starting the threads does


def side_by_side(rows: int, *steps: Callable[[], Any]) -> list[Any]:
    """The result of each step. `rows` tells how much work they are."""
    if rows < _WORTH_THREADS:
        return [step() for step in steps]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda step: step(), steps))


def in_blocks(rows: int, work: Callable[[slice], None], size: int = BLOCK) -> None:
    side_by_side(rows, *(partial(work, block) for block in blocks(rows, size)))

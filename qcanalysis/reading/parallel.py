"""Steps that do not depend on each other, on several cores. NumPy and Arrow let other threads run while they work."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pyarrow as pa

THREADS = min(pa.cpu_count(), 8)
_WORTH_THREADS = 200_000  # rows


def side_by_side(rows: int, *steps: Callable[[], Any]) -> list[Any]:
    """The result of each step. `rows` tells how much work they are."""
    if rows < _WORTH_THREADS:
        return [step() for step in steps]
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(lambda step: step(), steps))

"""Clocks, fresh processes and printed tables."""

import contextlib
import multiprocessing
import time
from concurrent.futures import ProcessPoolExecutor


@contextlib.contextmanager
def stopwatch(times):
    start = time.perf_counter()
    yield
    times.append(time.perf_counter() - start)


def apart(function, *args):
    """Runs in a process of its own, so that its memory is neither inherited nor left behind."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def duration(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds < 0.2 else f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"


def heading(*columns):
    print()
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)

"""The PyMC fits, from a start with nothing compiled, and then for a new file."""

import os
import time
from unittest import mock

import pandas as pd

import qcanalysis
from benchmarks.measuring import duration, heading, row
from qcanalysis.retest.bayes.sampler import Sampler


def _summary(modes, units):
    rows = [
        (f"Mode {mode}", attempt + 1, round(units * (0.1 + 0.8 * mode / modes) ** attempt))
        for mode in range(modes)
        for attempt in range(4)
    ]
    return qcanalysis.analyze(pd.DataFrame(rows, columns=["mode", "attempt", "count"])).retests


def _first_and_all(sampler, results):
    start, first = time.perf_counter(), None
    while (state := sampler.fits(results)).done < state.total:
        first = first or (state.done and time.perf_counter() - start)
        time.sleep(0.05)
    assert not state.failed
    return duration(first or time.perf_counter() - start), duration(time.perf_counter() - start)


def fits(folder):
    heading("PyMC, with no C++ compiler", "First model", "All three")
    empty_caches = {"PYTENSOR_FLAGS": f"base_compiledir={folder}", "NUMBA_CACHE_DIR": str(folder)}
    with mock.patch.dict(os.environ, empty_caches):
        for start in ("First start ever", "A later start"):
            sampler = Sampler()
            row(start, *_first_and_all(sampler, _summary(6, 200)))
            row("then a new file of 30 modes", *_first_and_all(sampler, _summary(30, 100_000)))
            sampler.stop()

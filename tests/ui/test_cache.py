import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from qcanalysis.reading.records import Labels
from qcanalysis.ui.state.cache import MEGABYTE, Shelves, weigh


def megabyte(_=None):
    return np.zeros(MEGABYTE, np.uint8)


@pytest.mark.parametrize(
    "value",
    [
        megabyte(),
        megabyte()[:1],
        Labels(megabyte(), ("a",)),
        pa.array(megabyte()),
        pa.table({"a": megabyte()}),
        {"rows": [pd.DataFrame({"a": megabyte()})]},
    ],
    ids=["array", "view", "dataclass", "arrow", "arrow table", "frame"],
)
def test_weight_is_the_memory_kept_alive_counted_once(value):
    assert weigh([value, value], set()) == pytest.approx(MEGABYTE, rel=0.05)


def test_past_the_limit_the_oldest_data_goes_and_takes_its_results():
    cache, results = Shelves(limit=5 * MEGABYTE), []
    for name in "abcd":
        cache.shelf(name).data(megabyte)
        results.append(weakref.ref(cache.shelf(name).result(megabyte, 1)))
    gc.collect()
    assert [result() is not None for result in results] == [False, False, True, True]


def test_endless_settings_stay_bounded_and_never_cause_a_second_read():
    shelf, reads = Shelves(limit=16 * MEGABYTE).shelf("a"), []
    for setting in range(50):
        shelf.data(lambda: reads.append(1))
        shelf.result(megabyte, setting)
        assert shelf.nbytes < 6 * MEGABYTE
    assert reads == [1]


def test_a_slow_read_happens_once_and_holds_up_nobody_else():
    cache, started, finish, reads = Shelves(), threading.Event(), threading.Event(), []

    def slow():
        reads.append(1)
        started.set()
        assert finish.wait(30)
        return "large"

    with ThreadPoolExecutor() as pool:
        waiting = [pool.submit(cache.shelf("large").data, slow) for _ in range(3)]
        started.wait(30)
        assert cache.shelf("small").data(lambda: "small") == "small"
        finish.set()
    assert [future.result() for future in waiting] == ["large"] * 3
    assert reads == [1]


def test_a_failure_is_tried_again():
    shelf = Shelves().shelf("a")
    with pytest.raises(ZeroDivisionError):
        shelf.data(lambda: 1 / 0)
    assert shelf.data(lambda: 1) == 1

"""Results kept by file content and options, shared by all sessions, within a bound on memory.

Locks guard bookkeeping only and are never held during a computation, so one user's large file holds up nobody else.
"""

import gc
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from types import FunctionType, ModuleType
from typing import Any, TypeVar

T = TypeVar("T")

MEGABYTE = 2**20


def weigh(value: object, counted: set[int]) -> int:
    """The bytes that `value` keeps alive, less the objects in `counted`, to which it adds its own."""
    total, waiting = 0, [value]
    while waiting:
        item = waiting.pop()
        if id(item) in counted or isinstance(item, type | ModuleType | FunctionType):
            continue
        counted.add(id(item))
        if type(item).__name__ == "ndarray":
            # The garbage collector cannot see what a view borrows from.
            waiting.append(getattr(item, "base", None))
        elif type(item).__name__ == "Figure":
            waiting += [vars(item).get("_data"), vars(item).get("_layout")]  # not Plotly's shared validators
        elif type(item).__name__ != "DataFrame":  # which reports its whole size itself
            waiting += gc.get_referents(item)
        total += sys.getsizeof(item)
    return total


class Shelf:
    """One set of files as read, and the results derived from it. They leave memory together."""

    def __init__(self, results_limit: int) -> None:
        self._results_limit = results_limit
        self._lock = threading.Lock()
        self._futures: dict[Hashable, Future] = {}
        self._counted: set[int] = set()
        self._data: object = None
        self._data_bytes = self._result_bytes = 0

    @property
    def nbytes(self) -> int:
        return self._data_bytes + self._result_bytes

    def data(self, read: Callable[[], T]) -> T:
        return self._once(None, read)

    def result(self, function: Callable[..., T], *args: Hashable) -> T:
        return self._once((function, args), lambda: function(*args))

    def holds(self, function: Callable[..., Any], *args: Hashable) -> bool:
        future = self._futures.get((function, args))
        return future is not None and future.done()

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Whoever asks first computes; the others wait for that answer. Failures are not kept."""
        mine: Future[T] = Future()
        with self._lock:
            future = self._futures.setdefault(key, mine)
        if future is mine:
            try:
                value = compute()
                self._account(key, value, mine)
                mine.set_result(value)
            except BaseException as error:
                with self._lock:
                    self._futures.pop(key, None)
                mine.set_exception(error)
        return future.result()

    def _account(self, key: Hashable, value: object, future: Future) -> None:
        with self._lock:
            if key is None:
                self._data, self._data_bytes = value, weigh(value, self._counted)
                return
            if self._result_bytes > max(self._results_limit, 2 * self._data_bytes):
                # Results refer to one another, so dropping only the oldest would free little.
                self._futures = {None: self._futures[None], key: future}
                self._counted, self._result_bytes = set(), 0
                weigh(self._data, self._counted)
            self._result_bytes += weigh((key, value), self._counted)


class Cache:
    """Shelves by key. Past the limit the least recently used go, though a session keeps hold of the one it shows."""

    def __init__(self, limit: int = 512 * MEGABYTE, most: int = 32) -> None:
        self._limit, self._most = limit, most
        self._lock = threading.Lock()
        self._shelves: OrderedDict[Hashable, Shelf] = OrderedDict()

    def shelf(self, key: Hashable) -> Shelf:
        with self._lock:
            shelf = self._shelves.setdefault(key, Shelf(self._limit // 4))
            self._shelves.move_to_end(key)
        return shelf

    def trim(self) -> None:
        with self._lock:
            while len(self._shelves) > self._most or sum(s.nbytes for s in self._shelves.values()) > self._limit:
                self._shelves.popitem(last=False)


CACHE = Cache()

"""Results kept by file content and options, shared by all sessions, within a bound on memory.

Locks guard bookkeeping only and are never held during a computation, so one user's large file holds up nobody else.
"""

import gc
import sys
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from types import FunctionType, ModuleType
from typing import Any, Generic, TypeVar

import cachetools
from cachetools.keys import methodkey

T = TypeVar("T")

MEGABYTE = 2**20


def weigh(value: object, seen: set[int]) -> int:
    """The bytes that `value` keeps alive, leaving out the objects whose ids are in `seen`. Adds its own to those."""
    total, waiting = 0, [value]
    while waiting:
        item = waiting.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        kind = type(item).__name__  # by name, so that the first page need not import these libraries
        if kind == "ndarray":
            # The garbage collector cannot see what a view borrows from.
            waiting.append(getattr(item, "base", None))
        elif kind == "Figure":
            waiting += [vars(item).get("_data"), vars(item).get("_layout")]  # not Plotly's shared validators
        elif kind != "DataFrame":  # which reports its whole size itself
            waiting += gc.get_referents(item)
        total += sys.getsizeof(item)
    return total


class LockedCache(Generic[T]):
    """A cachetools cache for values that grow after they are put in, safe to share between threads."""

    def __init__(self, cache: "cachetools.Cache[Hashable, T]") -> None:
        self._cache, self._lock = cache, threading.RLock()

    def get(self, key: Hashable) -> T | None:
        with self._lock:
            return self._cache.get(key)

    def setdefault(self, key: Hashable, value: T) -> T:
        with self._lock:
            return self._cache.setdefault(key, value)

    def put(self, key: Hashable, value: T) -> None:
        """Stores the value at its present size. One that is larger than the whole cache is not stored."""
        with self._lock, suppress(ValueError):
            self.drop(key)
            self._cache[key] = value

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._cache.pop(key, None)


class Shelf:
    """One set of files as read, and the results derived from it. They leave memory together.

    Whoever asks first computes, and the others wait for that answer. Failures are not kept.
    """

    def __init__(self, results_limit: int, on_growth: Callable[["Shelf"], None]) -> None:
        self._results_limit, self._on_growth = results_limit, on_growth
        self._condition = threading.Condition()
        self._data: dict[None, Any] = {}
        self._results: dict[Hashable, Any] = {}
        self._seen: set[int] = set()
        self._data_bytes = self._result_bytes = 0

    @property
    def nbytes(self) -> int:
        return self._data_bytes + self._result_bytes

    @cachetools.cachedmethod(lambda self: self._data, lambda self, read: None, condition=lambda self: self._condition)
    def data(self, read: Callable[[], T]) -> T:
        value = read()
        with self._condition:
            self._data_bytes = weigh(value, self._seen)
        self._on_growth(self)
        return value

    @cachetools.cachedmethod(lambda self: self._results, condition=lambda self: self._condition)
    def result(self, function: Callable[..., T], *args: Hashable) -> T:
        value = function(*args)
        with self._condition:
            if self._result_bytes > max(self._results_limit, 2 * self._data_bytes):
                self._forget_results()
            self._result_bytes += weigh((args, value), self._seen)
        self._on_growth(self)
        return value

    def holds(self, function: Callable[..., Any], *args: Hashable) -> bool:
        return methodkey(self, function, *args) in self._results

    def _forget_results(self) -> None:
        """Results refer to one another, so dropping only the oldest would free little."""
        self._results.clear()
        self._seen, self._result_bytes = set(), 0
        weigh(self._data, self._seen)


class Shelves:
    """Shelves by key. Past the limit the least recently used go, though a session keeps hold of the one it shows."""

    def __init__(self, limit: int = 512 * MEGABYTE, most: int = 32) -> None:
        self._limit = limit
        self._kept: LockedCache[Shelf] = LockedCache(
            cachetools.LRUCache(limit, lambda shelf: max(shelf.nbytes, limit // most))
        )

    def shelf(self, key: Hashable) -> Shelf:
        return self._kept.setdefault(key, Shelf(self._limit // 4, lambda shelf: self._kept.put(key, shelf)))


SHELVES = Shelves()

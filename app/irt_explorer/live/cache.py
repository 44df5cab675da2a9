"""One bounded cache for all visitors, so that a class which opens the same link computes it once."""

import functools
import sys
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, ParamSpec, TypeVar

import numpy as np

P = ParamSpec("P")
T = TypeVar("T")

SUPPLIED = ("progress", "publish", "previous")
"""The arguments that the runner supplies. They do not change a result."""


def weight(value: Any, seen: set[int]) -> int:
    """Return roughly how many bytes a value holds."""
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        return value.nbytes + 128
    if hasattr(value, "memory_usage"):
        return 8 * value.size + 2048
    if isinstance(value, Mapping):
        parts: Any = value.values()
    else:
        parts = value if isinstance(value, list | tuple) else getattr(value, "__dict__", {}).values()
    # Workers may be adding cached properties meanwhile, hence the copy.
    return sys.getsizeof(value) + sum(weight(part, seen) for part in tuple(parts))


class Cache:
    """Keeps the results used most recently. A caller waits for a result that another is computing."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.size = 0
        self._lock = threading.Lock()
        self._results: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._under_way: dict[Hashable, threading.Event] = {}

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        while True:
            with self._lock:
                if key in self._results:
                    self._results.move_to_end(key)
                    return self._results[key][0]
                ended = self._under_way.get(key)
                if ended is None:
                    self._under_way[key] = threading.Event()
                    break
            ended.wait()
        try:
            value = compute()
            self._keep(key, value, weight(value, set()))
            return value
        finally:
            with self._lock:
                self._under_way.pop(key).set()

    def _keep(self, key: Hashable, value: Any, size: int) -> None:
        if size > self.capacity:
            return
        with self._lock:
            self._results[key] = value, size
            self.size += size
            while self.size > self.capacity:
                self.size -= self._results.popitem(last=False)[1][1]


CACHE = Cache(capacity=32 * 2**20)


def shared(function: Callable[P, T]) -> Callable[P, T]:
    """Compute a function once for all visitors who pass the same hashable arguments.

    For simulations only: nothing derived from a visitor's file may pass through it. Never alter a result.
    """

    @functools.wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> T:
        named = frozenset(item for item in kwargs.items() if item[0] not in SUPPLIED)
        return CACHE.get((function, args, named), lambda: function(*args, **kwargs))

    return cached

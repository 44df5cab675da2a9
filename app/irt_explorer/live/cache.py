"""One bounded cache for all visitors, so that a class which opens the same link computes it once."""

import sys
import threading
from collections.abc import Callable, Hashable, Mapping
from typing import Any, ParamSpec, TypeVar

import cachetools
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


CACHE: cachetools.LRUCache[Hashable, Any] = cachetools.LRUCache(
    32 * 2**20, lambda value: weight(value, set())
)
_TURNS = threading.Condition()
"""A caller waits for a result that another is computing."""


def shared(function: Callable[P, T]) -> Callable[P, T]:
    """Compute a function once for all visitors who pass the same hashable arguments.

    For simulations only: nothing derived from a visitor's file may pass through it. Never alter a result.
    """

    def key(*args: Any, **named: Any) -> Hashable:
        return function, args, frozenset(item for item in named.items() if item[0] not in SUPPLIED)

    return cachetools.cached(CACHE, key, condition=_TURNS)(function)

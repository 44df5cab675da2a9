"""Results that are kept for as long as their object lives.

Python 3.11's cached property has one lock for all instances of a class, so one visitor's slow result would
hold up everyone's. Ours holds none.
"""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, TypeVar
from weakref import WeakKeyDictionary

K = TypeVar("K")
T = TypeVar("T")

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        def __init__(self, function):
            super().__init__(function)
            self.lock = nullcontext()


def once_for_each(function: Callable[[K], T]) -> Callable[[K], T]:
    """Keep a function's result for each object that it is given. The result must not refer to the object."""
    results: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    def kept(given: K) -> T:
        if given not in results:
            results[given] = function(given)
        return results[given]

    return kept

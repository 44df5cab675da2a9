"""Reading in a process of its own, for a library that can crash on a damaged file.

A crash would otherwise end the server for all its visitors.
"""

import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from irtcore.errors import DataError

T = TypeVar("T")
_IDLE_SECONDS = 20
_ONE_AT_A_TIME = threading.Lock()
"""So that a crash is laid to the file that caused it."""


@cache
def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(max_workers=1, timeout=_IDLE_SECONDS)


def read_apart(read: Callable[..., T], *args: Any) -> T:
    with _ONE_AT_A_TIME:
        try:
            return _process().submit(read, *args).result()
        except BrokenProcessPool:
            _process.cache_clear()
            raise DataError(
                "The file cannot be opened: it is damaged, or too large for the memory that is free."
            ) from None

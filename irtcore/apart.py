"""Reading in a process of its own, for a library that can crash on a damaged file.

A crash would otherwise end the user's command or notebook, or the server for all its visitors.
"""

import multiprocessing
import signal
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from loky import BrokenProcessPool, ProcessPoolExecutor

from irtcore.errors import DataError

T = TypeVar("T")
_IDLE_SECONDS = 20
_DAMAGED = "The file cannot be opened: it is damaged, or too large for the memory that is free."
_ONE_AT_A_TIME = threading.Lock()
"""Files are read one at a time, so that it is known which one caused a crash."""


@cache
def _process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(
        max_workers=1,
        timeout=_IDLE_SECONDS,
        env={"PYTHONFAULTHANDLER": ""},  # Unless it is set, loky prints the stack of a worker that crashes.
        # Ctrl-C reaches this process too. If it ended an idle worker, the next file would seem damaged.
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),
    )


def read_apart(read: Callable[..., T], *args: Any, refusal: str = _DAMAGED) -> T:
    """Return `read(*args)`. If it crashes, raise a DataError that says `refusal`."""
    if multiprocessing.current_process().daemon:  # A worker of a standard pool may start no process.
        return read(*args)
    with _ONE_AT_A_TIME:
        try:
            reading = _process().submit(read, *args)
            # loky watches the successor of an idle worker only from the next task on.
            _process().submit(int)
            return reading.result()
        except KeyboardInterrupt:
            _process().shutdown(kill_workers=True)
            _process.cache_clear()
            raise
        except BrokenProcessPool:
            _process.cache_clear()
            raise DataError(refusal) from None

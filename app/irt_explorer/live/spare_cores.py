"""Processes that take brief work off the server, whose threads all share one interpreter lock.

Each has a pipe of its own. A pool's queues pass through two more threads, and each would wait for that lock.
"""

import importlib
import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, LifoQueue
from threading import Event
from typing import Any, TypeVar

from irt_explorer.live.scheduler import ROOM
from irtcore.cancelling import cancellable
from irtcore.errors import Cancelled

T = TypeVar("T")

BRIEF_SECONDS = 0.25
"""Work cannot be cancelled in these processes, so they give it up after twice this time."""
_IDLE: LifoQueue[Any] = LifoQueue()
_HERE: list[None] = []
"""An entry for each thread that does such work in this process."""
_WANTED = Event()


def start(module: str, cores: int, delay: float = 0) -> None:
    """Wait until there is work, then start processes that import a module. They end with this one."""
    _WANTED.wait()
    time.sleep(delay)
    for ready in range(1, min(cores, 3) + 1):
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            multiprocessing.get_context("spawn").Process(target=_serve, args=(theirs,), daemon=True).start()
        _call(ours, _load, module)
        ROOM["quick"] = ready + 1, min(ready + 1, cores)


def on_a_free_core(function: Callable[..., T], *args: Any, **here: Any) -> T:
    """Return `function(*args)`, from an idle process if this one is busy. Keywords are passed only here."""
    _WANTED.set()
    with suppress(Empty):
        if _HERE and (found := _call(_IDLE.get_nowait(), function, *args)) is not None:
            return found
    _HERE.append(None)
    try:
        return function(*args, **here)
    finally:
        _HERE.pop()


def _call(pipe: Any, *work: Any) -> Any:
    try:
        pipe.send(work)
        result = pipe.recv()
    except RuntimeError:  # Another thread filled a cached property as it was pickled. Nothing was sent.
        result = None
    except (EOFError, OSError):  # A process that has died is not used again.
        return None
    _IDLE.put(pipe)
    return result


def _load(module: str) -> None:
    importlib.import_module(module)


def _check(deadline: float) -> None:
    if time.process_time() > deadline:
        raise Cancelled


def _serve(pipe: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            function, *args = pipe.recv()
            try:
                with cancellable(partial(_check, time.process_time() + 2 * BRIEF_SECONDS)):
                    pipe.send(function(*args))
            except Exception:  # The caller does the work itself, and then reports the error.
                pipe.send(None)

"""Stopping long work from outside, without passing a callback through every function on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CHECKS: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())


@contextmanager
def cancellable(check: Callable[[], object]) -> Iterator[None]:
    """Make the computations in a `with` block call `check` many times a second, so that they can be stopped.

    `check` stops the work by raising an exception, usually `Cancelled`. It is called only in this thread. The
    checks of enclosing blocks are called too.

    >>> import threading
    >>> stop = threading.Event()  # Another thread may set it.
    >>> def check():
    ...     if stop.is_set():
    ...         raise irtcore.Cancelled
    >>> with irtcore.cancellable(check):
    ...     errors = fit.item_errors
    """
    token = _CHECKS.set((*_CHECKS.get(), check))
    try:
        yield
    finally:
        _CHECKS.reset(token)


def checkpoint() -> None:
    """Give the caller a chance to stop the work. Every loop that can run for a second calls this."""
    for check in _CHECKS.get():
        check()

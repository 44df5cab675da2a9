"""Stopping long work from outside, without passing a callback through every function on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_CHECKS: ContextVar[tuple[Callable[[], object], ...]] = ContextVar("checks", default=())


@contextmanager
def cancellable(check: Callable[[], object]) -> Iterator[None]:
    """Call `check` many times a second while this thread computes. It stops the work by raising.

        def check():
            if stop.is_set():
                raise irtcore.Cancelled

        with irtcore.cancellable(check):
            errors = fit.item_errors

    The checks of enclosing blocks are called too.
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

"""The conditions under which the engine computes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from threading import Lock
from typing import Any, Literal, ParamSpec, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
R = TypeVar("R")


class _OneBlasThread:
    """Limits the libraries whose limit holds for the whole process, from the first thread in to the last out.

    threadpoolctl ignores all threads but the one that set OpenBLAS's limit, until that thread ends a `with`
    block. A block over no library hands the control back and leaves the limit as it is.
    """

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                with _blas(None).limit():
                    self._limit = _blas("process").limit(limits=1)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                with _blas(None).limit():
                    self._limit.restore_original_limits()


@cache
def _blas(scope: Literal["process", "thread"] | None) -> ThreadpoolController:
    """Return the BLAS libraries whose limit has this scope."""
    found = _libraries()
    scopes = {
        one["filepath"]: "thread"
        if one["internal_api"] == "mkl" or one.get("threading_layer") == "openmp"
        else "process"
        for one in found.info()
    }
    return found.select(filepath=[path for path in scopes if scopes[path] == scope])


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


_ONE_BLAS_THREAD = _OneBlasThread()
_LIMITED: ContextVar[bool] = ContextVar("limited", default=False)
"""Whether this thread is within `numerics`."""

# glibc keeps freed memory up to twice the largest block freed so far (mallopt(3), M_MMAP_THRESHOLD). After
# this one, never touched, the work arrays are reused between evaluations, which otherwise spend half their
# time in page faults.
np.empty(3_000_000)


def numerics(function: Callable[P, R]) -> Callable[P, R]:
    """Run on one BLAS thread, which is fastest for small products, and without floating-point warnings.

    A trial step may overflow; the optimiser sees that in the result and steps back.
    """

    @wraps(function)
    def wrapped(*args: P.args, **kwargs: P.kwargs) -> R:
        if _LIMITED.get():
            return function(*args, **kwargs)
        token = _LIMITED.set(True)
        try:
            with _ONE_BLAS_THREAD, _blas("thread").limit(limits=1), np.errstate(all="ignore"):
                return function(*args, **kwargs)
        finally:
            _LIMITED.reset(token)

    return wrapped


@contextmanager
def idle_cores() -> Iterator[None]:
    """Within `numerics`, lift the limit for a large factorisation, unless another thread is computing."""
    _ONE_BLAS_THREAD.__exit__()
    try:
        yield
    finally:
        _ONE_BLAS_THREAD.__enter__()

"""Where replications run. A `concurrent.futures.Executor` is the only seam."""

import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import ExitStack, contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import loky

from irtcore.errors import DataError
from irtcore.parallel import n_cores

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# A worker left idle exits, so none outlives a study that was killed. The pool starts it again when needed.
_IDLE_SECONDS = 60


class WorkerDied(DataError):
    """A worker process ended abruptly, and its pool can no longer be used."""

    def __init__(self) -> None:
        super().__init__(
            "A worker process died, perhaps for want of memory. The results so far are kept: "
            "run the study again to go on, with fewer workers if need be."
        )


@contextmanager
def reporting_deaths() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor as error:
        raise WorkerDied from error


def process_pool(workers: int, *, background: bool = False) -> loky.ProcessPoolExecutor:
    """Return local worker processes, which with `background` give way to other programs.

    Unlike the standard library's, they need no `if __name__ == "__main__"` in the user's script, and they
    take functions defined in a notebook.
    """
    return loky.ProcessPoolExecutor(
        workers, timeout=_IDLE_SECONDS, env=_ONE_THREAD, initializer=_prepare_worker, initargs=(background,)
    )


def _prepare_worker(background: bool) -> None:
    # Ctrl-C reaches every process, and is the parent's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if background and hasattr(os, "nice"):
        os.nice(10)  # A tenth of a busy core: at the lowest priority, a busy server would starve them.


class Pool(NamedTuple):
    executor: Executor
    n_workers: int
    """How many to keep busy."""
    abandoned: Callable[[], bool] | None
    """Is sent to the workers, where it says whether the run has ended and their work is no longer wanted."""


@contextmanager
def open_pool(workers: int | None, scheduler: str | None, executor: Executor | None) -> Iterator[Pool]:
    """Yield the executor that was asked for. Work that is still running at the end is stopped."""
    if workers is not None and workers < 1:
        raise DataError(f"A study needs at least 1 worker, not {workers}.")
    if executor is not None and scheduler is not None:
        raise DataError("A study runs on a scheduler or on an executor. Give only one of them.")
    if scheduler is not None:
        with _cluster(scheduler) as remote:
            yield remote._replace(n_workers=workers or remote.n_workers)
        return
    workers = workers or n_cores()
    with ExitStack() as stack:
        if executor is None and workers == 1:
            executor = ThreadPoolExecutor(1)
            stack.callback(executor.shutdown, wait=False)
        elif executor is None:
            executor = processes = process_pool(workers)
            stack.callback(processes.shutdown, kill_workers=True)
        # Workers that others share cannot be killed. They watch a folder that lasts as long as the run.
        local = isinstance(executor, ThreadPoolExecutor | ProcessPoolExecutor | loky.ProcessPoolExecutor)
        sign = stack.enter_context(TemporaryDirectory(prefix="irt-explorer-"))
        yield Pool(executor, workers, partial(_is_gone, sign) if local else None)


def _is_gone(path: str) -> bool:
    return not Path(path).exists()


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client, Event, KilledWorker
    except ImportError:
        raise DataError(
            "A scheduler needs Dask. Install it in the clone with: pip install '.[cluster]'"
        ) from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DataError(
            f"No Dask scheduler answers at {address} ({error}). Check the address, and that it is running."
        ) from None
    with client:
        ours = version("irt-explorer")
        for worker, theirs in client.run(version, "irt-explorer", on_error="return").items():
            if theirs != ours:
                raise DataError(
                    f"The Dask worker {worker} does not have irt-explorer {ours}. Install it there."
                )
        ended = Event(client=client)
        try:
            n_threads = max(sum(client.nthreads().values()), 1)
            yield Pool(client.get_executor(pure=False), n_threads, ended.is_set)
        except KilledWorker as error:
            raise WorkerDied from error
        except CancelledError as error:
            raise DataError(
                f"The scheduler at {address} stopped answering. The results so far are kept: run the study "
                "again to go on."
            ) from error
        finally:
            if client.status == "running":
                ended.set()

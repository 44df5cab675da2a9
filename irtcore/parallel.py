"""Independent computations side by side. Threads suffice, since NumPy works without the interpreter lock."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.pool import AsyncResult, ThreadPool
from threading import Event, Lock
from typing import TypeVar

from irtcore.cancelling import cancellable, checkpoint
from irtcore.errors import Cancelled

T = TypeVar("T")
_FEWEST_CELLS = 100_000
"""Work on fewer answers is mostly Python's own, which threads would only slow down."""
_MOST_THREADS = 2
"""Each holds its own working arrays, so more would raise the peak of memory."""
_MANY_CELLS = 10_000_000
_POLLING_SECONDS = 0.02


def n_cores() -> int:
    """Return the cores that this process may use, within any limit set by a container."""
    from loky import cpu_count  # Slow to import, and small work never asks.

    return int(cpu_count())


def return_memory() -> None:
    """Give freed memory back to the system. Under glibc, each thread keeps its own from the others."""
    import pyarrow

    pyarrow.system_memory_pool().release_unused()


@contextmanager
def side_by_side(jobs: Sequence[Callable[[], T]], n_cells: int) -> Iterator[Iterator[T]]:
    """Begin the jobs, and yield an iterator over their results in order. `n_cells` is the size of their data.

    The caller's `cancellable` checks are made in its own thread while it waits, and the jobs pause during a
    check. Jobs that are unfinished at the end of the block are stopped. On small data or a single core, each
    job runs only when its result is asked for.
    """
    if not jobs or n_cells < _FEWEST_CELLS or n_cores() < 2:
        yield (job() for job in jobs)
        return
    checking, stopped = Lock(), Event()

    def check() -> None:
        with checking:
            if stopped.is_set():
                raise Cancelled

    def run(job: Callable[[], T]) -> T:
        with cancellable(check):
            checkpoint()
            return job()

    def awaited(result: "AsyncResult[T]") -> T:
        while True:
            with checking:
                checkpoint()
            result.wait(_POLLING_SECONDS)
            if result.ready():
                return result.get()

    # Unlike an executor's, these threads do not keep a server from stopping.
    pool = ThreadPool(_MOST_THREADS)
    try:
        yield map(awaited, [pool.apply_async(run, (job,)) for job in jobs])
    finally:
        stopped.set()
        pool.close()
        pool.join()
        if n_cells > _MANY_CELLS:
            return_memory()

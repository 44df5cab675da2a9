"""Running a study: hand out the samples that its folder lacks, and store the fits as they arrive."""

import time
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain
from os import PathLike

import numpy as np
import pandas as pd

from irtcore.cancelling import cancellable, checkpoint
from irtcore.docstrings import lists_fields
from irtcore.study.analysis import StoredFunction
from irtcore.study.columns import STATUSES
from irtcore.study.design import Study
from irtcore.study.design_file import read_design
from irtcore.study.executors import Pool, open_pool, reporting_deaths
from irtcore.study.parts import decode_part
from irtcore.study.replication import SampleBatch, run_batch
from irtcore.study.results import StudyResults
from irtcore.study.resuming import check_replay
from irtcore.study.storage import Directory, StudyFolder
from irtcore.study.summary import RunningSummary, with_convergence

_POLL_SECONDS = 0.2
_MAX_BATCH = 1000


@lists_fields
@dataclass(frozen=True)
class Progress:
    """How far a study has come. `run_study` passes it to its function `progress`."""

    done: int
    """Samples analysed, in this run or an earlier one."""
    total: int
    """The number of samples in the study."""
    seconds_left: float | None
    """An estimate of the time left, once there is one."""
    n_fits: int
    """The number of fits that have ended."""
    n_unconverged: int
    """How many of them did not converge."""
    n_failed: int
    """How many of them raised an error."""
    summary: Callable[[], pd.DataFrame]
    """Returns the summary so far. Call it before the callback returns."""


def run_study(
    study: Study | str | PathLike[str],
    out: str | PathLike[str] | StudyFolder | None = None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: Callable[[Progress], None] | None = None,
    batch_seconds: float = 1.0,
    time_limit: float | None = None,
) -> StudyResults:
    """Run a `Study` or a design file, or the part of it that its folder does not hold yet.

    - `out`: the study's folder. Without one, the results stay in memory.
    - `workers`: the number of local processes, by default one for each core. With 1, the study runs in this
      process.
    - `scheduler`: the address of a Dask scheduler to run on.
    - `executor`: any `concurrent.futures.Executor` to run on. The results are the same wherever it runs.
    - `progress`: a function that is called with a `Progress` several times a second. It may raise
      `Cancelled`, and what has arrived is kept.
    - `batch_seconds`: about how often each worker sends its results.
    - `time_limit`: the run stops if one sample takes more than so many seconds.

    >>> study = irtcore.Study(
    ...     models=["ignore", "incorrect"],
    ...     factors={"correlation": [0.0, 0.8]},
    ...     settings={"n_persons": 100, "n_items": 6},
    ...     replications=2,
    ... )
    >>> irtcore.run_study(study, workers=1).along("difficulty_bias", "correlation")
    """
    if not isinstance(study, Study):
        study = read_design(study)
    for function in study.functions:
        if isinstance(function, StoredFunction):
            function.refuse()
    folder = out if isinstance(out, StudyFolder) else StudyFolder(None if out is None else Directory(out))
    folder.check(study)
    if folder is not out:
        folder.check_parts(study)
    tally = RunningSummary(study)
    for part in folder.parts(study):
        tally.add(with_convergence(part))
    gaps = folder.gaps(study)
    done = study.n_samples - sum(map(len, gaps))

    def report(seconds_left: float | None) -> None:
        if progress is not None:
            converged, unconverged, failed = map(tally.count, STATUSES)
            n_fits = converged + unconverged + failed
            progress(Progress(done, study.n_samples, seconds_left, n_fits, unconverged, failed, tally.table))

    with open_pool(workers, scheduler, executor) as pool, reporting_deaths():
        with cancellable(lambda: report(None)):
            check_replay(study, folder, partial(_one_sample, study, pool, time_limit))
        folder.claim(study)
        queue = _Queue(gaps, pool.n_workers, batch_seconds)
        report(None)
        with closing(_arrivals(study, queue, pool, time_limit)) as arrivals:
            for batches in arrivals:
                for batch in batches:
                    folder.add(batch.samples, batch.part)
                    tally.add(with_convergence(decode_part(batch.part, study, batch.samples)))
                    done += len(batch.samples)
                report(queue.seconds_for(study.n_samples - done))
    results = StudyResults(study, folder)
    results.write_tables()
    return results


def seconds_per_sample(
    study: Study,
    executor: Executor,
    time_limit: float | None = None,
    progress: Callable[[], None] | None = None,
) -> float:
    """Return the processor time of one sample, from a trial of up to five conditions across the design."""
    seconds = []
    numbers = np.unique(np.linspace(0, study.n_conditions - 1, 5).round().astype(int)).tolist()
    with open_pool(None, None, executor) as pool, reporting_deaths(), cancellable(progress or (lambda: None)):
        for number in numbers:
            seconds.append(_one_sample(study, pool, time_limit, number)["cpu_seconds"].sum())
            if sum(seconds) > 3:
                break
    return float(np.mean(seconds))


def _one_sample(study: Study, pool: Pool, time_limit: float | None, number: int) -> pd.DataFrame:
    queue = _Queue([range(number, number + 1)], 1, 0)
    [batch] = chain.from_iterable(_arrivals(study, queue, pool, time_limit))
    return decode_part(batch.part, study, batch.samples)


class _Queue:
    """The samples still to hand out, in batches sized by how long the last ones took."""

    def __init__(self, gaps: list[range], n_workers: int, batch_seconds: float) -> None:
        self.n_workers = n_workers
        self._gaps = deque(gaps)
        self._batch_seconds = batch_seconds
        self._size = 1
        self._first_start: float | None = None
        self._n_timed = 0
        self._seconds_each = 0.0

    def __bool__(self) -> bool:
        return bool(self._gaps)

    def take(self) -> range:
        # Batches shrink toward the end, so that the workers finish together.
        size = max(1, min(self._size, sum(map(len, self._gaps)) // (2 * self.n_workers)))
        gap = self._gaps.popleft()
        if gap[size:]:
            self._gaps.appendleft(gap[size:])
        return gap[:size]

    def learn(self, batch: SampleBatch) -> None:
        n_samples = len(batch.samples)
        fitting = n_samples * self._batch_seconds / max(batch.seconds, 1e-6)
        self._size = max(1, int(min(fitting, 4 * n_samples, _MAX_BATCH)))
        if self._first_start is None:  # The time that workers took to start says nothing of the rest.
            self._first_start = time.perf_counter() - batch.seconds
        self._n_timed += n_samples
        self._seconds_each = (time.perf_counter() - self._first_start) / self._n_timed

    def seconds_for(self, n_samples: int) -> float | None:
        return n_samples * self._seconds_each if self._n_timed else None


def _arrivals(
    study: Study, queue: _Queue, pool: Pool, time_limit: float | None
) -> Generator[list[SampleBatch], None, None]:
    """Yield the batches that have ended, a few times a second. Each worker has at most one batch waiting."""
    pending: set[Future[SampleBatch]] = set()
    try:
        while queue or pending:
            checkpoint()
            while queue and len(pending) < 2 * queue.n_workers:
                pending.add(pool.executor.submit(run_batch, study, queue.take(), time_limit, pool.abandoned))
            ended, pending = wait(pending, _POLL_SECONDS, FIRST_COMPLETED)
            batches = [future.result() for future in ended]
            for batch in batches:
                queue.learn(batch)
            yield batches
    finally:
        for future in pending:
            future.cancel()

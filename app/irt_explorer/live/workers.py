"""The processes in which pages run studies. They yield to the server, so sliders stay live."""

import time
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from threading import Lock
from types import TracebackType
from typing import TYPE_CHECKING

from irtcore.parallel import n_cores
from irtcore.study.executors import WorkerDied, process_pool

if TYPE_CHECKING:
    from irtcore.study.design import Study
    from irtcore.study.results import StudyResults
    from irtcore.study.running import Progress
    from irtcore.study.storage import StudyFolder

TIME_LIMIT = 60.0
"""The most seconds that one sample may hold a worker for."""


class Workers(AbstractContextManager[Executor]):
    """One pool for all visitors. Each has two short batches a worker in its queue, so they take turns."""

    def __init__(self, batch_seconds: float) -> None:
        self._batch_seconds = batch_seconds
        self._lock = Lock()
        self._pool: Executor | None = None

    def __enter__(self) -> Executor:
        with self._lock:
            self._pool = self._pool or process_pool(n_cores(), background=True)
            return self._pool

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if isinstance(error, WorkerDied):
            self._pool = None

    def run(
        self,
        study: "Study",
        folder: "StudyFolder | None",
        progress: Callable[[int, int], None],
        show: Callable[["Progress"], None],
    ) -> "StudyResults":
        """Run a study. `show` is called when there is something new, as often as batches can arrive."""
        from irtcore.study.running import run_study

        shown, when = -1, 0.0

        def report(state: "Progress") -> None:
            nonlocal shown, when
            progress(state.done, state.total)
            if state.done > shown and time.monotonic() - when > self._batch_seconds / 2:
                show(state)
                shown, when = state.done, time.monotonic()

        with self as pool:
            return run_study(
                study,
                folder,
                executor=pool,
                progress=report,
                batch_seconds=self._batch_seconds,
                time_limit=TIME_LIMIT,
            )


# Apart, so that a sweep never queues behind a study's slow samples.
SWEEP_WORKERS = Workers(batch_seconds=0.4)
STUDY_WORKERS = Workers(batch_seconds=1.0)

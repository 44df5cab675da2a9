"""One visitor's computations: only the newest request under each name runs, off the event loop."""

import asyncio
import inspect
import logging
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

from irt_explorer.live.result import Result
from irt_explorer.live.scheduler import QUICK_SECONDS, SCHEDULER, Job, Pace
from irtcore.cancelling import cancellable
from irtcore.errors import Cancelled, DataError, ModelError
from irtcore.messages import worded
from irtcore.parallel import return_memory

log = logging.getLogger(__name__)
_LARGE_SECONDS = 1.0
"""Work that took longer may have freed much memory, which the next worker thread could not use."""


def explain(error: Exception) -> str:
    """Return the sentence to show for an error. One that is not the user's doing is logged too."""
    if isinstance(error, DataError | ModelError):
        return worded(str(error))
    log.error("Unexpected error", exc_info=error)
    return f"This could not be computed ({type(error).__name__}). The server's log has the details."


def _same(first: Any, second: Any) -> bool:
    """Compare plain values by equality, and arrays and tables by identity."""
    if first is second:
        return True
    if isinstance(first, tuple | list) and type(first) is type(second):
        return len(first) == len(second) and all(map(_same, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return _same(list(first.items()), list(second.items()))
    try:
        return isinstance(first, Hashable) and bool(first == second)
    except ValueError:  # A dataclass that holds arrays.
        return False


def call(function: Callable[..., Any], *args: Any, **offered: Any) -> Any:
    """Call a function with those of the offered keywords that it names."""
    try:
        named = inspect.signature(function).parameters.keys() & offered
    except ValueError:  # Some built-in functions have no signature.
        named = set()
    return function(*args, **{name: offered[name] for name in named})


@dataclass(eq=False)
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    stopped: bool = False
    step: int = 0
    fraction: float | None = None
    n_published: int = 0


@dataclass(eq=False)
class Task:
    label: str
    pace: Pace
    request: Call
    """The newest."""
    result: Result[Any] = field(default_factory=Result)
    job: Job | None = None
    running: Call | None = None
    seconds: float = 0.0
    since: float = 0.0
    """When it last had something new to show."""
    kept: bool = False
    """Whether it goes on when no view asks for it."""

    @property
    def waited(self) -> float:
        return time.monotonic() - self.since if self.result.pending else 0.0


class Runner:
    """Use it on the event loop only. `changed` is called there whenever a task has something new."""

    def __init__(self, changed: Callable[[Task], None]) -> None:
        self.tasks: dict[str, Task] = {}
        self.dragging = False
        self._changed = changed
        self._asked: dict[str, None] = {}

    def compute(
        self, name: str, function: Callable[..., Any], args: tuple[Any, ...], label: str, pace: Pace
    ) -> Result[Any]:
        """Return the result so far, and want a new one unless the same was asked for last time."""
        self._asked[name] = None
        task = self.tasks.get(name)
        if task is None:
            task = self.tasks[name] = Task(label, pace, Call(function, args))
            self._renew(task)
        elif not (task.request.function == function and _same(task.request.args, args)):
            task.request, task.label, task.pace = Call(function, args), label, pace
            self._renew(task)
        elif task.request.stopped and not task.result.cancelled:
            self.restart(name)
        return self.result(name)

    def start(
        self, name: str, function: Callable[..., Any], args: tuple[Any, ...], label: str, pace: Pace
    ) -> None:
        """Run something afresh, and keep it running whether or not a view asks for it."""
        task = self.tasks.setdefault(name, Task(label, pace, Call(function, args)))
        self._stop(task)
        task.request, task.label, task.kept, task.result = Call(function, args), label, True, Result()
        self._renew(task)

    def result(self, name: str) -> Result[Any]:
        task = self.tasks.get(name)
        if task is None:
            return Result()
        # An error outlasts its settings for a moment, or it would blink while a drag repeats it.
        error = task.result.error if task.waited < QUICK_SECONDS else None
        return replace(task.result, fraction=task.request.fraction, error=error)

    def cancel(self, name: str) -> None:
        task = self.tasks.get(name)
        if task and task.result.pending:
            self._stop(task)
            task.result = Result(None if task.result.stale else task.result.value, cancelled=True)

    def restart(self, name: str) -> None:
        task = self.tasks[name]
        task.request = Call(task.request.function, task.request.args)
        self._renew(task)

    def forget(self, prefix: str = "") -> None:
        """Stop the tasks whose names begin so, and free their results."""
        for name in [name for name in self.tasks if name.startswith(prefix)]:
            self._stop(self.tasks.pop(name))

    @property
    def in_use(self) -> dict[str, Task]:
        """The tasks that are kept, and those asked for since the last `commit`, in that order."""
        names = [*(name for name, task in self.tasks.items() if task.kept), *self._asked]
        return {name: self.tasks[name] for name in names if name in self.tasks}

    def commit(self) -> dict[str, Task]:
        """End a refresh: stop what it did not ask for, start what it did, and return the tasks in use."""
        self._loop = asyncio.get_running_loop()
        used, self._asked = self.in_use, {}
        held = self.dragging and SCHEDULER.crowded(self)
        for name, task in self.tasks.items():
            if name not in used and task.result.pending:
                self._stop(task)
                task.result = replace(task.result, pending=False, stale=True)
        for task in used.values():
            if task.result.pending:
                self._advance(task, wait=held and task.pace in ("quick", "slow"))
        SCHEDULER.dispatch()
        return used

    def _renew(self, task: Task) -> None:
        if not task.result.pending:
            task.since = time.monotonic()
        task.result = replace(task.result, stale=True, pending=True, cancelled=False)

    def _advance(self, task: Task, wait: bool) -> None:
        if task.job is None:
            if not wait:
                task.job = Job(self, task.pace, lambda: self._work(task), task.seconds)
                SCHEDULER.submit(task.job)
        elif wait and SCHEDULER.withdraw(task.job):
            task.job = None
        elif (running := task.running) and running is not task.request and task.job.age > QUICK_SECONDS:
            # A quick job is left to end, or a steady drag would never show anything.
            running.stopped = True

    def _stop(self, task: Task) -> None:
        for request in (task.request, task.running):
            if request:
                request.stopped = True
        if task.job and SCHEDULER.withdraw(task.job):
            task.job = None

    def _work(self, task: Task) -> None:
        """Run in a worker. It takes up whichever request is the newest when its turn comes."""
        job, request = task.job, task.request
        assert job is not None
        task.running = request

        def check() -> None:
            if request.stopped:
                raise Cancelled

        def progress(step: int = 0, total: int | None = None) -> None:
            request.step, request.fraction = step, step / total if total else request.fraction
            SCHEDULER.give_way(job)
            check()

        def publish(value: Any) -> None:
            self._tell(self._published, task, request, value)

        supplied = {"progress": progress, "publish": publish, "previous": task.result.value}
        began = time.thread_time()
        try:
            with cancellable(check):
                result = Result(call(request.function, *request.args, **supplied))
        except Cancelled:
            result = Result(cancelled=True)
        except Exception as error:
            result = Result(error=explain(error))
        if (seconds := time.thread_time() - began) > _LARGE_SECONDS:
            return_memory()
        self._tell(self._ended, task, request, result, seconds)

    def _tell(self, callback: Callable[..., None], *args: Any) -> None:
        if not self._loop.is_closed():
            self._loop.call_soon_threadsafe(callback, *args)

    def _published(self, task: Task, request: Call, value: Any) -> None:
        if request is task.request and not request.stopped:
            task.result, request.n_published = Result(value, pending=True), request.n_published + 1
            self._changed(task)

    def _ended(self, task: Task, request: Call, result: Result[Any], seconds: float) -> None:
        task.job = task.running = None
        task.seconds = max(seconds, task.seconds) if result.cancelled else seconds
        if not request.stopped and task.result.pending:
            if request is task.request:
                task.result = result
            elif not result.cancelled:
                task.result, task.since = replace(result, stale=True, pending=True), time.monotonic()
        self._changed(task)

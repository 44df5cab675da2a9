"""Worker threads, shared fairly among all visitors.

A job waits in its owner's queue until its lane has room. Owners take turns, and a quick job that turns out
slow is counted as slow from then on, so that it holds up nothing.
"""

import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from weakref import WeakKeyDictionary

Pace = Literal["exact", "quick", "slow", "background"]

HURRIED = ("exact", "quick")
QUICK_SECONDS = 0.3
"""A job that has run this long is slow, whatever it was declared to be."""
ROOM: dict[Pace, tuple[int, int]] = {"exact": (2, 1), "quick": (2, 1), "slow": (12, 2), "background": (12, 2)}
"""How many jobs of each lane run at once: in all, and for one owner."""
MOST_PER_OWNER = 6
CROWD = 3
"""With this many other owners asking for quick work within a second, the server is under load."""


@dataclass(eq=False)
class Job:
    owner: object
    pace: Pace
    run: Callable[[], None]
    expected: float = 0.0
    """The seconds that the same work took last time."""
    started: tuple[float, float] | None = None
    """By the process's clock and by the wall's."""

    @property
    def age(self) -> float:
        """In the process's seconds, so that a busy machine does not make every job look slow.

        The wall clock is there for a job that waits rather than computes.
        """
        if self.started is None:
            return 0.0
        wall = time.monotonic() - self.started[1]
        return wall if wall < QUICK_SECONDS else max(time.process_time() - self.started[0], wall / 5)

    @property
    def lane(self) -> Pace:
        overdue = self.age > QUICK_SECONDS or self.expected > QUICK_SECONDS
        return "slow" if overdue and self.pace in HURRIED else self.pace


class Scheduler:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queues: dict[object, list[Job]] = {}  # In the order of the owners' turns.
        self._running: set[Job] = set()
        self._last_asked: WeakKeyDictionary[object, float] = WeakKeyDictionary()

    def submit(self, job: Job) -> None:
        """Queue a job. It starts at the next `dispatch`."""
        with self._lock:
            self._queues.setdefault(job.owner, []).append(job)
            if job.pace in HURRIED:
                self._last_asked[job.owner] = time.monotonic()

    def withdraw(self, job: Job) -> bool:
        """Take a job out of its queue, and say whether it was still there."""
        with self._lock:
            waiting = job in self._queues.get(job.owner, ())
            if waiting:
                self._dequeue(job)
            return waiting

    def dispatch(self) -> None:
        """Start every job that has room. Call it now and then, as running jobs change lane by age."""
        admitted = []
        with self._lock:
            while job := self._next():
                self._dequeue(job)
                job.started = time.process_time(), time.monotonic()
                self._running.add(job)
                admitted.append(job)
        for job in admitted:
            # Not a pool, whose threads would keep the server from stopping until a long job ends.
            threading.Thread(target=self._run, args=(job,), daemon=True).start()

    def crowded(self, owner: object) -> bool:
        with self._lock:
            lately = {other for other, at in self._last_asked.items() if time.monotonic() - at < 1}
        return len((lately | self._owners_in_a_hurry()) - {owner}) >= CROWD

    def give_way(self, job: Job) -> None:
        """Pause a slow job briefly while quick ones are at work. They all share one interpreter lock."""
        if job.lane in ("slow", "background"):
            until = time.monotonic() + QUICK_SECONDS
            while self._owners_in_a_hurry() and time.monotonic() < until:
                time.sleep(0.02)

    def _owners_in_a_hurry(self) -> set[object]:
        with self._lock:
            jobs = [*self._running, *(job for queue in self._queues.values() for job in queue)]
        return {job.owner for job in jobs if job.lane in HURRIED}

    def _next(self) -> Job | None:
        lanes = [(job.owner, job.lane) for job in self._running]
        in_lane = Counter(lane for _, lane in lanes)
        of_owner = Counter(owner for owner, _ in lanes)
        own_in_lane = Counter(lanes)
        full = {lane for lane, (room, _) in ROOM.items() if in_lane[lane] >= room}
        for owner, queue in self._queues.items():
            for job in queue:
                lane = job.lane
                if lane in full or own_in_lane[owner, lane] >= ROOM[lane][1]:
                    continue
                if of_owner[owner] < MOST_PER_OWNER or lane == "exact":
                    return job
        return None

    def _dequeue(self, job: Job) -> None:
        queue = self._queues.pop(job.owner)
        queue.remove(job)
        if queue:
            self._queues[job.owner] = queue

    def _run(self, job: Job) -> None:
        try:
            job.run()
        finally:
            with self._lock:
                self._running.remove(job)
            self.dispatch()


SCHEDULER = Scheduler()

"""One rule of repetition, for us and for the peers."""

import statistics
import time
from collections.abc import Callable
from typing import Any

MOST_RUNS = 9
ENOUGH_SECONDS = 0.2


def median_of(run: Callable[[], float], enough: float = ENOUGH_SECONDS) -> float:
    """Repeat what returns its own seconds for a short while. Slow work thus runs once."""
    began, times = time.perf_counter(), [run()]
    while len(times) < MOST_RUNS and time.perf_counter() - began < enough:
        times.append(run())
    return statistics.median(times)


def clock(cpu: bool) -> Callable[[], float]:
    return time.process_time if cpu else time.perf_counter


def timed(work: Callable[[Any], Any], fresh: Callable[[], Any], cpu: bool) -> tuple[float, Any]:
    """Return the median seconds of `work(fresh())`, without those of `fresh`, and the last result."""
    now, result = clock(cpu), None

    def run() -> float:
        nonlocal result
        given, result = fresh(), None
        began = now()
        result = work(given)
        return now() - began

    return median_of(run), result

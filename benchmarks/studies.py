"""How studies scale with workers and with replications. Each run is the real command, in a new process."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import irtcore
from validation.runs import RUNS

_COMMAND = "from irt_explorer.cli import main; main()"


@dataclass(frozen=True)
class Usage:
    n_samples: int
    seconds: float
    cpu_seconds: float
    """Of the command and its workers together."""
    peak_mb: float
    """The largest sum of their resident memory."""


def measure(design: str, workers: int, replications: int, keep: Path | None = None) -> Usage:
    with tempfile.TemporaryDirectory() as scratch:
        out = str(keep or scratch)
        arguments = [
            "study",
            design,
            "--out",
            out,
            "--workers",
            str(workers),
            "--replications",
            str(replications),
        ]
        started = time.perf_counter()
        command = psutil.Popen([sys.executable, "-c", _COMMAND, *arguments], stdout=subprocess.DEVNULL)
        peak, cpu = 0, {}
        while command.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [command, *command.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))
                cpu |= {process.pid: sum(process.cpu_times()[:2]) for process in family}
            with suppress(psutil.TimeoutExpired):
                command.wait(0.25)
        seconds = time.perf_counter() - started
        results = irtcore.read_study(out)
        if results.n_done < results.study.n_samples:
            raise RuntimeError(f"The study {design} did not finish.")
        return Usage(results.n_done, seconds, sum(cpu.values()), peak / 1e6)


def worker_speedup(replications: int = 5) -> list[dict[str, float]]:
    """Time Rose's design on one worker and on two, from the command's start to its end."""
    usages = {workers: measure("rose", workers, replications) for workers in (1, 2)}
    return [
        {
            "workers": workers,
            "samples": usage.n_samples,
            "seconds": usage.seconds,
            "cpu_seconds": usage.cpu_seconds,
            "speedup": usages[1].seconds / usage.seconds,
        }
        for workers, usage in usages.items()
    ]


def memory_growth(replications: int = 1) -> list[dict[str, float]]:
    """Measure the peak memory of Rose's design on two workers, as its replications grow tenfold."""
    usages = {count: measure("rose", 2, count) for count in (replications, 10 * replications)}
    return [
        {
            "replications": count,
            "samples": usage.n_samples,
            "peak_mb": usage.peak_mb,
            "ratio": usage.peak_mb / usages[replications].peak_mb,
        }
        for count, usage in usages.items()
    ]


def rose_study() -> list[dict[str, float]]:
    """Time Rose's whole study on two workers. It replaces the validation's run, to spare running it twice."""
    shutil.rmtree(RUNS / "rose", ignore_errors=True)
    return [{"workers": 2, **vars(measure("rose", 2, 50, RUNS / "rose"))}]

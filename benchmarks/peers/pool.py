"""The peers' processes, which stay open so that no time includes a start-up."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.clock import median_of
from benchmarks.peers.problems import OPENMX, PYPI_MIRT, R_MIRT, SIRT, TAM, THETA, Problem
from benchmarks.rows import ROOT, Timing

GRACE = 2
"""A peer stops itself at its limit, except within compiled code. It is killed so many seconds later."""
UNTIMED = 300
"""The seconds allowed for what comes before the timed work."""

WORKS = {
    TAM: ("fit", "ml", "wml", "plausible", "item_fit", "q3"),
    R_MIRT: ("fit", "eap", "map", "ml", "wml", "plausible", "errors", "c2", "dif"),
    SIRT: ("fit",),
    OPENMX: ("fit",),
    THETA: ("fit",),
    PYPI_MIRT: ("fit", "eap", "map", "ml", "wml", "plausible", "errors"),
}


class _Unfinished(Exception):
    """The first run failed or was stopped."""


def _next_reply(process: subprocess.Popen[str], seconds: float) -> str | None:
    """Return a worker's next reply among what its package prints, or None if it ends or has to be ended."""
    guard = threading.Timer(seconds, process.kill)
    guard.start()
    try:
        return next(
            (line.removeprefix("reply").strip() for line in process.stdout if line.startswith("reply ")), None
        )
    finally:
        guard.cancel()


class Pool:
    def __init__(self, rscript: str, folder: Path, cpu: bool) -> None:
        self.folder, self.cpu = folder, cpu
        in_r = [rscript, str(Path(__file__).with_name("worker.R"))]
        self._commands = dict.fromkeys((TAM, R_MIRT, SIRT, OPENMX), in_r)
        self._commands[PYPI_MIRT] = self._commands[THETA] = [sys.executable, "-m", "benchmarks.peers.worker"]
        self._processes: dict[str, subprocess.Popen[str]] = {}
        self._timings: dict[tuple[str, Path, str], Timing] = {}

    def close(self) -> None:
        while self._processes:
            self._end(next(iter(self._processes)))

    def _end(self, peer: str) -> None:
        with self._processes.pop(peer) as process:
            process.kill()

    def _start(self, peer: str) -> None:
        """Start a peer, and have it load and compile its code on a toy."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._processes[peer] = subprocess.Popen(self._commands[peer], text=True, cwd=ROOT, **pipes)
        random, ones = np.random.default_rng(0), np.ones((5, 1))
        answers = 1.0 * (random.logistic(size=(200, 5)) < random.normal(size=(200, 1)))
        toy = Problem(answers=answers, loadings=ones, free=ones, n_correlated=1).write(self.folder)
        for _ in range(2):
            if "seconds" not in (reply := self._ask(peer, toy, "fit", UNTIMED)):
                raise RuntimeError(f"{peer} does not run: {reply.get('error', 'it does not answer')}")

    def _ask(self, peer: str, stem: Path, work: str, limit: float) -> dict[str, Any]:
        if peer not in self._processes:
            self._start(peer)
        process = self._processes[peer]
        job = {"peer": peer, "problem": str(stem), "work": work, "limit": limit, "cpu": self.cpu}
        print(json.dumps(job), file=process.stdin, flush=True)
        line = _next_reply(process, UNTIMED)
        began = time.perf_counter()
        if timing := line == "began":
            # Processor time passes more slowly on the busy machine that it is meant for.
            wait = (limit + GRACE) * (10 if self.cpu else 1)
            line = _next_reply(process, wait)
        if line is not None:
            return json.loads(line)
        self._end(peer)
        if timing and time.perf_counter() - began >= wait:
            return {"stopped": True}
        return {"error": "Its process ended without an answer."}

    def time(self, peer: str, stem: Path, work: str, limit: float) -> Timing:
        """Time a peer on a written problem, unless an earlier row has done so with about as long a limit."""
        known = self._timings.get((peer, stem, work))
        if known is None or (known.stopped and limit > 1.5 * known.seconds):
            known = self._timings[peer, stem, work] = self._measure(peer, stem, work, limit)
        return known

    def _measure(self, peer: str, stem: Path, work: str, limit: float) -> Timing:
        replies: list[dict[str, Any]] = []

        def run() -> float:
            replies.append(self._ask(peer, stem, work, limit))
            if "error" in replies[0] or "stopped" in replies[0]:
                raise _Unfinished
            return replies[-1].get("seconds", limit)

        try:
            return Timing(peer, median_of(run), loglik=replies[0].get("loglik"))
        except _Unfinished:
            if "error" in replies[0]:
                return Timing(peer, error=" ".join(replies[0]["error"].split())[:120])
            return Timing(peer, limit, stopped=True)

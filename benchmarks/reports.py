"""Three reports as whole processes, beside those of release 0.1."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import inputs
from benchmarks.analysis import RELEASED
from benchmarks.clock import median_of
from benchmarks.fits import Bench
from benchmarks.inputs import Input
from benchmarks.rows import ROOT, Row, Timing
from irt_explorer.cli.flags import as_flags

_COMPARE = [sys.executable, "-c", "from irt_explorer.cli import main; main()", "compare"]
_FREE = ("--slopes", "free")
_ENOUGH_SECONDS = 12


def rows(bench: Bench) -> Iterator[Row]:
    for work, input, free in cases(bench):
        yield _row(bench, work, input, *_FREE * free)


def cases(bench: Bench) -> Iterator[tuple[str, Input, bool]]:
    """Yield each report's words, its input, and whether its slopes are free."""
    treatments = "Five treatments, free slopes"
    yield treatments, inputs.international_test(bench.seed), True
    if bench.real:
        pirls, _, big_five = inputs.real_files(bench.real)
        yield treatments, pirls, True
        yield "`pcm` and `mpcm`, five scales, two groups", _by_gender(big_five), False


def _by_gender(whole: Input) -> Input:
    table = whole.table[whole.table["gender"].isin(["female", "male"])]
    return replace(whole, table=table, coding=whole.coding | {"exclude": ["age"], "group": "gender"})


def _row(bench: Bench, work: str, input: Input, *flags: str) -> Row:
    file = bench.pool.folder / "report.csv"
    input.table.to_csv(file, index=False)
    arguments = [str(file), *shlex.split(as_flags(input.coding)), *flags]
    return Row(
        work=work,
        input=input.label,
        seconds=_seconds(ROOT, arguments),
        peers=(Timing(RELEASED, _seconds(bench.released, arguments)),) if bench.released else (),
        targets=("reports",),
    )


def _seconds(checkout: Path, arguments: list[str]) -> float:
    folders = os.pathsep.join(str(checkout.resolve() / name) for name in (".", "app"))
    environment = os.environ | {"PYTHONPATH": folders, "PYTHONDONTWRITEBYTECODE": ""}

    def run() -> float:
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            command = [*_COMPARE, *arguments, "--report", "report.html"]
            subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
            return time.perf_counter() - began

    return median_of(run, _ENOUGH_SECONDS)

"""The command line, as a whole process from its start to its end."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil

from benchmarks import inputs
from benchmarks.clock import median_of
from benchmarks.fits import Bench
from benchmarks.library import LARGE
from benchmarks.rows import ROOT, Row
from irtcore.data.coding.options import Coding
from irtcore.data.coding.storage import coding_to_toml

_COMMAND = [sys.executable, "-c", "from irt_explorer.cli import main; main()"]
EXAMPLES = ROOT / "assets" / "examples"


def peak_bytes(process: psutil.Popen) -> int:
    """Wait for a process. Its memory is sampled, because the kernel's own peak includes its parent's."""
    peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.005)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return peak


def _run(work: str, input: str, *arguments: object) -> Row:
    peak = 0

    def run() -> float:
        nonlocal peak
        began = time.perf_counter()
        environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": ""}
        process = psutil.Popen([*_COMMAND, *map(str, arguments)], stdout=subprocess.DEVNULL, env=environment)
        peak = max(peak, peak_bytes(process))
        return time.perf_counter() - began

    seconds = median_of(run, enough=2)
    return Row(work=work, input=input, seconds=seconds, megabytes=peak / 1e6)


def _coded(folder: Path, file: Path, options: dict[str, object]) -> list[object]:
    coding = folder / f"{file.stem}.toml"
    coding.write_text(coding_to_toml(Coding().replace(**options)), encoding="utf-8")
    return ["compare", file, "--coding", coding]


def commands(bench: Bench, n_persons: int = LARGE) -> Iterator[Row]:
    folder, five = bench.pool.folder, "`compare`, five treatments"
    yield _run("`--help`", "", "--help")
    for name, work in {"booklet_test": five, "questionnaire": "`compare`, `pcm` and `mpcm`"}.items():
        file = EXAMPLES / f"{name}.csv"
        yield _run(work, file.name, "compare", file, "--coding", file.with_suffix(".toml"))
    if bench.real:
        pirls = _coded(folder, bench.real / "pirls.csv", inputs.PIRLS)
        yield _run(five, "pirls.csv", *pirls)
        yield _run(f"{five}, with `--report`", "pirls.csv", *pirls, "--report", folder / "report.html")
        big_five = _coded(folder, bench.real / "big_five.csv", inputs.BIG_FIVE)
        yield _run("`compare`, `mpcm` in six dimensions", "big_five.csv", *big_five, "--models", "mpcm")
    test, file = inputs.booklet_test(n_persons), folder / "booklets.csv"
    test.table.to_csv(file, index=False)
    row = _run(five, test.label, *_coded(folder, file, test.coding))
    yield replace(row, targets=("large-time", "large-memory"))

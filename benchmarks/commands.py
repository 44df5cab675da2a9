"""The command line, as a whole process from its start to its end."""

import os
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import psutil
import tomli_w

from benchmarks import inputs
from benchmarks.clock import median_of
from benchmarks.fits import Bench
from benchmarks.inputs import Input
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


def saved(folder: Path, input: Input, suffix: str = ".csv") -> tuple[Path, Path]:
    """Write the table, and its coding file in the format that release 0.1 reads too."""
    file, coding = folder / f"answers{suffix}", folder / "coding.toml"
    (input.table.to_csv if suffix == ".csv" else input.table.to_parquet)(file, index=False)
    settings = tomllib.loads(coding_to_toml(Coding().replace(**input.coding)))
    coding.write_text(tomli_w.dumps(settings | {"format": 1}), encoding="utf-8")
    return file, coding


def run_compare(work: str, input: str, files: tuple[Path, Path], *flags: object) -> Row:
    return _run(work, input, "compare", files[0], "--coding", files[1], *flags)


def commands(bench: Bench, n_persons: int = LARGE) -> Iterator[Row]:
    folder, five = bench.pool.folder, "`compare`, five treatments"
    yield _run("`--help`", "", "--help")
    for name, work in {"booklet_test": five, "questionnaire": "`compare`, `pcm` and `mpcm`"}.items():
        file = EXAMPLES / f"{name}.csv"
        yield run_compare(work, file.name, (file, file.with_suffix(".toml")))
    if bench.real:
        pirls, _, big_five = inputs.real_files(bench.real)
        yield run_compare(five, "pirls.csv", files := saved(folder, pirls))
        yield run_compare(f"{five}, with `--report`", "pirls.csv", files, "--report", folder / "report.html")
        six = "`compare`, `mpcm` in six dimensions"
        yield run_compare(six, "big_five.csv", saved(folder, big_five), "--models", "mpcm")
    test = inputs.booklet_test(n_persons)
    yield replace(run_compare(five, test.label, saved(folder, test)), targets=("large-time", "large-memory"))

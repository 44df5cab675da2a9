"""The whole analysis of a study as large as PISA, in a process of its own so that its memory can be seen."""

import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace

import psutil

import irtcore
from benchmarks import inputs
from benchmarks.clock import clock
from benchmarks.commands import peak_bytes, run_compare, saved
from benchmarks.fits import Bench
from benchmarks.pages.own_file import timed_on_page
from benchmarks.rows import ROOT, Row

N_PERSONS = 500_000


def rows(bench: Bench, n_persons: int = N_PERSONS) -> Iterator[Row]:
    command = [sys.executable, "-m", "benchmarks.pisa", json.dumps([n_persons, bench.seed, bench.pool.cpu])]
    with psutil.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as process:
        megabytes = peak_bytes(process) / 1e6
        label, reading, fits, errors = json.load(process.stdout)
    yield Row(work="Reading the table", input=label, seconds=reading)
    yield Row(work="Five treatments", input=label, seconds=fits)

    def whole(row: Row) -> Row:
        targets = "pisa-time", "pisa-memory"
        return replace(
            row, input=label, figure=row.seconds / fits, note="Against the fits alone", targets=targets
        )

    work = "Five treatments, with the groups' paired errors"
    yield whole(Row(work=work, seconds=fits + errors, megabytes=megabytes))
    files = saved(bench.pool.folder, inputs.international_study(n_persons, bench.seed), ".parquet")
    yield whole(run_compare("Command: five treatments", label, files))
    yield whole(replace(timed_on_page(files, "Groups"), work="Page: the tab Groups"))


def _analyse(n_persons: int, seed: int, cpu: bool) -> list[str | float]:
    study, now = inputs.international_study(n_persons, seed), clock(cpu)
    began, data, read = now(), study.data, now()
    comparison, fitted = irtcore.compare(data), now()
    if comparison.refused:
        raise RuntimeError(f"Not every treatment was fitted: {comparison.refused}")
    irtcore.compare_groups(comparison)
    return [study.label, read - began, fitted - read, now() - fitted]


if __name__ == "__main__":
    print(json.dumps(_analyse(*json.loads(sys.argv[1]))))

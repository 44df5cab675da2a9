"""The work around a fit: how it grows with groups and items, and the sensitivity curve beside release 0.1."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import irtcore
from benchmarks import inputs
from benchmarks.clock import clock, timed
from benchmarks.fits import Bench, Case
from benchmarks.inputs import Input
from benchmarks.library import FREE
from benchmarks.rows import Row, Timing
from irtcore.comparing.sensitivity import Sensitivity

RELEASED = "Release 0.1"
_RELEASED_LIMIT = 120
_RELEASED_CURVE = """
import json, sys, time
import irtcore, pandas
path, (coding, options, clock) = sys.argv[1], json.loads(sys.argv[2])
data, now = irtcore.read_responses(pandas.read_csv(path), **coding), getattr(time, clock)
sensitivity, began = irtcore.sensitivity, now()
loglik = sensitivity(data, **options).loglik
print(json.dumps([now() - began, loglik.iloc[-1]]))
"""


def rows(bench: Bench) -> Iterator[Row]:
    yield from _groups(bench)
    yield from _items(bench)
    yield from _curves(bench)


def _row(bench: Bench, work: str, input: Input, run: Callable[[irtcore.Responses], object]) -> Row:
    return Row(work=work, input=input.label, seconds=timed(run, lambda: input.data, bench.pool.cpu)[0])


def against(row: Row, other: Row, note: str, target: str) -> Row:
    return replace(row, figure=row.seconds / other.seconds, note=note, targets=(target,))


def _groups(bench: Bench) -> Iterator[Row]:
    few, many = (
        _row(bench, "`compare`, with the groups' errors", inputs.in_groups(n, bench.seed), _compared_groups)
        for n in (4, 80)
    )
    yield few
    yield against(many, few, "Against 4 groups", "groups")


def _compared_groups(data: irtcore.Responses) -> object:
    return irtcore.compare_groups(irtcore.compare(data))


def _items(bench: Bench) -> Iterator[Row]:
    banks = [inputs.sparse_bank(n, bench.seed) for n in (200, 2000)]
    for model, options in {"ignore": FREE, "between": {}, "omission-category": {}}.items():
        fits = []
        for bank in banks:
            fitting = partial(irtcore.fit, bank.data, model, **options)
            seconds, fit = timed(lambda run: run(), lambda fitting=fitting: fitting, bench.pool.cpu)
            fits.append(Row(work=Case(bank, model, options).label, input=bank.label, seconds=seconds))
            yield against(fits[1], fits[0], "Against 200 items", "items") if fits[1:] else fits[0]
            seconds, _ = timed(lambda fit: fit.item_errors, partial(replace, fit), bench.pool.cpu)
            errors = Row(work="Its items' standard errors", input=bank.label, seconds=seconds)
            yield against(errors, fits[-1], "Against the fit", "item-errors")


def _curves(bench: Bench) -> Iterator[Row]:
    cases = [Case(inputs.booklet_test(3000, bench.seed), "mislevy-wu")]
    if bench.real:
        pirls = inputs.real_files(bench.real)[0]
        cases += [Case(pirls, "mislevy-wu"), Case(pirls, "mislevy-wu", FREE)]
    for case in cases:
        seconds, curve = timed(_curve, lambda case=case: case, bench.pool.cpu)
        yield Row(
            work=f"The sensitivity curve of {case.label}",
            input=case.input.label,
            seconds=seconds,
            loglik=float(curve.loglik.iloc[-1]),
            peers=(_released_curve(bench, bench.released, case),) if bench.released else (),
            targets=("sensitivity",),
        )
        if len(curve.means.columns) > 1:
            now = clock(bench.pool.cpu)
            began = now()
            _ = curve.on_scale().tipping_points
            yield Row(
                work="Its standard errors and tipping points", input=case.input.label, seconds=now() - began
            )


def _curve(case: Case) -> Sensitivity:
    curve = irtcore.sensitivity(case.input.data, **case.options)
    _ = curve.loglik  # It is computed when first asked for, and the release's time includes it.
    return curve


def _released_curve(bench: Bench, checkout: Path, case: Case) -> Timing:
    path, limit = bench.pool.folder / "curve.csv", _RELEASED_LIMIT * bench.patience
    case.input.table.to_csv(path, index=False)
    given = json.dumps([case.input.coding, case.options, clock(bench.pool.cpu).__name__])
    try:
        done = subprocess.run(
            [sys.executable, "-c", _RELEASED_CURVE, path, given],
            env=os.environ | {"PYTHONPATH": str(checkout.resolve())},
            cwd=checkout,
            stdout=subprocess.PIPE,
            timeout=limit,
            check=True,
        )
    except subprocess.TimeoutExpired:
        return Timing(RELEASED, error=f"It took over {limit:g} s. Raise --patience.")
    seconds, loglik = json.loads(done.stdout)
    return Timing(RELEASED, seconds, loglik=loglik)

"""One sample of a study, analysed by every model. This is what a worker runs."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from irtcore.cancelling import cancellable, checkpoint
from irtcore.comparing.comparison import keeping_items_of
from irtcore.engine.threads import numerics
from irtcore.errors import Cancelled, DataError
from irtcore.fitting.fit import Fit
from irtcore.fitting.fitting import fit
from irtcore.results.recovery import recovery
from irtcore.study.analysis import Analysis, Estimate, check_name
from irtcore.study.columns import FIT_COLUMNS, MAX_MESSAGE, factor_column
from irtcore.study.design import Study
from irtcore.study.parts import encode_part

_WATCH_SECONDS = 0.25
"""How often a worker asks whether its work is still wanted. On a cluster that takes a message."""


class TooSlow(DataError):
    """A sample took longer than the caller allows. That depends on the machine, so it is no failed fit."""


@dataclass(frozen=True)
class SampleBatch:
    samples: range
    part: bytes
    """The fits, as they are stored."""
    seconds: float


@numerics  # One thread for the measures too, since the order of a threaded sum changes the last digits.
def run_batch(
    study: Study, samples: range, time_limit: float | None = None, abandoned: Callable[[], bool] | None = None
) -> SampleBatch:
    """Analyse a run of samples, each within `time_limit` seconds of processor time, until `abandoned`."""
    started = time.perf_counter()
    rows = []
    with cancellable(_watch(abandoned)):
        for sample in samples:
            with cancellable(_deadline(time_limit)):
                checkpoint()
                rows += _replicate(study, sample)
    return SampleBatch(samples, encode_part(rows), time.perf_counter() - started)


def analyse(study: Study, analysis: Analysis, sample: Any, done: dict[str, Any] | None = None) -> Any:
    """Return the Fit, or whatever the user's estimator returns. `done` keeps this sample's results."""
    done, options = {} if done is None else done, study.options_of(analysis)
    anchor = None if study.anchor is analysis else study.anchor
    key = (
        analysis.label
        if callable(analysis.model)
        else repr((analysis.model, analysis.options, anchor is None))
    )
    if key not in done:
        if callable(analysis.model):
            done[key] = analysis.model(sample, **options)
        else:
            if anchor is not None:
                options = keeping_items_of(analyse(study, anchor, sample, done), options)
            done[key] = fit(sample, analysis.model, **options)
    return done[key]


def _replicate(study: Study, number: int) -> list[dict[str, Any]]:
    replication, position = divmod(number, study.n_conditions)
    condition = study.condition(position)
    seed = study.seed_of(condition, replication)
    rows = []
    sample = None
    fits: dict[str, Any] = {}
    for analysis in study.analyses:
        if not analysis.applies(condition):
            continue
        started = time.thread_time()
        try:
            if sample is None:
                sample = study.simulate(condition, seed)
            outcome = _judge(study, analysis, sample, analyse(study, analysis, sample, fits))
        except (TooSlow, Cancelled):
            raise
        except Exception as error:  # Whatever went wrong is this fit's result, and is kept with its seed.
            outcome = {"status": "failed", "message": f"Raised {type(error).__name__}: {error}"}
        outcome["message"] = outcome["message"][:MAX_MESSAGE].encode(errors="replace").decode()
        place = {"condition": position, "replication": replication, "seed": seed, "model": analysis.label}
        rows.append({**place, "cpu_seconds": time.thread_time() - started, **outcome})
    return rows


def _judge(study: Study, analysis: Analysis, sample: Any, result: Any) -> dict[str, Any]:
    measures: dict[str, Any]
    if isinstance(result, Fit):
        marks: dict[str, Any] = {"pass_points": study.pass_points, "pass_best": study.pass_best}
        measures = recovery(sample, result, analysis.score, intervals=study.intervals, **marks)
        if "gap_bias" in measures:
            measures["gap_rmse"] = abs(measures["gap_bias"])
        measures["at_boundary"] = float(result.at_boundary)
        converged, message = result.converged, " ".join(["Notes:", *result.notes])
    else:
        measures = _own_measures(study, result)
        converged, message = bool(measures.pop("converged", True)), "The estimator did not converge."
    if study.measure is not None:
        measures.update(_own_measures(study, study.measure(sample, result)))
    return {
        "status": "converged" if converged else "unconverged",
        "message": "" if converged else message,
        **measures,
    }


def _own_measures(study: Study, returned: Any) -> dict[str, float]:
    if not isinstance(returned, Mapping):
        raise DataError(
            f"The function returned {type(returned).__name__}, not a dictionary of measures by name."
        )
    measures = {}
    for name, value in returned.items():
        check_name(name, "a measure")
        if isinstance(value, Estimate):
            measures.update({f"{name}_{measure}": number for measure, number in value.measures().items()})
        else:
            measures[name] = float(value)
    for name in measures.keys() & {*FIT_COLUMNS, *map(factor_column, study.factors)}:
        raise DataError(f"A measure cannot be called {name!r}: the results have a column of that name.")
    return measures


def _watch(abandoned: Callable[[], bool] | None) -> Callable[[], None]:
    due = 0.0

    def check() -> None:
        nonlocal due
        if abandoned is not None and time.monotonic() > due:
            if abandoned():
                raise Cancelled
            due = time.monotonic() + _WATCH_SECONDS

    return check


def _deadline(limit: float | None) -> Callable[[], None]:
    end = math.inf if limit is None else time.thread_time() + limit

    def check() -> None:
        if time.thread_time() > end:
            raise TooSlow(
                f"One sample took over {limit:g} seconds. Choose fewer or simpler models, or run the study "
                "from the command line."
            )

    return check

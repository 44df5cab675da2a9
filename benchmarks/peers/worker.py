"""Times PyPI's mirt and theta-irt, by the protocol of worker.R. Like ours, fits omit standard errors."""

import json
import signal
import sys
from collections.abc import Callable
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any

import mirt
import numpy as np
from mirt.estimation.priors import BetaPrior

from benchmarks.clock import clock

_METHODS = {"eap": "EAP", "map": "MAP", "ml": "ML", "wml": "WLE"}


class Stopped(BaseException):
    pass


def _stop(*_: object) -> None:
    raise Stopped


@lru_cache(1)
def _arguments(stem: str) -> dict[str, Any]:
    problem = json.loads(Path(f"{stem}.json").read_text())
    loadings, equal = np.array(problem["loadings"]), not np.any(problem["free"])
    cells = np.fromfile(f"{stem}.bin", "<f4").reshape(len(loadings), -1).T
    answers = np.ascontiguousarray(np.nan_to_num(cells, nan=-1), int)
    model = "NRM" if problem["family"] == "nominal" else "2PL" if answers.max() == 1 else "GPCM"
    if problem["family"] == "graded":
        return {"data": answers, "model": "GRM"}
    if "guessing" in problem:
        return {"data": answers, "model": "3PL", "priors": {"guessing": BetaPrior(5, 17)}}
    items = {d: ", ".join(map(str, 1 + np.flatnonzero(column))) for d, column in enumerate(loadings.T, 1)}
    lines = [f"F{d} = {members}" for d, members in items.items()]
    if len(items) > 1:
        lines.append("COV = " + ", ".join(f"F{d}*F{e}" for d, e in combinations(items, 2)))
    if equal:  # Its 1PL and PCM fix the variance as well. A common slope is the model with a free variance.
        lines.append("CONSTRAIN = " + ", ".join(f"({members}, a{d})" for d, members in items.items()))
    return {"data": answers, "model": model, "spec": "\n".join(lines) if len(lines) > 1 else None}


def _fit(stem: str, errors: bool = False) -> Any:
    return mirt.fit_mirt(**_arguments(stem), compute_standard_errors=errors)


_held_fit = lru_cache(1)(_fit)


@lru_cache(1)
def _theta_fit(stem: str) -> Callable[[], float]:
    """Return a function that fits and scores. It has run once, so that no time includes its compiling."""
    import theta

    arguments = _arguments(stem)
    answers = np.where(arguments["data"] < 0, np.nan, arguments["data"])

    def fit_and_score() -> float:
        fit = theta.fit(answers, arguments["model"], priors=theta.Priors(c_a=5, c_b=17))
        np.asarray(fit.score(answers))
        return float(fit.loglik)

    fit_and_score()
    return fit_and_score


def run(peer: str, problem: str, work: str, limit: float, cpu: bool) -> dict[str, object]:
    by_theta = _theta_fit(problem) if peer == "theta-irt" else None
    answers, now = _arguments(problem)["data"], clock(cpu)
    fit = None if work == "fit" else _held_fit(problem)
    timer = signal.ITIMER_PROF if cpu else signal.ITIMER_REAL
    if work == "errors":  # They come only with a fit, whose time is taken off.
        began = now()
        _fit(problem)
        without = now() - began
        _fit(problem, errors=True)
        return {"seconds": max(now() - began - 2 * without, 0)}
    print("\nreply began", flush=True)
    began = now()
    signal.setitimer(timer, limit)
    try:
        if by_theta:
            return {"loglik": by_theta(), "seconds": now() - began}
        if work == "fit":
            fit = _fit(problem)
        if work == "plausible":
            mirt.generate_plausible_values(fit, answers, 5)
        else:
            mirt.fscores(fit, answers, _METHODS.get(work, "EAP"))
    finally:
        signal.setitimer(timer, 0)
    return {"seconds": now() - began, "loglik": float(fit.log_likelihood) if work == "fit" else None}


if __name__ == "__main__":
    signal.signal(signal.SIGALRM, _stop)
    signal.signal(signal.SIGPROF, _stop)
    for line in sys.stdin:
        try:
            reply = run(**json.loads(line))
        except Stopped:
            reply = {"stopped": True}
        except Exception as error:
            reply = {"error": str(error)}
        print("\nreply", json.dumps(reply), flush=True)

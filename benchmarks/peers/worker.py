"""Times PyPI's mirt, by the protocol of worker.R. Its fits leave out the standard errors, as ours do."""

import json
import signal
import sys
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Any

import mirt
import numpy as np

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


def run(problem: str, work: str, limit: float, cpu: bool, **_: object) -> dict[str, object]:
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

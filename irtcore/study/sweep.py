"""A study of one input of a design, with everything else held where it is."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from irtcore.errors import DataError
from irtcore.study.analysis import Analysis
from irtcore.study.design import GENERATORS, Study


def spread_levels(design: Any, name: str, n_levels: int = 7) -> list[float]:
    """Return steps of an input's slider, spread evenly over those that the rest of the design allows."""
    described = design.inputs()[name]
    low, high = described.slider
    steps = np.linspace(low, high, round((high - low) / described.step) + 1).round(6).tolist()
    allowed = [int(step) if described.integer else step for step in steps if _allows(design, name, step)]
    if not allowed:
        raise DataError(f"No value of “{described.label}” is possible with the other settings.")
    return [allowed[at] for at in np.unique(np.linspace(0, len(allowed) - 1, n_levels).round().astype(int))]


def sweep_study(
    design: Any,
    name: str,
    models: Sequence[str],
    options: Mapping[str, Any] | None = None,
    *,
    score: str = "eap",
    replications: int = 10,
    seed: int = 1,
    pass_points: float | None = None,
    pass_best: float | None = None,
) -> Study:
    """Return the study that varies one input of a MissingDesign or StyleDesign over its slider's range."""
    return Study(
        design=next(kind for kind, generator in GENERATORS.items() if isinstance(design, generator.design)),
        models=[Analysis(model, score=score) for model in models],
        factors={name: spread_levels(design, name)},
        settings=design.changes(),
        options=options or {},
        replications=replications,
        seed=seed,
        pass_points=pass_points,
        pass_best=pass_best,
    )


def has_effect(design: Any, name: str) -> bool:
    """Say whether the samples of a design, or their groups or covariates, change along an input's slider."""
    samples = (design.replace(**{name: level}).simulate().responses for level in spread_levels(design, name))
    first = next(samples)
    return any(
        not np.array_equal(getattr(first, part), getattr(other, part))
        for other in samples
        for part in ("values", "groups", "covariates")
    )


def _allows(design: Any, name: str, value: float) -> bool:
    try:
        design.replace(**{name: value})
    except DataError:
        return False
    return True

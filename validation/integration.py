"""Whether fits of messy data agree with plain integration."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

import irtcore
from tests.engine.messy import IN_TWO_DIMENSIONS, KINDS, messy_case
from tests.engine.quadrature import SAMPLED_TOLERANCES, TOLERANCES, Errors, errors_of
from validation.markdown import document, number, table

SEEDS = range(2, 7)
N_PERSONS_SAMPLED = 120
N_DRAWS = 4096
SCALES_OF_SAMPLED = {
    "between": 2,
    "mislevy-wu": 2,
    "mpcm": 2,
    "irtree": 2,
    "gpcm": 4,
    "random-threshold": 1,
    "generalized-random-threshold": 1,
    "category-preference": 2,
}


class Trial(NamedTuple):
    label: str
    errors: Errors
    refined: bool
    warned: bool


def trial(name: str, seed: int, **size: int) -> Trial:
    kinds, data, options = messy_case(irtcore.CATALOGUE[name], seed, **size)
    fit = irtcore.fit(data, name, **options)
    plan = fit.estimate.likelihood.plan
    return Trial(
        f"`{name}` on seed {seed} ({', '.join(sorted(kinds))})",
        errors_of(fit, N_DRAWS),
        bool(plan.rungs.any() or plan.fineness.any() or plan.allowance.any()),
        not fit.converged or fit.at_boundary or fit.estimate.doubts is not None,
    )


def section() -> str:
    dense = [trial(name, seed) for seed in SEEDS for name in IN_TWO_DIMENSIONS]
    sampled = [
        trial(name, 0, n_scales=n_scales, n_persons=N_PERSONS_SAMPLED)
        for name, n_scales in SCALES_OF_SAMPLED.items()
    ]
    return written(dense, sampled)


def written(dense: Sequence[Trial], sampled: Sequence[Trial]) -> str:
    rows, misses = [], []
    for title, trials, limits in (("One or two", dense, TOLERANCES), ("More", sampled, SAMPLED_TOLERANCES)):
        beyond = [each for each in trials if not np.less(each.errors, limits).all()]
        largest = np.max([each.errors for each in trials], axis=0)
        counts = (len(trials), sum(each.refined for each in trials), len(trials) - len(beyond))
        cells = [f"{number(error, 4)} ({limit})" for error, limit in zip(largest, limits, strict=True)]
        rows.append([title, *map(str, counts), *cells])
        misses += [
            f"- **Missed:** {each.label}, by {', '.join(number(error) for error in each.errors)}. "
            + ("The fit has a note that warns of it." if each.warned else "The fit has no warning.")
            for each in beyond
        ]
    headings = ["Dimensions", "Fits", "Refined", "Within all", "Log-likelihood", "Parameter", "EAP", "Its SE"]
    return document(
        "## Integration on messy data",
        f"Each sample has three of these kinds of mess: {', '.join(KINDS)}. Every model with one or two "
        f"dimensions is fitted to {len(SEEDS)} samples of 200 persons, and set beside a wide, dense grid. "
        f"{len(sampled)} models with more dimensions are fitted to {N_PERSONS_SAMPLED} persons, and set "
        f"beside {N_DRAWS:,} importance draws for each person, whose noise is part of the difference. The "
        "right parameters are one Newton step away, by the gradient of that plain integration. The "
        "difference in a parameter whose standard error is over 0.5 is divided by twice that error, and the "
        "difference in an EAP's standard error is relative. The table gives the largest difference in any "
        "fit, and in brackets the tolerance.",
        table(headings, rows),
        "\n".join(misses),
    )

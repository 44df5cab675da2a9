"""The next finer plan for the persons whose integrals are not good enough.

A person at the edge of a grid gets nodes of their own. If other persons fail on a grid, it becomes finer.
A person on centred nodes goes up one rung, and a population takes a grid once that is the cheaper way.
"""

from dataclasses import replace

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.centred import centred_cost
from irtcore.engine.integrals import Integrals
from irtcore.engine.likelihood import GRID_PREFERENCE, Likelihood, Plan
from irtcore.engine.parameters import Values
from irtcore.engine.rules import N_RUNGS

_FAR = 3.5
"""In prior SDs."""
_BUDGET = 1e9
"""The nanoseconds that an evaluation may always take."""
_MOST_PER_PERSON = 6e7
"""It bounds the memory, since a person's nodes are all evaluated at once."""
_MOST_GROWTH = 8.0
"""Larger data may take this many times what the lowest centred rule would."""
_HEADROOM = 2.0
"""A grid is kept while the climb makes it this much more costly."""
_FINEST_GRID = 10


def refine(likelihood: Likelihood, values: Values, found: Integrals, failing: Ints) -> tuple[Plan, Bools]:
    """Return the new plan, and the columns that it integrates otherwise: none if it would cost too much.

    `failing` holds columns, the most urgent first.
    """
    plan, structure = likelihood.plan, likelihood.structure
    rungs, fineness, allowance = plan.rungs.copy(), plan.fineness.copy(), plan.allowance.copy()
    gridless, regridded = set(plan.gridless), np.zeros(len(rungs), bool)
    costs = np.array([centred_cost(structure, rung) for rung in range(min(rungs.max() + 3, N_RUNGS))])
    for population, span in enumerate(likelihood.spans):
        own = failing[(failing >= span.start) & (failing < span.stop)]
        if not len(own):
            continue
        n_columns, has_grid = span.stop - span.start, population not in gridless
        budget = n_columns * max(_BUDGET / len(rungs), _MOST_GROWTH * costs[0])
        shared = (rungs[own] == 0) & has_grid
        if has_grid:
            shared &= _distances(likelihood, values, found, population)[own - span.start] < _FAR

        # The top rung only checks the one below it.
        rising = own[~shared & (rungs[own] < N_RUNGS - 2)]
        rising = rising[costs[rungs[rising] + 2] < _MOST_PER_PERSON]
        spent = costs[rungs[span]] @ ((rungs[span] > 0) | (not has_grid))
        totals = spent + np.cumsum(costs[rungs[rising] + 1] - costs[rungs[rising]])
        rungs[rising[totals <= budget]] += 1

        if has_grid and not (shared.any() and fineness[population] < _FINEST_GRID):
            continue
        # Where a grid has failed, the low rungs would fail too.
        rival = (
            n_columns * costs[2] if has_grid else totals.max(initial=spent) + (costs[2] - costs[1]) * len(own)
        )
        trial = Plan(
            rungs, fineness + has_grid, np.full_like(allowance, min(GRID_PREFERENCE * rival, budget))
        )
        grids = likelihood.fork(plan=trial).plan_grids(values, population)
        if grids is not None:
            fineness[population] += has_grid
            allowance[population] = _HEADROOM * max(grid.cost for grid in grids)
            gridless.discard(population)
            if not has_grid:
                rungs[span] = 0
            regridded[span] = rungs[span] == 0
        elif has_grid and rival < budget:
            fineness[population] += 1
            gridless.add(population)
            regridded[span] = rungs[span] == 0
    plan = replace(plan, rungs=rungs, fineness=fineness, allowance=allowance, gridless=frozenset(gridless))
    return plan, regridded | (rungs != likelihood.plan.rungs)


def _distances(likelihood: Likelihood, values: Values, found: Integrals, population: int) -> Floats:
    """Return the root mean square distance of each posterior from its prior's mean, in prior SDs."""
    span, covariates = likelihood.spans[population], likelihood.tally.covariates[population]
    offsets = found.means[..., span] - values.means[population, ..., None]
    offsets -= values.regression[population] @ covariates
    precisions = np.linalg.pinv(values.covariances[population], rcond=1e-8, hermitian=True)
    squares = np.einsum("cdn,cde,cen->cn", offsets, precisions, offsets)
    squares += np.einsum("cde,cden->cn", precisions, found.covariances[..., span])
    return np.sqrt((found.class_probabilities[:, span] * squares).sum(axis=0))

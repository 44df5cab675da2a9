"""Sampling errors of any functions of the estimates, from the full observed information H.

A function with gradient t has the variance tᵀH⁻¹t, and a person with score s moves it by sᵀH⁻¹t. Products
with H are differences of the analytic gradient. H⁻¹t is sought in a subspace that grows until it is found,
so a few group means cost a few dozen evaluations however many items there are.
"""

from collections.abc import Iterator

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.estimation import Maximum
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.scaling import Scaling
from irtcore.engine.structure import Observations
from irtcore.engine.threads import numerics

_STEP = 5e-3
"""In approximate standard errors."""
_RESIDUAL = 2e-3
_LEAST_CURVATURE = 1e-4
"""Relative to the approximate information. The likelihood is flat along the latent scale's origin and unit,
but what is reported does not depend on those; anything else that is this flat gets a huge error."""


@numerics
def solve_information(estimate: Maximum, targets: Floats) -> Floats:
    """Return H⁻¹ · targets: (parameter, target) -> (parameter, target)."""
    likelihood, free = estimate.likelihood.fork(frozen=True), estimate.free
    scaling = Scaling(likelihood.structure, likelihood.tally, likelihood.probe)
    gradient = likelihood.value_and_gradient(free)[1]

    wanted = scaling.root(targets, transposed=True)
    lengths = np.linalg.norm(wanted, axis=0) + 1e-300
    wanted /= lengths
    basis = images = np.empty((len(free), 0))
    solution, residual = np.empty((0, targets.shape[1])), wanted
    while True:
        vectors, sizes, _ = np.linalg.svd(residual - basis @ (basis.T @ residual), full_matrices=False)
        new = vectors[:, sizes > _RESIDUAL][:, : len(free) - basis.shape[1]]
        if not new.size:
            return scaling.root(basis @ solution) * lengths
        new = np.linalg.qr(new - basis @ (basis.T @ new))[0]
        moved = [likelihood.value_and_gradient(free + _STEP * step)[1] for step in scaling.root(new).T]
        basis = np.hstack([basis, new])
        images = np.hstack([images, scaling.root((gradient - np.array(moved)).T / _STEP, transposed=True)])
        curvatures, axes = np.linalg.eigh((basis.T @ images + images.T @ basis) / 2)
        solution = (axes / np.maximum(abs(curvatures), _LEAST_CURVATURE)) @ (axes.T @ basis.T @ wanted)
        residual = wanted - images @ solution


def influences(
    estimate: Maximum, observations: Observations, targets: Floats, solved: Floats
) -> Iterator[Floats]:
    """Yield, for each target, how much one more unit of each person's weight would move it.

    `solved` is `solve_information(estimate, targets)`.
    """
    free = estimate.free
    likelihood = numerics(Likelihood)(estimate.likelihood.structure, observations, free, merge=False).fork(
        frozen=True
    )
    person_values = numerics(likelihood.person_values)
    at_estimate = person_values(free)
    for target, direction in zip(targets.T, solved.T, strict=True):
        if (variance := target @ direction) > 0:
            step = min(_STEP / np.sqrt(variance), _STEP / abs(direction).max())
            yield (person_values(free + step * direction) - at_estimate) / step
        else:
            yield np.zeros_like(at_estimate)

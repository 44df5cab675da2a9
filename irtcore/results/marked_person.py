"""The estimate that one person can expect under a fit, over all the ways in which their test could go."""

from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from irtcore.arrays import Floats
from irtcore.data.responses import NOT_ADMINISTERED, OMITTED, Responses
from irtcore.docstrings import lists_fields
from irtcore.errors import DataError
from irtcore.results.recovery import finite_scores, unit
from irtcore.simulation.missing import MissingDesign

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit

__all__ = ["expected_estimate"]

_N_SITTINGS = 256


@lists_fields
@dataclass(frozen=True)
class ExpectedEstimate:
    """What `expected_estimate` returns."""

    mean: float
    """The mean of the person's estimates."""
    sd: float
    """Their SD."""
    response_rate: float
    """The share of the items that the person can expect to answer."""


def expected_estimate(
    design: MissingDesign, fit: "Fit", ability: float, shift: float = 0.0, method: str = "eap"
) -> ExpectedEstimate:
    """Return the mean and SD of the estimates that one person of the first group would get under a `fit`.

    The person has this `ability`, and the propensity to answer that is usual at that ability, plus `shift`.
    They sit the test many times, and each sitting is scored by `method` with the fit's parameters. The
    sittings' random numbers are fixed and stratified (a Latin hypercube), so the mean is accurate and moves
    smoothly with every input.

    >>> expected_estimate(design, fit, ability=0, shift=-1)
    """
    if not np.isfinite([ability, shift]).all():
        raise DataError("The person's ability and shift must be finite numbers.")
    sittings, process = _sittings(design, float(ability), float(shift)), design.process
    estimates = finite_scores(fit, method, data=sittings)[fit.abilities[0]].to_numpy(float)
    estimates = estimates[np.isfinite(estimates)]
    estimates /= unit(process.item_table, process.sds[0, 0], fit, process.abilities[0])
    rate = float((sittings.values >= 0).sum() / (sittings.values != NOT_ADMINISTERED).sum())
    if not estimates.size:
        return ExpectedEstimate(np.nan, np.nan, rate)
    return ExpectedEstimate(float(estimates.mean()), float(estimates.std()), rate)


@cache
def _stratified(row: int) -> Floats:
    return (np.random.default_rng(row).permutation(_N_SITTINGS) + 0.5) / _N_SITTINGS


def _sittings(design: MissingDesign, ability: float, shift: float) -> Responses:
    process = design.process
    uniforms = np.array([_stratified(row) for row in range(3 + 2 * design.n_items)])
    standard = np.full(_N_SITTINGS, ability / process.sds[0, 0])
    latent = process.sds[:, :1] * process.root[:, :1] * standard
    latent[len(process.abilities) :] += shift
    complete, omitted = process.answer(latent, (uniforms[3::2], uniforms[4::2]), slice(None))
    values = np.where(omitted, OMITTED, complete).T.copy()
    members = np.zeros(_N_SITTINGS, int)
    speed, covariate = process.background(standard, ndtri(uniforms[:2]), members)
    process.administer(values, speed, covariate, uniforms[2])
    return process.responses(values, complete.T.copy(), members, covariate)

"""Whether two fits' likelihoods compare, and the test of one that is nested in the other."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import chdtrc

from irtcore.data.responses import NOT_REACHED, OMITTED
from irtcore.docstrings import lists_fields
from irtcore.errors import ModelError

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit

_SLACK = 0.1
"""How far the larger model's log-likelihood may fall short, through the error of integration."""


@lists_fields
@dataclass(frozen=True, repr=False)
class LikelihoodRatio:
    """What `likelihood_ratio` returns."""

    smaller: str
    """The model with fewer parameters."""
    larger: str
    """The model that contains it."""
    statistic: float
    """Twice the difference in log-likelihood."""
    df: int
    """The difference in the number of parameters."""
    p: float
    """From the χ² distribution; NaN where that does not hold."""
    notes: tuple[str, ...] = ()
    """Why p is approximate or missing, if it is."""

    def __repr__(self) -> str:
        p = "" if np.isnan(self.p) else f", p = {self.p:.3g}"
        result = f"{self.larger} against {self.smaller}: χ² = {self.statistic:.2f} on {self.df} df{p}."
        return " ".join([result, *self.notes])


def same_data(first: "Fit", second: "Fit") -> bool:
    """Return whether the persons, weights, items and answers agree, and what became of missing answers."""
    one, other, values = first.specification, second.specification, first.data.values
    if one.items != other.items or not (
        values is second.data.values or np.array_equal(values, second.data.values)
    ):
        return False
    treated = zip((OMITTED, NOT_REACHED), one.missing_as, other.missing_as, strict=True)
    return (
        not any(mine != theirs and (values == code).any() for code, mine, theirs in treated)
        and np.allclose(one.observations.weights, other.observations.weights)
        and (
            one.observations.credit is None
            or np.array_equal(first.options.get("credit", 0.5), second.options.get("credit", 0.5))
        )
    )


def likelihood_ratio(first: "Fit", second: "Fit") -> LikelihoodRatio:
    """Test a fit against one that contains it. `first` and `second` may be given in either order.

    The test is refused for fits of different data, such as two treatments that score omissions differently,
    and under sampling weights, clusters or fractional credit. It is also refused where the fits show that
    they are not nested. Beyond that, you must know that one model is a special case of the other. If the
    larger model has more dimensions, p is only approximate. If it has more classes, there is none.

    >>> test = irtcore.likelihood_ratio(styles["pcm"], styles["mpcm"])
    >>> test.statistic, test.df, test.p
    """
    smaller, larger = sorted((first, second), key=lambda fit: fit.n_parameters)
    names = f"{smaller.model.name} and {larger.model.name}"
    if not same_data(smaller, larger):
        raise ModelError(
            f"The likelihoods of {names} are of different data: their persons or items differ, or what "
            "they make of missing answers. Compare their estimates instead."
        )
    if smaller.specification.is_pseudo_likelihood or smaller.data.clusters is not None:
        raise ModelError(
            "Under sampling weights, clusters or fractional credit, a likelihood ratio is not distributed "
            "as χ². Judge the added parameters by their standard errors."
        )
    if not (smaller.converged and larger.converged):
        raise ModelError(f"One of {names} did not converge, so its likelihood is not the maximum.")
    if reason := _against_nesting(smaller, larger):
        raise ModelError(f"{names} are not nested, since {reason}. Compare them by AIC or BIC.")

    statistic = max(2 * (larger.loglik - smaller.loglik), 0.0)
    df, notes = larger.n_parameters - smaller.n_parameters, []
    p = float(chdtrc(df, statistic))
    if larger.specification.structure.n_classes > smaller.specification.structure.n_classes:
        p = np.nan
        notes.append("The χ² distribution does not hold for a number of classes. Compare the BICs.")
    elif larger.specification.structure.guessing_prior:
        notes.append(
            "Estimated guessing has a prior, so its fit is not the likelihood's maximum, and a guessing of 0 "
            "lies on the boundary. So p is only approximate."
        )
    elif len(larger.dimensions) > len(smaller.dimensions):
        notes.append(
            "The smaller model lies on the boundary of the larger, with a variance of 0 or a correlation of "
            "1, so p is only approximate."
        )
    return LikelihoodRatio(smaller.model.name, larger.model.name, statistic, df, p, tuple(notes))


def _against_nesting(smaller: "Fit", larger: "Fit") -> str | None:
    less, more = smaller.specification, larger.specification
    reasons = {
        "they have the same number of parameters": smaller.n_parameters == larger.n_parameters,
        "their items have different forms": smaller.model.item_form != larger.model.item_form,
        "only the smaller has guessing": not set(less.structure.guessed) <= set(more.structure.guessed),
        "only the smaller has free slopes": (
            "sd" in smaller.units.values() and set(larger.units.values()) == {"slopes"}
        ),
        "the smaller has more dimensions, classes or groups": (
            less.structure.n_dimensions > more.structure.n_dimensions
            or less.structure.n_classes > more.structure.n_classes
            or len(less.groups) > len(more.groups)
        ),
        "the smaller has the higher likelihood": smaller.loglik > larger.loglik + _SLACK,
    }
    return next((reason for reason, holds in reasons.items() if holds), None)

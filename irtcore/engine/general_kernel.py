"""The general kernel: a table of log probabilities, which the persons' response indicators multiply.

It fills rows of the same table of costs as the structured kernel, so the integrators know of neither. An
item's own row holds −log P(its first category), and counts for everyone who has the item. Each further
category has a row with minus its log odds against the first, which counts for those who chose it.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.forms import Form

_LARGEST_LOGIT = 300.0


class GeneralCosts:
    def __init__(self, form: Form, coefficients: Floats, features: Floats, table: Floats) -> None:
        """Write the form's rows of `table`. The arguments are as in `Form.at`."""
        self._form, self._link = form, form.at(coefficients, features)
        slopes = form.contrasts @ coefficients[form.items, :, :-1]
        self._slopes = np.asarray(slopes.reshape(-1, len(features)), features.dtype)
        logs = self._link.log_probabilities()
        table[form.items] = -logs[:, 0]
        further = table[form.rows[0, 1] : form.rows[-1, -1] + 1].reshape(logs[:, 1:].shape)
        np.subtract(logs[:, :1], logs[:, 1:], out=further)

    def pull(self, counts: Floats) -> Floats:
        """Differentiate −Σ_row counts · table: return the gradient by the features, (dimension, point)."""
        by_predictors = self._link.gradient(self._form.outcome_counts(counts))
        self._by_predictors = by_predictors.reshape(len(self._slopes), -1)
        return self._slopes.T @ self._by_predictors

    def add_gradient(
        self, weighted: Floats, weights: Floats, by_slopes: Floats, by_intercepts: Floats
    ) -> None:
        """After `pull`, add the gradient. `weighted` (point, dimension) is the features times `weights`."""
        form, sums = self._form, self._by_predictors @ np.column_stack([weighted, weights])
        by_logits = form.contrasts.mT @ sums.reshape(*form.contrasts.shape[:2], -1)
        by_slopes[form.items] += by_logits[..., :-1]
        by_intercepts[form.items] += by_logits[..., -1]


class ChosenCosts:
    """The same for graded items with parallel curves, at points that each belong to one person.

    Only that person's category is then needed, and the item's own row holds its whole cost. With x the slopes
    times the features, and c ≥ d the intercepts of the curves on either side of the category,

        1 / P = (1 + exp(−x − c)) · (1 + exp(x + d)) / (1 − exp(d − c))
    """

    def __init__(
        self, form: Form, coefficients: Floats, features: Floats, table: Floats, mask: Floats
    ) -> None:
        """`mask` is (row, person), and the persons repeat along the points."""
        self._form, self._counts, dtype = form, form.outcome_counts(mask), features.dtype
        own = form.contrasts @ coefficients[form.items]
        self._slopes, intercepts = np.asarray(own[:, 0, :-1], dtype), own[..., -1]
        self._gaps = -np.diff(intercepts)
        by_outcome = np.zeros((len(own), 3, form.rows.shape[1]))
        by_outcome[:, 0, 1:], by_outcome[:, 1, :-1] = np.exp(-intercepts), np.exp(intercepts)
        by_outcome[:, 2, 1:-1] = np.log(-np.expm1(-self._gaps))
        below, above, log_width = np.asarray(by_outcome @ self._counts, dtype).swapaxes(0, 1)[:, :, None]

        odds = (self._slopes @ features).reshape(len(own), -1, mask.shape[1])
        np.exp(np.clip(odds, -_LARGEST_LOGIT, _LARGEST_LOGIT, out=odds), out=odds)
        self._lower, self._upper = below / odds, np.multiply(odds, above, out=odds)
        self._lower += 1
        self._upper += 1
        costs = self._lower * self._upper
        np.log(costs, out=costs)
        costs -= log_width
        table[form.items] = costs.reshape(len(own), -1)

    def pull(self, counts: Floats) -> Floats:
        """From here on `_lower` is P(X ≥ k), and `_upper` is P(X ≤ k)."""
        np.reciprocal(self._lower, out=self._lower)
        np.reciprocal(self._upper, out=self._upper)
        self._by_logit = (self._upper - self._lower).reshape(len(self._slopes), -1)
        return self._slopes.T @ self._by_logit

    def add_gradient(
        self, weighted: Floats, weights: Floats, by_slopes: Floats, by_intercepts: Floats
    ) -> None:
        form, counts, by_node = self._form, self._counts, weights.reshape(self._lower.shape[1:])
        totals = counts @ by_node.sum(axis=0, dtype=float)
        lower, upper = (
            totals - np.matvec(counts, np.einsum("iqn,qn->in", each, by_node))
            for each in (self._lower, self._upper)
        )
        by_gaps = np.pad(totals[:, 1:-1] / np.expm1(self._gaps), [(0, 0), (1, 1)])
        by_intercepts[form.items] += np.vecmat(
            lower[:, 1:] - upper[:, :-1] + np.diff(by_gaps), form.contrasts
        )
        # The curves' slopes are the same parameters, so the first can take the whole gradient.
        by_slopes[form.items] += form.contrasts[:, 0, :, None] * (self._by_logit @ weighted)[:, None]

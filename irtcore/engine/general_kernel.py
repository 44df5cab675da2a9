"""The general kernel: a table of log probabilities, which the persons' response indicators multiply.

It fills rows of the same table of costs as the structured kernel, so the integrators know of neither. An
item's own row holds −log P(its first category), and counts for everyone who has the item. Each further
category has a row with minus its log odds against the first, which counts for those who chose it.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.forms import Form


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

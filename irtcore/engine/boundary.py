"""Moving estimates off the boundary of the covariances.

The gradient by a covariance's root vanishes where the covariance is singular, whether or not the likelihood
would rise away from there. A climb that must go on from such a point therefore begins a little inside.
"""

import numpy as np

from irtcore.arrays import Floats
from irtcore.engine.parameters import ONE, ParameterMap

_MARGIN = 0.02
"""A share of each variance, or of 1 where the variance is less."""


def off_the_boundary(mapping: ParameterMap, free: Floats) -> Floats | None:
    """Return the estimates with each nearly singular covariance widened, or None if there is none."""
    values, widened = mapping.values(free), mapping.zeros()
    covariances = values.covariances
    margins = _MARGIN * np.maximum(covariances, 1.0) * np.eye(covariances.shape[-1])
    singular = np.linalg.eigvalsh(np.nan_to_num(covariances - margins / 2))[..., 0] < 0
    widened.roots[singular] = np.linalg.cholesky((covariances + margins)[singular])
    wanted = np.concatenate([part.ravel() for part in widened])[mapping.slot]
    # Each free entry of a root is one parameter, with no other factor.
    terms = (wanted != 0) & (mapping.first != ONE)
    if not terms.any():
        return None
    moved = free.copy()
    moved[mapping.first[terms] - 1] = wanted[terms] / mapping.coefficient[terms]
    return moved

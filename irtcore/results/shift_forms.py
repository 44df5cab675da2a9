"""One person's threshold shifts in each of the three forms of Henninger & Meiser (2020)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from irtcore.arrays import Floats
from irtcore.models.styles import t_matrices, threshold_shifts


@dataclass(frozen=True, eq=False)
class ShiftForm:
    values: Floats
    """(threshold,): the person's style values in this form."""
    matrix: Floats
    """(threshold, category): T."""
    weights: Floats
    """(category,): values @ T, which is added to the category logits. Forms differ by a constant."""


def shift_form(shifts: ArrayLike, form: str = "shifts") -> ShiftForm:
    """Return the style values that give these shifts under "shifts", "preferences" or "sum-to-zero"."""
    given = np.asarray(shifts, float)
    matrix = t_matrices(len(given) + 1)[form]
    values = np.linalg.solve(threshold_shifts(matrix).T, given)
    return ShiftForm(values, matrix, values @ matrix)

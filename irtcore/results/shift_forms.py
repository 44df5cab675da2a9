"""One person's threshold shifts in each of the three forms of Henninger & Meiser (2020)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from irtcore.arrays import Floats
from irtcore.docstrings import lists_fields
from irtcore.models.styles import t_matrices, threshold_shifts

__all__ = ["shift_form"]


@lists_fields
@dataclass(frozen=True, eq=False)
class ShiftForm:
    """What `shift_form` returns."""

    values: Floats
    """(threshold,): the person's style values in this form."""
    matrix: Floats
    """(threshold, category): the matrix T, which turns style values into scoring weights."""
    weights: Floats
    """(category,): values @ T, which is added to the category logits. Forms differ by a constant."""


def shift_form(shifts: ArrayLike, form: str = "shifts") -> ShiftForm:
    """Return the style values that give these `shifts`, in one `form` of Henninger & Meiser (2020).

    The forms are "shifts", "preferences" and "sum-to-zero".

    >>> shift_form([-1, 0, 0, 1], "preferences").weights
    """
    given = np.asarray(shifts, float)
    matrix = t_matrices(len(given) + 1)[form]
    values = np.linalg.solve(threshold_shifts(matrix).T, given)
    return ShiftForm(values, matrix, values @ matrix)

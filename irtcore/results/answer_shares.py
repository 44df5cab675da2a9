"""Each group's answers in a simulated questionnaire, with the blanks counted."""

import numpy as np
import pandas as pd

from irtcore.simulation.sample import Sample


def answer_shares(sample: Sample, by_group: bool = True) -> pd.DataFrame:
    """Return the share of a group's cells that hold each answer, counted from 1, and that are "blank"."""
    values, count = sample.responses.values, sample.design.n_categories
    names = list(sample.groups.index) if by_group else ["all"]
    members = sample.design.members(len(values)) if by_group else np.zeros(len(values), int)
    codes = members[:, None] * (count + 1) + np.where(values < 0, count, values)
    counts = np.bincount(codes.ravel(), minlength=len(names) * (count + 1)).reshape(len(names), -1)
    return pd.DataFrame(counts / counts.sum(axis=1, keepdims=True), names, [*range(1, count + 1), "blank"])

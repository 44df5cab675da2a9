"""Groups that are too small to set the scale, to lead a finding, or to be estimated at all."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Floats, Ints
from irtcore.messages import Message
from irtcore.wording import counted, listing

if TYPE_CHECKING:
    from irtcore.data.responses import Responses

FEWEST_TO_FIT = 5
"""Fewer persons do not determine a group's mean and SD."""
FEWEST_TO_LEAD = 10
_MOST_NAMED = 6


def sizes_of(groups: pd.Categorical, weights: Floats | None) -> Ints:
    """Count each group's persons, leaving out those of weight 0."""
    codes = groups.codes if weights is None else groups.codes[np.asarray(weights) > 0]
    return np.bincount(codes, minlength=len(groups.categories))


def mostly_tiny(sizes: Ints) -> bool:
    """Whether most persons are in groups too small to be fitted, as under a column of IDs."""
    return bool(2 * sizes[sizes < FEWEST_TO_FIT].sum() > sizes.sum())


def unfitted(sizes: Ints) -> Bools:
    return (sizes < FEWEST_TO_FIT) & (not mostly_tiny(sizes))


def small_last(groups: pd.Categorical, weights: Floats | None) -> pd.Categorical:
    """Put small groups after the others, and those too small to be fitted at the very end."""
    sizes = sizes_of(groups, weights)
    order = np.lexsort([sizes < FEWEST_TO_LEAD, unfitted(sizes)])
    return groups if (np.diff(order) > 0).all() else groups.reorder_categories(groups.categories[order])


def group_notes(data: "Responses") -> Iterator[str]:
    """Give the size of each small group, and any label of a larger one that its own resembles."""
    small, left_out = data.small_groups, data.unfitted_groups
    if not small:
        return
    sizes = data.group_sizes
    large = {str(name).casefold(): name for name in sizes.index if name not in small}

    def described(name: object) -> str:
        alike = get_close_matches(name.casefold(), large, 1, 0.7) if isinstance(name, str) else []
        resemblance = f"; the label resembles {large[alike[0]]}" if alike else ""
        return f"{name} ({counted(int(sizes[name]), 'person')}{resemblance})"

    texts = {
        "Left out of the estimation, since a group needs {fit} persons: {names}. Such persons are scored as "
        "if they were in {first}. If a label is mistyped, correct it in the file.": left_out,
        "With fewer than {lead} persons, the mean and SD are very uncertain in {names}.": tuple(
            name for name in small if name not in left_out
        ),
    }
    for text, names in texts.items():
        if names:
            shown = listing([*map(described, names[:_MOST_NAMED]), *names[_MOST_NAMED:]], _MOST_NAMED)
            words = text.format(fit=FEWEST_TO_FIT, lead=FEWEST_TO_LEAD, names=shown, first=sizes.index[0])
            yield Message("small-groups", words, groups=names)

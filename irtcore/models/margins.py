"""How often each category was chosen: which are possible, and where the intercepts start."""

import numpy as np

from irtcore.arrays import Bools, Floats, Ints
from irtcore.engine.kernel import category_probabilities
from irtcore.engine.parameters import Parameters
from irtcore.engine.structure import FRACTION, Observations
from irtcore.wording import listing

_BLOCK = 16_384
_ATTENUATION = 1.2
"""By about this factor a standard normal trait flattens a logistic curve of slope 1."""
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(5)


def category_counts(observations: Observations, n_categories: int) -> Floats:
    """Return the weight of the persons in each category: (item, category)."""
    counts = np.zeros((n_categories, observations.answers.shape[1]))
    categories = np.arange(n_categories, dtype=np.int8)[:, None, None]
    for start in range(0, len(observations.weights), _BLOCK):
        persons = slice(start, start + _BLOCK)
        answers, weights = observations.answers[persons], observations.weights[persons]
        for category, chosen in enumerate(answers == categories):
            counts[category] += np.einsum("n,ni->i", weights, chosen)
        if observations.credit is not None:
            credit = np.broadcast_to(observations.credit, observations.answers.shape)[persons]
            fraction = answers == FRACTION
            # Unlike a matrix product, this rounds an item's sum alike wherever the item stands.
            counts[0] += np.einsum("n,ni->i", weights, fraction * (1 - credit))
            counts[observations.top, np.arange(counts.shape[1])] += np.einsum(
                "n,ni->i", weights, fraction * credit
            )
    return counts.T


def starting_intercepts(counts: Floats, slopes: Floats) -> Floats:
    """Return intercepts that roughly give the counts, if one standard normal dimension has these slopes.

    (item, category), (item, category) -> (item, category), with 0 for each item's first possible category.
    """
    possible = counts > 0
    shares = np.where(possible, counts, 1.0) / counts.sum(axis=1, keepdims=True)
    intercepts = np.log(shares)
    for _ in range(3):
        expected = category_probabilities(slopes[..., None], intercepts, possible, _NODES[None])
        intercepts += np.log(shares / (expected @ (_NODE_WEIGHTS / _NODE_WEIGHTS.sum()) + ~possible * shares))
    return intercepts - np.take_along_axis(intercepts, possible.argmax(axis=1)[:, None], axis=1)


def starting_graded_intercepts(counts: Floats) -> Floats:
    """Return the same for graded items with slopes of 1, whose intercepts' steps are cumulative logits."""
    below, above = counts.cumsum(axis=1)[:, :-1], counts[:, ::-1].cumsum(axis=1)[:, -2::-1]
    odds = np.divide(above, below, out=np.ones_like(below), where=(above > 0) & (below > 0))
    return np.cumulative_sum(_ATTENUATION * np.log(odds), axis=1, include_initial=True)


def free_categories(possible: Bools) -> Bools:
    """Return the categories that have parameters: each item's possible ones but the first."""
    return possible & (possible.cumsum(axis=1) > 1)


def add_intercepts(
    parameters: Parameters, start: Floats, free: Bools, latent_class: int | slice = slice(None)
) -> Ints:
    """Give the `free` categories of the leading items an intercept each, and return these parameters."""
    item, category = np.nonzero(free)
    intercepts = parameters.free(start[item, category], item=item)
    parameters.add(parameters.slots.intercepts[latent_class, item, category], 1.0, intercepts)
    return intercepts


def category_notes(
    items: tuple[str, ...], codes: list[tuple[int, ...]], counts: Floats, usable: Bools, possible: Bools
) -> list[str]:
    """Say which items are set aside, and which categories have probability 0."""
    if usable.all() and possible.sum() == sum(map(len, codes)):
        return []
    unanswered = [item for item, row in zip(items, counts, strict=True) if not row.any()]
    constant = [item for item, row, used in zip(items, counts, usable, strict=True) if row.any() and not used]
    unused = [
        f"{code} on {items[i]}"
        for i in np.flatnonzero(usable)
        for k, code in enumerate(codes[i])
        if not possible[i, k]
    ]
    notes = {
        "Set aside, since nobody answered: {}.": unanswered,
        "Set aside, since all answers that count here are the same: {}.": constant,
        "Nobody chose {}. Such a category has probability 0, and the others keep their weights.": unused,
    }
    return [text.format(listing(names)) for text, names in notes.items() if names]

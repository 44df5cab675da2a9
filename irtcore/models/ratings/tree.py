"""The response tree: each rating becomes up to three items, one for each decision behind it."""

import numpy as np

from irtcore.engine.parameters import Parameters
from irtcore.engine.structure import Structure
from irtcore.errors import ModelError
from irtcore.models.entries import RatingModel
from irtcore.models.latent import add_means, add_roots
from irtcore.models.margins import add_intercepts, free_categories, starting_intercepts
from irtcore.models.options import Options
from irtcore.models.ratings.items import RatingItems, RatingParameters, add_slopes, has_free_slopes
from irtcore.models.specification import Dimension


def tree_parameters(
    model: RatingModel, options: Options, items: RatingItems, n_groups: int
) -> RatingParameters:
    n_items, n_categories = items.counts.shape
    distance = np.arange(n_categories) - (n_categories - 1) / 2
    decisions = {
        "direction": np.where(distance == 0, -1, distance > 0),
        "mrs": (distance == 0).astype(int),
        "ers": np.ceil(abs(distance)).astype(int) - 1,
    }
    n_outcomes = max(2, n_categories // 2)
    styles, sources, outcomes, counts, dimension = [], [], [], [], []
    for name, outcome in decisions.items():
        node_counts = items.counts @ (outcome[:, None] == np.arange(n_outcomes))
        varies = (node_counts > 0).sum(axis=1) > 1
        if name != "direction" and not varies.any():
            continue
        if name != "direction":
            styles.append(name)
        # A node whose outcome never varies has no parameters, and gives that outcome probability 1.
        sources.append(np.arange(n_items))
        outcomes.append(np.tile(outcome, (n_items, 1)))
        counts.append(
            np.where(node_counts.any(axis=1, keepdims=True), node_counts, np.arange(n_outcomes) == 0)
        )
        dimension.append(
            items.trait if name == "direction" else np.full(n_items, len(items.traits) + len(styles) - 1)
        )
    node_counts, node_dimension = np.vstack(counts), np.concatenate(dimension)
    possible = node_counts > 0
    rows = np.flatnonzero(possible.sum(axis=1) > 1)
    names, free_slopes = [*items.traits, *styles], has_free_slopes(model, options)
    if (few := np.bincount(node_dimension[rows], minlength=len(names)) < 2 + free_slopes).any():
        raise ModelError(
            f"There are too few items on which the tree's node for {names[few.argmax()]} varies."
        )

    parameters = Parameters(
        n_items=len(possible), n_categories=n_outcomes, n_dimensions=len(names), n_populations=n_groups
    )
    weights = np.concatenate([items.keying, np.ones(len(possible) - n_items)])[:, None] * np.arange(
        n_outcomes
    )
    add_intercepts(parameters, starting_intercepts(node_counts, weights), free_categories(possible))
    add_slopes(parameters, rows, node_dimension[rows], weights[rows], free=free_slopes)
    add_means(parameters, np.arange(n_groups), np.eye(len(names)))
    add_roots(parameters, np.arange(n_groups), np.eye(len(names)), np.ones((len(names),) * 2, bool))
    dimensions = tuple(
        Dimension(name, name in items.traits, True, free_slopes, weights if free_slopes else None)
        for name in names
    )
    mapping = parameters.finish()
    n_parameters = parameters.n_free - len(names) * (1 + free_slopes)
    structure = Structure(mapping, possible)
    return RatingParameters(
        structure, dimensions, n_parameters, [mapping.start], np.concatenate(sources), np.vstack(outcomes)
    )

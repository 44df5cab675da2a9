"""The response tree: each rating becomes up to three items, one for each decision behind it."""

from dataclasses import dataclass

import numpy as np

from irtcore.arrays import Floats, Ints
from irtcore.engine.parameters import Parameters
from irtcore.engine.structure import Structure
from irtcore.errors import ModelError
from irtcore.models.anchors import Anchors
from irtcore.models.entries import RatingModel
from irtcore.models.latent import add_means, add_roots
from irtcore.models.layout import ItemLayout, StyleNode
from irtcore.models.margins import add_intercepts, free_categories, starting_intercepts
from irtcore.models.options import Options
from irtcore.models.ratings.items import RatingItems, RatingParameters, add_slopes, has_free_slopes
from irtcore.models.specification import Dimension
from irtcore.wording import listing


@dataclass(frozen=True, eq=False)
class TreeLayout(ItemLayout):
    """The engine has every item's direction, and then every item's node for each style in turn."""

    outcomes: Ints
    """(engine's item, category): its outcome under each answer, or -1 where the answer passes it by."""
    n_traits: int

    @property
    def n_rows(self) -> int:
        return len(self.outcomes)

    @property
    def style_nodes(self) -> tuple[StyleNode, ...]:
        firsts = range(len(self.rows), self.n_rows, len(self.rows))
        return tuple(
            StyleNode(dimension, first + self.rows, int(self.outcomes[first].max()) + 1)
            for dimension, first in enumerate(firsts, start=self.n_traits)
        )

    def probabilities(self, by_row: Floats) -> Floats:
        chosen = by_row[np.arange(self.n_rows)[:, None], self.outcomes.clip(0, by_row.shape[1] - 1)]
        nodes = np.where(self.outcomes[..., None] >= 0, chosen, 1.0)
        return nodes.reshape(-1, len(self.rows), *nodes.shape[1:]).prod(axis=0)[self.rows]

    def answers(self, by_row: Ints) -> Ints:
        answers = np.full((len(by_row), len(self.rows)), -1, np.int8)
        for category, outcomes in enumerate(self.outcomes.T):
            agree = (by_row[:, : self.n_rows] == outcomes).reshape(len(by_row), -1, len(self.rows))
            answers[agree.all(axis=1)] = category
        return answers[:, self.rows]

    def reached(self, by_row: Floats) -> Floats:
        """The direction is seen only off the midpoint."""
        return self.probabilities(by_row)[:, self.outcomes[0] >= 0].sum(axis=1)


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
    start, slopes = starting_intercepts(node_counts, weights), np.full(len(possible), np.nan)
    fixed = np.tile(items.fixed, 1 + len(styles))
    if items.anchors is not None:
        slopes[fixed], start[fixed] = _given_nodes(
            items.anchors.rows(np.flatnonzero(items.fixed)), styles, n_outcomes
        )
    add_intercepts(parameters, start, free_categories(possible))
    add_slopes(parameters, rows, node_dimension[rows], weights[rows], slopes[rows], free=free_slopes)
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
        structure,
        dimensions,
        n_parameters,
        np.concatenate(sources),
        np.vstack(outcomes),
        given=np.append(fixed, False)[mapping.item],
    )


def _given_nodes(anchors: Anchors, styles: list[str], n_outcomes: int) -> tuple[Floats, Floats]:
    """Return the fixed items' slopes (node,) and intercepts (node, outcome)."""
    slopes = [anchors.slopes[:, 1].sum(axis=1)]
    intercepts = [np.pad(anchors.intercepts, [(0, 0), (0, n_outcomes - 2)])]
    for name in styles:
        columns = [
            f"{name}_slope",
            *(f"{name}_step_{k}" for k in range(1, 2 if name == "mrs" else n_outcomes)),
        ]
        given = np.column_stack([anchors.column(column) for column in columns])
        if not np.isfinite(given).all():
            raise ModelError(f"For a response tree, every row of fixed_items needs {listing(columns)}.")
        steps = np.pad(-given[:, :1] * given[:, 1:], [(0, 0), (0, n_outcomes - len(columns))])
        slopes.append(given[:, 0])
        intercepts.append(np.cumulative_sum(steps, axis=1, include_initial=True))
    return np.concatenate(slopes), np.vstack(intercepts)

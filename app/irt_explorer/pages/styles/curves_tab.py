"""The Item curves tab: one item's categories and every item's thresholds, true and as each model has them."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from irt_explorer.pages.simulation.views import small_multiples
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.axes import TRAIT, TRAITS
from irt_explorer.pages.styles.state import StylesState
from irt_explorer.plots.palette import TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn
from irt_explorer.plots.series import Series, diagonal, line, points
from irt_explorer.ui.controls import controls
from irt_explorer.ui.markup import Content, tag, text
from irtcore.arrays import Floats
from irtcore.results.style_effects import unshifted_curves
from irtcore.results.style_recovery import fitted_categories, threshold_pairs
from irtcore.simulation.style import StyleDesign

if TYPE_CHECKING:
    import pandas as pd

    from irt_explorer.pages.styles.page import ResponseStyles

_PROBABILITY = Axis("Probability", 0, 1, percent=True)
_TRUE, _ESTIMATED = Axis("True threshold b (logits)", -4.5, 4.5), Axis("Estimated b (logits)", -4.5, 4.5)


@dataclass(frozen=True, eq=False)
class Items:
    categories: Floats
    thresholds: "pd.DataFrame"


def items_of(fitted: Fitted, position: int) -> Items:
    sample, fit = fitted.sample, fitted.fit
    # While the next sample is being fitted, the item may be one that this one lacks.
    item = sample.responses.items[min(position, sample.responses.n_items - 1)]
    return Items(fitted_categories(sample, fit, item, TRAITS), threshold_pairs(sample, fit))


def _curves(categories: Floats, style: Style, width: float) -> Series:
    broken = np.pad(categories, [(0, 0), (0, 1)], constant_values=np.nan)
    answers = np.arange(1, len(broken) + 1).repeat(broken.shape[1])
    x = np.tile(np.append(TRAITS, np.nan), len(broken))
    return line(x, broken.ravel(), style, line_width=width, hover={"Answer": answers})


def _choose(state: StylesState, names: list[str], position: int) -> None:
    state.item = state.param.item.names.get(names[position], state.item)


def _threshold_series(state: StylesState, items: Items, style: Style) -> Drawn:
    pairs, names = items.thresholds, items.thresholds["item"].tolist()
    hover = {"Item": names, "Threshold": pairs["threshold"].to_numpy()}
    true, estimated = pairs["true"].to_numpy(), pairs["estimated"].to_numpy()
    return points(true, estimated, style, 6, hover=hover, on_click=partial(_choose, state, names))


def _true_categories(design: StyleDesign, position: int, seed: int) -> Floats:
    return unshifted_curves(design, position, TRAITS, seed)


def curves_tab(page: "ResponseStyles") -> Content:
    state = page.state
    true = page.compute(
        "categories", _true_categories, state.design, state.item - 1, state.seed, pace="exact"
    )
    results = page.details("items", items_of, state.item - 1)
    chooser = controls(state, "item", bare=True)
    return [
        tag(
            "h2",
            "The categories of item",
            chooser,
            "for a person with no style. Grey is the truth",
            class_="plot-title",
        ),
        small_multiples(
            "categories",
            TRAIT,
            _PROBABILITY,
            results,
            lambda items, style: _curves(items.categories, style, 1.8),
            true.series(lambda categories: _curves(categories, TRUTH, 5)),
            height=25,
        ),
        tag("h2", "Every item's thresholds. A click chooses the item", class_="plot-title"),
        small_multiples(
            "thresholds",
            _TRUE,
            _ESTIMATED,
            results,
            partial(_threshold_series, state),
            diagonal(-4.5, 4.5),
            25,
        ),
        text("A response tree has nodes in place of thresholds, so its panel is empty.", muted=True)
        if page.has_tree
        else None,
    ]

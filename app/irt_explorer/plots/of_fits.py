"""Plots of one fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from irt_explorer.plots.axes import spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.group_lines import bundle
from irt_explorer.plots.palette import MUTED, OMITTED_STYLE, Style, model_styles, nth_style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import line, points
from irtcore.fitting.fit import Fit
from irtcore.results import fitted_curves

_GRID = np.linspace(-4, 4, 81)
_MOST_KEYED = 8


def _along(fit: Fit) -> Axis:
    return Axis(f"{'Trait' if fit.data.kind == 'rating' else 'Ability'} (logits)", _GRID[0], _GRID[-1])


def _style(fit: Fit) -> Style:
    return model_styles([fit.model.name])[fit.model.name]


@public_plot
def item_curves(fit: Fit, items: str | Sequence[str] | None = None) -> Chart:
    """Plot each item's expected score against ability. For a 0/1 item it is the chance of a right answer.

    `items` names those to draw; by default all. Up to eight get a colour each, and more get the model's.
    Any other dimension, such as a propensity or a style, is held at 0.

    >>> plots.item_curves(fit, ["I01", "I30"])
    """
    scores = fitted_curves.expected_scores(fit, _GRID, items)
    top = int(fit.data.n_categories.max()) - 1
    y = Axis("Probability of a right answer" if top == 1 else "Expected score, from 0", 0, top)
    drawn: Drawn = (
        [line(_GRID, scores[item], nth_style(at, item)) for at, item in enumerate(scores)]
        if scores.shape[1] <= _MOST_KEYED
        else bundle(
            _GRID, scores.to_numpy(), replace(_style(fit), dash=(), width=1), "Item", list(scores.columns)
        )
    )
    return Chart.of(Plot("item-curves", "Item curves", _along(fit), y, 36), drawn)


@public_plot
def category_curves(fit: Fit, item: str) -> Chart:
    """Plot the probability of each of one `item`'s answers, with any other dimension at 0.

    >>> plots.category_curves(fit, "I01")
    """
    chances = fitted_curves.category_probabilities(fit, _GRID, item)
    drawn = [
        line(_GRID, chances[code], OMITTED_STYLE if code == "omitted" else nth_style(at, f"Answer {code}"))
        for at, code in enumerate(chances)
    ]
    plot = Plot("category-curves", f"The answers to {item}", _along(fit), Axis("Probability", 0, 1), 36)
    return Chart.of(plot, drawn)


@public_plot
def information(fit: Fit) -> Chart:
    """Plot the information of all the items, and the part of it that the persons' own answers hold.

    The points are means over tenths of the persons, at their estimates. They lie below the curve where items
    were not given, or were omitted and are ignored.

    >>> plots.information(fit)
    """
    whole, held = fitted_curves.total_information(fit, _GRID), fitted_curves.information_held(fit)
    style = _style(fit)
    y = replace(spanning("Information", whole, held["information"], 0), low=0)
    counted = style.named(f"The answers counted: {style.label}")
    return Chart.of(
        Plot("information", "Test information", _along(fit), y, 36),
        line(_GRID, whole, Style("If every item were answered", MUTED)),
        line(held["ability"], held["information"], counted),
        points(held["ability"], held["information"], counted, hover={"Persons": held["n_persons"]}),
    )

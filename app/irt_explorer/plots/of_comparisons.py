"""Plots of several fits of the same data."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from irt_explorer.plots.axes import spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import INK, TRUTH, Style, model_styles, shades
from irt_explorer.plots.plot import Plot
from irt_explorer.plots.series import Series, diagonal, line, points, rule
from irt_explorer.tables import percent
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.overview import Overview, difficulty_errors

LISTED = 12
"""How many of the persons who move most are named."""
_DRAWN = 1500
_FEWEST_IN_A_POINT = 5
_NO_OTHER = "It takes two models that score the same persons."

Compared = Comparison | Overview


def _overview(comparison: Compared, reference: str | None, dimension: str | None = None) -> Overview:
    return comparison if isinstance(comparison, Overview) else Overview.of(comparison, reference, dimension)


def cause_of_moves(comparison: Comparison) -> tuple[str, str]:
    """Return the column of `Movers.persons` on which the models disagree, and its words."""
    return ("extreme", "extreme answers") if comparison.of_ratings else ("missing", "missing answers")


@public_plot
def difficulties(comparison: Compared, reference: str | None = None) -> Chart:
    """Plot how far each model's item difficulties lie from those of the `reference` model.

    By default the reference is the truth if the data are simulated, and otherwise the first model.

    >>> plots.difficulties(comparison)
    """
    if isinstance(comparison, Comparison) and comparison.sample is not None and reference is None:
        (along, changes), fits = difficulty_errors(comparison), comparison.fits
        zero, labels = TRUTH, ("True difficulty (logits)", "Estimate − truth (logits)")
    else:
        overview = _overview(comparison, reference)
        (along, changes), fits = overview.difficulty_changes, overview.comparison.fits
        zero = replace(model_styles(fits)[overview.reference], width=1.5)
        labels = f"Difficulty, {zero.label} (logits)", "Difference (logits)"
    styles = model_styles(fits)
    axes = spanning(labels[0], along), spanning(labels[1], changes, 0)
    return Chart.of(
        Plot(
            "difficulties",
            f"Item difficulties, against {'the truth' if zero is TRUTH else zero.label}",
            *axes,
        ),
        rule(y=0, style=zero, legend=True, aid=True),
        [points(along, changes[name], styles[name], hover={"Item": along.index}) for name in changes],
        message=None if changes.size else "It takes two models with items in common.",
    )


@public_plot
def score_changes(comparison: Compared, reference: str | None = None, dimension: str | None = None) -> Chart:
    """Plot how persons' standardised scores change from the `reference` model, by default the first.

    The change is averaged by the share of missing answers, or for ratings by that of extreme answers.
    `dimension` is by default the first ability or trait.

    >>> plots.score_changes(comparison, "ignore")
    """
    overview = _overview(comparison, reference, dimension)
    styles, (share, words) = model_styles(overview.comparison.fits), cause_of_moves(overview.comparison)
    change = "outward" if share == "extreme" else "change"
    curves = {
        styles[name]: moved.change_by(share).query(f"n_persons >= {_FEWEST_IN_A_POINT}")
        for name, moved in overview.moves.items()
    }
    drawn = [
        [
            line(curve[share], curve[change], style),
            points(curve[share], curve[change], style, hover={"Persons": curve["n_persons"]}),
        ]
        for style, curve in curves.items()
    ]
    x = spanning(f"A person's share of {words}", *(curve[share] for curve in curves.values()), percent=True)
    label = f"Mean change{' outward' * (change == 'outward')} (SDs)"
    y = spanning(label, 0, *(curve[change] for curve in curves.values()))
    title = f"Persons' scores, against {styles[overview.reference].label}"
    plot = Plot("score-changes", title, replace(x, low=-0.01), y)
    return Chart.of(plot, rule(y=0), drawn, message=None if curves else _NO_OTHER)


@public_plot
def movers(
    comparison: Compared, first: str | None = None, second: str | None = None, dimension: str | None = None
) -> Chart:
    """Plot the persons' standardised scores under two models, by default the first two.

    The twelve who move most are named, and at most 1,500 others are drawn. The colour is the share of missing
    answers, or for ratings of extreme answers. `dimension` is by default the first ability or trait. `first`
    and `second` are the labels of the models.

    >>> plots.movers(comparison, "ignore", "incorrect")
    """
    overview = _overview(comparison, first, dimension)
    second, styles = overview.other(second), model_styles(overview.comparison.fits)
    persons, (cause, words) = overview.movers(second).persons, cause_of_moves(overview.comparison)
    listed, rest = persons.iloc[:LISTED], persons.iloc[LISTED:]
    # They are sorted by change, so even steps keep its distribution.
    rest = rest.iloc[np.unique(np.linspace(0, len(rest) - 1, min(len(rest), _DRAWN)).astype(int))][::-1]
    top = max(persons[cause].quantile(0.98), 0.05)  # The end of the colour scale.
    scores = persons[["first", "second"]].to_numpy()
    x, y = (spanning(f"{styles[name].label} (SDs)", scores) for name in (overview.reference, second))

    def drawn(own: pd.DataFrame, style: Style, size: int, **look: Any) -> Series:
        hover = {"Person": own.index.astype(str)} if own is listed else {}
        hover[f"Share of {words}"] = own[cause].round(3)
        colors = shades(own[cause], 0, top)
        return points(own["first"], own["second"], style, size, fill_color=colors, hover=hover, **look)

    others = f"{_DRAWN:,} of the persons" if len(persons) > LISTED + _DRAWN else "Persons"
    return Chart.of(
        Plot("person-moves", f"Scores, from blue (no {words}) to red ({percent(top, 0)} or more)", x, y, 34),
        diagonal(scores.min(), scores.max()),
        drawn(rest, Style(others, "#56a0d6"), 5, fill_alpha=0.5),
        drawn(listed, Style("Those who move most", "#b23a14", marker="diamond"), 12, line_color=INK),
    )


@public_plot
def item_movers(comparison: Compared, first: str | None = None, second: str | None = None) -> Chart:
    """Plot the change of each item's difficulty between two models, by default the first two.

    It is drawn against the item's share of missing answers, or for ratings against its difficulty. `first`
    and `second` are their labels.

    >>> plots.item_movers(comparison, "ignore", "incorrect")
    """
    overview = _overview(comparison, first)
    second, styles = overview.other(second), model_styles(overview.comparison.fits)
    items, rating = overview.movers(second).items, overview.comparison.of_ratings
    along, against = items["first" if rating else "missing"], styles[overview.reference].label
    label = f"Difficulty, {against} (logits)" if rating else "Share missing"
    axes = spanning(label, along, percent=not rating), spanning("Change (logits)", items["change"], 0)
    return Chart.of(
        Plot("item-moves", f"Item difficulties, against {against}", *axes, 34),
        rule(y=0),
        points(along, items["change"], styles[second], 8, hover={"Item": items.index}),
    )

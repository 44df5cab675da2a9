"""Plots of the checks of a fit."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from irt_explorer.plots.axes import aside, named_axis, spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import GUIDE, MUTED, Style, model_styles, nth_style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import bars, line, points, rule
from irtcore.fitting.checks.findings import DIF_LEVEL, INFIT_RANGE, MOST_Q3, MOST_RMSD
from irtcore.fitting.checks.scored_items import FEWEST_ANSWERS
from irtcore.fitting.fit import Fit
from irtcore.models.options import check_choice

if TYPE_CHECKING:
    from irtcore.comparing.checks import DifComparison

_MOST_GROUPS = 6
_MOST_NAMES = 20
_MOST_PAIRS = 1500
_LIMIT = GUIDE.named("Usual limit")


def _item_axis(items: pd.Index) -> Axis:
    """Return an axis with few enough names to be read at half the page's width."""
    axis = named_axis("Item", list(items))
    ticks = axis.ticks or ()
    return replace(axis, ticks=ticks[:: -(-len(ticks) // _MOST_NAMES)])


@public_plot
def item_fit(fit: Fit, measure: str = "infit") -> Chart:
    """Plot each item's `measure`: "infit", "outfit" or "rmsd", with the usual limits.

    RMSD has a point for each group in which 30 or more answered the item.

    >>> plots.item_fit(fit, "rmsd")
    """
    check_choice("measure", measure, ("infit", "outfit", "rmsd"))
    items, drawn = fit.items.index, list[Drawn]()
    if measure != "rmsd":
        table = fit.item_fit()
        style = model_styles([fit.model.name])[fit.model.name]
        drawn += [points(np.arange(len(items)), table[measure], style, hover={"Answers": table["n"]})]
        y, limits = spanning(measure.capitalize(), table[measure], INFIT_RANGE), INFIT_RANGE
    else:
        table = fit.item_fit(by_group=True).query(f"n >= {FEWEST_ANSWERS}")
        groups = table.index.unique("group")
        keyed = len(groups) <= _MOST_GROUPS
        parts = [(str(name), table.loc[[name]]) for name in groups] if keyed else [("Groups", table)]
        for at, (name, own) in enumerate(parts):
            places = items.get_indexer(own.index.get_level_values("item"))
            hover = {"Answers": own["n"]} | ({} if keyed else {"Group": own.index.get_level_values("group")})
            style = nth_style(at, name if len(groups) > 1 else "All persons")
            drawn.append(points(places, own["rmsd"], style, hover=hover, dodge=aside(at, len(parts))))
        y, limits = replace(spanning("RMSD", table["rmsd"], MOST_RMSD, 0), low=0), (MOST_RMSD, MOST_RMSD)
    return Chart.of(
        Plot(f"item-{measure}", f"{y.label} of each item", _item_axis(items), y, 36),
        rule(y=np.unique(limits), style=_LIMIT, legend=True, aid=True),
        drawn,
        message=None if len(table) else f"No item was answered by {FEWEST_ANSWERS} persons of one group.",
    )


@public_plot
def observed_curves(fit: Fit, item: str | None = None) -> Chart:
    """Plot an item's observed mean score as points, and what the model expects of the same persons as lines.

    Each point is a tenth of a group's persons, by their posteriors. `item` is by default the one with the
    largest RMSD. Of more than six groups, those are drawn in which it fits worst.

    >>> plots.observed_curves(fit, "I10")
    """
    item = fit.item_fit()["rmsd"].fillna(0).idxmax() if item is None else item
    check_choice("item", item, tuple(fit.items.index))
    curves = fit.checks.curves.query("item == @item").droplevel("item")
    distances = fit.item_fit(by_group=True).xs(item, level="item").query(f"n >= {FEWEST_ANSWERS}")["rmsd"]
    groups, drawn = distances.index[distances.rank(ascending=False) <= _MOST_GROUPS], list[Drawn]()
    for at, group in enumerate(groups):
        own, style = curves.loc[group], nth_style(at, str(group) if len(fit.groups) > 1 else "All persons")
        drawn += [
            line(own["ability"], own["fitted"], replace(style, label=f"{style.label}: fitted", dash=())),
            points(own["ability"], own["observed"], style.named(f"{style.label}: observed")),
        ]
    top = int(fit.data.n_categories[fit.data.items.index(item)]) - 1
    along = curves.loc[list(groups), "ability"]
    x = spanning(f"{'Trait' if fit.data.kind == 'rating' else 'Ability'} (logits)", along)
    y = Axis("Share of right answers" if top == 1 else "Mean score, from 0", 0, max(top, 1))
    return Chart.of(
        Plot("observed-curves", f"Observed and fitted: {item}", x, y, 36),
        drawn,
        message=None if drawn else f"Fewer than {FEWEST_ANSWERS} persons of any group answered this item.",
    )


@public_plot
def q3(fit: Fit) -> Chart:
    """Plot the adjusted Q3 of each pair of items, above the first of the two.

    Of more than 1,500 pairs, those farthest from 0 are drawn.

    >>> plots.q3(fit)
    """
    pairs, items = fit.q3(), fit.items.index
    cut = f": the {_MOST_PAIRS:,} largest" * (len(pairs) > _MOST_PAIRS)
    pairs = pairs.loc[pairs["adjusted"].abs().nlargest(_MOST_PAIRS).index].reset_index()
    y = spanning("Adjusted Q3", pairs["adjusted"], MOST_Q3, 0)
    style = model_styles([fit.model.name])[fit.model.name]
    hover = {"With": pairs["other"], "Persons": pairs["n"]}
    return Chart.of(
        Plot("q3", f"Residual correlations of pairs{cut}", _item_axis(items), y, 36),
        rule(y=MOST_Q3, style=_LIMIT, legend=True, aid=True),
        points(items.get_indexer(pd.Index(pairs["item"])), pairs["adjusted"], style, 5, hover=hover),
        message=None if len(pairs) else f"No two items were answered by the same {FEWEST_ANSWERS} persons.",
    )


@public_plot
def dif(result: "DifComparison") -> Chart:
    """Plot how far freeing each item changes a difference between groups, and how far another model does.

    `result` comes from `irtcore.compare_dif`. Each bar and line is the largest change between two groups.

    >>> plots.dif(dif)
    """
    table = result.items.assign(place=np.arange(len(result.items))).dropna(subset="gap_change")
    found, styles = table["p_holm"] < DIF_LEVEL, model_styles(result.models.index)
    kinds = ((table[found], Style("Item with DIF", "#a8323e")), (table[~found], Style("Other item", MUTED)))
    y = replace(spanning("Change of a difference (total SDs)", table["gap_change"], result.models, 0), low=0)
    x = named_axis("Item that is freed", list(result.items.index))
    return Chart.of(
        Plot("dif", "Freeing one item, against taking another model", x, y, 40),
        [
            bars(own["place"], own["gap_change"], style, hover={"p (Holm)": own["p_holm"]})
            for own, style in kinds
            if len(own)
        ],
        [rule(y=effect, style=styles[str(name)], legend=True) for name, effect in result.models.items()],
        message=None if len(table) else "No item could be tested.",
    )

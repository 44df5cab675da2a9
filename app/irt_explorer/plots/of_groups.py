"""Plots of the groups under several models."""

from textwrap import fill

import numpy as np
import pandas as pd

from irt_explorer.plots.axes import aside, named_axis, spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.group_lines import MOST_NAMED, group_lines
from irt_explorer.plots.palette import Style, model_styles
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import points, rule, segments
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.group_changes import change_intervals
from irtcore.comparing.group_comparison import GroupComparison, compare_groups

_MOST_UPRIGHT = 5


def _compared(
    comparison: Comparison | GroupComparison, reference: str | None, dimension: str | None
) -> GroupComparison:
    if isinstance(comparison, GroupComparison):
        return comparison
    return compare_groups(comparison, reference, dimension=dimension)


def styles_of(compared: GroupComparison) -> dict[str, Style]:
    return model_styles(compared.table.index.unique("model"))


def sizes_of(compared: GroupComparison) -> pd.Series:
    return compared.table.loc[compared.reference, "n"]


@public_plot
def groups(comparison: Comparison | GroupComparison, dimension: str | None = None) -> Chart:
    """Plot the groups' standardised means under each model. Lines cross where groups change places.

    `dimension` is by default the first ability or trait. Pass the result of `irtcore.compare_groups`, if it
    is at hand, to save computing the standard errors again.

    >>> plots.groups(comparison)
    """
    compared = _compared(comparison, None, dimension)
    styles, names, sizes = (
        styles_of(compared),
        list(map(str, sizes_of(compared).index)),
        list(sizes_of(compared)),
    )
    tables = [compared.table.loc[model] for model in styles]
    means = np.array([table["standardised"] for table in tables])
    y = spanning("Mean (total SDs)", means)
    slanted, full = len(styles) > _MOST_UPRIGHT, tuple(style.label for style in styles.values())
    words = [label.split(" (")[0] for label in full]
    if not slanted:
        words = [fill(one, 50 // len(words), break_long_words=False) for one in words]
    end = len(styles) - 1 + (0.42 * len(styles) if len(names) <= MOST_NAMED else 0.45)
    x = Axis("Model", -0.45, end, tuple(enumerate(words)), slanted=slanted, names=full)
    drawn = [
        points(
            np.full(len(names), at),
            means[at],
            style,
            10,
            hover={"Group": names, "Persons": sizes, "Standard error": tables[at]["standardised_se"]},
        )
        for at, style in enumerate(styles.values())
    ]
    lines = group_lines(np.arange(len(styles), dtype=float), means, names, y, sizes)
    plot = Plot("group-means", "The groups' standardised means", x, y, 34)
    return Chart.of(plot, lines, drawn, legend=False)


@public_plot
def group_changes(
    comparison: Comparison | GroupComparison, reference: str | None = None, dimension: str | None = None
) -> Chart:
    """Plot how each group's standardised mean changes from the `reference` model, with paired 95% intervals.

    `reference` is by default the first model, and `dimension` the first ability or trait.

    >>> plots.group_changes(comparison, "ignore")
    """
    compared = _compared(comparison, reference, dimension)
    styles, changes, sizes = styles_of(compared), change_intervals(compared), list(sizes_of(compared))
    title = f"Change from {styles.pop(compared.reference).label}, with paired 95% intervals"
    at, drawn = np.arange(len(sizes)), []
    for place, (model, style) in enumerate(styles.items()):
        own, dodge = changes.loc[model], aside(place, len(styles))
        drawn += [
            points(
                at, own["difference"], style, 8, dodge=dodge, hover={"Persons": sizes, "Paired SE": own["se"]}
            ),
            segments(at, own["low"], at, own["high"], style, dodge=dodge),
        ]
    x = named_axis("Group", list(sizes_of(compared).index), sizes=sizes)
    y = spanning("Change (total SDs)", 0, changes[["difference", "low", "high"]])
    message = None if styles else "It takes two models."
    return Chart.of(Plot("group-changes", title, x, y, 34), rule(y=0), drawn, message=message)

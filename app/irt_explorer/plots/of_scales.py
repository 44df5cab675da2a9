"""Plots of a comparison on a reporting scale, and of all its scales at once."""

import numpy as np
import pandas as pd

from irt_explorer.plots.axes import aside, short, spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import model_styles
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import points, rule, segments
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.correlations import CorrelationComparison, compare_correlations, group_differences
from irtcore.comparing.on_scale import ScaleResults, on_scale, with_ends
from irtcore.comparing.pairing import EVERYONE
from irtcore.models.options import check_choice

_MOST_ROWS = 30


def _forest(name: str, title: str, labels: tuple[str, str], table: pd.DataFrame, models: list[str]) -> Chart:
    """`table` has model, row and value, and may have low and high. `labels` are of the values and rows."""
    rows = list(table["row"].unique())
    if len(rows) > _MOST_ROWS:
        sizes = table["value"].abs().groupby(table["row"]).max()
        title += f": the {_MOST_ROWS} largest of {len(rows)}"
        rows = [row for row in rows if row in sizes.nlargest(_MOST_ROWS).index]
    table, rows = table[table["row"].isin(rows)], rows[::-1]  # The first row is drawn at the top.
    styles, shown, drawn = model_styles(models), list(table["model"].unique()), []
    for place, model in enumerate(shown):
        own, dodge = table[table["model"] == model], -1.4 * aside(place, len(shown))
        at = np.array([rows.index(row) for row in own["row"]], float)
        hover = {"Standard error": own["se"]} if "se" in own else {}
        drawn.append(points(own["value"], at, styles[model], 8, dodge_y=dodge, hover=hover))
        if "low" in own:
            drawn.append(segments(own["low"], at, own["high"], at, styles[model], dodge_y=dodge))
    x = spanning(labels[0], 0, table.filter(["value", "low", "high"]))
    ticks = tuple((float(at), short(row, 32)) for at, row in enumerate(rows))
    y = Axis(labels[1], -0.6, len(rows) - 0.4, ticks, names=tuple(rows))
    height = min(80, max(26, 14 + len(rows) * (1.8 + 0.6 * len(shown))))
    message = None if rows else "It takes two models."
    return Chart.of(Plot(name, title, x, y, height), rule(x=0), drawn, message=message)


def _scaled(comparison: Comparison | ScaleResults) -> ScaleResults:
    return comparison if isinstance(comparison, ScaleResults) else on_scale(comparison, percentiles=())


def _changes_title(results: ScaleResults) -> tuple[str, str]:
    """Return the plot's title, and the label of its values, which says what can move."""
    case = "on one shared scale" if results.shared_scale else "against the mean of all"
    title = f"Change from {model_styles(results.fits)[results.reference].label}"
    named = len(results.fits[results.reference].abilities) > 1
    return title + f" on {results.dimension}" * named, f"Change in {results.scale.unit}, {case}"


def _of_others(table: pd.DataFrame, results: ScaleResults, model: str | None) -> pd.DataFrame:
    others = [label for label in results.fits if label != results.reference]
    if model is not None:
        check_choice("model", model, tuple(others))
    return table[table["model"].isin([model] if model else others)]


@public_plot
def scale_changes(comparison: Comparison | ScaleResults, model: str | None = None) -> Chart:
    """Plot how the means change on a reporting scale, with paired 95% intervals, under all models or one.

    Pass the result of `irtcore.on_scale` for any other scale than mean 500 and SD 100. `model` is the label
    of the one model to show.

    >>> plots.scale_changes(comparison)
    """
    results = _scaled(comparison)
    table = _of_others(results.intervals().reset_index(), results, model)
    if not results.shared_scale and table["group"].nunique() > 1:
        table = table[table["group"] != EVERYONE]
    table = table.assign(row=table["group"].astype(str).replace(EVERYONE, "All persons"))
    title, label = _changes_title(results)
    return _forest("scale-changes", f"{title}, with 95% intervals", (label, "Group"), table, [*results.fits])


@public_plot
def omission_changes(comparison: Comparison | ScaleResults, model: str | None = None) -> Chart:
    """Plot the mean change of the persons' scores, by the share of their items that have no answer.

    The bars are paired 95% intervals. `model` is the label of the one model to show.

    >>> plots.omission_changes(comparison)
    """
    results = _scaled(comparison)
    changes = results.by_omission
    table = with_ends(changes["change"], changes["change_se"]).rename_axis(["model", "row"]).reset_index()
    title, label = _changes_title(results)
    labels, table = (label, "Items unanswered"), _of_others(table, results, model)
    return _forest("omission-changes", f"{title}, by items unanswered", labels, table, [*results.fits])


@public_plot
def correlations(comparison: Comparison | CorrelationComparison, group: str = EVERYONE) -> Chart:
    """Plot the correlations between the scales under each model, with 95% intervals.

    `group` is "all" for everyone, "within groups" for the pooled ones, or a group's name.

    >>> plots.correlations(styles)
    """
    found = comparison if isinstance(comparison, CorrelationComparison) else compare_correlations(comparison)
    check_choice("group", group, tuple(found.table.index.unique("group")))
    table = found.intervals().xs(group, level="group").reset_index()
    table["row"] = [
        f"{scale} and {other}" for scale, other in zip(table["scale"], table["other"], strict=True)
    ]
    title = f"Correlations{'' if group == EVERYONE else f' ({group})'}, with 95% intervals"
    return _forest("correlations", title, ("Correlation", "Scales"), table, [*table["model"].unique()])


@public_plot
def scale_differences(comparison: Comparison | pd.DataFrame) -> Chart:
    """Plot each group's difference from the first, on all scales under all models, with 95% intervals.

    Pass the table of `irtcore.group_differences`, if it is at hand, to save computing it again.

    >>> plots.scale_differences(styles)
    """
    found = comparison if isinstance(comparison, pd.DataFrame) else group_differences(comparison)
    table = found.reset_index().rename(columns={"difference": "value", "difference_se": "se"})
    table["row"] = [f"{scale}: {group}" for scale, group in zip(table["scale"], table["group"], strict=True)]
    title = f"Differences from {table['against'].iloc[0]}, with 95% intervals"
    labels = "Difference (total SDs)", "Scale and group"
    return _forest("scale-differences", title, labels, table, [*table["model"].unique()])

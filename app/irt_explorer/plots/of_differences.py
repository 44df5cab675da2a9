"""Plots of the groups of a simulated sample, against their truth."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import TRUTH, Style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.rows import row_axis, row_labels
from irt_explorer.plots.series import line, points, rule, segments
from irt_explorer.plots.simulated import sample_of, styled
from irt_explorer.tables import number
from irtcore.comparing.comparison import Comparison
from irtcore.errors import DataError
from irtcore.intervals import Z_95
from irtcore.results import true_units
from irtcore.results.recovery import gap_measures
from irtcore.simulation.sample import Sample

_LIMIT = 2.2


def _grouped(comparison: Comparison) -> Sample:
    sample = sample_of(comparison)
    if len(sample.groups) < 2:
        raise DataError("This sample has one group. Give its design n_groups=2, or a difference.")
    return sample


def difference_measures(comparison: Comparison, label: str) -> Mapping[str, float]:
    unit = comparison.estimates(label).units[0]
    return gap_measures(_grouped(comparison), comparison[label], unit, intervals=True)


def difference_rows(rows: Mapping[Style, Mapping[str, float] | None], what: str) -> Chart:
    """Return the chart of each model's measures of the difference. A row of None has no fit."""
    known = {style: row for style, row in rows.items() if row and "gap" in row}
    true = next((row["gap_true"] for row in known.values()), np.nan)
    drawn, ends = [], np.full((3, len(rows) + 1), true)
    for place, style in enumerate(rows):
        if row := known.get(style):
            gap, reach = row["gap"], Z_95 * row.get("gap_se", np.nan)
            ends[1:, place + 1] = gap - np.nan_to_num(reach), gap + np.nan_to_num(reach)
            if "gap_se" in row:
                # A dotted line joins the figure to its words, which may stand beyond the truth.
                dotted: dict[str, Any] = {"line_width": 1, "line_dash": [2, 3], "key": f"To {style.label}"}
                drawn.append(segments(true, place, gap, place, style, aid=True, **dotted))
            stem = (gap - reach, gap + reach) if "gap_se" in row else (true, gap)
            drawn.append(segments(stem[0], place, stem[1], place, style, aid="gap_se" not in row))
            drawn.append(points(gap, place, style, size=11))
    words = [
        f"{style.label} {number(known[style]['gap'], sign=True) if style in known else ''}" for style in rows
    ]
    intervals = any("gap_se" in row for row in known.values())
    plot = Plot(
        "group-gap",
        "The difference between the groups" + ", with its 95% interval" * intervals,
        Axis(f"Last group minus first, in mean {what} (logits)", -_LIMIT, _LIMIT),
        row_axis("Model", ["Truth", *(style.label for style in rows)], first=-1),
        max(36, 3 * len(rows)),
    )
    return Chart.of(
        plot,
        rule(x=true, style=TRUTH.named("True difference"), legend=True),
        drawn,
        row_labels(plot, [f"Truth {number(true, sign=True)}", *words], ends, first=-1),
        legend=False,
    )


@public_plot
def group_difference(comparison: Comparison) -> Chart:
    """Plot the last group's mean minus the first's, by model, with 95% intervals and the true difference.

    >>> plots.group_difference(comparison)
    """
    what = "ability" if comparison.data.kind == "test" else "trait"
    styles = styled(comparison)
    return difference_rows({styles[label]: difference_measures(comparison, label) for label in styles}, what)


@public_plot
def group_means(comparison: Comparison) -> Chart:
    """Plot each group's true mean in a simulated sample, and each model's estimate in the truth's units.

    >>> plots.group_means(comparison)
    """
    sample = _grouped(comparison)
    names, what = sample.groups.index, "ability" if comparison.data.kind == "test" else "trait"
    places, drawn = np.arange(len(names)), []
    for label, style in styled(comparison).items():
        means = true_units.group_means(sample, comparison[label], comparison.estimates(label).units)
        drawn += [line(places, means, style), points(places, means, style, size=9, legend=False)]
    plot = Plot(
        "group-means",
        "Each group's mean, with the first at 0",
        Axis.of("Group", names, slanted=len(names) > 6),
        Axis(f"Mean {what} (logits)", -_LIMIT, _LIMIT),
        36,
    )
    return Chart.of(plot, line(places, sample.groups["mean"].to_numpy(), TRUTH), drawn, legend=False)

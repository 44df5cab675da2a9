"""Plots that hold all the models of a simulated questionnaire side by side, against its truth."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.rating_axes import around_zero, categories, room_for
from irt_explorer.plots.rows import row_axis
from irt_explorer.plots.series import Series, labels, line, points, segments
from irt_explorer.plots.simulated import sample_of, styled
from irt_explorer.tables import number
from irtcore.arrays import Floats
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.criteria import criterion_excess
from irtcore.models.options import check_choice
from irtcore.results.style_effects import true_styles, true_weights
from irtcore.results.style_recovery import estimated_weights
from irtcore.results.top_share import top_share
from irtcore.simulation.style import StyleDesign

NO_WEIGHTS = "A response tree generates these answers, and a tree has no threshold shifts or scoring weights."
STRONGEST = "third highest in style"
Rows = Mapping[Style, float | None]
"""Each model's figure. None stands for a fit that is not there."""


def _bars(
    name: str, title: str, x: Axis, rows: Rows, truth: float | None, written: Callable[[float], str] = number
) -> Chart:
    """Return a bar for each model from the truth, or else from 0, with its name and figure above it."""
    rows = rows if truth is None else {TRUTH: truth, **rows}
    y = replace(row_axis("Model", [style.label for style in rows] or [""]), high=-0.85)
    # A line through the whole plot would cut the words.
    places = np.arange(len(rows))
    drawn: list[Drawn] = [
        None if truth is None else segments(truth, places - 0.13, truth, places + 0.3, TRUTH, aid=True)
    ]
    words = []
    for place, (style, value) in enumerate(rows.items()):
        words.append(style.label if value is None else f"{style.label}: {written(value)}")
        if value is not None:
            bar = segments(truth or 0, place, value, place, style, line_width=7, aid=True)
            drawn += [bar, points(value, place, style, 12, fill_alpha=1)]
    if rows:
        drawn.append(labels(x.low or 0, range(len(rows)), words, text_align="left", x_offset=5, y_offset=-6))
    plot = Plot(name, title, x, y, max(30, 7 + 4 * len(rows)))
    return Chart.of(plot, drawn, legend=False, message=None if rows else "Choose a model to fit.")


def top_rows(rows: Rows, truth: float | None, who: str = STRONGEST) -> Chart:
    x = Axis("Their share of the top tenth", 0, 1.03, percent=True)
    return _bars("who-comes-top", f"Who comes top: the {who}?", x, rows, truth, "{:.0%}".format)


@public_plot
def who_comes_top(comparison: Comparison, style: int = 0) -> Chart:
    """Plot the share of the first trait's top tenth that goes to the third with the strongest true style.

    `style` is the position of the style.

    >>> plots.who_comes_top(styles)
    """
    sample = sample_of(comparison)
    share = partial(top_share, styles=true_styles(sample).to_numpy()[:, style])
    rows = {
        look: share(comparison.estimates(label).estimate[0]) for label, look in styled(comparison).items()
    }
    return top_rows(rows, share(sample.persons[sample.abilities[0]].to_numpy()))


def measure_rows(rows: Rows, measure: str, design: StyleDesign, room: float) -> Chart:
    truth: float | None
    if measure == "gap":
        title, x = "The difference between the groups", around_zero("Last group's trait minus first's", 1.5)
        truth = float(design.ability_means[0, -1] - design.ability_means[0, 0])
        absent = design.group_count == 1 and "There is one group. A difference in style or trait makes two."
    elif measure == "trait_correlation":
        title, x = "The correlation between traits", Axis("Correlation between traits", -1, 1)
        truth = design.trait_correlation
        absent = design.n_traits == 1 and "There is one trait. A correlation needs two."
    else:
        title, x = (
            "How far the estimates miss",
            Axis("RMSE of the trait (logits); less is better", 0, 0.9 * room),
        )
        truth, absent = None, False
    if absent:
        return Chart.of(Plot(measure, title, x, row_axis("Model", [""])), legend=False, message=absent)
    return _bars(measure, title, x, rows, truth)


@public_plot
def style_measure(
    comparison: Comparison, measure: Literal["ability_rmse", "gap", "trait_correlation"] = "ability_rmse"
) -> Chart:
    """Plot each model's RMSE of the trait, difference between the groups, or correlation between the traits.

    `measure` is "ability_rmse", "gap" or "trait_correlation".

    >>> plots.style_measure(styles, "gap")
    """
    check_choice("measure", measure, ("ability_rmse", "gap", "trait_correlation"))
    design = sample_of(comparison).design
    rows = {look: comparison.measures(label).get(measure) for label, look in styled(comparison).items()}
    return measure_rows(rows, measure, design, room_for(design))


def _profile(weights: Floats | None, at: int, style: Style) -> list[Series]:
    if weights is None or at >= len(weights):
        return []
    places = np.arange(weights.shape[1])
    width, size = (7, 1) if style is TRUTH else (1.8, 7)
    return [
        line(places, weights[at], style, line_width=width),
        points(places, weights[at], style, size, legend=False),
    ]


def weight_lines(rows: Mapping[Style, Floats | None], design: StyleDesign, style: int, room: float) -> Chart:
    """Return the chart of weights (style, category), among which may be the truth's."""
    y = around_zero("Weight at 1 SD", 1.7 * room)
    plot = Plot("weights", "Scoring weights", categories(design.n_categories), y)
    drawn = [_profile(weights, style, look) for look, weights in rows.items()]
    return Chart.of(plot, drawn, message=None if design.entry.has_shifts else NO_WEIGHTS)


@public_plot
def scoring_weights(comparison: Comparison, style: int = 0) -> Chart:
    """Plot what one SD of the `style` at this position adds to each answer's logit, in truth and by model.

    >>> plots.scoring_weights(styles)
    """
    sample = sample_of(comparison)
    rows = {look: estimated_weights(sample, comparison[label]) for label, look in styled(comparison).items()}
    truth = true_weights(sample.design, sample.seed)
    return weight_lines({TRUTH: truth, **rows}, sample.design, style, room_for(sample.design))


def criterion_rows(rows: Mapping[Style, tuple[float, float] | None], reach: float) -> Chart:
    """Return the chart of how far each model's AIC and BIC lie above the lowest."""
    drawn, words = [], [style.label for style in rows]
    for place, (style, excess) in enumerate(rows.items()):
        if excess:
            hollow: dict[str, Any] = {"fill_alpha": 0, "line_color": style.color, "line_width": 1.5}
            words[place] += f": BIC {number(excess[1], 0, sign=True) if excess[1] else 'lowest'}"
            drawn += [
                segments(0, place, excess[1], place, style, line_width=5, aid=True),
                points(
                    excess[0],
                    place,
                    style.named(f"AIC, {style.label}"),
                    10,
                    dodge_y=0.27,
                    legend=False,
                    **hollow,
                ),
                points(excess[1], place, style.named(f"BIC, {style.label}"), 11, legend=False),
            ]
    if rows:
        drawn.append(labels(0, range(len(rows)), words, text_align="left", y_offset=-7))
    x = Axis("Above the lowest (lower is better)", -0.02 * reach, reach)
    y = replace(row_axis("Model", [style.label for style in rows] or [""]), high=-0.85)
    plot = Plot("criteria", "AIC (hollow) and BIC (filled)", x, y, max(30, 7 + 5 * len(rows)))
    return Chart.of(plot, drawn, legend=False)


@public_plot
def criteria(comparison: Comparison) -> Chart:
    """Plot how far each model's AIC and BIC lie above the lowest. The models must be of the same answers.

    >>> plots.criteria(styles)
    """
    excess = criterion_excess(comparison)
    rows = {look: excess.get(label) for label, look in styled(comparison).items()}
    return criterion_rows(rows, 1.05 * max([10.0, *(max(pair) for pair in excess.values())]))

"""Plots of the items of a simulated test, against their truth."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import INK, MUTED, NOT_REACHED_STYLE, OMITTED_STYLE, TRUTH, Style
from irt_explorer.plots.plot import Axis, Drawn, Plot
from irt_explorer.plots.series import labels, line, points, rule
from irt_explorer.plots.side_table import side_table
from irt_explorer.plots.simulated import sample_of, style_of, styled
from irt_explorer.tables import number
from irtcore.arrays import Floats
from irtcore.comparing.comparison import Comparison
from irtcore.models.catalogue import MAIN_TREATMENTS, TREATMENTS
from irtcore.models.entries import Model, Treatment
from irtcore.models.treatments.missing_cells import default_rule
from irtcore.results.curves import fitted_curve, item_curves, target_curve
from irtcore.results.true_units import difficulty_error
from irtcore.simulation.missing import MissingDesign

ABILITIES = np.linspace(-4, 4, 49)
ABILITY = Axis("True ability ξ (logits)", -4, 4)
DIFFICULTY = Axis("True difficulty β (logits)", -3.5, 3.5)
SOLVING = Axis("Share correct", 0, 1, percent=True)
WIDE, CLOSE = 2.6, 0.6
"""How far the axis of errors reaches, with and without a treatment that fills the blanks in."""
_ANSWERED = Style("Answered, P(D = 1)", INK, dash=(6, 3), width=1.5)
_OUTCOMES = {
    "omitted": replace(OMITTED_STYLE, width=3),
    "not_reached": NOT_REACHED_STYLE,
    "wrong": Style("Wrong", "#7f93ab", dash=(9, 3, 2, 3)),
    "correct": Style("Correct", "#33506f"),
}


@dataclass(frozen=True, eq=False)
class ItemErrors:
    names: tuple[str, ...]
    truth: Floats
    errors: Floats
    mean: float
    rmse: float

    @staticmethod
    def of(comparison: Comparison, label: str) -> "ItemErrors":
        sample = sample_of(comparison)
        return ItemErrors(
            sample.responses.items,
            sample.items["difficulty"].to_numpy(),
            difficulty_error(sample, comparison[label], comparison.estimates(label).units),
            comparison.measures(label)["difficulty_bias"],
            comparison.measures(label)["difficulty_rmse"],
        )


def reach_for(models: Iterable[Model]) -> float:
    return WIDE if any(isinstance(one, Treatment) and one.fills_in for one in models) else CLOSE


def error_cloud(
    rows: Mapping[Style, ItemErrors | None],
    reach: float,
    item: int | None = None,
    choose: Callable[[int], object] | None = None,
    figures: bool = True,
) -> Chart:
    """Return each treatment's errors. `item` is marked.

    The `figures` at the right are their mean and, since errors of both signs cancel in that, their RMSE.
    """
    known = {style: one for style, one in rows.items() if one is not None}
    x = replace(DIFFICULTY, high=6, ticks=((-2, "−2"), (0, "0"), (2, "2"))) if figures else DIFFICULTY
    plot = Plot(
        "difficulty-errors", "The items' errors of difficulty", x, Axis("Estimate − truth", -reach, reach), 22
    )
    drawn: list[Drawn] = [
        points(one.truth, one.errors, style, 5.5, hover={"Item": one.names}, on_click=choose)
        for style, one in known.items()
    ]
    if figures:
        table = {
            style: f"{number(one.mean, sign=True)}    {number(one.rmse)}" for style, one in known.items()
        }
        look: dict[str, Any] = {"text_align": "left", "text_baseline": "middle", "x_offset": 4, "y_offset": 0}
        sides = labels(
            -3.5, [0.86 * reach, -0.86 * reach], ["too hard", "too easy"], MUTED, key="sides", **look
        )
        drawn += [sides, side_table(plot, "mean  RMSE", table)]
    truth = next((one.truth for one in known.values()), ())
    return Chart.of(
        plot,
        line([-3.5, 2.4 if figures else 3.5], [0, 0], TRUTH, aid=True, legend=False),
        rule(x=truth[item], key="in view") if item is not None and item < len(truth) else None,
        drawn,
        message=None if rows else "Choose a treatment.",
    )


@public_plot
def difficulty_errors(comparison: Comparison, reach: float | None = None) -> Chart:
    """Plot each item's estimated minus true difficulty in a simulated test, with their mean and RMSE.

    The axis runs to ± `reach` logits: by default 2.6 if a treatment fills the blanks in, and otherwise 0.6.

    >>> plots.difficulty_errors(comparison)
    """
    rows = {style: ItemErrors.of(comparison, label) for label, style in styled(comparison).items()}
    return error_cloud(rows, reach or reach_for(fit.model for fit in comparison.fits.values()))


def true_curve(design: MissingDesign, item: int) -> Floats:
    return item_curves(design, item, ABILITIES)["true"].to_numpy()


def curve_of(comparison: Comparison, label: str, item: int) -> Floats:
    unit = comparison.estimates(label).units[0]
    return fitted_curve(comparison[label], comparison.data.items[item], ABILITIES * unit)


def curve_bundle(rows: Mapping[Style, Floats | None], truth: Floats | None, name: str) -> Chart:
    """Return one item's curves. Each fitted one runs along its own fit's ability."""
    return Chart.of(
        Plot(
            "item-curve",
            f"The curve of item {name}",
            replace(ABILITY, label="Ability ξ (logits)"),
            SOLVING,
            22,
        ),
        None if truth is None else line(ABILITIES, truth, TRUTH, line_width=6),
        [line(ABILITIES, curve, style) for style, curve in rows.items() if curve is not None],
    )


@public_plot
def item_curve(comparison: Comparison, item: int) -> Chart:
    """Plot the true curve of one item of a simulated test, and each treatment's. `item` counts from 0.

    >>> plots.item_curve(comparison, 27)
    """
    truth = true_curve(sample_of(comparison).design, item)
    rows = {style: curve_of(comparison, label, item) for label, style in styled(comparison).items()}
    return curve_bundle(rows, truth, comparison.data.items[item])


@public_plot
def target_curves(
    design: MissingDesign,
    item: int,
    models: Sequence[str] = MAIN_TREATMENTS,
    credit: float = 0.5,
    score_not_reached: str | None = None,
) -> Chart:
    """Plot the exact curve that each of the `models` aims at for one `item`, which counts from 0.

    `credit` and `score_not_reached` are the treatments' options.

    >>> plots.target_curves(sample.design, 27)
    """
    rules = {model: score_not_reached or default_rule(TREATMENTS[model]) for model in models}
    tables = {one: item_curves(design, item, ABILITIES, credit, one) for one in set(rules.values())}

    def aiming(model: str) -> Style:
        style = style_of(model)
        return (
            style.named(f"{style.label}, if it measured ability")
            if TREATMENTS[model].slopes_by_category
            else style
        )

    return Chart.of(
        Plot("target-curves", "The exact curve that each treatment aims at", ABILITY, SOLVING, 30),
        line(ABILITIES, true_curve(design, item), TRUTH, line_width=6),
        [
            line(ABILITIES, target_curve(tables[one], model).to_numpy(), aiming(model))
            for model, one in rules.items()
        ],
    )


@public_plot
def answer_chances(design: MissingDesign, item: int) -> Chart:
    """Plot the exact chances that one `item`, which counts from 0, is answered, omitted, failed and solved.

    >>> plots.answer_chances(sample.design, 27)
    """
    curves = item_curves(design, item, ABILITIES)
    styles = {"answered": _ANSWERED, **_OUTCOMES}
    return Chart.of(
        Plot(
            "answer-categories",
            "What becomes of the item",
            ABILITY,
            replace(SOLVING, label="Probability"),
            30,
        ),
        line(ABILITIES, curves["true"].to_numpy(), TRUTH.named("Would solve it"), line_width=6),
        [
            line(ABILITIES, curves[name].to_numpy(), style)
            for name, style in styles.items()
            if curves[name].any()
        ],
    )

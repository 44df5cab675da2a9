"""The four plots of one item for one person, and the sentence above them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from irt_explorer.components.charts import legend_of
from irt_explorer.plots.palette import ACCENT, GUIDE, INK, TRUTH, Style, shades
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, diagonal, handle, labels, line, points, rule, segments
from irt_explorer.ui.tables import number
from irtcore.arrays import Floats
from irtcore.results.rating_curves import RatingCurves, rating_curves

EDGE = 5
TRAIT = np.linspace(-EDGE, EDGE, 101)
TRAIT_AXIS = Axis("Trait θ (logits)", -EDGE, EDGE)
PROBABILITY = Axis("Probability", 0, 1.15)
STEP = Axis("P(k, given k − 1 or k)", 0, 1.15)
UNSHIFTED = Style("Without the shifts", "#bcc2c9", width=1.2)
PERSON = Style("This person", ACCENT, width=2.6)

LEGEND = legend_of(
    line([], [], PERSON.named("In colour: this person, with their shifts")),
    line([], [], Style("In grey: the item without shifts", TRUTH.color, width=2.6)),
)

HEIGHT = 24
THRESHOLD_PLOT = Plot(
    "threshold-curves",
    "Threshold curves (drag a dashed line)",
    TRAIT_AXIS,
    STEP,
    HEIGHT,
)
CATEGORY_PLOT = Plot("category-curves", "Category curves", TRAIT_AXIS, PROBABILITY, HEIGHT)
INFERRED_PLOT = Plot(
    "inferred-trait",
    "What a model blind to the style infers",
    TRAIT_AXIS,
    Axis("Inferred θ (logits)", -EDGE, EDGE),
    HEIGHT,
)


def expected_plot(n_categories: int) -> Plot:
    return Plot("expected-score", "Expected score", TRAIT_AXIS, Axis("Category", 0, n_categories - 1), HEIGHT)


@dataclass(frozen=True, eq=False)
class Item:
    """An item's curves along TRAIT, and at the person's own trait as one more point at the end."""

    trait: float
    shifts: tuple[float, ...]
    plain: RatingCurves
    shifted: RatingCurves


def item_for(thresholds: tuple[float, ...], shifts: tuple[float, ...], slope: float, trait: float) -> Item:
    along = np.append(TRAIT, trait)
    return Item(
        trait,
        shifts,
        rating_curves(along, thresholds, None, slope),
        rating_curves(along, thresholds, shifts, slope),
    )


def sentence(item: Item) -> str:
    error = item.shifted.inferred[-1] - item.trait
    score, plain = number(item.shifted.expected[-1]), number(item.plain.expected[-1])
    said = f"At a trait of {number(item.trait)}, this person's expected score is {score}"
    if not any(item.shifts):
        said += ". They have no style, so a model that ignores styles infers the true trait."
    elif abs(error) < 0.005:
        said += ". Here the shifts cancel out, and a model blind to the style infers the true trait."
    else:
        said += (
            f" instead of {plain}, so a model blind to the style infers {number(item.shifted.inferred[-1])}, "
            f"which is {number(abs(error))} logits too {'high' if error > 0 else 'low'}."
        )
    [skipped] = np.nonzero(np.diff(item.shifted.locations) < -1e-9)
    if len(skipped):
        said += f" Their thresholds are disordered: category {skipped[0] + 1} is never the likeliest answer."
    return said


@cache
def _styles(kind: str, first: int, n_categories: int) -> list[Style]:
    """Colours run from disagreeing to agreeing, and a threshold's lies between those of its categories."""
    numbers = np.arange(first, n_categories)
    colors = shades(numbers - first / 2, 0, n_categories - 1)
    return [Style(f"{kind} {k}", color, width=2.4) for k, color in zip(numbers, colors, strict=True)]


def _ghost(curves: Floats) -> Series:
    """All the unshifted curves as one line, broken between them."""
    along = np.append(TRAIT, np.nan)
    return line(np.tile(along, len(curves)), (curves[:, : len(along)] + 0 * along).ravel(), UNSHIFTED)


def _curves(curves: Floats, styles: list[Style]) -> list[Series]:
    return [
        line(TRAIT, curve[: len(TRAIT)], style, legend=False)
        for curve, style in zip(curves, styles, strict=True)
    ]


def threshold_series(item: Item, drag: Callable[[int, float], None]) -> list[Series]:
    plain, shifted = item.plain.locations, item.shifted.locations
    styles = _styles("Threshold", 1, len(plain) + 1)
    colors, half = [style.color for style in styles], np.full(len(plain), 0.5)
    names = [str(k + 1) for k in range(len(plain))]
    grips = [Style(style.label, style.color, (4, 3), width=1.3) for style in styles]
    return [
        _ghost(item.plain.threshold),
        *_curves(item.shifted.threshold, styles),
        segments(plain, half, shifted, half, Style("Shift", INK, width=2)),
        points(plain, half, Style("Item's threshold", TRUTH.color), hover={"Threshold": names}),
        points(
            shifted,
            half,
            Style("Person's threshold"),
            11,
            fill_color=colors,
            line_color="white",
            hover={"Threshold": names},
        ),
        labels(
            shifted,
            1,
            names,
            colors,
            x_offset=np.resize([-8, 8], len(names)),
            y_offset=0,
            text_font_style="bold",
        ),
        *(
            handle(at, grip, partial(drag, k))
            for k, (at, grip) in enumerate(zip(shifted, grips, strict=True))
        ),
    ]


def category_curves(category: Floats, unshifted: Floats) -> list[Series]:
    """Return the curves with their numbers at the peaks, over those of the unshifted item."""
    styles = _styles("Category", 0, len(category))
    inner = np.flatnonzero(abs(TRAIT) <= EDGE - 0.3)
    peaks = inner[category[:, inner].argmax(axis=1)]
    names, heights = [str(k) for k in range(len(category))], category[range(len(category)), peaks]
    return [
        _ghost(np.pad(unshifted, [(0, 0), (0, 1)])),
        *_curves(category, styles),
        labels(
            TRAIT[peaks],
            heights,
            names,
            [style.color for style in styles],
            y_offset=-2,
            text_font_style="bold",
        ),
    ]


def category_series(item: Item) -> list[Series]:
    return [rule(x=item.trait, style=GUIDE), *category_curves(item.shifted.category, item.plain.category)]


def expected_series(item: Item) -> list[Series]:
    score, inferred = item.shifted.expected[-1], item.shifted.inferred[-1]
    # The way back from the score to the trait at which the unshifted item gives it.
    way = [item.trait, item.trait, inferred, inferred], [0, score, score, 0]
    return [
        line(TRAIT, item.plain.expected[:-1], Style(UNSHIFTED.label, TRUTH.color, width=3)),
        line(TRAIT, item.shifted.expected[:-1], PERSON),
        line(*way, Style("", INK, (3, 3), width=1)),
        points(item.trait, score, PERSON, 11, line_color="white"),
    ]


def inferred_series(item: Item) -> list[Series]:
    inferred = item.shifted.inferred
    return [
        diagonal(-EDGE, EDGE, line_width=3),
        line(TRAIT, inferred[:-1], PERSON),
        segments(item.trait, item.trait, item.trait, inferred[-1], Style("", INK, width=1.5)),
        points(item.trait, inferred[-1], PERSON, 11, line_color="white"),
    ]

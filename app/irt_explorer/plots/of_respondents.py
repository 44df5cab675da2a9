"""Plots of one person who answers one rating item: an `irtcore.results.respondent.Respondent`."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import ACCENT, GUIDE, INK, MODEL_STYLES, TRUTH, Style, shades
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, bars, diagonal, handle, labels, line, points, rule, segments
from irt_explorer.tables import number
from irtcore.arrays import Floats
from irtcore.errors import DataError
from irtcore.results.respondent import EDGE, TRAITS, Respondent

TRAIT = Axis("Trait θ (logits)", -EDGE, EDGE)
PROBABILITY = Axis("Probability", 0, 1.15)
UNSHIFTED = Style("Without the shifts", "#bcc2c9", width=1.2)
PERSON = Style("This person", ACCENT, width=2.6)
REACH = EDGE - 0.2
"""A line that can be dragged stays within this, where a pointer can take it."""
Drag = Callable[[int, float], object]
"""It gets a threshold's position, and the place on the trait to which it was dragged."""

_NEEDLE = Style("True opinion", INK, width=3)
_BLIND = Style("Style-blind estimate", MODEL_STYLES["pcm"].color, marker="diamond", width=3)
_ROOM_FOR_WORDS = 1.1


def answer_words(n_categories: int) -> list[str]:
    """Return the labels of an agreement scale of up to seven answers, and beyond that their numbers."""
    degrees = {1: [""], 2: ["strongly ", ""], 3: ["strongly ", "", "slightly "]}.get(n_categories // 2)
    if degrees is None:
        return [str(k + 1) for k in range(n_categories)]
    middle = ["neither"] * (n_categories % 2)
    return [*(f"{one}disagree" for one in degrees), *middle, *(f"{one}agree" for one in reversed(degrees))]


@cache
def _styles(kind: str, count: int, n_categories: int) -> list[Style]:
    """Colours run from disagreeing to agreeing, and a threshold's lies between those of its categories."""
    colors = shades(np.arange(count) + (n_categories - count) / 2, 0, n_categories - 1)
    return [Style(f"{kind} {k}", color, width=2.4) for k, color in enumerate(colors, 1)]


def _ghost(curves: Floats) -> Series:
    """All the unshifted curves as one line, broken between them."""
    broken = np.pad(curves[:, : len(TRAITS)], [(0, 0), (0, 1)], constant_values=np.nan)
    return line(np.tile(np.append(TRAITS, np.nan), len(curves)), broken.ravel(), UNSHIFTED)


def _curves(curves: Floats, styles: list[Style]) -> list[Series]:
    return [line(TRAITS, curve[: len(TRAITS)], style) for curve, style in zip(curves, styles, strict=True)]


def _handles(locations: Floats, drag: Drag | None, width: float) -> Series:
    colors = [style.color for style in _styles("Threshold", len(locations), len(locations) + 1)]
    look = Style("Thresholds", INK, (4, 3), width=width)
    lines = rule(x=locations.clip(-REACH, REACH), style=look, line_color=colors, aid=True)
    return replace(lines, on_drag=drag)


@public_plot
def answer_ruler(
    person: Respondent,
    name: str = "This person",
    drag: Drag | None = None,
    drag_trait: Callable[[float], object] | None = None,
) -> Chart:
    """Plot where on the trait each answer is the person's likeliest, with their trait and its blind estimate.

    On a live page, `drag` and `drag_trait` are called when a boundary or the needle is dragged. `name` is
    what the plot calls the person.

    >>> plots.answer_ruler(person)
    """
    if person.cumulative:
        raise DataError("Only adjacent thresholds are the boundaries between the likeliest answers.")
    start, end = person.ranges.clip(-EDGE, EDGE).T
    count, middle, width = len(start), (start + end) / 2, (end - start).clip(0)
    words = [
        word.replace(" ", "\n") if room > _ROOM_FOR_WORDS else str(k) if room > 0.15 else ""
        for k, (word, room) in enumerate(zip(answer_words(count), width, strict=True), 1)
    ]
    colors = [style.color for style in _styles("Category", count, count)]
    told = {"x": start, "Likeliest up to": end, "Answer": answer_words(count)}
    centred: dict[str, Any] = {"text_baseline": "middle", "y_offset": 0}
    # The figure stands on the side away from the needle, unless that is off the plot.
    inferred = float(TRAIT.clip(person.inferred))
    right = inferred < -2.5 or (person.trait <= inferred < 2.5)
    beside: dict[str, Any] = {"text_align": ["left" if right else "right"], "x_offset": [9 if right else -9]}
    figure = [f"estimate {number(person.inferred)}"]
    return Chart.of(
        Plot("ruler", f"{name}'s ruler and style-blind estimate", TRAIT, Axis(name, 0, 1, ((-9, ""),)), 15.5),
        bars(
            middle,
            np.ones(count),
            Style(""),
            width,
            bottom=0.36,
            fill_color=colors,
            fill_alpha=0.22,
            hover=told,
        ),
        labels(middle, 0.68, words, key="answers", **centred),
        _handles(person.shifted.locations, drag, 1.8),
        handle(person.trait, _NEEDLE, drag_trait) if drag_trait else rule(x=person.trait, style=_NEEDLE),
        segments(person.trait, 0.18, inferred, 0.18, _BLIND, aid=True),
        points(person.inferred, 0.18, _BLIND, 14, fill_alpha=1),
        labels(inferred, 0.18, figure, _BLIND.color, key="estimate", **centred, **beside),
        legend=False,
    )


@public_plot
def threshold_curves(person: Respondent, drag: Drag | None = None) -> Chart:
    """Plot the chance of passing each threshold, with the person's shifts and without.

    On a live page, `drag` is called when a threshold's line is dragged.

    >>> plots.threshold_curves(person)
    """
    plain, shifted = person.plain.locations, person.shifted.locations
    styles = _styles("Threshold", len(plain), len(plain) + 1)
    colors, half = [style.color for style in styles], np.full(len(plain), 0.5)
    names = [str(k + 1) for k in range(len(plain))]
    own: dict[str, Any] = {"fill_color": colors, "line_color": "white", "hover": {"Threshold": names}}
    aside = np.resize([-8, 8], len(names))
    y = Axis("P(above k)" if person.cumulative else "P(k + 1, given k or k + 1)", 0, 1.15)
    return Chart.of(
        Plot("threshold-curves", "Threshold curves", TRAIT, y),
        _ghost(person.plain.threshold),
        _curves(person.shifted.threshold, styles),
        segments(plain, half, shifted, half, Style("Shift", INK, width=2)),
        points(plain, half, Style("Item's threshold", TRUTH.color), hover={"Threshold": names}),
        points(shifted, half, Style("Person's threshold"), 11, **own),
        labels(
            shifted.clip(-REACH, REACH), 1, names, colors, x_offset=aside, y_offset=0, text_font_style="bold"
        ),
        _handles(shifted, drag, 1.3),
        legend=False,
    )


def numbered_curves(category: Floats, unshifted: Floats) -> list[Series]:
    """Return the curves along `TRAITS` with their numbers at the peaks, over those without a style."""
    styles = _styles("Category", len(category), len(category))
    inner = np.flatnonzero(abs(TRAITS) <= EDGE - 0.3)
    peaks = inner[category[:, inner].argmax(axis=1)]
    names, heights = [str(k + 1) for k in range(len(category))], category[range(len(category)), peaks]
    colors = [style.color for style in styles]
    return [
        _ghost(unshifted),
        *_curves(category, styles),
        labels(TRAITS[peaks], heights, names, colors, y_offset=-2, text_font_style="bold"),
    ]


@public_plot
def answer_curves(person: Respondent) -> Chart:
    """Plot the probability of each answer along the trait, with the person's shifts and without.

    >>> plots.answer_curves(person)
    """
    curves = numbered_curves(person.shifted.category, person.plain.category)
    plot = Plot("category-curves", "Category curves", TRAIT, PROBABILITY)
    return Chart.of(plot, rule(x=person.trait, style=GUIDE), curves, legend=False)


@public_plot
def expected_answer(person: Respondent) -> Chart:
    """Plot the mean answer along the trait, and the way back to the trait that gives it without the shifts.

    >>> plots.expected_answer(person)
    """
    trait, answer, inferred = person.trait, person.expected, person.inferred
    return Chart.of(
        Plot("expected-score", "Expected answer", TRAIT, Axis("Answer", 1, len(person.shifts) + 1)),
        line(TRAITS, 1 + person.plain.expected[:-1], Style(UNSHIFTED.label, TRUTH.color, width=3)),
        line(TRAITS, 1 + person.shifted.expected[:-1], PERSON),
        line([trait, trait, inferred, inferred], [1, answer, answer, 1], Style("", INK, (3, 3), width=1)),
        points(trait, answer, PERSON, 11, line_color="white"),
        legend=False,
    )


@public_plot
def blind_estimate(person: Respondent) -> Chart:
    """Plot the trait that a model blind to the person's style infers, against the true one.

    >>> plots.blind_estimate(person)
    """
    return Chart.of(
        Plot("inferred-trait", "Style-blind estimate", TRAIT, Axis("Inferred θ (logits)", -EDGE, EDGE)),
        diagonal(-EDGE, EDGE, line_width=3),
        line(TRAITS, person.shifted.inferred[:-1], PERSON),
        segments(person.trait, person.trait, person.trait, person.inferred, Style("", INK, width=1.5)),
        points(person.trait, person.inferred, PERSON, 11, line_color="white"),
        legend=False,
    )

"""Plots of a simulated questionnaire, before any model is fitted."""

import numpy as np

from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import OMITTED_STYLE, TRUTH, Style
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.rating_axes import SHARE, TRAIT, TRAITS, categories, room_for, style_axis
from irt_explorer.plots.series import bars, cells, line, points
from irt_explorer.plots.simulated import MOST_POINTS
from irtcore.data.responses import OMITTED
from irtcore.results.answer_shares import answer_shares
from irtcore.results.style_effects import style_effect, true_styles
from irtcore.simulation.sample import Sample
from irtcore.simulation.style import StyleDesign

_KINDS = (Style("", "#8fb3c9", dash=(6, 3)), Style("", TRUTH.color, width=4), Style("", "#1f3a4d"))
"""Low in the style, without it, and high in it."""
_GROUP_COLORS = ("#8fb3c9", "#1f3a4d", "#4f7d99", "#c9b08f", "#4d3a1f", "#997d4f")
_GROUP_MARKERS = ("circle", "square", "diamond", "plus", "hex", "star")
_RECODED = OMITTED_STYLE.named("Blanks, recoded")
_MOST_ROWS = 150
_SCALE = np.array([[33, 82, 160], [146, 190, 222], [240, 238, 232], [243, 180, 128], [150, 44, 16]])
"""From disagreeing to agreeing. The ends are dark, so that extreme answers stand out without colour too."""


@public_plot
def style_answers(design: StyleDesign, style: int = 0, seed: int = 1) -> Chart:
    """Plot the exact share of each answer for persons low, average and high in a style, at equal traits.

    `style` is the position of the style. The `seed` matters only with random items.

    >>> plots.style_answers(ratings.design)
    """
    effect, places = style_effect(design, (), style, seed), np.arange(design.n_categories)
    drawn = [
        bars(places, shares, look.named(kind), 0.25, dodge=0.27 * (at - 1), key=f"kind {at}")
        for at, (kind, look, shares) in enumerate(zip(effect.kinds, _KINDS, effect.shares, strict=True))
    ]
    title = "Same trait, different answers"
    return Chart.of(Plot("category-shares", title, categories(len(places)), SHARE), drawn)


@public_plot
def style_ratings(design: StyleDesign, style: int = 0, seed: int = 1) -> Chart:
    """Plot the first scale's mean rating along the trait, for the three kinds of person of `style_answers`.

    `style` is a position among the design's styles. `seed` matters only with random items.

    >>> plots.style_ratings(ratings.design)
    """
    effect = style_effect(design, TRAITS, style, seed)
    drawn = [
        line(TRAITS, effect.expected[at], _KINDS[at].named(effect.kinds[at]), key=f"kind {at}")
        for at in range(3)
    ]
    rating = Axis("Mean rating, recoded", 0.9, design.n_categories + 0.1)
    return Chart.of(Plot("expected-rating", "What becomes of the scale's score", TRAIT, rating), drawn)


def _groups(sample: Sample) -> list[Style]:
    """Return a style for each group, or one for all if there are too many to tell apart."""
    if not 1 < len(sample.groups) <= len(_GROUP_COLORS):
        return [Style("All persons", "#566270")]
    cues = zip(sample.groups.index, _GROUP_COLORS, _GROUP_MARKERS, strict=False)
    return [Style(f"Group {name}", color, marker=marker) for name, color, marker in cues]


@public_plot
def group_answers(sample: Sample, recoded: bool = False) -> Chart:
    """Plot the share of each answer and of blanks, by group. With `recoded`, blanks stand on the midpoint.

    >>> plots.group_answers(ratings)
    """
    looks, count = _groups(sample), sample.design.n_categories
    shares = answer_shares(sample, len(looks) > 1).to_numpy()
    has_blanks = bool(shares[:, -1].any())
    recoded = recoded and has_blanks and count % 2 == 1
    x = categories(count, *["Blank"] * (has_blanks and not recoded))
    places, width = np.arange(len(x.ticks or ())), 0.8 / len(looks)
    asides = width * (np.arange(len(looks)) + 0.5) - 0.4
    drawn = [
        bars(places, own[places], look, 0.93 * width, dodge=aside)
        for look, own, aside in zip(looks, shares, asides, strict=True)
    ]
    if recoded:
        middle, hover = shares[:, count // 2], {"Persons": [look.label for look in looks]}
        at, top = np.full(len(looks), count // 2), middle + shares[:, -1]
        drawn.append(bars(at, top, _RECODED, 0.93 * width, bottom=middle, dodge=asides, hover=hover))
    title = "The answers, as the models get them" if recoded else "Use of the categories"
    return Chart.of(Plot("category-use", title, x, SHARE), drawn)


def _answer_styles(count: int) -> dict[int, Style]:
    places = np.linspace(0, len(_SCALE) - 1, count)
    colours = np.column_stack([np.interp(places, range(len(_SCALE)), part) for part in _SCALE.T]).astype(int)
    return {k: Style(str(k + 1), "#{:02x}{:02x}{:02x}".format(*colour)) for k, colour in enumerate(colours)}


@public_plot
def answers_by_style(sample: Sample, style: int = 0) -> Chart:
    """Plot the answers of up to 150 persons as a matrix, sorted by the true `style` at this position.

    >>> plots.answers_by_style(ratings)
    """
    data, values = sample.responses, true_styles(sample).to_numpy()[:, style]
    spread = np.linspace(0, data.n_persons - 1, min(data.n_persons, _MOST_ROWS)).astype(int)
    rows = np.argsort(values, kind="stable")[spread]
    looks = _answer_styles(sample.design.n_categories)
    if (data.values == OMITTED).any():
        looks[OMITTED] = Style("Blank", "#59616b")
    ticks = tuple(enumerate(data.items, 1))[:: 1 + data.n_items // 16]
    x = Axis(
        "Item" + " (r: reversed)" * any(item.endswith("r") for item in data.items),
        0.5,
        data.n_items + 0.5,
        ticks,
        slanted=True,
    )
    y = Axis("Person", 0.5, len(rows) + 0.5)
    if np.ptp(values):
        y = Axis("Persons, by style", y.low, y.high, ((0.06 * len(rows), "low"), (0.95 * len(rows), "high")))
    plot = Plot("response-matrix", f"The answers of {len(rows)} persons", x, y)
    return Chart.of(plot, cells(data.values[rows], looks, x=data.items))


@public_plot
def traits_and_styles(sample: Sample, style: int = 0, room: float | None = None) -> Chart:
    """Plot the true style against the first true trait, by group. `room` widens the axis of the style.

    `style` is a position among the design's styles.

    >>> plots.traits_and_styles(ratings)
    """
    values = true_styles(sample).to_numpy()[:MOST_POINTS, style]
    traits, looks = sample.persons[sample.abilities[0]].to_numpy(), _groups(sample)
    members = sample.design.members(len(traits))[:MOST_POINTS] * (len(looks) > 1)
    drawn = [
        points(traits[:MOST_POINTS][members == at], values[members == at], look, 5, fill_alpha=0.55)
        for at, look in enumerate(looks)
    ]
    y = style_axis(room or room_for(sample.design))
    return Chart.of(Plot("trait-style", "Trait and style", TRAIT, y), drawn)

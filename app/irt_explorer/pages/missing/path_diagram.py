"""A treatment's path diagram, drawn from what its catalogue entry says."""

from functools import lru_cache
from itertools import combinations

from markupsafe import Markup

from irt_explorer.pages.simulation.paths import (
    LATENT_Y,
    OBSERVED_Y,
    RADIUS,
    Point,
    arrow,
    box,
    circle,
    diagram,
    loadings,
    observed,
    toward,
    word,
)
from irt_explorer.ui.markup import Content
from irtcore.models.diagrams import treatment_diagram
from irtcore.models.entries import Treatment

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉", "_")
_NAME_Y = LATENT_Y - RADIUS - 11


def _latents(
    centre: float, symbol: str, count: int, crossed: bool, tops: list[Point]
) -> tuple[list[Point], Content]:
    """Return one circle, or the first and the last of several, with paths to the boxes under them."""
    if count == 1:
        at = centre, LATENT_Y
        return [at], [circle(at, symbol), loadings(at, tops)]
    first, last = (centre - 40, LATENT_Y), (centre + 40, LATENT_Y)
    return [first, last], [
        circle(first, f"{symbol}₁"),
        circle(last, symbol + str(count).translate(SUBSCRIPTS)),
        word((centre, LATENT_Y), "…") if count > 2 else None,
        loadings(first, tops[:2]),
        loadings(last, tops[1 if crossed else 2 :]),
    ]


def _correlation(left: Point, right: Point, kind: str) -> Markup:
    bend = (left[0] + right[0]) / 2, LATENT_Y - 24 - 0.2 * (right[0] - left[0])
    return arrow(toward(left, bend, RADIUS), toward(right, bend, RADIUS), kind, bend, both=True)


@lru_cache
def path_diagram(
    treatment: Treatment, n_abilities: int = 1, n_propensities: int = 1, crossed: bool = False
) -> Markup:
    """Return the diagram. The paths that tie ability to skipping stand out.

    With `crossed`, some items load on two dimensions.
    """
    shown = treatment_diagram(treatment)
    left, right = 85.0 if shown.has_indicators else 170.0, 255.0
    caption_y = 196 if shown.answer_dependent else 178
    answers, boxes = observed(left, shown.answers, shown.caption, caption_y)
    abilities, drawn = _latents(left, "ξ", n_abilities, crossed, answers)
    propensities: list[Point] = []
    parts = [
        boxes,
        drawn,
        word((left - 22, _NAME_Y), "ability", kind="caption") if n_abilities == 1 else None,
    ]
    if shown.has_indicators:
        indicators, boxes = observed(right, "D", "answered or not", caption_y)
        parts.append(boxes)
        if shown.ability_on_indicators:
            parts += [loadings(ability, indicators, "path telling") for ability in abilities]
        if shown.propensity:
            propensities, drawn = _latents(right, shown.propensity, n_propensities, crossed, indicators)
            parts.append(drawn)
            if shown.propensity == "θ" and n_propensities == 1:
                parts.append(word((right + 28, _NAME_Y), "willingness", kind="caption"))
    for pair in combinations(abilities + propensities, 2):
        across = pair[0] in abilities and pair[1] in propensities
        if shown.correlated or not across:
            parts.append(_correlation(*pair, "path telling" if across else "path"))
    if shown.answer_dependent:
        below = OBSERVED_Y + 13
        parts += [
            arrow((left, below), (right, below), "path telling", (170, below + 44)),
            word((170, below + 11), "λ", kind="symbol"),
        ]
    if shown.background:
        parts.append(box((170, -2), shown.background, half=34))
        for latent in abilities + propensities:
            start = (170 + 0.25 * (latent[0] - 170), 11)
            parts.append(arrow(start, toward(latent, start, RADIUS), "path telling"))
    return diagram(treatment, parts, -18 if shown.background else 14, caption_y + 12)

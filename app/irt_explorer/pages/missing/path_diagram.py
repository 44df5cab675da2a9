"""A treatment's path diagram, drawn from what its catalogue entry says."""

import math
from functools import lru_cache

from markupsafe import Markup

from irt_explorer.ui.markup import Content, tag
from irtcore.models.entries import Treatment

Point = tuple[float, float]

_RADIUS, _HALF_BOX, _LATENT_Y, _OBSERVED_Y = 19, 16, 62, 150
PROPENSITY_SYMBOLS = {"propensity": "θ", "difference": "θ*", "residual": "θ̃"}
_BACKGROUNDS = {"regression": "D̄, Z", "strata": "stratum", "reached": "reached"}
_ANSWERS = {"restored": "Y", "ignored": "Y", "dropped": "Y", "category": "R"}
"""Any other treatment fits answers that were filled in: Y*."""


def _head(tip: Point, source: Point) -> Markup:
    angle = math.atan2(source[1] - tip[1], source[0] - tip[0])
    corners = [
        (tip[0] + 7 * math.cos(angle + turn), tip[1] + 7 * math.sin(angle + turn)) for turn in (-0.4, 0.4)
    ]
    return tag("polygon", points=" ".join(f"{x:.1f},{y:.1f}" for x, y in (tip, *corners)))


def _toward(start: Point, end: Point, distance: float) -> Point:
    share = distance / math.dist(start, end)
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _arrow(
    start: Point, end: Point, kind: str = "path", bend: Point | None = None, both: bool = False
) -> Markup:
    via = bend or _toward(start, end, 1)
    path = tag("path", d="M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}".format(*start, *via, *end))
    return tag("g", path, _head(end, via), _head(start, via) if both else None, class_=kind)


def _word(at: Point, *words: Content, kind: str | None = None) -> Markup:
    return tag("text", words, x=at[0], y=at[1], class_=kind)


def _latent(at: Point, symbol: str) -> Content:
    return [tag("circle", cx=at[0], cy=at[1], r=_RADIUS), _word(at, symbol, kind="symbol")]


def _box(at: Point, *words: Content, half: float = _HALF_BOX) -> Content:
    return [tag("rect", x=at[0] - half, y=at[1] - 13, width=2 * half, height=26, rx=2), _word(at, *words)]


def _observed(centre: float, symbol: str, caption: str, caption_y: float) -> tuple[list[Point], Content]:
    """Return the tops of three boxes, and their drawing."""
    places = [centre - 48, centre, centre + 48]
    boxes = [
        _box((x, _OBSERVED_Y), symbol, tag("tspan", index, dy=4, class_="index"))
        for x, index in zip(places, "1ik", strict=True)
    ]
    return [(x, _OBSERVED_Y - 13) for x in places], [
        boxes,
        _word((centre, caption_y), caption, kind="caption"),
    ]


def _loadings(latent: Point, tops: list[Point], kind: str = "path") -> Content:
    return [_arrow(_toward(latent, top, _RADIUS), top, kind) for top in tops]


@lru_cache
def path_diagram(treatment: Treatment) -> Markup:
    """Return the diagram for one ability and one propensity. Paths from ability to skipping stand out."""
    indicated = treatment.indicators != "none"
    ability, propensity = (85.0 if indicated else 170.0, _LATENT_Y), (255.0, _LATENT_Y)
    symbol = _ANSWERS.get(treatment.omitted, "Y*")
    captions = {"Y": "answers", "R": "omitted, wrong or correct", "Y*": "answers, with the gaps filled in"}
    caption_y = 196 if treatment.answer_dependent else 178
    answers, boxes = _observed(ability[0], symbol, captions[symbol], caption_y)
    parts = [boxes, _latent(ability, "ξ"), _loadings(ability, answers)]
    latents = [ability]
    if indicated:
        indicators, boxes = _observed(propensity[0], "D", "answered or not", caption_y)
        parts.append(boxes)
        if treatment.indicators != "propensity" or treatment.coordinates != "propensity":
            parts.append(_loadings(ability, indicators, "path telling"))
        if treatment.indicators != "ability":
            latents.append(propensity)
            parts += [
                _latent(propensity, PROPENSITY_SYMBOLS[treatment.coordinates]),
                _loadings(propensity, indicators),
            ]
            if treatment.coordinates != "residual":
                left, right = (ability[0] + _RADIUS, _LATENT_Y - 5), (propensity[0] - _RADIUS, _LATENT_Y - 5)
                parts.append(_arrow(left, right, "path telling", (170, _LATENT_Y - 28), both=True))
    if treatment.answer_dependent:
        below = _OBSERVED_Y + 13
        parts += [
            _arrow((ability[0], below), (propensity[0], below), "path telling", (170, below + 44)),
            _word((170, below + 11), "λ", kind="symbol"),
        ]
    if treatment.background != "none":
        parts.append(_box((170, 14), _BACKGROUNDS[treatment.background], half=34))
        for latent in latents:
            start = (170 + 0.4 * (latent[0] - 170), 27 if latent[0] == 170 else 18)
            parts.append(_arrow(start, _toward(latent, start, _RADIUS), "path telling"))
    top = 0 if treatment.background != "none" else 30
    label = f"Path diagram: {treatment.label}"
    return tag(
        "svg",
        parts,
        viewBox=f"0 {top} 340 {caption_y + 12 - top}",
        class_="paths",
        role="img",
        aria_label=label,
    )

"""A rating model's path diagram, drawn from what its catalogue entry says."""

from functools import lru_cache

from markupsafe import Markup

from irt_explorer.pages.simulation.paths import (
    LATENT_Y,
    OBSERVED_Y,
    RADIUS,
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
from irtcore.models.diagrams import RatingDiagram, rating_diagram
from irtcore.models.entries import RatingModel

_CAPTION_Y = 178


def _tree(shown: RatingDiagram) -> Content:
    parts: list[Content] = [word((170, _CAPTION_Y), shown.caption, kind="caption")]
    for x, (symbol, question) in zip((60, 170, 280), shown.decisions, strict=True):
        parts += [
            circle((x, LATENT_Y), symbol),
            box((x, OBSERVED_Y), question, half=40),
            arrow((x, LATENT_Y + RADIUS), (x, OBSERVED_Y - 13), "path" if symbol == "θ" else "path telling"),
        ]
        if x > 60:
            parts.append(arrow((x - 70, OBSERVED_Y), (x - 40, OBSERVED_Y)))
            parts.append(_correlation(x - 110, x))
    return [parts, arrow((68, LATENT_Y - 17), (272, LATENT_Y - 17), bend=(170, LATENT_Y - 62), both=True)]


def _correlation(left: float, right: float) -> Markup:
    ends = (left + RADIUS, LATENT_Y - 5), (right - RADIUS, LATENT_Y - 5)
    return arrow(*ends, bend=((left + right) / 2, LATENT_Y - 24), both=True)


@lru_cache
def path_diagram(model: RatingModel) -> Markup:
    """Return the diagram for one trait. The paths of the styles stand out."""
    shown = rating_diagram(model)
    if shown.decisions:
        return diagram(model, _tree(shown), 15, _CAPTION_Y + 12)
    symbols, caption = shown.styles, shown.caption
    trait = (90.0 if symbols else 170.0, LATENT_Y)
    tops, boxes = observed(170, "X", "ratings", _CAPTION_Y)
    parts = [boxes, circle(trait, "θ"), loadings(trait, tops), word((trait[0], 30), "trait", kind="caption")]
    places = [(250.0 + 64 * at - 32 * (len(symbols) - 1), LATENT_Y) for at in range(len(symbols))]
    for place, symbol in zip(places, symbols, strict=True):
        parts += [circle(place, symbol), loadings(place, tops, "path telling")]
    parts += [word((250, 30), caption, kind="caption"), word((250, LATENT_Y), "…") if places[1:] else None]
    if shown.trait_by_class:
        parts.append(
            arrow(toward(places[0], trait, RADIUS), toward(trait, places[0], RADIUS), "path telling")
        )
    elif places and shown.correlated:
        parts.append(_correlation(trait[0], places[0][0]))
    return diagram(model, parts, 15, _CAPTION_Y + 12)

"""A treatment's path diagram, drawn from what its catalogue entry says."""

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
from irtcore.models.entries import Treatment

PROPENSITY_SYMBOLS = {"propensity": "θ", "difference": "θ*", "residual": "θ̃"}
_BACKGROUNDS = {"regression": "D̄, Z", "strata": "stratum", "reached": "reached"}
_ANSWERS = {"restored": "Y", "ignored": "Y", "dropped": "Y", "category": "R"}
"""Any other treatment fits answers that were filled in: Y*."""


@lru_cache
def path_diagram(treatment: Treatment) -> Markup:
    """Return the diagram for one ability and one propensity. Paths from ability to skipping stand out."""
    indicated = treatment.indicators != "none"
    ability, propensity = (85.0 if indicated else 170.0, LATENT_Y), (255.0, LATENT_Y)
    symbol = _ANSWERS.get(treatment.omitted, "Y*")
    captions = {"Y": "answers", "R": "omitted, wrong or correct", "Y*": "answers, with the gaps filled in"}
    caption_y = 196 if treatment.answer_dependent else 178
    answers, boxes = observed(ability[0], symbol, captions[symbol], caption_y)
    parts = [boxes, circle(ability, "ξ"), loadings(ability, answers)]
    latents = [ability]
    if indicated:
        indicators, boxes = observed(propensity[0], "D", "answered or not", caption_y)
        parts.append(boxes)
        if treatment.indicators != "propensity" or treatment.coordinates != "propensity":
            parts.append(loadings(ability, indicators, "path telling"))
        if treatment.indicators != "ability":
            latents.append(propensity)
            parts += [
                circle(propensity, PROPENSITY_SYMBOLS[treatment.coordinates]),
                loadings(propensity, indicators),
            ]
            if treatment.coordinates != "residual":
                left, right = (ability[0] + RADIUS, LATENT_Y - 5), (propensity[0] - RADIUS, LATENT_Y - 5)
                parts.append(arrow(left, right, "path telling", (170, LATENT_Y - 28), both=True))
    if treatment.answer_dependent:
        below = OBSERVED_Y + 13
        parts += [
            arrow((ability[0], below), (propensity[0], below), "path telling", (170, below + 44)),
            word((170, below + 11), "λ", kind="symbol"),
        ]
    if treatment.background != "none":
        parts.append(box((170, 14), _BACKGROUNDS[treatment.background], half=34))
        for latent in latents:
            start = (170 + 0.4 * (latent[0] - 170), 27 if latent[0] == 170 else 18)
            parts.append(arrow(start, toward(latent, start, RADIUS), "path telling"))
    top = 0 if treatment.background != "none" else 30
    return diagram(treatment, parts, top, caption_y + 12)

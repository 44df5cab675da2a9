"""What a model's path diagram shows, for one ability or trait. Where the parts go is left to the drawing."""

from dataclasses import dataclass

from irtcore.models.entries import RatingModel, Treatment

_ANSWERS = {"restored": "Y", "ignored": "Y", "dropped": "Y", "category": "R"}
_CAPTIONS = {"Y": "answers", "R": "omitted, wrong or correct", "Y*": "answers, with the blanks filled in"}
_PROPENSITIES = {"propensity": "θ", "difference": "θ*", "residual": "θ̃"}
_BACKGROUNDS = {"regression": "D̄, Z", "strata": "stratum", "reached": "reached"}
_STYLES = {
    "threshold": (("δ₁", "δₖ"), "one for each threshold"),
    "preference": (("η₁", "ηₖ"), "one for each category"),
    "fixed": (("η",), "style, fixed weights"),
    "estimated": (("η",), "style, estimated weights"),
    "dispersion": (("w",), "spread of thresholds"),
}
_NOTATION = (
    "Person n has the trait θ. X is the answer less 1. Threshold k of item i lies between the answers k and "
    "k + 1, at b = β + τ. "
    "α is a slope, δ a shift, η a style, s a scoring weight and c a class. For a reversed item θ "
    "changes sign, and the styles do not."
)


@dataclass(frozen=True)
class TreatmentDiagram:
    answers: str
    """The symbol of what is fitted in place of each item."""
    caption: str
    has_indicators: bool
    ability_on_indicators: bool
    propensity: str | None
    """Its symbol, if there is one."""
    correlated: bool
    """Whether ability and propensity correlate."""
    answer_dependent: bool
    background: str | None
    """What the latent variables depend on."""


@dataclass(frozen=True)
class RatingDiagram:
    notation: str
    """What the symbols in the diagram and in the equation mean."""
    styles: tuple[str, ...] = ()
    """The symbol of the style, or of the first and the last of several."""
    caption: str = ""
    correlated: bool = False
    """Whether styles and trait correlate."""
    trait_by_class: bool = False
    """Whether the trait's distribution depends on the class or level."""
    decisions: tuple[tuple[str, str], ...] = ()
    """Where a rating is a run of decisions: each one's latent variable and question. All correlate."""


def treatment_diagram(treatment: Treatment) -> TreatmentDiagram:
    answers = _ANSWERS.get(treatment.omitted, "Y*")
    return TreatmentDiagram(
        answers=answers,
        caption=_CAPTIONS[answers],
        has_indicators=treatment.has_indicators,
        ability_on_indicators=treatment.has_indicators and not treatment.reports_propensity,
        propensity=_PROPENSITIES[treatment.coordinates] if treatment.has_propensity else None,
        correlated=treatment.indicators == "propensity" and treatment.coordinates != "residual",
        answer_dependent=treatment.answer_dependent,
        background=_BACKGROUNDS.get(treatment.background),
    )


def rating_diagram(model: RatingModel) -> RatingDiagram:
    if not model.has_thresholds:
        return RatingDiagram(
            "Person n decides on item i in steps. Reversing an item flips the direction only.",
            caption="the decisions behind one rating",
            decisions=(("ηᴹ", "midpoint?"), ("θ", "agree?"), ("ηᴱ", "strongly?")),
        )
    styles, caption = (("c",), "latent class") if model.is_mixture else _STYLES.get(model.shifts, ((), ""))
    return RatingDiagram(
        _NOTATION.replace("the answers k − 1 and k", "the answers below k and the others")
        if model.is_cumulative
        else _NOTATION,
        styles,
        "style, on three levels" if model.has_levels else caption,
        correlated=model.styles_correlate and not model.has_levels,
        trait_by_class=model.is_mixture or (model.has_levels and model.styles_correlate),
    )

"""Designs worth looking at, each with the models and options that make its point."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from irtcore.docstrings import lists_fields
from irtcore.models.catalogue import MAIN_RATING_MODELS, MAIN_TREATMENTS
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.style import StyleDesign

__all__ = ["MECHANISMS", "MISSING_PRESETS", "STYLE_PRESETS", "Preset"]


@lists_fields
@dataclass(frozen=True)
class Preset:
    """A design with the models to fit to it. `MISSING_PRESETS`, `MECHANISMS` and `STYLE_PRESETS` hold them.

    >>> preset = MISSING_PRESETS["wrong-skipped"]
    >>> sample = preset.design.replace(n_persons=300, n_items=10).simulate(seed=1)
    >>> irtcore.compare(sample, preset.plan, **preset.options).sentence
    """

    name: str
    """Its name in a link or in a study's design."""
    label: str
    """Its name on a page."""
    summary: str
    """What it shows."""
    design: MissingDesign | StyleDesign
    """The design to simulate."""
    models: tuple[str, ...] = MAIN_TREATMENTS
    """The names of the models to fit."""
    extra_options: Mapping[str, Any] = field(default_factory=dict)
    """Options of the fits, besides the design's `fit_options`."""
    variants: Mapping[str, tuple[str, Mapping[str, Any]]] = field(default_factory=dict)
    """Further fits of some of its models: by label, a model's name and the options in which it differs."""

    @property
    def plan(self) -> dict[str, tuple[str, Mapping[str, Any]]]:
        """Its models and their variants, as `compare` takes them."""
        return {**{name: (name, {}) for name in self.models}, **self.variants}

    @property
    def options(self) -> dict[str, Any]:
        """The options with which to fit the models."""
        return {**self.design.fit_options, **self.extra_options}


def _by_name(*presets: Preset) -> Mapping[str, Preset]:
    return {preset.name: preset for preset in presets}


_EXAMPLE_B = MissingDesign(
    n_persons=1000,
    missing=None,
    indicator_loadings=((1, 0),) * 20 + ((0, 1),) * 10,
    correlation_pattern=((1, 0, 0.8), (0, 1, 0), (0.8, 0, 1)),
)

# Rose (2013), Equation 5.1 and Table 5.3. The source prints intercepts, here divided by the slope where an
# item has only one.
_EXAMPLE_C = MissingDesign(
    n_persons=5000,
    n_items=6,
    missing=None,
    difficulties=(-2.2, -1.0, 0.0, 0.5, 1.0 / 1.4, 1.5),
    thresholds=(-1.8, -0.8, -1.3, 0.7, -0.8, 1.2),
    item_loadings=((1, 0), (0.5, 0.6), (1.2, 0), (0.6, 0.4), (0, 1.4), (0, 1)),
    indicator_loadings=((2, 0), (0.5, 0.4), (0.5, 0.5), (0, 1), (0, 1.2), (0, 2)),
    correlation_pattern=((1, 0.4, 0.8, 0.6), (0.4, 1, 0.6, 0.8), (0.8, 0.6, 1, 0.5), (0.6, 0.8, 0.5, 1)),
)

_MCAR = Preset(
    "mcar",
    "Completely at random (MCAR)",
    "Skipping has nothing to do with ability. Ignoring the blanks costs precision only, while scoring them "
    "wrong still distorts every item.",
    MissingDesign(correlation=0, missing=0.3, threshold_sd=0, parameter_correlation=0),
)
_WRONG_SKIPPED = MissingDesign(correlation=0, dependence=6, missing=0.2)

MISSING_PRESETS = _by_name(
    Preset(
        "example-a",
        "Example A",
        "Rose's main example. Nearly half the answers are missing, mostly those of weak persons to hard "
        "items.",
        MissingDesign(),
    ),
    _MCAR,
    Preset(
        "operational",
        "An operational test",
        "A tenth of the answers are missing, and skipping says little about ability. Ignoring the blanks "
        "does almost as well as modelling them.",
        MissingDesign(correlation=0.3, missing=0.1),
    ),
    Preset(
        "wrong-skipped",
        "Only wrong answers are skipped",
        "Persons skip what they would get wrong. Here scoring blanks wrong is right.",
        _WRONG_SKIPPED,
    ),
    Preset(
        "unequal-willingness",
        "Equal groups, unequal willingness",
        "Two groups have the same ability, and the second skips more. Scoring blanks wrong invents a "
        "difference, and the two-dimensional model does not.",
        MissingDesign(correlation=0.5, missing=0.3, propensity_gap=-1),
    ),
    Preset(
        "not-reached",
        "Running out of time",
        "The second group is the abler, but slower. Scoring the items not reached as wrong reverses the "
        "order.",
        MissingDesign(
            correlation=0.5,
            missing=0.1,
            not_reached=0.3,
            speed_correlation=0.3,
            ability_gap=0.25,
            speed_gap=-2,
        ),
        ("ignore", "incorrect", "between", "joint"),
    ),
    Preset(
        "guessing",
        "Multiple choice: guess or skip",
        "Each item has four options, so a quarter of those who do not know are right by luck. Scoring blanks "
        "wrong hides part of that luck. A credit of one over the number of options gives back only half of "
        "the lost points. A model without guessing makes the items look easier than they are.",
        MissingDesign(correlation=0.5, missing=0.25, guessings=(0.25,) * 30),
        ("ignore", "incorrect", "partial", "between"),
        {"credit": 0.25},
        {"Guessing left out": ("ignore", {"guessing": None})},
    ),
    Preset(
        "example-b",
        "Example B: two propensities",
        "Only the skipping of the last ten items goes with ability. A model with one propensity misses that.",
        _EXAMPLE_B,
        ("ignore", "between"),
        {"slopes": "free"},
        {"One propensity": ("between", {"propensities": None})},
    ),
    Preset(
        "example-c",
        "Example C: two abilities",
        "Two abilities and two propensities, with cross-loadings. The three two-dimensional forms still "
        "agree. With only six items, the blanks tell so much about ability that they beat the complete data.",
        _EXAMPLE_C,
        ("ignore", "between", "within-difference", "within-residual", "latent-regression"),
        {"regress_on": "propensity"},
    ),
)


def _by_design(administration: str) -> MissingDesign:
    return MissingDesign(correlation=0, missing=0, administration=administration)


MECHANISMS = _by_name(
    Preset(_MCAR.name, _MCAR.label, _MCAR.summary, _MCAR.design, ("ignore", "incorrect", "between")),
    Preset(
        "booklets",
        "Rotated booklets (MCAR)",
        "Each person is dealt two of three blocks by chance. The other items can be ignored.",
        _by_design("booklets"),
        ("ignore",),
    ),
    Preset(
        "mar-y",
        "Routed by the first answers (MAR given Y)",
        "The score on a common block leads to an easy or a hard one. The likelihood already holds that "
        "score, so the other block can be ignored.",
        _by_design("routed-by-answers"),
        ("ignore",),
    ),
    Preset(
        "mar-z",
        "Routed by a covariate (MAR given Z)",
        "A covariate that goes with ability decides the block. Left out of the model, it draws the two "
        "blocks' difficulties together.",
        _by_design("routed-by-covariate"),
        ("latent-regression", "ignore"),
        {"regress_on": "covariates"},
    ),
    Preset(
        "mar-yz",
        "Routed by both (MAR given Y and Z)",
        "The first answers and a covariate decide the block together. The covariate must be in the model.",
        _by_design("routed-by-both"),
        ("latent-regression", "ignore"),
        {"regress_on": "covariates"},
    ),
    Preset(
        "nmar-propensity",
        "Through the propensity (NMAR)",
        "Skipping depends on a propensity that goes with ability. It has to be modelled.",
        MissingDesign(),
        ("between", "ignore"),
    ),
    Preset(
        "nmar-answer",
        "Through the answer (NMAR)",
        "Skipping also depends on whether the answer would be right. The two-dimensional model is not "
        "enough.",
        MissingDesign(correlation=0.5, missing=0.3, dependence=2),
        ("mislevy-wu", "between", "ignore", "incorrect"),
    ),
)
"""One design for each mechanism. The first of its models is the treatment that suffices."""

_ACQUIESCENCE = StyleDesign(styles=("ars",), style_sd=1.5, n_persons=1000, reversed_share=0)

STYLE_PRESETS = _by_name(
    Preset(
        "extreme",
        "Extreme responding",
        "Some persons favour the end categories and others avoid them. A model blind to that exaggerates "
        "the traits of the former.",
        StyleDesign(),
        MAIN_RATING_MODELS,
    ),
    Preset(
        "strong-extreme",
        "Strong extreme responding",
        "Most persons lean one way, and they differ widely in how strongly they say so. A model blind to "
        "that takes the emphatic ones for the highest in the trait.",
        # With narrower thresholds, over a tenth would give only top answers, and no model could rank them.
        StyleDesign(n_persons=1000, location=-1.8, style_sd=2.4, threshold_spread=2.5),
        MAIN_RATING_MODELS,
    ),
    Preset(
        "henninger-meiser",
        "Henninger & Meiser's study",
        "Two traits of 25 items and one extreme style. Every style model recovers the traits a little "
        "better than the partial credit model.",
        StyleDesign(n_traits=2, items_per_trait=25, random_items=True),
        ("pcm", "random-threshold", "mnrm", "category-preference", "mpcm"),
    ),
    Preset(
        "style-gap",
        "Equal groups, unequal style",
        "Most persons lean one way, and the second group answers more extremely. Blind to style, it seems "
        "to have more of the trait.",
        StyleDesign(n_persons=1500, location=-1.2, style_gap=1.5),
        MAIN_RATING_MODELS,
    ),
    Preset(
        "inflated-correlation",
        "A correlation made by style",
        "Two unrelated traits share a style, and most persons lean one way on both. Blind to style, the "
        "traits seem to correlate.",
        StyleDesign(n_persons=1000, n_traits=2, trait_correlation=0, location=-1.8, style_sd=2),
        MAIN_RATING_MODELS,
    ),
    Preset(
        "acquiescence",
        "Acquiescence, no reversed items",
        "Agreeing with everything looks like a high trait. With no reversed items, even the true model can "
        "only partly tell the two apart.",
        _ACQUIESCENCE,
        MAIN_RATING_MODELS,
    ),
    Preset(
        "acquiescence-balanced",
        "Acquiescence, half reversed",
        "With half the items reversed, agreeing with everything cancels out, and the style can be measured.",
        _ACQUIESCENCE.replace(reversed_share=0.5),
        MAIN_RATING_MODELS,
    ),
    Preset(
        "dont-know",
        "“Don't know” as the midpoint",
        "Two groups have the same trait and no style, but the second says “don't know” more often. Recoded "
        "to the midpoint, those answers invent a midpoint style and a difference between the groups.",
        StyleDesign(model="pcm", n_persons=1500, location=-1.2, skipped=0.2, propensity_gap=-2),
        MAIN_RATING_MODELS,
        {"omissions": "midpoint", "styles": ["mrs"]},
    ),
    Preset(
        "two-classes",
        "Two latent classes",
        "One class has narrow thresholds and uses the extremes. The other has wide ones and avoids them.",
        StyleDesign(model="constrained-mixture", style_sd=1.2),
        ("pcm", "constrained-mixture", "mpcm"),
    ),
)
"""The first is `StyleDesign`'s default, from which a link or a lesson starts if it names no preset."""

OPENING_STYLE_PRESET = "strong-extreme"
"""The one that shows most plainly what a style does, for a first visit."""

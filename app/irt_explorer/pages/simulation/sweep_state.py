"""The settings of the Sweep tab, for each simulation page."""

from typing import Any

import param

from irt_explorer.ui.settings import choice
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.style import StyleDesign
from irtcore.study.effects import describe_measure

_PERSON_MEASURES = ("ability_rmse", "ability_correlation", "bias_low", "bias_high", "ability_coverage")
_RELIABILITIES = ("reliability_claimed", "reliability_true")
_POINT_MEASURES = ("points_bias", "points_rmse", "wrong_verdict", "wrong_selection")


def _input(design: Any, default: str) -> Any:
    labels = {
        name: f"{described.label} {described.symbol}".strip()
        for name, described in design.inputs().items()
        if described.slider and name != "moved_item"
    }
    return choice(default, labels, "Slider to sweep", "It runs over its whole range while the others stay.")


def _measure(*names: str) -> Any:
    labels = {
        name: describe_measure(name).label for name in (*names, *_RELIABILITIES, "gap_bias", "converged")
    }
    return choice(names[0], labels, "Measure", "What is compared with the truth.")


def _samples() -> Any:
    sizes = {size: str(size) for size in (5, 10, 20, 50)}
    return choice(10, sizes, "Samples per point", "More samples narrow the bands.", look="buttons")


class MissingSweepState(param.Parameterized):
    sweep_input = _input(MissingDesign, "correlation")
    sweep_measure = _measure(
        "difficulty_bias",
        "difficulty_rmse",
        "discrimination_bias",
        *_POINT_MEASURES,
        *_PERSON_MEASURES,
        "weight_propensity",
    )
    sweep_samples = _samples()


class StyleSweepState(param.Parameterized):
    sweep_input = _input(StyleDesign, "style_sd")
    sweep_measure = _measure(
        *_PERSON_MEASURES, "shift_correlation", "difficulty_rmse", "trait_correlation_bias"
    )
    sweep_samples = _samples()

"""The settings of the Missing responses page."""

from functools import partial
from typing import Any

import param

from irt_explorer.pages.simulation.state import SCORES, SimulationState, design_setting, preset_setting
from irt_explorer.pages.sweep import MissingSweepState
from irt_explorer.ui.settings import choice, choices, set_options, slider, switch
from irtcore.models.catalogue import MAIN_TREATMENTS, TREATMENTS
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.presets import MECHANISMS, MISSING_PRESETS, Preset

YARDSTICK = "complete"
PERSON_LIMIT = 3
TABS = {
    "summary": "Summary",
    "data": "Data",
    "curves": "Item curves",
    "scores": "Scores",
    "information": "Information",
    "groups": "Groups",
    "sensitivity": "Sensitivity",
    "sweep": "Sweep",
    "model": "Model",
}
_RULES = {"like-omitted": "Like omitted", "ignore": "Ignored", "incorrect": "Wrong"}
_ADMINISTRATIONS = {
    "all": "Everyone gets every item",
    "booklets": "Rotated booklets",
    "routed-by-answers": "Routed by the first answers",
    "routed-by-covariate": "Routed by a covariate",
    "routed-by-both": "Routed by both",
}
_WITH_COVARIATE = ("routed-by-covariate", "routed-by-both")
_PREDICTORS = {
    "response-rate": "The response rate",
    "propensity": "Estimated propensities",
    "covariates": "The covariate only",
}
_LABELS = {name: TREATMENTS[name].label for name in (*MAIN_TREATMENTS, *TREATMENTS)}
_OFFERED = {name: label for name, label in _LABELS.items() if name != YARDSTICK}
_PRESETS = {
    **MISSING_PRESETS,
    **{name: one for name, one in MECHANISMS.items() if name not in MISSING_PRESETS},
}
_OPENING = next(iter(_PRESETS.values())).design
_input = partial(design_setting, _OPENING)


def _item_names(design: Any) -> dict[int, str]:
    return dict(enumerate(design.process.names, 1))


def _typical_item(n_items: int) -> int:
    """Return one a little harder than the middle, where omissions and answers are both common."""
    return round(0.6 * n_items)


class MissingState(MissingSweepState, SimulationState):
    PRESETS = _PRESETS
    KEPT = (*SimulationState.KEPT, "item", "score", "model_view")

    preset = preset_setting(_PRESETS)
    models = choices(
        MAIN_TREATMENTS, _OFFERED, "Treatments", "The ways of dealing with missing answers to compare."
    )

    correlation = _input("correlation")
    missing = _input("missing", percent=True)
    parameter_correlation = _input("parameter_correlation")
    dependence = _input("dependence")
    threshold_sd = _input("threshold_sd")

    n_persons = _input("n_persons")
    n_items = _input("n_items")
    difficulty_mean = _input("difficulty_mean")
    difficulty_sd = _input("difficulty_sd")
    discrimination_mean = _input("discrimination_mean")
    discrimination_spread = _input("discrimination_spread")
    three_category_share = _input("three_category_share", percent=True)
    guessing = _input("guessing", percent=True)

    n_groups = _input("n_groups")
    ability_gap = _input("ability_gap")
    propensity_gap = _input("propensity_gap")
    speed_gap = _input("speed_gap")

    administration = _input("administration", _ADMINISTRATIONS)
    n_booklets = _input("n_booklets")
    covariate_correlation = _input("covariate_correlation")
    not_reached = _input("not_reached", percent=True)
    speed_correlation = _input("speed_correlation")

    item = choice(
        _typical_item(_OPENING.n_items),
        _item_names(_OPENING),
        "Item in view",
        "The item whose curve is drawn. A click on an item's point also chooses it.",
    )
    item_shift = _input("item_shift")
    person_ability = slider(
        0.0, -PERSON_LIMIT, PERSON_LIMIT, 0.05, "Person's ability", "Where the marked person stands.", "ξ"
    )
    person_shift = slider(
        -1.0,
        -PERSON_LIMIT,
        PERSON_LIMIT,
        0.05,
        "Person's shift",
        "Makes the marked person more or less willing to answer than others of the same ability.",
        "Δθ",
    )

    slopes = choice(
        "generated",
        {"generated": "As generated", "equal": "Equal", "free": "Free"},
        "Slopes",
        "Whether the fitted items share one slope (Rasch) or each have their own (2PL).",
        "buttons",
    )
    score_not_reached = choice(
        "default",
        {"default": "Each treatment's own rule", **_RULES},
        "Not reached counts as",
        "Left alone, models with response indicators ignore these items, and the rest take them as omitted.",
    )
    credit = slider(
        0.5, 0, 1, 0.05, "Credit for an omission", "What the partly correct treatment awards.", "c"
    )
    propensities = choice(
        "generated",
        {"generated": "As generated", "one": "One"},
        "Propensities fitted",
        "Where the design has several propensities, a model may still assume one.",
        "buttons",
    )
    regress_on = choice(
        "response-rate",
        _PREDICTORS,
        "Regress ability on",
        "The latent regression's stand-in for the propensity. Any covariate always enters.",
    )
    degree = slider(1, 1, 3, 1, "Degree of the regression", "1 is a straight line, 2 a parabola.")
    n_strata = slider(3, 2, 6, 1, "Strata", "How many groups the multi-group model forms by response rate.")
    estimate_dependence = switch(
        True, "Estimate the dependence λ", "Otherwise the Mislevy–Wu model holds it fixed."
    )
    assumed_dependence = slider(
        0.0, -2, 8, 0.1, "Dependence assumed", "The value at which the Mislevy–Wu model holds it.", "λ"
    )

    tab = choice("summary", TABS, "Details", "What is shown below.")
    score = choice(
        "eap",
        SCORES,
        "Person estimate",
        "EAP and MAP shrink toward the mean. ML does not, and WML corrects its outward bias.",
        "buttons",
    )
    scoring_rule = choice(
        "same",
        {"same": "As in calibration", **_RULES},
        "When scoring, not reached counts as",
        "Large assessments ignore these items when they calibrate, and score them wrong for persons.",
    )
    model_view = choice(
        "one",
        {"one": "One treatment", "forms": "Three equivalent forms"},
        "Show",
        "Any one treatment, or the two-dimensional model in its three coordinates.",
        "buttons",
    )
    explained = choice("between", _LABELS, "Treatment explained", "The one whose model is shown.")

    @param.depends("n_items", watch=True)
    def _offer_items(self) -> None:
        item = self.item if self.item <= self.n_items else _typical_item(self.n_items)
        set_options(self, "item", _item_names(MissingDesign(n_items=self.n_items)))
        self.item = item

    @param.depends("administration", watch=True, on_init=True)
    def _offer_predictors(self) -> None:
        lacking = None if self.administration in _WITH_COVARIATE else "covariates"
        set_options(
            self, "regress_on", {name: label for name, label in _PREDICTORS.items() if name != lacking}
        )

    @param.depends("item", watch=True)
    def _put_item_back(self) -> None:
        self.item_shift = 0.0

    def settings_of(self, preset: Preset) -> dict[str, Any]:
        n_items = preset.design.n_items
        chosen = {} if n_items == self.n_items else {"item": _typical_item(n_items)}
        return super().settings_of(preset) | chosen

    def changes(self) -> dict[str, Any]:
        moved = super().changes()
        if moved and self.chosen.design.missing is None:
            # The preset fixes the thresholds, so the share would drift from what its slider says.
            moved["missing"] = self.missing
        # Only a moved item is part of the design, so that looking at another refits nothing.
        return moved | ({"moved_item": self.item - 1} if self.item_shift else {})

    @property
    def options(self) -> dict[str, Any]:
        options = super().options
        if self.propensities == "one":
            options.pop("propensities", None)
        for name in ("slopes", "score_not_reached", "credit", "regress_on", "degree", "n_strata"):
            if getattr(self, name) != self.param[name].default:
                options[name] = getattr(self, name)
        if self.regress_on == self.param.regress_on.default:
            options.pop("regress_on", None)
        return options if self.estimate_dependence else options | {"dependence": self.assumed_dependence}

    @property
    def rule_of_scoring(self) -> str | None:
        """What not-reached items count as when persons are scored, if that differs from calibration."""
        return self.scoring_rule if self.not_reached and self.scoring_rule != "same" else None

    @property
    def idle(self) -> set[str]:
        """The settings that have no effect, given the others."""
        taken = {option for model in self.models for option in TREATMENTS[model].options}
        design: Any = self.chosen.design
        conditions = {
            "n_booklets": self.administration != "booklets" or design.booklets,
            "covariate_correlation": self.administration not in _WITH_COVARIATE,
            "speed_correlation speed_gap score_not_reached scoring_rule": not self.not_reached,
            "n_groups": design.group_shares,
            "propensities": "propensities" not in taken or len(design.process.propensities) == 1,
            "estimate_dependence": "dependence" not in taken,
            "assumed_dependence": "dependence" not in taken or self.estimate_dependence,
            **{name: name not in taken for name in ("credit", "regress_on", "degree", "n_strata")},
        }
        return {name for names, idle in conditions.items() if idle for name in names.split()}

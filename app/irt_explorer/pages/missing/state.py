"""The settings of the Missing responses page."""

from contextlib import suppress
from functools import partial
from typing import Any

import param

from irt_explorer.pages.missing.pupil import ChosenRow, Seat
from irt_explorer.pages.simulation.state import SCORES, SimulationState, design_setting, preset_setting
from irt_explorer.pages.simulation.sweep_state import MissingSweepState
from irt_explorer.pages.simulation.work import Draw
from irt_explorer.ui.settings import choice, choices, options_of, set_options, slider, switch
from irtcore.comparing.distortions import YARDSTICK
from irtcore.errors import DataError
from irtcore.models.catalogue import MAIN_TREATMENTS, TREATMENTS
from irtcore.results.answer_sheet import FEWEST_CANDIDATES
from irtcore.simulation import missing_items
from irtcore.simulation.missing import MissingDesign
from irtcore.simulation.presets import MECHANISMS, MISSING_PRESETS, Preset

PERSON_LIMIT = 3
TABS = {
    "summary": "Overview",
    "curves": "Items",
    "scores": "Scores",
    "information": "Information",
    "groups": "Groups",
    "measures": "Measures",
    "data": "Data",
    "sweep": "Sweep",
    "sensitivity": "Sensitivity",
    "model": "Model",
}
FIRST_SLIDERS = ("correlation", "missing", "parameter_correlation", "item_shift", "person_shift")
_PICTURES = {
    "auto": "As suits the design",
    "curve": "One item's curve",
    "difference": "The groups' difference",
    "reliability": "The scores' reliability",
    "answers": "The sorted answers",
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
    """Return a hard one, where the treatments differ most."""
    return round(0.93 * n_items)


def _common_guessing(design: Any) -> float | None:
    """Return the chance that all items have as their own, if there is one. The slider then moves it."""
    return design.guessings[0] if len(set(design.guessings or ())) == 1 and not design.guessing else None


def _most_points(design: Any) -> int:
    return sum(map(len, missing_items.steps(design)))


class MissingState(MissingSweepState, SimulationState):
    PRESETS = _PRESETS
    KEPT = (
        *SimulationState.KEPT,
        "item",
        "score",
        "model_view",
        "pass_rule",
        "pass_mark",
        "pass_best",
        "uncover",
    )

    _seat: Seat | None = None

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
        0.0,
        -PERSON_LIMIT,
        PERSON_LIMIT,
        0.05,
        "Pupil's ability",
        "The pupil is a row of about this ability.",
        "ξ",
    )
    person_shift = slider(
        0.0,
        -PERSON_LIMIT,
        PERSON_LIMIT,
        0.05,
        "Pupil's willingness",
        "Shows a twin with the same ability and the same answers, who leaves fewer or more of them blank.",
        "Δθ",
    )
    pupil = slider(
        1,
        1,
        FEWEST_CANDIDATES,
        1,
        "Which pupil",
        "1 is the row whose answers owe the least to luck, 2 the next.",
    )
    answers = param.String(
        "",
        regex=r"[.b0-9]{0,1000}\Z",
        label="Pupil's answers",
        doc="A character for each item: a score, b for a blank, or a full stop for the sampled answer.",
    )
    uncover = switch(False, "Uncover the blanks", "Shows the answers that the pupil would have given.")
    filled = choice(
        "none",
        {"none": "Nothing", **_OFFERED},
        "Blanks filled as by",
        "Writes what a treatment puts in the blanks.",
    )
    pass_rule = choice(
        "points",
        {"points": "In points", "best": "The best x%"},
        "Pass rule",
        "If the best x% pass, a shift of everyone does no harm.",
        "buttons",
    )
    pass_mark = slider(
        _most_points(_OPENING) / 2,
        0.5,
        _most_points(_OPENING),
        0.5,
        "Pass mark",
        "The points that a pupil needs.",
    )
    pass_best = slider(0.25, 0.01, 0.99, 0.01, "Share who pass", "The best so many pass.", percent=True)
    focus = choice("auto", _PICTURES, "Fourth picture", "What the overview shows under the items' errors.")

    slopes = choice(
        "generated",
        {"generated": "As generated", "equal": "Equal", "free": "Free"},
        "Slopes",
        "Whether the fitted items share one slope (Rasch) or each have their own (2PL).",
        "buttons",
    )
    conditioned = switch(False, "Condition on the covariate", "Whether every treatment regresses on it.")
    fitted_guessing = choice(
        "generated",
        {
            "generated": "As the preset has it",
            "none": "None",
            "estimated": "Estimated",
            "known": "The true chance",
        },
        "Guessing fitted",
        "Whether the fitted items allow for lucky answers (3PL). Blanks as a category cannot.",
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

    tab = choice("summary", TABS, "View", "What is shown below.")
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

    @param.depends("preset", "n_items", "three_category_share", watch=True)
    def _follow_the_test_s_length(self) -> None:
        with suppress(DataError):
            sized = self.chosen.design.replace(
                n_items=self.n_items, three_category_share=self.three_category_share
            )
            if (most := _most_points(sized)) != self.most_points:
                self.param.pass_mark.bounds = 0.5, most
                self.pass_mark = most / 2

    @param.depends("pupil", "person_ability", "n_items", "n_persons", "seed", watch=True)
    def _return_the_answers(self) -> None:
        self.answers = ""

    @property
    def most_points(self) -> int:
        return int(self.param.pass_mark.bounds[1])

    @property
    def item_name(self) -> str:
        return options_of(self.param.item)[self.item]

    @property
    def mark(self) -> dict[str, float]:
        return {"points": self.pass_mark} if self.pass_rule == "points" else {"best": self.pass_best}

    @property
    def picture(self) -> str:
        """The overview's fourth picture: the one chosen, or the one that shows what the design is about."""
        if self.focus != "auto":
            return self.focus
        design = self.design
        suited = {
            "difference": design.group_count > 1,
            "reliability": missing_items.dimension_counts(design)[1] > 1,
            "answers": design.administration != "all",
        }
        return next((name for name, suits in suited.items() if suits), "curve")

    def seat(self, draw: Draw) -> Seat:
        """Return the pupil of a sample. The objects, with their results, last while their settings do."""
        steady = {
            name: one for name, one in self.changes().items() if name not in (*FIRST_SLIDERS, "moved_item")
        }
        design = self.chosen.design.replace(**steady) if steady else self.chosen.design
        own = draw if design == draw.design else Draw(design, draw.seed, draw.private)
        row, last = ChosenRow(own, self.person_ability, self.pupil), self._seat
        seat = Seat(draw, last.row if last and last.row == row else row, self.person_shift, self.answers)
        self._seat = last if last and last == seat else seat
        return self._seat

    def settings_of(self, preset: Preset) -> dict[str, Any]:
        n_items = preset.design.n_items
        chosen = {} if n_items == self.n_items else {"item": _typical_item(n_items)}
        luck = _common_guessing(preset.design)
        return super().settings_of(preset) | chosen | ({} if luck is None else {"guessing": luck})

    def changes(self) -> dict[str, Any]:
        moved = super().changes()
        if moved and self.chosen.design.missing is None:
            # The preset fixes the thresholds, so the share would drift from what its slider says.
            moved["missing"] = self.missing
        if "guessing" in moved and _common_guessing(self.chosen.design) is not None:
            moved["guessings"] = (moved.pop("guessing"),) * self.n_items
        # Only a moved item is part of the design, so that looking at another refits nothing.
        return moved | ({"moved_item": self.item - 1} if self.item_shift else {})

    @property
    def options(self) -> dict[str, Any]:
        options = super().options
        if self.propensities == "one":
            options.pop("propensities", None)
        if self.fitted_guessing != "generated":
            options.pop("guessing", None)
            options |= self._guessing_option()
        for name in ("slopes", "score_not_reached", "credit", "regress_on", "degree", "n_strata"):
            if getattr(self, name) != self.param[name].default:
                options[name] = getattr(self, name)
        if self.conditioned and self.administration in _WITH_COVARIATE:
            options["conditioned"] = True
        if self.regress_on == self.param.regress_on.default:
            options.pop("regress_on", None)
        return options if self.estimate_dependence else options | {"dependence": self.assumed_dependence}

    def _guessing_option(self) -> dict[str, Any]:
        if self.fitted_guessing == "estimated":
            return {"guessing": "estimated"}
        process = self.design.process
        known = {name: g for name, g in zip(process.names, process.guessing.tolist(), strict=True) if g}
        if self.fitted_guessing == "none" or not known:
            return {}
        alike = len(known) == self.n_items and len(set(known.values())) == 1
        return {"guessing": known[process.names[0]] if alike else known}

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
            "covariate_correlation conditioned": self.administration not in _WITH_COVARIATE,
            "speed_correlation speed_gap score_not_reached scoring_rule": not self.not_reached,
            "correlation parameter_correlation dependence threshold_sd person_shift": not self.missing,
            "pass_mark": self.pass_rule != "points",
            "pass_best": self.pass_rule != "best",
            "n_groups": design.group_shares,
            "propensities": "propensities" not in taken or len(design.process.propensities) == 1,
            "fitted_guessing": not any(TREATMENTS[model].allows_guessing for model in self.models),
            "estimate_dependence": "dependence" not in taken,
            "assumed_dependence": "dependence" not in taken or self.estimate_dependence,
            **{name: name not in taken for name in ("credit", "regress_on", "degree", "n_strata")},
        }
        return {name for names, idle in conditions.items() if idle for name in names.split()}

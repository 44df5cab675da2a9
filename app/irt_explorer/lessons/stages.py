"""The pages that a lesson can drive, and what can be highlighted on each."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import param

from irt_explorer.lessons.example_file import ExampleState
from irt_explorer.lessons.lesson import MOST_SLIDERS, Exercise, Part, Scene, Step
from irt_explorer.pages.missing.state import MissingState
from irt_explorer.pages.styles.state import FOCUSES, StylesState
from irt_explorer.pages.thresholds.state import ThresholdsState
from irt_explorer.ui.settings import apply_settings, setting_names
from irtcore.comparing.distortions import YARDSTICK
from irtcore.errors import DataError


@dataclass(frozen=True)
class Stage:
    state: Any
    """The class of the page's settings."""
    picture: str
    """What is shown when the highlight is a control."""
    slider: str
    """What a step offers to move when it changes no slider itself."""
    views: Mapping[str, str]
    """By tab: the names of plots and tables.

    One that ends in * is a row with a plot for each model, such as `difficulty` and `difficulty-ignore`.
    """
    shown_by: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """What a view needs besides its tab."""
    successors: Mapping[str, str] = field(default_factory=dict)
    """Names of format 1 whose plots have been replaced."""
    yardsticks: tuple[str, ...] = ()
    """Models that are always fitted."""
    sampled: bool = True
    """Whether its pictures come from a sample, which can be drawn anew."""
    costly: bool = True
    """Whether a slider's every position takes a fit."""

    def tabs_of_views(self, models: list[str]) -> dict[str, str]:
        tabs: dict[str, str] = {}
        for tab, names in self.views.items():
            for name in names.split():
                row = name.removesuffix("*")
                tabs |= dict.fromkeys([row, *(f"{row}-{model}" for model in models if row != name)], tab)
        return tabs


_GROUPS = "group-gap group-means gap-table"
STAGES = {
    "missing": Stage(
        MissingState,
        "scoreboard",
        "missing",
        {
            "summary": "headline pupil answer-sheet pupil-points class-points difficulty-errors item-curve "
            "group-difference score-reliability",
            "measures": "scoreboard",
            "data": "response-matrix ability-propensity missing-by-item item-means who-answers scree "
            "indicator-loadings",
            "curves": "difficulty* difficulty-close target-curves answer-categories curve*",
            "scores": "score-weights twins points-error sum-score proportion-correct chosen-difficulty "
            "estimate* score-table",
            "information": "test-information claimed-information error-ratio standard-error error* "
            "reliability-table",
            "groups": _GROUPS,
            "sensitivity": "sensitivity-difficulty sensitivity-groups sensitivity-likelihood",
            "model": "model-card forms",
        },
        {
            "forms": {"model_view": "forms"},
            "item-curve": {"focus": "curve"},
            "group-difference": {"focus": "difference"},
            "score-reliability": {"focus": "reliability"},
        },
        {"ability-error": "points-error"},
        yardsticks=(YARDSTICK,),
    ),
    "thresholds": Stage(
        ThresholdsState,
        "threshold-curves",
        "trait",
        {
            "people": "headline two-people ruler-a ruler-b ticks-a ticks-b threshold-curves category-curves "
            "expected-score",
            "cumulative": "adjacent-thresholds cumulative-thresholds adjacent-categories "
            "cumulative-categories",
            "weights": "inferred-trait shift-table weights-table",
            "gallery": "respondent-1 respondent-2 respondent-3 respondent-4 respondent-5 respondent-6 "
            "covariance shift-covariance",
        },
        sampled=False,
        costly=False,
    ),
    "styles": Stage(
        StylesState,
        "scoreboard",
        "style_sd",
        {
            "summary": "headline category-shares who-comes-top invented-weights focus-accuracy focus-weights "
            "focus-gap focus-correlation class-sorting error*",
            "measures": "scoreboard",
            "data": "response-matrix trait-style category-use expected-rating",
            "curves": "categories* thresholds*",
            "scores": "estimate* precision* score-table",
            "shifts": "shift* shift-table weights-table",
            "traits": "trait-correlation traits* correlation-table",
            "groups": _GROUPS,
            "fit": "criteria criteria-table",
            "model": "model-card",
        },
        {f"focus-{focus}": {"focus": focus} for focus in FOCUSES},
    ),
    "example": Stage(
        ExampleState,
        "country-means",
        "dependence",
        {
            "blanks": "response-matrix blanks-by-country blanks-by-score",
            "means": "country-means",
            "guide": "which-method",
        },
        sampled=False,
    ),
}


def fitted_models(page: str, state: Any) -> list[str]:
    return [*STAGES[page].yardsticks, *getattr(state, "models", ())]


def highlights(page: str, state: Any) -> list[str]:
    """Return all that can be highlighted at these settings: plots, tables and controls."""
    stage = STAGES[page]
    return [*stage.tabs_of_views(fitted_models(page, state)), *stage.successors, *setting_names(state)]


def picture_of(scene: Scene) -> str:
    """Return the name of the plot or table that a scene shows."""
    stage, name = STAGES[scene.page], scene.highlight
    if name is None or (name in stage.state.param and name not in stage.tabs_of_views([])):
        return stage.picture
    return stage.successors.get(name, name)


def staged(scene: Scene, **more: Any) -> Any:
    """Return a new state with the scene's settings, opened where its picture is."""
    stage, picture = STAGES[scene.page], picture_of(scene)
    state = stage.state()
    if refused := apply_settings(state, {**scene.settings, **stage.shown_by.get(picture, {}), **more}):
        raise DataError(" ".join(refused))
    if tab := stage.tabs_of_views(fitted_models(scene.page, state)).get(picture):
        state.tab = tab
    return state


def sliders_of(part: Part) -> tuple[str, ...]:
    """Return the settings that a part is about: those that its file names, or else those that it moves."""
    if isinstance(part, Exercise):
        return part.sliders or part.may_change
    assert isinstance(part, Step)
    if part.sliders is not None:
        return part.sliders
    stage, before, after = STAGES[part.scene.page], staged(part.before), staged(part.scene)
    named = {*part.before.settings, *part.scene.settings} - {"seed"}
    moved = [
        name
        for name in setting_names(after)
        if isinstance(after.param[name], param.Number)
        and (
            name == part.scene.highlight or (name in named and getattr(before, name) != getattr(after, name))
        )
    ]
    return tuple(moved[:MOST_SLIDERS]) or (stage.slider,)

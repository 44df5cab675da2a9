"""The pages that a lesson can drive, and what can be highlighted on each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from irt_explorer.lessons.lesson import Scene
from irt_explorer.pages.base import Page
from irt_explorer.pages.missing.page import MissingResponses
from irt_explorer.pages.styles.page import ResponseStyles
from irt_explorer.pages.thresholds.page import Thresholds
from irt_explorer.ui.settings import apply_settings, setting_names
from irtcore.errors import DataError


@dataclass(frozen=True)
class Stage:
    page: type[Page]
    views: Mapping[str | None, str]
    """By tab, or None for the first screen: the names of plots and tables.

    One that ends in * is a row with a plot for each model, such as `difficulty` and `difficulty-ignore`.
    """

    def tabs_of_views(self, models: list[str]) -> dict[str, str | None]:
        tabs: dict[str, str | None] = {}
        for tab, names in self.views.items():
            for name in names.split():
                row = name.removesuffix("*")
                tabs |= dict.fromkeys([row, *(f"{row}-{model}" for model in models if row != name)], tab)
        return tabs


_GROUPS = "group-gap group-means gap-table"
STAGES = {
    "missing": Stage(
        MissingResponses,
        {
            None: "headline item-curve ability-error difficulty* scoreboard",
            "data": "response-matrix ability-propensity missing-by-item item-means who-answers scree "
            "indicator-loadings",
            "curves": "target-curves answer-categories curve*",
            "scores": "sum-score proportion-correct chosen-difficulty estimate* score-table",
            "information": "test-information standard-error error* reliability-table",
            "groups": _GROUPS,
            "sensitivity": "sensitivity-difficulty sensitivity-groups sensitivity-likelihood",
            "model": "model-card forms",
        },
    ),
    "thresholds": Stage(
        Thresholds,
        {
            None: "headline threshold-curves category-curves expected-score inferred-trait",
            "weights": "shift-table weights-table",
            "gallery": "respondent-1 respondent-2 respondent-3 respondent-4 respondent-5 respondent-6 "
            "covariance shift-covariance",
        },
    ),
    "styles": Stage(
        ResponseStyles,
        {
            None: "headline category-shares expected-rating focus-weights focus-gap focus-correlation error* "
            "scoreboard",
            "data": "response-matrix trait-style category-use",
            "curves": "categories* thresholds*",
            "scores": "estimate* precision* score-table",
            "shifts": "shift* shift-table weights-table",
            "traits": "trait-correlation traits* correlation-table",
            "groups": _GROUPS,
            "fit": "criteria criteria-table",
            "model": "model-card",
        },
    ),
}

_SHOWN_BY = {
    "forms": {"model_view": "forms"},
    **{f"focus-{focus}": {"focus": focus} for focus in ("weights", "gap", "correlation")},
}
"""What a view needs besides its tab."""


def fitted_models(page: str, state: Any) -> list[str]:
    return [*getattr(STAGES[page].page, "YARDSTICKS", ()), *getattr(state, "models", ())]


def highlights(page: str, state: Any) -> list[str]:
    """Return all that can be highlighted at these settings: plots, tables and controls."""
    return [*STAGES[page].tabs_of_views(fitted_models(page, state)), *setting_names(state)]


def staged(scene: Scene, **more: Any) -> Any:
    """Return a new state with the scene's settings, opened where its highlight is."""
    stage = STAGES[scene.page]
    state = stage.page.State()
    refused = apply_settings(state, {**scene.settings, **_SHOWN_BY.get(scene.highlight or "", {}), **more})
    if refused:
        raise DataError(" ".join(refused))
    if tab := stage.tabs_of_views(fitted_models(scene.page, state)).get(scene.highlight or ""):
        state.tab = tab
    return state

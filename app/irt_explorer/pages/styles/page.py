"""The Response styles page: one simulated questionnaire, and what each model makes of its styles."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.groups import groups_tab
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.work import Outcome
from irt_explorer.pages.styles import criteria
from irt_explorer.pages.styles.curves_tab import curves_tab
from irt_explorer.pages.styles.data_tab import data_tab
from irt_explorer.pages.styles.model_tab import model_tab
from irt_explorer.pages.styles.overview import overview
from irt_explorer.pages.styles.scores_tab import scores_tab
from irt_explorer.pages.styles.script import further_script
from irt_explorer.pages.styles.shifts_tab import shifts_tab
from irt_explorer.pages.styles.state import OPENING_MODELS, StylesState
from irt_explorer.pages.styles.traits_tab import traits_tab
from irt_explorer.ui.controls import controls, tabs
from irt_explorer.ui.markup import Content, fold, note
from irt_explorer.ui.settings import options_of
from irtcore.models.catalogue import RATING_MODELS

if TYPE_CHECKING:
    from irt_explorer.visit import Visit

_FIRST = "preset style style_sd style_correlation reversed_share style_gap location"
_FOLDS = {
    "Generating model": "model n_styles n_classes class_share",
    "More styles": "style_2 style_2_sd style_2_correlation style_2_gap "
    "style_3 style_3_sd style_3_correlation style_3_gap",
    "Questionnaire": "n_traits trait_correlation items_per_trait n_categories threshold_spread location_sd "
    "discrimination_spread random_items",
    "Persons and groups": "n_persons missing trait_gap n_groups seed",
    "Options of the fits": "slopes other_styles fitted_styles fitted_n_styles fitted_n_classes",
}
_SECOND_GROUPS = {
    "Equal in trait, stronger in style": {"style_gap": 1.5},
    "The same, with most leaning one way": {"style_gap": 1.5, "location": -1.2},
    "Higher in trait, weaker in style": {"trait_gap": 0.3, "style_gap": -1.5, "location": -1.2},
}


class ResponseStyles(SimulationPage):
    State = StylesState
    state: StylesState

    def __init__(self, visit: "Visit", name: str) -> None:
        super().__init__(visit, name)
        self.criteria: dict[str, Result[criteria.Criteria]] = {}
        self.ranked: list[criteria.Criteria] = []

    def sidebar(self) -> Content:
        shown = partial(controls, self.state, disabled=self.state.idle)
        return [
            shown(*_FIRST.split()),
            [fold(title, shown(*names.split())) for title, names in _FOLDS.items()],
            shown("models", shown=len(OPENING_MODELS)),
            self.sample_buttons(),
        ]

    @property
    def style_in_view(self) -> str:
        return options_of(self.state.param.shown)[self.state.shown]

    @property
    def has_tree(self) -> bool:
        return any(RATING_MODELS[model].shifts == "tree" for model in (self.state.model, *self.models))

    def headings(self) -> Mapping[str, str]:
        design = self.state.design
        of_traits = {"trait_correlation": "r of traits", "trait_correlation_bias": "Its bias"}
        of_groups = {"gap": "Group gap", "gap_bias": "Its bias"}
        reliabilities = {"reliability_claimed": "Claimed reliability", "reliability_true": "True reliability"}
        more = (of_traits if design.n_traits > 1 else {}) | (of_groups if design.group_count > 1 else {})
        return {
            "ability_rmse": "RMSE of trait",
            "style_error": "Due to style",
            "ability_correlation": "r with trait",
            "shift_rmse": "RMSE of shifts",
            **(more or reliabilities),
        }

    def _row(self, outcome: Outcome) -> Mapping[str, Any]:
        return {**outcome.fitted.measures, **criteria.criteria_cells(self.criteria[outcome.fitted.model])}

    def results(self) -> Content:
        views: dict[str, Callable[[], Content]] = {
            "summary": self.summary_tab,
            "data": partial(data_tab, self),
            "curves": partial(curves_tab, self),
            "scores": partial(scores_tab, self),
            "shifts": partial(shifts_tab, self),
            "traits": partial(traits_tab, self),
            "groups": partial(groups_tab, self, "trait", _SECOND_GROUPS),
            "fit": partial(criteria.fit_tab, self),
            "sweep": self.sweep_tab,
            "model": partial(model_tab, self),
        }
        plots = overview(self)
        self.criteria = self.details("criteria", criteria.criteria_of, pace="slow")
        scoreboard = self.scoreboard(self._row, **criteria.HEADINGS) if self.outcomes else None
        return [plots, scoreboard, tabs(self.state, "tab", views)]

    def sweep_tab(self) -> Content:
        together = isinstance(getattr(self.state.design, self.state.sweep_input), tuple)
        together = together and len(self.state.design.style_names) > 1
        remark = note(
            "The sweep gives every style the same value. The dashed lines show where each stands now."
        )
        return [super().sweep_tab(), remark if together else None]

    def script(self) -> str | None:
        source = super().script()
        return source and source + further_script(self.state)

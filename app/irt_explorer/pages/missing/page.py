"""The Missing responses page: one simulated test, and what each treatment makes of its gaps."""

from collections.abc import Callable, Mapping
from functools import partial

from irt_explorer.live.result import Result
from irt_explorer.pages.missing.curves_tab import curves_tab
from irt_explorer.pages.missing.data_tab import data_tab, facts_view
from irt_explorer.pages.missing.information_tab import information_tab
from irt_explorer.pages.missing.model_tab import model_tab
from irt_explorer.pages.missing.overview import overview
from irt_explorer.pages.missing.scores_tab import scores_tab
from irt_explorer.pages.missing.script import further_script
from irt_explorer.pages.missing.sensitivity_tab import sensitivity_tab
from irt_explorer.pages.missing.state import YARDSTICK, MissingState
from irt_explorer.pages.simulation.groups import groups_tab
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.work import Outcome
from irt_explorer.ui.controls import controls, tabs
from irt_explorer.ui.markup import Content, fold
from irtcore.models.catalogue import MAIN_TREATMENTS
from irtcore.simulation.missing import MissingDesign

_FOLDS = {
    "Why items are skipped": "dependence threshold_sd",
    "Test and persons": "n_persons n_items difficulty_mean difficulty_sd discrimination_mean "
    "discrimination_spread three_category_share guessing person_ability seed",
    "Groups": "ability_gap propensity_gap speed_gap n_groups",
    "Booklets, routing and time": "administration n_booklets covariate_correlation not_reached "
    "speed_correlation",
    "Options of the treatments": "slopes score_not_reached credit propensities regress_on degree n_strata "
    "estimate_dependence assumed_dependence",
}
_SECOND_GROUPS = {
    "Equally able, but skips more": {"propensity_gap": -1.0},
    "Abler, but skips more": {"ability_gap": 0.3, "propensity_gap": -1.0},
    "Abler, but runs out of time": {"ability_gap": 0.3, "speed_gap": -2.0, "not_reached": 0.3},
}


class MissingResponses(SimulationPage):
    State = MissingState
    state: MissingState
    YARDSTICKS = (YARDSTICK,)

    def sidebar(self) -> Content:
        shown = partial(controls, self.state, disabled=self.state.idle)
        return [
            shown("preset", "correlation", "missing", "parameter_correlation", "item_shift", "person_shift"),
            [fold(title, shown(*names.split())) for title, names in _FOLDS.items()],
            shown("models", shown=len(MAIN_TREATMENTS)),
            self.sample_buttons(),
        ]

    @property
    def treated(self) -> dict[str, Result[Outcome]]:
        """The outcomes without the yardstick's."""
        return {model: self.outcomes[model] for model in self.state.models}

    def headings(self) -> Mapping[str, str]:
        design = self.state.design
        blocks = {"difficulty_bias_easy": "Easy block", "difficulty_bias_hard": "Hard block"}
        return {
            "difficulty_bias": "Bias of difficulty",
            **(blocks if design.administration.startswith("routed") else {}),
            "difficulty_rmse": "RMSE of difficulty",
            "ability_rmse": "RMSE of ability",
            "ability_correlation": "r with ability",
            "reliability_claimed": "Claimed reliability",
            "reliability_true": "True reliability",
            **({"gap": "Group gap", "gap_bias": "Its bias"} if design.group_count > 1 else {}),
        }

    def results(self) -> Content:
        views: dict[str, Callable[[], Content]] = {
            "summary": lambda: self.summary_tab(facts_view(self)),
            "data": partial(data_tab, self),
            "curves": partial(curves_tab, self),
            "scores": partial(scores_tab, self),
            "information": partial(information_tab, self),
            "groups": partial(groups_tab, self, "ability", _SECOND_GROUPS),
            "sensitivity": partial(sensitivity_tab, self),
            "sweep": self.sweep_tab,
            "model": partial(model_tab, self),
        }
        return [overview(self), tabs(self.state, "tab", views)]

    def swept_design(self) -> MissingDesign:
        state = self.state
        return (
            state.design.replace(moved_item=state.item - 1)
            if state.sweep_input == "item_shift"
            else state.design
        )

    def script(self) -> str | None:
        source = super().script()
        return source and source + further_script(self)

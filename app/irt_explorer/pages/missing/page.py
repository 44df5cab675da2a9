"""The Missing responses page: one simulated test, and what each treatment makes of its gaps."""

from collections.abc import Mapping
from functools import partial

from irt_explorer.pages.missing.overview import overview
from irt_explorer.pages.missing.state import YARDSTICK, MissingState
from irt_explorer.pages.simulation.groups import groups_tab
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.ui.controls import controls, tabs
from irt_explorer.ui.markup import Content, fold
from irtcore.models.catalogue import MAIN_TREATMENTS

_FOLDS = {
    "Why items are skipped": "dependence threshold_sd person_ability",
    "Test": "n_persons n_items difficulty_mean difficulty_sd discrimination_mean discrimination_spread "
    "three_category_share guessing seed",
    "Groups": "ability_gap propensity_gap speed_gap n_groups",
    "Booklets, routing and time": "administration n_booklets covariate_correlation not_reached speed_correlation",
}
_OPTIONS = "slopes score_not_reached credit propensities regress_on degree n_strata estimate_dependence assumed_dependence"
_SECOND_GROUPS = {
    "Equally able, but skips more": {"propensity_gap": -1.0},
    "Abler, but skips more": {"ability_gap": 0.3, "propensity_gap": -1.0},
    "Abler, but runs out of time": {"ability_gap": 0.3, "speed_gap": -2.0, "not_reached": 0.3},
}


class MissingPage(SimulationPage):
    State = MissingState
    state: MissingState
    YARDSTICKS = (YARDSTICK,)

    def sidebar(self) -> Content:
        shown = partial(controls, self.state, disabled=self.state.idle)
        return [
            shown("preset", "correlation", "missing", "parameter_correlation", "item_shift", "person_shift"),
            [fold(title, shown(*names.split())) for title, names in _FOLDS.items()],
            fold("Options of the treatments", shown(*_OPTIONS.split())),
            shown("models", shown=len(MAIN_TREATMENTS)),
            self.sample_buttons(),
        ]

    def headings(self) -> Mapping[str, str]:
        design = self.state.design
        blocks = {"difficulty_bias_easy": "Easy block", "difficulty_bias_hard": "Hard block"}
        return {
            "difficulty_bias": "Difficulty: bias",
            **(blocks if design.administration.startswith("routed") else {}),
            "difficulty_rmse": "RMSE",
            "ability_rmse": "Ability: RMSE",
            "ability_correlation": "r with truth",
            "reliability_claimed": "Reliability: claimed",
            "reliability_true": "True",
            **({"gap": "Group gap", "gap_bias": "Its bias"} if design.group_count > 1 else {}),
        }

    def results(self) -> Content:
        views = {
            "summary": self.summary_tab,
            "groups": partial(groups_tab, self, "ability", _SECOND_GROUPS),
            "sweep": self.sweep_tab,
        }
        return [overview(self), tabs(self.state, "tab", views)]

"""The Missing responses page: one simulated test, and what each treatment makes of its gaps."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from irt_explorer.components.controls import controls, folded_controls, tabs
from irt_explorer.components.layout import html
from irt_explorer.live.result import Result
from irt_explorer.pages.missing.overview import overview, seen_by
from irt_explorer.pages.missing.state import YARDSTICK, MissingState
from irt_explorer.pages.simulation.groups import groups_tab
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.work import Outcome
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
    """A simulated test with blanks, under several treatments: `MissingResponses(correlation=0.5)`."""

    State = MissingState
    state: MissingState
    YARDSTICKS = (YARDSTICK,)

    def sidebar(self) -> Any:
        return [
            controls(
                self,
                "preset",
                "correlation",
                "missing",
                "parameter_correlation",
                "item_shift",
                "person_shift",
            ),
            [folded_controls(self, title, *names.split()) for title, names in _FOLDS.items()],
            controls(self, "models", shown=len(MAIN_TREATMENTS)),
            self.sample_buttons(),
        ]

    def first_view(self) -> tuple[Any, ...]:
        return seen_by, self.state.item - 1, self.state.person_ability, self.state.person_shift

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

    def results(self) -> Any:
        builders = {
            "summary": lambda: html(self.summary),
            "groups": partial(groups_tab, self, "ability", _SECOND_GROUPS),
            "sweep": self.sweep_tab,
        }
        return [overview(self), tabs(self, "tab", builders)]

    def swept_design(self) -> MissingDesign:
        state = self.state
        return (
            state.design.replace(moved_item=state.item - 1)
            if state.sweep_input == "item_shift"
            else state.design
        )

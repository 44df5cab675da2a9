"""The Missing responses page: one simulated test, and what each treatment makes of its blanks."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from irt_explorer.components.controls import controls, folded_controls, tabs
from irt_explorer.components.layout import html
from irt_explorer.pages.missing.curves_tab import curves_tab
from irt_explorer.pages.missing.data_tab import data_tab, facts_view
from irt_explorer.pages.missing.information_tab import information_tab
from irt_explorer.pages.missing.model_tab import model_tab
from irt_explorer.pages.missing.overview import overview, seen_by
from irt_explorer.pages.missing.pupil import Seat
from irt_explorer.pages.missing.scores_tab import scores_tab
from irt_explorer.pages.missing.script import tab_script
from irt_explorer.pages.missing.sensitivity_tab import sensitivity_tab
from irt_explorer.pages.missing.state import FIRST_SLIDERS, MissingState
from irt_explorer.pages.simulation.groups import groups_tab
from irt_explorer.pages.simulation.page import SimulationPage
from irt_explorer.pages.simulation.views import MEASURES_KEY
from irt_explorer.plots.palette import Style
from irtcore.comparing.distortions import YARDSTICK
from irtcore.models.catalogue import MAIN_TREATMENTS
from irtcore.simulation.missing import MissingDesign

_FOLDS = {
    "Pupil and pass mark": "person_ability pupil filled pass_mark pass_best focus",
    "Test and persons": "n_persons n_items difficulty_mean difficulty_sd discrimination_mean "
    "discrimination_spread three_category_share guessing seed",
    "Groups": "ability_gap propensity_gap speed_gap",
    "Skipping, booklets and time": "dependence threshold_sd administration n_booklets "
    "covariate_correlation not_reached speed_correlation",
    "Options of the treatments": "slopes fitted_guessing score_not_reached credit propensities regress_on "
    "conditioned degree n_strata estimate_dependence assumed_dependence",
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
        def folded(title: str) -> Any:
            names = _FOLDS[title].split()
            return (
                self.groups_fold(title, *names) if title == "Groups" else folded_controls(self, title, *names)
            )

        return [
            controls(self, "preset", *FIRST_SLIDERS),
            map(folded, _FOLDS),
            controls(self, "models", shown=len(MAIN_TREATMENTS)),
            self.sample_buttons(),
        ]

    @property
    def seat(self) -> Seat:
        return self.state.seat(self.draw)

    @property
    def styles(self) -> dict[str, Style]:
        """Beside a variant with one propensity, a model's label says how many it has itself."""
        styles = super().styles
        for model, own in self.state.variants.values():
            if "propensities" in own:
                count = len(self.state.options["propensities"])
                styles[model] = styles[model].named(f"{'Two' if count == 2 else count} propensities")
        return styles

    def first_view(self) -> tuple[Any, ...]:
        return seen_by, self.state.item - 1

    def headings(self) -> Mapping[str, str]:
        design = self.state.design
        blocks = {"difficulty_bias_easy": "Easy block", "difficulty_bias_hard": "Hard block"}
        return {
            "points_bias": "Bias of points",
            "points_rmse": "RMSE of points",
            "wrong_verdict": "Share misjudged",
            "difficulty_bias": "Bias of difficulty",
            **(blocks if design.administration.startswith("routed") else {}),
            "difficulty_rmse": "RMSE of difficulty",
            "ability_rmse": "RMSE of ability",
            "ability_correlation": "r with ability",
            "reliability_claimed": "Claimed reliability",
            "reliability_true": "True reliability",
            **({"gap": "Difference", "gap_bias": "Its bias"} if design.group_count > 1 else {}),
        }

    def results(self) -> Any:
        builders: dict[str, Any] = {
            "summary": partial(overview, self),
            "curves": partial(curves_tab, self),
            "scores": partial(scores_tab, self),
            "information": partial(information_tab, self),
            "groups": partial(groups_tab, self, "ability", _SECOND_GROUPS),
            "measures": lambda: [
                self.headline(),
                self.scoreboard(),
                MEASURES_KEY,
                html(lambda: self.summary(facts_view(self))),
            ],
            "data": partial(data_tab, self),
            "sweep": self.sweep_tab,
            "sensitivity": partial(sensitivity_tab, self),
            "model": partial(model_tab, self),
        }
        return tabs(self, "tab", builders)

    def tab_script(self) -> str | None:
        return tab_script(self)

    def swept_design(self) -> MissingDesign:
        state, design = self.state, self.state.design
        if state.sweep_input == "guessing" and not design.guessing and state.guessing:
            return design.replace(guessings=None, guessing=state.guessing)
        return design.replace(moved_item=state.item - 1) if state.sweep_input == "item_shift" else design

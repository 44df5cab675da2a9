"""The Response styles page: one simulated questionnaire, and what each model makes of its styles."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from irt_explorer.components.controls import controls, field, folded_controls, tabs
from irt_explorer.components.layout import fold, html, named, switch
from irt_explorer.pages.simulation.groups import groups_tab
from irt_explorer.pages.styles.criteria import fit_tab, measures_tab
from irt_explorer.pages.styles.curves_tab import curves_tab
from irt_explorer.pages.styles.data_tab import data_tab
from irt_explorer.pages.styles.model_tab import model_tab
from irt_explorer.pages.styles.overview import overview
from irt_explorer.pages.styles.scores_tab import scores_tab
from irt_explorer.pages.styles.script import tab_script
from irt_explorer.pages.styles.shifts_tab import shifts_tab
from irt_explorer.pages.styles.state import OPENING_MODELS, StylesState
from irt_explorer.pages.styles.traits_tab import traits_tab
from irt_explorer.pages.styles.view import StylesPage
from irt_explorer.ui.markup import Content, note
from irt_explorer.ui.settings import choice
from irtcore.models.catalogue import RATING_MODELS
from irtcore.simulation.presets import OPENING_STYLE_PRESET

_OF_STYLE = ("style_sd", "style_correlation", "reversed_share", "style_gap")
_OF_SKIPPING = ("omissions", "skipped", "propensity_gap", "propensity_correlation", "propensity_sd")
_FOLDS = {
    "Generating model, more styles": "model n_styles n_classes class_share "
    "style_2 style_2_sd style_2_correlation style_2_gap "
    "style_3 style_3_sd style_3_correlation style_3_gap",
    "Questionnaire": "n_traits trait_correlation items_per_trait n_categories threshold_spread location_sd "
    "discrimination_spread random_items",
}
_OPTIONS = "slopes other_styles fitted_styles fitted_n_styles fitted_n_classes"
_SECOND_GROUPS = {
    "Equal in trait, stronger in style": {"style_gap": 1.5},
    "The same, with most leaning one way": {"style_gap": 1.5, "location": -1.2},
    "Higher in trait, weaker in style": {"trait_gap": 0.3, "style_gap": -1.5, "location": -1.2},
}


class ResponseStyles(StylesPage):
    """A simulated questionnaire, under several rating models: `ResponseStyles(style_sd=1.5)`.

    Without settings it opens on a strong style. Settings start from the preset "extreme" if they name none.
    """

    OPENING: ClassVar[Mapping[str, Any]] = {"preset": OPENING_STYLE_PRESET}

    def sidebar(self) -> Any:
        def build(about_skipping: bool) -> Any:
            """The sliders that the preset is about come first."""
            style, blanks = self._style_controls, partial(controls, self, *_OF_SKIPPING)
            rarer = ("propensity_style_correlation", "missing")
            if about_skipping:
                first: Callable[[], Any] = blanks
                other = fold(
                    self,
                    "Style",
                    lambda: [style(), controls(self, *rarer)],
                    holds=("style", *_OF_STYLE, *rarer),
                )
            else:
                first, other = style, folded_controls(self, "Skipping", *_OF_SKIPPING, *rarer)
            return [first(), controls(self, "location"), other]

        return [
            controls(self, "preset"),
            switch(lambda: bool(self.state.opening.skipped), build),
            [folded_controls(self, title, *names.split()) for title, names in _FOLDS.items()],
            self.groups_fold("Persons and groups", "n_persons", "seed", "trait_gap"),
            folded_controls(self, "Options of the fits", *_OPTIONS.split()),
            controls(self, "models", shown=len(OPENING_MODELS)),
            self.sample_buttons(),
        ]

    def _style_controls(self) -> Any:
        """Where the generating model takes no named style, the list says so in place of the last choice."""

        def described() -> Any:
            if self.state.slots:
                return self.state.param.style
            made = "The generating model's own" if RATING_MODELS[self.state.model].has_styles else "None"
            return choice(self.state.style, {self.state.style: made}, "Style", StylesState.param.style.doc)

        def choose(name: str) -> None:
            self.state.style = name

        style = field(self, described, lambda: self.state.style, choose, lambda: "style" in self.idle)
        return [named(self, "style", style), controls(self, *_OF_STYLE)]

    def headings(self) -> Mapping[str, str]:
        design = self.state.design
        of_traits = {"trait_correlation": "r of traits", "trait_correlation_bias": "Its bias"}
        of_groups = {"gap": "Group difference", "gap_bias": "Its bias"}
        return {
            "ability_rmse": "RMSE of trait",
            "style_error": "Due to style",
            "ability_correlation": "r with trait",
            "shift_rmse": "RMSE of shifts",
            "reliability_claimed": "Claimed reliability",
            "reliability_true": "True reliability",
            **(of_traits if design.n_traits > 1 else {}),
            **(of_groups if design.group_count > 1 else {}),
        }

    def results(self) -> Any:
        builders: dict[str, Callable[[], Any]] = {
            "summary": partial(overview, self),
            "data": partial(data_tab, self),
            "curves": partial(curves_tab, self),
            "scores": partial(scores_tab, self),
            "shifts": partial(shifts_tab, self),
            "traits": partial(traits_tab, self),
            "groups": partial(groups_tab, self, "trait", _SECOND_GROUPS),
            "fit": partial(fit_tab, self),
            "measures": partial(measures_tab, self),
            "sweep": self.sweep_tab,
            "model": partial(model_tab, self),
        }
        return tabs(self, "tab", builders)

    def sweep_tab(self) -> Any:
        def remark() -> Content:
            design = self.state.design
            together = isinstance(getattr(design, self.state.sweep_input), tuple) and design.style_names[1:]
            words = "The sweep gives every style the same value. The dashed lines show where each stands now."
            return note(words) if together else None

        return [super().sweep_tab(), html(remark)]

    def tab_script(self) -> str | None:
        return tab_script(self)

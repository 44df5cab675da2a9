"""The steps after the coding, and the settings that they depend on."""

from collections.abc import Callable
from functools import partial
from typing import Any

from irt_explorer.live.result import Result
from irt_explorer.pages.base import Page
from irt_explorer.pages.your_data.downloads import Outputs
from irt_explorer.pages.your_data.editor import Editor
from irt_explorer.pages.your_data.sections import bullets, rendered
from irt_explorer.pages.your_data.work import compared
from irt_explorer.plots.palette import MODEL_STYLES
from irt_explorer.report.advice import advice_section
from irt_explorer.report.description import description_section
from irt_explorer.report.groups import groups_section, has_groups
from irt_explorer.report.models import models_section
from irt_explorer.report.movers import movers_section
from irt_explorer.report.request import Request, chosen_pair
from irt_explorer.report.section import Section
from irt_explorer.report.sensitivity import sensitivity_options, sensitivity_section
from irt_explorer.ui.controls import button, controls, field
from irt_explorer.ui.markup import Content, dimmed, empty, fold, loading, note, row, tag, text
from irt_explorer.ui.settings import choice
from irtcore.caching import cached_property
from irtcore.comparing.comparison import Comparison
from irtcore.data.responses import Responses

_USUAL_OPTIONS = ("slopes", "score_not_reached")


class ResultsView:
    """It lasts for one rendering."""

    def __init__(self, page: Page, editor: Editor, data: Responses) -> None:
        self.page, self.state, self.editor, self.data = page, page.state, editor, data
        self.models: tuple[str, ...] = self.state.models(data.kind)
        self.options: dict[str, Any] = self.state.options(data.kind)
        self.dimension = (
            editor.dimension if editor.dimension in data.scales and len(data.scales) > 1 else None
        )

    @cached_property
    def comparison(self) -> Result[Comparison]:
        return self.page.compute(
            "fits", compared, self.data, self.models, self.options, label="Fitting", pace="slow"
        )

    @property
    def pair(self) -> tuple[str, str | None]:
        refused = known.refused if (known := self.page.result("fits").current) else {}
        fitted = [model for model in self.models if model not in refused] or self.models
        return chosen_pair(fitted, self.state.reference, self.state.other)

    @property
    def outputs(self) -> Outputs | None:
        if not self.models:
            return None
        editor = self.editor
        request = Request(
            editor.source.name, editor.coding, self.models, self.options, *self.pair, self.dimension
        )
        of_data, options, curve = self.page.result("sensitivity").current or (None, None, None)
        suits = of_data is self.data and options == sensitivity_options(self.options)
        return Outputs(
            request, self.data, self.page.result("fits").value, curve if suits else None, editor.simulated
        )

    def settings(self) -> Content:
        rating = self.data.kind == "rating"
        taken = self.state.taken(self.data.kind)
        rare = [name for name in taken if name not in (*_USUAL_OPTIONS, "styles")]
        if "credit" in rare:
            rare.insert(rare.index("credit") + 1, "credit_items")
        trait = None
        if len(self.data.scales) > 1:
            scales = {name: name for name in self.data.scales}
            help = "The scale whose groups and persons are shown."
            parameter = choice(self.dimension or next(iter(scales)), scales, "Scale", help)
            trait = field(parameter, partial(setattr, self.editor, "dimension"))
        return [
            controls(self.state, "rating_models" if rating else "treatments", shown=2 if rating else 5),
            controls(self.state, "styles", shown=3) if "styles" in taken else None,
            controls(self.state, *(name for name in _USUAL_OPTIONS if name in taken)),
            self._model_choice("reference", self.models, self.pair[0]) if len(self.models) > 1 else None,
            trait,
            fold("More options", controls(self.state, *rare)) if rare else None,
        ]

    def _model_choice(self, name: str, among: Any, chosen: str) -> Content:
        known = self.state.param[name]
        parameter = choice(
            chosen, {model: MODEL_STYLES[model].label for model in among}, known.label, known.doc
        )
        return field(parameter, partial(setattr, self.state, name))

    def step(self, name: str) -> Content:
        if name in ("missingness", "categories"):
            described = self.page.compute("description", description_section, self.data, label="Describing")
            return [described.show(rendered), self._next("comparison", "Compare the models")]
        if name == "sensitivity":
            curve = self.page.compute(
                "sensitivity",
                _curve,
                self.data,
                sensitivity_options(self.options),
                label="The sensitivity curve",
                pace="slow",
            )
            return curve.show(lambda found: rendered(found[2]), "Fitting the model at each dependence…")
        if not self.models:
            return empty("No model is chosen", text("Tick at least one on the left."))
        if name == "groups" and not has_groups(self.data):
            back = button("Go to the coding", partial(setattr, self.state, "tab", "coding"))
            return empty("There are no groups to compare", text("Give a column the role Group."), back)
        views: dict[str, Callable[[Comparison], Content]] = {
            "comparison": self._models, "groups": self._groups, "movers": self._movers, "advice": self._advice
        }  # fmt: skip
        fits = self.comparison
        if fits.current and not fits.cancelled and not fits.current.fits:
            return [
                note("No model could be fitted.", "error"),
                bullets("Why", dict.fromkeys(fits.current.refused.values())),
            ]
        if fits.current and fits.current.fits:
            stopped = (
                note("Fitting was cancelled; these are the models that were done.", "warning")
                if fits.cancelled
                else None
            )
            return [stopped, views[name](fits.current)]
        return self._waiting(name, fits)

    def _next(self, tab: str, label: str) -> Content:
        return row(button(label, partial(setattr, self.state, "tab", tab), primary=True))

    def _waiting(self, name: str, fits: Result[Comparison]) -> Content:
        if fits.error or fits.cancelled:
            return note(fits.error, "error") if fits.error else note("Fitting was cancelled.")
        earlier = self.page.result(name).value
        if earlier is not None:
            return dimmed(rendered(earlier[0] if isinstance(earlier, tuple) else earlier), stale=True)
        done = {**fits.value.fits, **fits.value.refused} if fits.value and not fits.stale else {}
        waiting = next((model for model in self.models if model not in done), self.models[-1])
        return loading(f"Fitting {len(done) + 1} of {len(self.models)}: {MODEL_STYLES[waiting].label}…")

    def _shown(self, name: str, label: str, make: Callable[..., Section], *args: Any) -> Content:
        return self.page.compute(name, make, *args, label=label, pace="slow").show(rendered, f"{label}…")

    def _pair_in(self, comparison: Comparison) -> tuple[str, str | None]:
        return chosen_pair(list(comparison.fits), self.state.reference, self.state.other)

    def _models(self, comparison: Comparison) -> Content:
        return self._shown(
            "comparison",
            "Scoring the persons",
            models_section,
            comparison,
            self._pair_in(comparison)[0],
            self.dimension,
        )

    def _groups(self, comparison: Comparison) -> Content:
        return self._shown(
            "groups",
            "Finding standard errors",
            groups_section,
            comparison,
            self._pair_in(comparison)[0],
            self.dimension,
        )

    def _movers(self, comparison: Comparison) -> Content:
        reference, other = self._pair_in(comparison)
        if other is None:
            return empty(
                "It takes two models", text("Tick another on the left, to see who moves between them.")
            )
        others = [model for model in comparison.fits if model != reference]
        return [
            tag("div", self._model_choice("other", others, other), class_="toolbar inline")
            if len(others) > 1
            else None,
            self._shown(
                "movers", "Scoring the persons", movers_section, comparison, reference, other, self.dimension
            ),
        ]

    def _advice(self, comparison: Comparison) -> Content:
        def view(advice: tuple[Section, str]) -> Content:
            section, model = advice
            setting = "rating_models" if self.data.kind == "rating" else "treatments"
            add = button(
                f"Add “{MODEL_STYLES[model].label}” to the comparison",
                partial(setattr, self.state, setting, [*self.models, model]),
            )
            return [rendered(section), row(add) if model not in self.models else None]

        return self.page.compute(
            "advice", advice_section, comparison, label="Weighing the evidence", pace="slow"
        ).show(view)


def _curve(
    data: Responses, options: dict[str, Any], progress: Callable[..., None]
) -> tuple[Responses, dict[str, Any], Section]:
    """Return the section with what it was made from, by which the report knows whether it can use it."""
    return data, options, sensitivity_section(data, options, progress)

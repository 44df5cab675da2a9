"""What the two simulation pages share: one sample, fitted by several models and held against its truth."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from irt_explorer.live.result import Result
from irt_explorer.live.scheduler import Pace
from irt_explorer.pages.base import Page
from irt_explorer.pages.simulation import work
from irt_explorer.pages.simulation.script import GROUPS_SCRIPT, comparison_script
from irt_explorer.pages.simulation.state import OWN, SimulationState
from irt_explorer.pages.simulation.views import measure_table
from irt_explorer.pages.simulation.work import Draw, Fitted, Outcome, Request
from irt_explorer.pages.sweep import sweep_tab
from irt_explorer.plots.palette import MODEL_STYLES
from irt_explorer.ui.controls import button
from irt_explorer.ui.frame import Download
from irt_explorer.ui.markup import Content, dimmed, empty, headline, loading, note, row, tag, text
from irtcore.comparing.comparison import Comparison
from irtcore.errors import DataError
from irtcore.simulation.presets import Preset
from irtcore.wording import listing

if TYPE_CHECKING:
    from irt_explorer.visit import Visit

T = TypeVar("T")

_QUICK_FIT_SECONDS = 0.05


def _caution(outcome: Outcome) -> Content:
    fit = outcome.fitted.fit
    words = "at a boundary" if fit.at_boundary else None
    words = words if fit.converged else "not converged"
    return words and tag("span", words, class_="caution", title=" ".join(outcome.fitted.notes))


class SimulationPage(Page):
    """A subclass gives `sidebar`, `results` and `headings`. Its `results` begins by calling `fit_models`."""

    State: ClassVar[Any]
    state: SimulationState
    YARDSTICKS: ClassVar[tuple[str, ...]] = ()
    """Models that are always fitted, and head the scoreboard."""

    def __init__(self, visit: "Visit", name: str) -> None:
        super().__init__(visit, name)
        self.outcomes: dict[str, Result[Outcome]] = {}
        self.sentence: str | None = None
        self._draw: Draw | None = None
        self._told: list[Any] = []

    def results(self) -> Content:
        raise NotImplementedError

    def headings(self) -> Mapping[str, str]:
        """Return the scoreboard's measures, each with its column's heading."""
        raise NotImplementedError

    def main(self) -> Content:
        if problem := self.problem:
            self.outcomes, self.sentence = {}, None
            return empty("These settings cannot hold together", note(problem, "warning"))
        return self.results()

    def adopt(self, design: Any) -> None:
        """Start from a design made from a visitor's file. It stays out of the address and the cache."""
        summary = "The items, groups and latent distribution are those estimated from your file."
        models = tuple(self.State.param.models.default)
        self.state = self.State(Preset(OWN, "Like your data", summary, design, models))

    def linked(self) -> dict[str, Any]:
        return {"tab": self.state.tab} if self.state.private else super().linked()

    # Computing

    @property
    def problem(self) -> str | None:
        """Why the settings make no design, if they do not."""
        try:
            _ = self.state.design, self.state.options
        except DataError as error:
            return str(error)
        return None

    @property
    def draw(self) -> Draw:
        wanted = Draw(self.state.design, self.state.seed, self.state.private)
        if self._draw is None or self._draw != wanted:
            self._draw = wanted
        return self._draw

    @property
    def models(self) -> list[str]:
        return [*self.YARDSTICKS, *self.state.models]

    def fit_models(self, view: Callable[..., Any], *args: Any) -> dict[str, Result[Outcome]]:
        """Fit every model, then call `view(fitted, *args)` in the same job. New `args` refit nothing."""
        draw, options = self.draw, self.state.options
        self.outcomes = {
            model: self.compute(
                f"fit {model}",
                work.outcome_for,
                Request.of(draw, model, options),
                view,
                args,
                label=MODEL_STYLES[model].label,
                pace=self._pace(model),
            )
            for model in self.models
        }
        return self.outcomes

    def _pace(self, model: str) -> Pace:
        """Quick jobs run one after another, so a model that took long last time must not be among them."""
        last = self.result(f"fit {model}").value
        return "slow" if last and last.fitted.seconds > _QUICK_FIT_SECONDS else "quick"

    def details(
        self,
        name: str,
        function: Callable[..., T],
        *args: Any,
        models: Sequence[str] | None = None,
        pace: Pace | None = None,
    ) -> dict[str, Result[T]]:
        """Return `function(fitted, *args)` for each model, computed once its fit has ended."""
        found: dict[str, Result[T]] = {}
        for model in self.outcomes if models is None else models:
            outcome = self.outcomes[model]
            if outcome.value is None:
                found[model] = Result(
                    pending=outcome.pending, error=outcome.error, cancelled=outcome.cancelled
                )
                continue
            fitted, label = outcome.value.fitted, MODEL_STYLES[model].label
            detail = self.compute(
                f"{name} {model}",
                function,
                fitted,
                *args,
                label=f"{label}, {name}",
                pace=pace or self._pace(model),
            )
            found[model] = replace(detail, stale=detail.stale or outcome.stale)
        return found

    def _finished(self) -> dict[str, Fitted]:
        return {model: one.current.fitted for model, one in self.outcomes.items() if one.current}

    # Views

    def headline(self) -> Content:
        """Return the sentence. It speaks of all the fits, so it is dimmed until the last has ended."""
        pending = any(one.pending for one in self.outcomes.values())
        finished = self._finished()
        refused = {model: one.error for model, one in self.outcomes.items() if one.error}
        if not pending and self._told != [finished, refused]:
            self._told = [finished, refused]
            self.sentence = _sentence([one.comparison for one in finished.values()], refused)
        return loading("Fitting…") if self.sentence is None else dimmed(headline(self.sentence), pending)

    def scoreboard(
        self, measures: Callable[[Outcome], Mapping[str, Any]] | None = None, **more: str
    ) -> Content:
        """`more` gives the headings of further columns, which are no recovery measures."""
        measures = measures or (lambda outcome: outcome.fitted.measures)
        headings = {**self.headings(), **more}
        return measure_table("Scoreboard", "scoreboard", headings, self.outcomes, measures, _caution)

    def sample_buttons(self) -> Content:
        return row(
            button("New sample", self.new_sample, "Draws other persons from the same design."),
            button("Reset", self.reset, "Returns to the opening view."),
        )

    def summary_tab(self, *facts: Content) -> Content:
        """Return what the preset shows, and whatever the fits have to say. It computes nothing."""
        preset, said_by = self.state.chosen, dict[str, list[str]]()
        for model, fitted in self._finished().items():
            for remark in fitted.notes:
                said_by.setdefault(remark, []).append(MODEL_STYLES[model].label)
        remarks = [note(f"{listing(labels)}: {remark}") for remark, labels in said_by.items()]
        start = f"Started from “{preset.label}”. There: " if self.state.changes() else f"{preset.label}. "
        return [text(tag("strong", start), preset.summary), facts, remarks]

    def swept_design(self) -> Any:
        return self.state.design

    def sweep_tab(self) -> Content:
        state = self.state
        return sweep_tab(self, self.swept_design(), self.models, state.options, share=not state.private)

    def script(self) -> str | None:
        if self.problem or not self.models:
            return None
        source = comparison_script(self.draw, self.models, self.state.options, list(self.headings()))
        with_groups = self.state.tab == "groups" and self.state.design.group_count > 1
        return source + GROUPS_SCRIPT * with_groups

    def downloads(self) -> Sequence[Download]:
        if self.problem:
            return ()
        draw, fits = self.draw, self._finished()
        return [
            Download("The sample with its truth", "sample.csv", partial(work.sample_table, draw, True)),
            Download("The sample alone", "answers.csv", partial(work.sample_table, draw, False)),
            Download("Items, true and estimated", "items.csv", partial(work.item_table, draw, fits)),
            Download("Scores, true and estimated", "scores.csv", partial(work.score_table, draw, fits)),
            Download("Every recovery measure", "recovery.csv", partial(work.recovery_table, fits)),
        ]


def _sentence(parts: Sequence[Comparison], refused: Mapping[str, str]) -> str:
    if not parts:
        return next(iter(refused.values()), "Choose a model to fit.")
    comparison = parts[0].joined(*parts[1:])
    for model, why in refused.items():
        comparison = comparison.with_refusal(model, why)
    return comparison.sentence

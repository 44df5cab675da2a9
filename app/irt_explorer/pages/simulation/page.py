"""What the two simulation pages share: one sample, fitted by several models and held against its truth."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, TypeVar

from irt_explorer.components.controls import Download, button, controls, field
from irt_explorer.components.layout import fold, html, named, row, switch
from irt_explorer.live.result import Result
from irt_explorer.live.scheduler import Pace
from irt_explorer.pages.base import Page
from irt_explorer.pages.simulation import work
from irt_explorer.pages.simulation.script import (
    comparison_script,
    design_script,
    groups_script,
    scoreboard_script,
)
from irt_explorer.pages.simulation.state import OWN, SimulationState
from irt_explorer.pages.simulation.views import measure_table
from irt_explorer.pages.simulation.work import Draw, Fitted, Outcome, Plan, Request
from irt_explorer.pages.sweep import Swept, sweep_script, sweep_tab
from irt_explorer.plots.palette import Style, label_of
from irt_explorer.plots.simulated import style_of
from irt_explorer.scripts import script
from irt_explorer.ui.markup import Content, dimmed, empty, headline, loading, note, tag, text
from irtcore.comparing.comparison import Comparison
from irtcore.errors import DataError
from irtcore.simulation.presets import Preset
from irtcore.wording import listing

T = TypeVar("T")

_QUICK_FIT_SECONDS = 0.15


def _caution(outcome: Outcome) -> Content:
    fit = outcome.fitted.fit
    words = "at a boundary" if fit.at_boundary else None
    words = words if fit.converged else "not converged"
    return words and tag("span", words, class_="caution", title=" ".join(outcome.fitted.notes))


class SimulationPage(Page):
    """A subclass gives `sidebar`, `results`, `headings` and `first_view`."""

    State: ClassVar[Any]
    state: SimulationState
    YARDSTICKS: ClassVar[tuple[str, ...]] = ()
    """Models that are always fitted, and head the scoreboard."""

    _draw: Draw | None = None
    _pinned: tuple[dict[str, Result[Outcome]], dict[str, float]] | None = None
    _told: tuple[Any, str | None] = None, None

    def results(self) -> Any:
        """Build what is shown while the settings can hold together."""
        raise NotImplementedError

    def first_view(self) -> tuple[Any, ...]:
        """Return a function and its arguments. Each fit's job ends with `function(fitted, *arguments)`."""
        raise NotImplementedError

    def headings(self) -> Mapping[str, str]:
        """Return the scoreboard's measures, each with its column's heading."""
        raise NotImplementedError

    def tab_script(self) -> str | None:
        """Return the lines that print the open tab's numbers, given `design`, `sample` and `comparison`."""
        return None

    def main(self) -> Any:
        refusal = html(lambda: empty("These settings cannot hold together", note(self.problem, "warning")))
        return switch(
            lambda: self.problem is None, lambda holds: self.results() if holds else refusal, keep=True
        )

    @property
    def idle(self) -> set[str]:
        return self.once("idle", lambda: self.state.idle)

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

    @property
    def plan(self) -> Plan:
        """The models, each after its variants."""
        plan: dict[str, tuple[str, Mapping[str, Any]]] = {}
        for model in self.models:
            plan |= {label: one for label, one in self.state.variants.items() if one[0] == model}
            plan[model] = model, {}
        return plan

    @property
    def styles(self) -> dict[str, Style]:
        return {label: style_of(label) for label in self.plan}

    def _requests(self) -> list[Request]:
        draw, options = self.draw, self.state.options
        return [
            Request.of(draw, model, {**options, **own}, label) for label, (model, own) in self.plan.items()
        ]

    @property
    def outcomes(self) -> dict[str, Result[Outcome]]:
        """Each model's fit, with its `first_view`. New arguments of that view refit nothing."""
        return self.once("outcomes", self._fit_models)

    def _fit_models(self) -> dict[str, Result[Outcome]]:
        if self.problem:
            return {}
        view, *args = self.first_view()
        requests = {request.label: request for request in self._requests()}
        outcomes: dict[str, Any] = dict.fromkeys(requests)
        # The longest of the quick fits begins first, so that the cores end together.
        for label in sorted(requests, key=lambda one: -self._seconds(one) * (self._pace(one) == "quick")):
            given = work.outcome_for, requests[label], view, tuple(args)
            outcomes[label] = self.compute(
                f"fit {label}", *given, label=label_of(label), pace=self._pace(label)
            )
        # Here and not in the scoreboard, which may be on another tab when Pin is pressed.
        self._pinned = self.pinned("outcomes", (outcomes, self.state.mark))
        return outcomes

    def _seconds(self, model: str) -> float:
        last = self.result(f"fit {model}").value
        return last.fitted.seconds if last else 0.0

    def _pace(self, model: str) -> Pace:
        """Quick jobs wait for each other, so a model that took long last time must not be among them."""
        return "slow" if self._seconds(model) > _QUICK_FIT_SECONDS else "quick"

    def details(
        self,
        name: str,
        function: Callable[..., T | None],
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
            fitted, label = outcome.value.fitted, label_of(model)
            detail: Result[T] = self.compute(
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

    @property
    def sentence(self) -> str | None:
        """What the fits show. It speaks of them all, so it changes only when the last has ended."""
        finished = self._finished()
        refused = {model: one.error for model, one in self.outcomes.items() if one.error}
        if not self._fitting and self._told[0] != (key := (finished, refused, self.state.mark)):
            self._told = key, _sentence([one.comparison for one in finished.values()], refused, key[2])
        return self._told[1]

    @property
    def _fitting(self) -> bool:
        return any(one.pending for one in self.outcomes.values())

    def headline(self) -> Any:
        def view() -> Content:
            return dimmed(headline(said), self._fitting) if (said := self.sentence) else loading("Fitting…")

        return named(self, "headline", html(view))

    def scoreboard(self, measures: Callable[[Outcome], Mapping[str, Any]] | None = None, **more: str) -> Any:
        """`more` gives the headings of further columns, which are no recovery measures."""

        def read(mark: Mapping[str, float], outcome: Outcome) -> Mapping[str, Any]:
            return measures(outcome) if measures else outcome.fitted.measures_at(mark)

        def view() -> Content:
            outcomes, headings = self.outcomes, {**self.headings(), **more}
            before, mark = self._pinned or ({}, {})
            pinned = {model: read(mark, one.value) for model, one in before.items() if one.value}
            now = partial(read, self.state.mark)
            return [
                measure_table("Scoreboard", "scoreboard", headings, outcomes, now, _caution, pinned),
                text("The pinned values are in brackets.", muted=True) if pinned else None,
            ]

        return named(self, "scoreboard", html(view))

    def groups_fold(self, title: str, *names: str) -> Any:
        """Return a fold with these settings, and then the number of groups, which counts a difference."""

        def count() -> int:
            return self.state.n_groups if self.problem else self.state.design.group_count

        def choose(n_groups: int) -> None:
            gaps = [name for name in self.state.param if name.endswith("_gap") and n_groups == 1]
            self.state.param.update(n_groups=n_groups, **dict.fromkeys(gaps, 0.0))

        def build() -> Any:
            slider = field(
                self, lambda: self.state.param.n_groups, count, choose, lambda: "n_groups" in self.idle
            )
            return [controls(self, *names), named(self, "n_groups", slider)]

        return fold(self, title, build, holds=(*names, "n_groups"))

    def sample_buttons(self) -> Any:
        return row(
            button(self, "New sample", self.new_sample, "Draws other persons from the same design."),
            button(self, "Reset", self.reset, "Returns to the opening view."),
        )

    def summary(self, *facts: Content) -> Content:
        """Return what the preset shows, and whatever the fits have to say."""
        said_by = dict[str, list[str]]()
        for model, fitted in self._finished().items():
            for remark in fitted.notes:
                said_by.setdefault(remark, []).append(label_of(model))
        remarks = [note(f"{listing(labels)}: {remark}") for remark, labels in said_by.items()]
        return [self.about(), facts, remarks]

    def about(self) -> Content:
        preset = self.state.chosen
        start = f"Started from “{preset.label}”. There: " if self.state.changes() else f"{preset.label}. "
        return text(tag("strong", start), preset.summary)

    def swept_design(self) -> Any:
        return self.state.design

    def _swept(self) -> Swept:
        return Swept(
            self.swept_design(), self.models, self.state.options, self.state.mark, self.state.private
        )

    def sweep_tab(self) -> Any:
        return sweep_tab(self, self._swept)

    def script(self) -> str | None:
        state = self.state
        if self.problem or not self.models:
            return None
        if state.tab == "sweep":
            return script(
                design_script(self.swept_design(), state.options), sweep_script(state, self._swept())
            )
        return script(
            comparison_script(self.draw, self.plan, state.options, state.mark),
            scoreboard_script(self.headings(), state.mark),
            groups_script() if state.tab == "groups" and state.design.group_count > 1 else None,
            self.tab_script(),
        )

    def downloads(self) -> Sequence[Download]:
        if self.problem:
            return ()
        draw, state = self.draw, self.state

        def of_fits(table: Callable[..., Any]) -> Callable[..., Any]:
            return partial(work.table_of_fits, table, self._requests(), self._finished())

        scoring = {"method": state.score, "rule": state.rule_of_scoring}
        scores = partial(work.score_table, draw, **scoring)
        measures = partial(work.recovery_table, **scoring, mark=state.mark)
        return [
            Download("The sample with its truth", "sample.csv", partial(work.sample_table, draw, True)),
            Download("The sample alone", "answers.csv", partial(work.sample_table, draw, False)),
            Download("Items, true and estimated", "items.csv", of_fits(partial(work.item_table, draw))),
            Download("Scores, true and estimated", "scores.csv", of_fits(scores)),
            Download("Every recovery measure", "recovery.csv", of_fits(measures)),
        ]


def _sentence(parts: Sequence[Comparison], refused: Mapping[str, str], mark: Mapping[str, float]) -> str:
    if not parts:
        return next(iter(refused.values()), "Choose a model to fit.")
    comparison = parts[0].joined(*parts[1:])
    for model, why in refused.items():
        comparison = comparison.with_refusal(model, why)
    return " ".join(comparison.findings_at(**mark))

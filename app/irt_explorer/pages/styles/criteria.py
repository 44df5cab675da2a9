"""AIC and BIC, and the scoreboard. They need the finer log-likelihood, so only their tabs ask for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from irt_explorer.components.charts import chart
from irt_explorer.components.layout import html, named
from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import MEASURES_KEY, model_rows, reason
from irt_explorer.pages.simulation.work import Fitted, Outcome
from irt_explorer.pages.styles.view import CSS, StylesPage
from irt_explorer.plots.description import Chart
from irt_explorer.plots.of_style_models import criterion_rows
from irt_explorer.ui.markup import Content, dimmed, tag, text
from irt_explorer.ui.tables import number, table
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.criteria import criterion_excess

HEADINGS = {"aic": "AIC", "bic": "BIC"}


@dataclass(frozen=True, eq=False)
class Criteria:
    fitted: Fitted
    loglik: float
    n_parameters: int
    aic: float
    bic: float


def criteria_of(fitted: Fitted) -> Criteria:
    fit = fitted.fit
    return Criteria(fitted, fit.loglik, fit.n_parameters, fit.aic, fit.bic)


def criteria(page: StylesPage) -> dict[str, Result[Criteria]]:
    return page.once("criteria", lambda: page.details("criteria", criteria_of, pace="slow"))


def measures_tab(page: StylesPage) -> Any:
    def cells(outcome: Outcome) -> Mapping[str, Any]:
        result = criteria(page).get(outcome.fitted.model, Result())
        found = result.value if result.value and result.value.fitted is outcome.fitted else None
        waiting = "–" if reason(result) else "…"
        own = {name: number(getattr(found, name), 0) if found else waiting for name in HEADINGS}
        return {**outcome.fitted.measures, **own}

    return [page.headline(), page.scoreboard(cells, **HEADINGS), MEASURES_KEY, html(page.summary)]


@dataclass(frozen=True, eq=False)
class Ranking:
    sentence: str
    excess: Mapping[str, tuple[float, float]]
    """How far each model's AIC and BIC lie above the lowest."""


def ranking(*found: Criteria) -> Ranking:
    """Compare as one would without knowing the truth."""
    fits = {one.fitted.model: one.fitted.fit for one in found}
    comparison = Comparison(found[0].fitted.sample.responses, fits)
    return Ranking(comparison.sentence, criterion_excess(comparison))


def fit_tab(page: StylesPage) -> Any:
    arrived: list[Criteria] = []

    def rank() -> Result[Ranking]:
        results = criteria(page).values()
        pending = any(result.stale or result.pending for result in results)
        # Until all have arrived the last ranking stays, as likelihoods of different samples do not compare.
        if not pending:
            arrived[:] = [result.value for result in results if result.value]
        if not arrived:
            return Result(pending=pending, error=None if pending else "No model has been fitted.")
        found = page.compute("ranking", ranking, *arrived, label="AIC and BIC", pace="exact")
        return replace(found, stale=found.stale or pending)

    ranked = partial(page.once, "ranking", rank)

    def marks() -> Chart:
        found, opening = ranked(), page.state.opening
        excess = found.value.excess if found.value else {}
        # The differences grow with the number of answers.
        reach = 0.12 * opening.n_persons * opening.n_items * page.room
        drawn = criterion_rows({look: excess.get(model) for model, look in page.styles.items()}, reach)
        series = tuple(replace(one, stale=found.stale) for one in drawn.series)
        return replace(drawn, series=series, message=reason(found))

    def cells(one: Criteria) -> list[Content | float]:
        found = ranked()
        above = found.value.excess.get(one.fitted.model) if found.value else None
        aic, bic = (dimmed(number(each), found.stale) for each in above) if above else ("…", "…")
        return [one.n_parameters, one.loglik, one.aic, aic, one.bic, bic]

    def numbers() -> Content:
        headings = ["", "Parameters", "Log-likelihood", "AIC", "Above lowest", "BIC", "Above lowest"]
        rows = model_rows(criteria(page), cells, 6)
        return tag(
            "div", table("Fit of each model", headings, rows, name="criteria-table"), class_="measures"
        )

    return [
        html(lambda: ranked().show(lambda one: text(one.sentence))),
        chart(page, marks),
        named(page, "criteria-table", html(numbers, css=CSS)),
        text(
            "Every model gives a probability to the same answers, so all of them can be compared.", muted=True
        ),
    ]

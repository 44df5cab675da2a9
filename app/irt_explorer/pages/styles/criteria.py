"""AIC and BIC. They need the finer log-likelihood, so each is a job of its own that no plot waits for."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from irt_explorer.live.result import Result
from irt_explorer.pages.simulation.views import model_rows, reason
from irt_explorer.pages.simulation.work import Fitted
from irt_explorer.pages.styles.axes import criterion_axis
from irt_explorer.pages.styles.estimates import model_axis
from irt_explorer.plots.chart import chart
from irt_explorer.plots.palette import MODEL_STYLES
from irt_explorer.plots.plot import Plot
from irt_explorer.plots.series import Series, points, rule
from irt_explorer.ui.markup import Content, dimmed, tag, text
from irt_explorer.ui.tables import number, table
from irtcore.comparing.comparison import Comparison

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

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


def criteria_cells(result: Result[Criteria]) -> dict[str, Content]:
    """Return a model's cells of the scoreboard, which are dimmed apart from the rest of its row."""
    value = result.value
    waiting = "–" if reason(result) else "…"
    return {
        name: dimmed(number(getattr(value, name), 0) if value else waiting, result.stale) for name in HEADINGS
    }


@dataclass(frozen=True, eq=False)
class Ranking:
    sentence: str
    excess: Mapping[str, tuple[float, float]]
    """How far each model's AIC and BIC lie above the lowest."""


def ranking(*found: Criteria) -> Ranking:
    """Compare as one would without knowing the truth."""
    fits = {one.fitted.model: one.fitted.fit for one in found}
    comparison = Comparison(found[0].fitted.sample.responses, fits)
    values = comparison.summary[list(HEADINGS)]
    excess = values - values.min()
    return Ranking(comparison.sentence, {model: (aic, bic) for model, aic, bic in excess.itertuples()})


def _marks(models: list[str], ranked: Ranking) -> list[Series]:
    marks = []
    for model, (aic, bic) in ranked.excess.items():
        if model in models:
            style, place = MODEL_STYLES[model], models.index(model)
            hollow = {"fill_alpha": 0, "line_color": style.color, "line_width": 1.5}
            marks += [
                points(aic, place - 0.15, style.named(f"AIC, {style.label}"), 10, **hollow),
                points(bic, place + 0.15, style.named(f"BIC, {style.label}"), 11),
            ]
    return marks


def fit_tab(page: "ResponseStyles") -> Content:
    results = page.criteria
    pending = any(result.stale or result.pending for result in results.values())
    # Until all have arrived the last ranking stays, as likelihoods of different samples do not compare.
    if not pending:
        page.ranked = [result.value for result in results.values() if result.value]
    ranked: Result[Ranking] = Result(pending=pending, error=None if pending else "No model has been fitted.")
    if page.ranked:
        ranked = page.compute("ranking", ranking, *page.ranked, label="AIC and BIC", pace="exact")
        ranked = replace(ranked, stale=ranked.stale or pending)

    def cells(one: Criteria) -> list[Content | float]:
        above = ranked.value and ranked.value.excess.get(one.fitted.model)
        aic, bic = (dimmed(number(each), ranked.stale) for each in above) if above else ("…", "…")
        return [one.n_parameters, one.loglik, one.aic, aic, one.bic, bic]

    x = criterion_axis(page.state)
    plot = Plot("criteria", "AIC (hollow) and BIC (filled)", x, model_axis(page), max(24, 4 * len(results)))
    headings = ["", "Parameters", "Log-likelihood", "AIC", "Above lowest", "BIC", "Above lowest"]
    return [
        ranked.show(lambda one: text(one.sentence)),
        chart(plot, rule(x=0), ranked.series(partial(_marks, page.models)), legend=False),
        tag(
            "div",
            table("Fit of each model", headings, model_rows(results, cells, 6), name="criteria-table"),
            class_="measures",
        ),
        text(
            "Every model gives a probability to the same answers, so all of them can be compared.", muted=True
        ),
    ]

"""The Model tab: one treatment's diagram, equation and estimates, or the three equivalent forms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from irt_explorer.components import layout
from irt_explorer.components.controls import controls
from irt_explorer.live.result import Result
from irt_explorer.pages.missing.path_diagram import SUBSCRIPTS, path_diagram
from irt_explorer.pages.simulation.paths import equations
from irt_explorer.pages.simulation.work import Request, fitted_for
from irt_explorer.plots.palette import model_label
from irt_explorer.ui.markup import Content, columns, dimmed, note, stack, tag, text
from irt_explorer.ui.tables import frame_table, number
from irtcore.arrays import Floats
from irtcore.fitting.fit import Fit
from irtcore.models.catalogue import TREATMENTS
from irtcore.models.diagrams import treatment_diagram
from irtcore.models.entries import Treatment

FORMS = ("between", "within-difference", "within-residual")
_CSS = "page-simulation.css page-missing.css"
_MOST_ITEMS = 6


@dataclass(frozen=True, eq=False)
class FitAccount:
    """A fit's estimates, laid out."""

    request: Request
    loglik: float
    abilities: Floats
    totals: Content
    loadings: Content
    latent: Content
    notes: Content


def _symbols(fit: Fit, treatment: Treatment) -> dict[str, str]:
    symbols = {"ability": "ξ", "propensity": treatment_diagram(treatment).propensity or "θ"}
    parts = {name: name.partition("_") for name in fit.dimensions}
    return {
        name: symbols.get(word, word) + index.translate(SUBSCRIPTS)
        for name, (word, _, index) in parts.items()
    }


def _some_loadings(fit: Fit) -> pd.DataFrame:
    """Return the rows of every item of a short test, and else of the first and the last."""
    items = list(fit.items.index)
    items = items if len(items) <= _MOST_ITEMS else [items[0], items[-1]]
    rows = [*items, *(f"{item} answered" for item in items)]
    return fit.loadings.loc[[row for row in rows if row in fit.loadings.index]].rename_axis("Loadings")


def account_of(request: Request, progress: Callable[..., None]) -> FitAccount:
    fitted, treatment = fitted_for(request, progress), TREATMENTS[request.model]
    fit = fitted.fit
    labels = _symbols(fit, treatment) | {"response_rate": "response rate", "sd": "SD"}
    tables = {"Covariances": fit.covariance}
    if treatment.has_strata:
        tables["Strata"] = fit.strata
    elif treatment.has_regression:
        tables["Regression on"] = fit.coefficients
    totals = f"{fit.n_parameters} parameters, log-likelihood {number(fit.loglik)}"
    if fit.dependence is not None:
        totals += f", λ\u00a0=\u00a0{number(fit.dependence)}"
    return FitAccount(
        request,
        fit.loglik,
        fitted.comparison.estimates(request.model).estimate,
        text(totals),
        frame_table(f"Loadings, {treatment.label}", _some_loadings(fit), labels=labels),
        [
            frame_table(f"{title}, {treatment.label}", table.rename_axis(title), labels=labels)
            for title, table in tables.items()
        ],
        [note(remark) for remark in fitted.notes],
    )


def agreement(*accounts: FitAccount) -> str:
    likelihood = np.ptp([account.loglik for account in accounts])
    ability = np.nan_to_num(np.ptp([account.abilities for account in accounts], axis=0)).max()
    return (
        f"One model in three coordinates. The log-likelihoods differ by {likelihood:.3f}, and no person's "
        f"ability by more than {ability:.3f}."
    )


def _account(page: Any, model: str) -> Result[FitAccount]:
    request = Request.of(page.draw, model, page.state.options)
    return page.compute(f"account {model}", account_of, request, label=TREATMENTS[model].label, pace="slow")


def _diagram(page: Any, treatment: Treatment) -> Content:
    process, n_propensities = page.state.design.process, len(page.state.options.get("propensities", ())) or 1
    return path_diagram(treatment, len(process.abilities), n_propensities, not process.simple.all())


def _estimates(account: FitAccount) -> Content:
    return [account.totals, account.loadings, account.latent, account.notes]


def _one(page: Any) -> Content:
    treatment = TREATMENTS[page.state.explained]
    estimates = _account(page, treatment.name).show(_estimates, "Fitting…")
    shown = columns(
        stack(tag("h3", model_label(treatment.name)), _diagram(page, treatment)),
        stack(
            tag("h3", "What it assumes"),
            text(treatment.summary),
            equations(treatment),
            text(treatment.source, muted=True),
        ),
        stack(tag("h3", "Fitted to this sample"), estimates),
        widths="minmax(0, 3fr) minmax(0, 4fr) minmax(0, 3fr)",
    )
    return tag("div", shown, class_="explained")


def _form(page: Any, model: str, result: Result[FitAccount]) -> Content:
    treatment = TREATMENTS[model]
    estimates = result.show(_estimates, "Fitting…")
    heading = tag("h3", model_label(model))
    return tag("section", heading, _diagram(page, treatment), equations(treatment), estimates, class_="card")


def _forms(page: Any) -> Content:
    results = {model: _account(page, model) for model in FORMS}
    accounts = [result.value for result in results.values() if result.value]
    said: Content = None
    if len(accounts) == len(FORMS) and len({account.request.draw for account in accounts}) == 1:
        stale = any(result.stale for result in results.values())
        said = dimmed(page.compute("agreement", agreement, *accounts, pace="exact").show(text), stale)
    cards = columns(_form(page, model, result) for model, result in results.items())
    return tag("div", said, cards, class_="stack forms")


def model_tab(page: Any) -> Any:
    def build(view: str) -> Any:
        name, content = ("model-card", _one) if view == "one" else ("forms", _forms)
        return layout.named(page, name, layout.html(lambda: content(page), css=_CSS))

    explained = layout.when(
        lambda: page.state.model_view == "one", lambda: controls(page, "explained", bare=True)
    )
    return [
        layout.row(controls(page, "model_view", bare=True), explained),
        layout.switch(lambda: page.state.model_view, build, keep=True),
    ]

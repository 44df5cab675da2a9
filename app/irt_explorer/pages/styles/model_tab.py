"""The Model tab: any model's diagram, equation and estimates, beside the model that made the answers."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from irt_explorer.components.controls import controls
from irt_explorer.components.layout import html, named, row, stack
from irt_explorer.pages.simulation.paths import equations
from irt_explorer.pages.simulation.work import Draw, Request, fitted_for
from irt_explorer.pages.styles.path_diagram import path_diagram
from irt_explorer.pages.styles.view import StylesPage
from irt_explorer.plots.palette import model_label
from irt_explorer.ui import markup
from irt_explorer.ui.markup import Content, columns, note, tag, text
from irt_explorer.ui.tables import frame_table, number
from irtcore.models.catalogue import RATING_MODELS
from irtcore.models.diagrams import rating_diagram

_SHORT = {"trait": "θ", "style": "η", "dispersion": "log w", "sd": "SD of θ", "share": "Share"}
_SYMBOLS = {"shift": "δ", "preference": "η", "style": "η"}


def _label(name: str) -> str:
    word, _, index = name.partition("_")
    if index:
        return _SYMBOLS[word] + index
    return _SHORT.get(name) or (name.upper() if len(name) <= 4 else name.capitalize())


def _tables(whose: str, covariance: pd.DataFrame, classes: pd.DataFrame | None) -> Content:
    found = {"Covariances": covariance, "Class": classes}
    return [
        frame_table(
            f"{title}, {whose}", table.rename_axis(title), labels={name: _label(name) for name in table}
        )
        for title, table in found.items()
        if table is not None
    ]


def true_account(draw: Draw) -> Content:
    sample = draw.sample
    return [text(draw.design.entry.label), _tables("true", sample.covariance, sample.classes)]


def fitted_account(request: Request, progress: Callable[..., None]) -> Content:
    fitted, model = fitted_for(request, progress), RATING_MODELS[request.model]
    fit = fitted.fit
    return [
        text(f"{fit.n_parameters} parameters, log-likelihood {number(fit.loglik)}"),
        _tables("estimated", fit.covariance, fit.classes if model.has_classes else None),
        [note(remark) for remark in fitted.notes],
    ]


def model_tab(page: StylesPage) -> Any:
    def explained() -> Content:
        model = RATING_MODELS[page.state.explained]
        return columns(
            markup.stack(tag("h3", model_label(model.name)), path_diagram(model)),
            markup.stack(
                tag("h3", "What it assumes"),
                text(model.summary),
                equations(model),
                text(rating_diagram(model).notation, muted=True),
                text(model.source, muted=True),
            ),
            widths="minmax(0, 1fr) minmax(0, 2fr)",
        )

    def compared() -> Content:
        model = RATING_MODELS[page.state.explained]
        request = Request.of(page.draw, model.name, page.state.options)
        fitted = page.compute(
            f"account {model.name}", fitted_account, request, label=model.label, pace="slow"
        )
        true = page.compute("true account", true_account, page.draw, label="Sample")
        return columns(
            markup.stack(tag("h3", "Fitted to this sample"), fitted.show(markup.stack, "Fitting…")),
            markup.stack(tag("h3", "What generated it"), true.show(markup.stack)),
        )

    card = stack(html(explained, css="page-simulation.css"), html(compared))
    return [row(controls(page, "explained", bare=True)), named(page, "model-card", card)]

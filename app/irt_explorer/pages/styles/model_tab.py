"""The Model tab: any model's diagram, equation and estimates, beside the model that made the answers."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import pandas as pd

from irt_explorer.pages.simulation.paths import equations
from irt_explorer.pages.simulation.work import Draw, Request, fitted_for
from irt_explorer.pages.styles.path_diagram import path_diagram
from irt_explorer.plots.palette import model_label
from irt_explorer.ui.controls import controls
from irt_explorer.ui.markup import Content, columns, note, stack, tag, text
from irt_explorer.ui.tables import frame_table, number
from irtcore.models.catalogue import RATING_MODELS
from irtcore.models.entries import RatingModel

if TYPE_CHECKING:
    from irt_explorer.pages.styles.page import ResponseStyles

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
    has_classes = model.thresholds.startswith("class") or model.style_distribution.startswith("levels")
    return [
        text(f"{fit.n_parameters} parameters, log-likelihood {number(fit.loglik)}"),
        _tables("estimated", fit.covariance, fit.classes if has_classes else None),
        [note(remark) for remark in fitted.notes],
    ]


def _notation(model: RatingModel) -> str:
    if model.shifts == "tree":
        return "Person n decides on item i in steps. Reversing an item flips the direction only."
    return (
        "Person n has the trait θ. Threshold k of item i lies between the answers k − 1 and k, at b = β + τ. "
        "α is a slope, δ a shift, η a style, s a scoring weight and c a class. For a reversed item θ "
        "changes sign, and the styles do not."
    )


def model_tab(page: "ResponseStyles") -> Content:
    state = page.state
    model = RATING_MODELS[state.explained]
    request = Request.of(page.draw, model.name, state.options)
    fitted = page.compute(f"account {model.name}", fitted_account, request, label=model.label, pace="slow")
    true = page.compute("true account", true_account, page.draw, label="Sample")
    explained = columns(
        stack(tag("h3", model_label(model.name)), path_diagram(model)),
        stack(
            tag("h3", "What it assumes"),
            text(model.summary),
            equations(model),
            text(_notation(model), muted=True),
            text(model.source, muted=True),
        ),
        widths="minmax(0, 1fr) minmax(0, 2fr)",
    )
    compared = columns(
        stack(tag("h3", "Fitted to this sample"), fitted.show(stack, "Fitting…")),
        stack(tag("h3", "What generated it"), true.show(stack)),
    )
    return [
        tag("div", controls(state, "explained", bare=True), class_="toolbar wide"),
        tag("div", explained, compared, class_="explained stack", data_name="model-card"),
    ]

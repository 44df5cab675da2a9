"""The models side by side: what each does to the items and the scores, and how well it fits."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from irt_explorer import plots
from irt_explorer.plots.palette import label_of, model_styles
from irt_explorer.report.section import Section, bullets, labelled
from irt_explorer.tables import Entry, Shown, TableView, number, number_rows, percent
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.movers import FAR
from irtcore.comparing.overview import Overview, latent_spread
from irtcore.errors import ModelError

_ABBREVIATED = ("ers", "mrs", "ars", "dars")
_ONE_DIGIT = partial(number, digits=1)
_COLUMNS: dict[str, tuple[str, Callable[[Any], str], str]] = {
    "mean_difficulty": ("Mean difficulty", number, "In logits, over the items that every model kept."),
    "reliability": ("Reliability", number, "Of the scores, as claimed. It may be of the wrong thing."),
    "correlation": ("Correlation", partial(number, digits=3), "Of the scores with those under {}."),
    "share_moved": ("Persons moved", percent, f"By more than {FAR} percentile points from {{}}."),
    "n_parameters": ("Parameters", partial(number, digits=0), "How many are estimated."),
    "loglik": ("Log-likelihood", _ONE_DIGIT, "Of the data that the model describes."),
    "aic": ("AIC", _ONE_DIGIT, "Lower is better."),
    "bic": ("BIC", _ONE_DIGIT, "Lower is better."),
    "converged": ("Converged", str, "The estimates of a fit that did not are not to be trusted."),
}
"""For each column of `Overview.table`: its heading, its form, and its help about the reference model."""


def models_section(
    comparison: Comparison, reference: str, dimension: str | None, score: str, progress: Callable[..., None]
) -> Section:
    overview = Overview.of(comparison, reference, dimension, score)
    for done, name in enumerate(overview.others):
        progress(done, len(overview.others))
        with suppress(ModelError):  # Its row in the table has dashes.
            overview.movers(name)
    return Section.of(
        comparison.sentence,
        [plots.difficulties.chart(overview), plots.score_changes.chart(overview)]
        if overview.others
        else None,
        model_table(overview),
        bullets("Notes", labelled(comparison).notes),
        latent_tables(comparison),
        item_table(comparison, "difficulty", "Item difficulties"),
        item_table(comparison, "discrimination", "Item discriminations"),
        item_table(comparison, "guessing", "Item guessing"),
    )


def model_table(overview: Overview) -> TableView:
    """Return the table that compares the models."""
    table, against = overview.table, label_of(overview.reference)
    status = table["at_boundary"].map({True: "at a boundary", False: "yes"}).where(table["converged"], "no")
    columns = {name: column for name, column in _COLUMNS.items() if name in table}
    rows: list[list[Shown]] = [
        [
            Entry.of(model_styles(table.index)[model]),
            *(form(row[name]) for name, (_, form, _) in columns.items()),
        ]
        for model, row in table.assign(converged=status).to_dict("index").items()
    ]
    helps = {heading: help.format(against) for heading, _, help in columns.values()}
    note = f"Scores are {overview.method.upper()} estimates. "
    note += f"Correlation and persons moved (by over {FAR} percentile points) are against {against}."
    first = overview.comparison[overview.reference]
    if not overview.comparison.of_ratings:
        note += " Treatments model different data, so their log-likelihoods cannot be compared."
    elif not all(fit.comparable_with(first) for fit in overview.comparison.fits.values()):
        note += " Models that treat omissions differently cannot be compared by likelihood, AIC or BIC."
    return TableView("Models", ["Model", *helps], rows, note, helps=helps, name="models")


def latent_tables(comparison: Comparison) -> list[TableView]:
    """Return the SDs and correlations under each model that has several dimensions."""
    tables = []
    for name, fit in comparison.fits.items():
        if len(fit.dimensions) > 1:
            styles = {one: one.upper() for one in fit.styles if one in _ABBREVIATED}
            shown = latent_spread(fit).rename(index=styles, columns=styles)
            title = f"{label_of(name)}: SDs and correlations"
            note = f"In the group {fit.groups.index[0]}." if len(fit.groups) > 1 else ""
            tables.append(TableView(title, ["", *shown.columns], number_rows(shown), note))
    return tables


def item_table(comparison: Comparison, parameter: str, title: str, digits: int = 2) -> TableView | None:
    """Return one parameter of each item, under the models in which it is not the same for all by design."""
    values: pd.DataFrame = comparison.item_table(parameter)
    if parameter != "difficulty":
        values = values.loc[:, values.nunique() > 1]
    headings = ["Item", *(label_of(name) for name in values.columns)]
    return TableView(title, headings, number_rows(values, digits), folded=True) if values.size else None

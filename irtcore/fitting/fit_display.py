"""A fit as readable tables, for a terminal and for a notebook."""

from typing import TYPE_CHECKING

import pandas as pd

from irtcore.wording import counted

if TYPE_CHECKING:
    from irtcore.fitting.fit import Fit


def _heading(fit: "Fit") -> str:
    return (
        f"{fit.model.label}: {counted(fit.data.n_persons, 'person')}, {counted(len(fit.items), 'item')}, "
        f"{counted(fit.n_parameters, 'parameter')}, log-likelihood {fit.loglik:.2f}"
    )


def _tables(fit: "Fit") -> dict[str, pd.DataFrame]:
    on_scale = f" on {fit.abilities[0]}" if len(fit.abilities) > 1 else ""
    tables = {"Items": fit.items, f"Groups{on_scale}": fit.groups.assign(n=fit.group_sizes)}
    if len(fit.dimensions) > 1:
        where = f" in the group {fit.groups.index[0]}" if len(fit.groups) > 1 else ""
        tables[f"Covariance{where}"] = fit.covariance
    if fit.specification.predictors:
        tables["Latent regression"] = fit.coefficients
    if fit.specification.structure.n_classes > 1:
        tables["Classes"] = fit.classes
    return tables


def fit_parts(fit: "Fit") -> list[str | tuple[str, pd.DataFrame]]:
    return [_heading(fit), *fit.notes, *_tables(fit).items()]

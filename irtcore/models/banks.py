"""An item bank as one table of numbers by item, whether it came as a file, a DataFrame or a mapping."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from irtcore.data.files.codes import BLANKS, to_code
from irtcore.errors import DataError, ModelError
from irtcore.models.catalogue import CATALOGUE
from irtcore.models.entries import Model
from irtcore.wording import listing

_DESCRIPTIVE = ("model", "label", "scale", "trait", "block", "missing")
"""Columns of exported and simulated tables that hold no parameter. Standard errors are passed over too."""


def bank_table(source: Any) -> pd.DataFrame:
    """Return the columns that hold parameters, as numbers with NaN for blanks, indexed by item."""
    if isinstance(source, Mapping) and all(isinstance(row, Mapping) for row in source.values()):
        source = pd.DataFrame.from_dict(dict(source), orient="index")
    table = source if isinstance(source, pd.DataFrame) else _read(source)
    table = table.rename(columns=lambda name: str(name).strip())
    if table.columns.has_duplicates:
        raise ModelError(
            f"The item bank has two columns called {table.columns[table.columns.duplicated()][0]}."
        )
    if named := [name for name in table if name.casefold() == "item"]:
        table = table.set_index(named[0])
    elif not isinstance(source, pd.DataFrame):
        raise ModelError("The item bank needs a column called item, with the items' names.")
    table = table.set_axis(pd.Index([str(name).strip() for name in table.index], name="item"))
    if table.index.has_duplicates:
        raise ModelError(
            f"The item bank has several rows for {listing(table.index[table.index.duplicated()].unique())}. "
            "Keep one row for each item."
        )
    kept = [name for name in table if name not in _DESCRIPTIVE and not name.endswith("_se")]
    numbers = pd.DataFrame({name: _numbers(table[name]) for name in kept}, table.index)
    if "cumulative" not in numbers:
        numbers["cumulative"] = _cumulative(table)
    return numbers.dropna(axis=1, how="all")


def with_form(items: pd.DataFrame, model: Model) -> pd.DataFrame:
    """Mark a table of items with the form of its thresholds, for the case that it is used as a bank."""
    if "threshold_2" in items:
        items.attrs["cumulative"] = model.is_cumulative
    return items


def _cumulative(table: pd.DataFrame) -> pd.Series | float:
    """Return whether the thresholds are a graded model's, by the table's `model` or its mark, or else NaN."""
    if "model" in table and "threshold_2" in table:
        forms = {name: float(model.is_cumulative) for name, model in CATALOGUE.items()}
        return table["model"].map(forms).astype(float)
    return float(table.attrs.get("cumulative", np.nan))


def _read(source: Any) -> pd.DataFrame:
    from irtcore.data.files.source import Upload, load_table  # A simulation never needs the reader.

    if not isinstance(source, str | os.PathLike | Upload):
        raise ModelError("fixed_items must be a fit, a file, or a table like a fit's items.")
    try:
        columns = load_table(source).columns
    except DataError as error:
        raise ModelError(f"The item bank cannot be read. {error}") from None
    return pd.DataFrame({column.name: column.levels.texts[column.index] for column in columns})


def _numbers(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biuf":
        return column.astype(float)
    texts = column.astype(object).fillna("").astype(str).str.strip().str.lower()
    written = texts.replace({"true": "1", "false": "0"}).str.replace(",", ".").str.replace("−", "-")
    numbers = pd.to_numeric(written, errors="coerce").astype(float)
    for item, text in texts[np.isnan(numbers)].items():
        if to_code(text) not in BLANKS:
            raise ModelError(
                f"The item bank has {text[:30]!r} as the {column.name} of {item}, which is no number. "
                "Correct it, or remove the column if it holds no parameter."
            )
    return numbers

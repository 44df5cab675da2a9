"""The columns that describe persons: IDs, groups, weights, covariates, clusters and replicates."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from irtcore.arrays import Bools, Floats
from irtcore.data.coding.options import Coding
from irtcore.data.coding.replicate_kinds import stored_replicates
from irtcore.data.files.codes import BLANKS, Code, code_order, to_code, to_label, to_text
from irtcore.data.files.table import Column
from irtcore.data.groups import FEWEST_TO_FIT, FEWEST_TO_LEAD, mostly_tiny, sizes_of
from irtcore.data.replicates import Replicates, ZoneReplicates
from irtcore.errors import DataError
from irtcore.messages import Message, Remedy
from irtcore.wording import counted, listing

BLANK_GROUP = "(blank)"
_MOST_LEVELS = 50


def read_persons(roles: Mapping[str, Sequence[Column]], coding: Coding) -> dict[str, Any]:
    """Return the fields of Responses that describe persons."""
    fields: dict[str, Any] = {}
    for column in roles["id"]:
        fields["ids"] = read_ids(column)
    for column in roles["weights"]:
        fields["weights"] = _weights(column)
    for column in roles["group"]:
        fields["groups"] = groups = read_groups(column)
        names = set(map(str, groups.categories))
        for name in sorted(name for name in names if name.endswith(".") and name[:-1] in names):
            raise DataError(
                f"The column {column.name} has both {name!r} and {name[:-1]!r}. Use one spelling."
            )
        _refuse_ids(column, groups)
        totals = np.bincount(groups.codes, fields.get("weights"))
        if not totals.all():
            raise DataError(
                f"Everyone in the group {listing(groups.categories[totals == 0])} has the weight 0. "
                "Remove these rows, or correct their weights."
            )
    for column in roles["booklet"]:
        fields["booklets"] = read_groups(column)
    for column in roles["cluster"]:
        clusters = read_groups(column)
        _refuse_rows(column, np.asarray(clusters == BLANK_GROUP), "blank", "Every person needs a cluster.")
        fields["clusters"] = clusters.codes.astype(np.intp)
    if roles["covariates"]:
        fields["covariates"] = pd.concat([_covariate(column) for column in roles["covariates"]], axis=1)
    if roles["replicate_weights"] and roles["jackknife"]:
        raise DataError("Give either replicate weights or the jackknife columns, not both.")
    if roles["replicate_weights"]:
        stored = np.array([_weights(column) for column in roles["replicate_weights"]])
        fields["replicates"] = stored_replicates(stored, fields.get("weights"), coding.replicate_kind)
    elif coding.replicate_kind:
        text = f"The kind of replicate weights is given as {coding.replicate_kind}, but no columns of them."
        remedies = [
            Remedy("Leave out the kind", {"replicate_kind": None}),
            Remedy("Name the columns", {"replicate_weights": ...}),
        ]
        raise DataError(Message("replicate_kind", text, remedies))
    if roles["jackknife"]:
        if len(roles["jackknife"]) != 2:
            named = listing(column.name for column in roles["jackknife"])
            raise DataError(f"The jackknife needs two columns, the zone and the replicate, and has {named}.")
        fields["replicates"] = _zone_replicates(*roles["jackknife"], fields.get("weights"))  # type: ignore[call-arg,arg-type]
    return fields


def _refuse_ids(column: Column, groups: pd.Categorical) -> None:
    if len(groups) >= 2 * FEWEST_TO_LEAD and mostly_tiny(sizes_of(groups, None)):
        raise DataError(
            Message(
                "group-is-id",
                f"The column {column.name} has {len(groups.categories):,} values in {len(groups):,} rows, "
                f"so it does not hold groups. A group needs at least {FEWEST_TO_FIT} persons.",
                [
                    Remedy("Read it as the ID", {"id": column.name, "group": None}),
                    Remedy("Choose another column", {"group": ...}),
                ],
                column=column.name,
            )
        )


def read_ids(column: Column) -> pd.Index:
    """Return whole numbers as numbers and anything else, such as 007, as typed."""
    column = column.rows()
    ids = column.levels.values
    if ids.dtype.kind not in "iu":
        ids = column.levels.texts
        if ids.str.fullmatch(r"(0|-?[1-9][0-9]{0,17})([.,]0+)?").all():
            ids = ids.str.replace(r"[.,]0+$", "", regex=True).astype("int64")
    return ids[column.index].rename(column.name)


def read_groups(column: Column) -> pd.Categorical:
    """Return groups in sorted order and the blank one last, by their label or their commonest spelling."""
    column = column.rows()
    texts = [to_text(text) for text in column.levels.texts]
    codes: list[Code] = [to_label(text) for text in texts]
    countries = all(len(text) == 2 and text.isalpha() and text.isupper() for text in texts if text)
    spellings: dict[Code, Counter[str]] = {}
    for position, (text, code) in enumerate(zip(texts, codes, strict=True)):
        blank = code in BLANKS and not (countries and text == "NA")  # NA is Namibia.
        if blank or (column.flagged and to_code(code) in column.flagged):
            codes[position] = code = ""
        spellings.setdefault(code, Counter())[text] += column.used[position]
    order = sorted(spellings.keys() - {""}, key=lambda code: (code_order(to_code(code)), str(code)))
    whole = all(isinstance(code, int) and abs(code) < 2**53 for code in order)  # A browser rounds the rest.

    def name(code: Code) -> Code:
        spelling = min(spellings[code], key=lambda text: (-spellings[code][text], text))
        return column.labels.get(to_code(code), code if whole and not spelling.isalpha() else spelling)

    names = [name(code) for code in order]
    if len(set(names)) < len(names):
        names = [f"{label} ({code})" for label, code in zip(names, order, strict=True)]
    if "" in spellings:
        order, names = [*order, ""], [*names, BLANK_GROUP]
    if not all(isinstance(name, int) for name in names):
        names = [str(name) for name in names]
    rank = {code: position for position, code in enumerate(order)}
    return pd.Categorical.from_codes(np.array([rank[code] for code in codes])[column.index], pd.Index(names))


def read_numbers(column: Column) -> Floats:
    """Return a column as numbers, with NaN for anything else."""
    column = column.rows()
    if column.levels.values.dtype.kind in "biuf":
        numbers = column.levels.values.to_numpy(float, na_value=np.nan, copy=True)
    else:
        texts = column.levels.texts.str.replace("[ '’\xa0\u202f]", "", regex=True).str.replace("−", "-")
        numbers = np.array(pd.to_numeric(_with_decimal_point(texts, column.name), errors="coerce"), float)
    if column.flagged:
        numbers[[code in column.flagged for code in column.levels.codes]] = np.nan
    return np.where(np.isfinite(numbers), numbers, np.nan)[column.index]


def _with_decimal_point(texts: pd.Index, name: str) -> pd.Index:
    """Settle for a whole column whether a comma marks decimals or thousands."""
    with_comma = texts[texts.str.contains(",")]
    if with_comma.empty:
        return texts
    if with_comma.str.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?").all():
        if texts.str.contains(r"\.|,.*,").any():
            return texts.str.replace(",", "")
        if texts.str.fullmatch(r"\d{3}").any():
            raise DataError(
                f"In the column {name}, the comma in {with_comma[0]} could mark decimals or thousands. "
                "Save the column without thousands separators."
            )
    return texts.str.replace(r"\.(\d{3})(,|\.|$)", r"\1\2", regex=True).str.replace(",", ".")


def _refuse_rows(column: Column, bad: Bools, fault: str, remedy: str) -> None:
    if bad.any():
        rows = np.flatnonzero(bad)
        shown = [f"{row + 1} ({text})" if (text := column.text(row)) else row + 1 for row in rows[:5]]
        where = f"data {'row' if len(rows) == 1 else 'rows'} {listing([*shown, *rows[5:]])}"
        raise DataError(f"The column {column.name} is {fault} in {where}. {remedy}")


def _weights(column: Column) -> Floats:
    weights = read_numbers(column)
    remedy = "A weight is a number of 0 or more; 0 leaves the person out of the estimation."
    _refuse_rows(column, np.isnan(weights), "blank or no number", remedy)
    _refuse_rows(column, weights < 0, "negative", remedy)
    if not weights.any():
        raise DataError(f"All the weights in the column {column.name} are 0.")
    return weights


def _covariate(column: Column) -> pd.Series:
    """Return a column as numbers if it has any, and else as categories. A blank is NaN."""
    numbers = read_numbers(column)
    if not np.isnan(numbers).all():
        if np.isnan(numbers).any():
            rows = column.rows()
            blank = np.array([code in BLANKS or code in rows.flagged for code in rows.levels.codes])
            remedy = "A covariate is numbers or text throughout. Correct these cells, or leave them blank."
            _refuse_rows(column, np.isnan(numbers) & ~blank[rows.index], "no number", remedy)
        return pd.Series(numbers, name=column.name)
    values = read_groups(column)
    if len(values.categories) > _MOST_LEVELS:
        raise DataError(
            f"The covariate {column.name} is text with {len(values.categories):,} values, "
            f"and the limit is {_MOST_LEVELS}."
        )
    return pd.Series(values.set_categories(values.categories.drop(BLANK_GROUP, "ignore")), name=column.name)


def _zone_replicates(zone: Column, half: Column, weights: Floats | None) -> Replicates:
    zones, halves = read_groups(zone), read_numbers(half)
    _refuse_rows(zone, np.asarray(zones == BLANK_GROUP), "blank", "Every person needs a jackknife zone.")
    _refuse_rows(
        half, ~np.isin(halves, (0, 1)), "neither 0 nor 1", "Name the zone first, as in JKZONE,JKREP."
    )
    n_zones = len(zones.categories)
    return ZoneReplicates(
        f"the paired jackknife over {counted(n_zones, 'zone')}",
        2 * n_zones,
        0.5,
        np.ones(len(halves)) if weights is None else weights,
        zones.codes,
        halves.astype(np.int8),
    )

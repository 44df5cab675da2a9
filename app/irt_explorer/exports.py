"""Results as CSV and Excel. Users' text stays text."""

import io
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from irtcore.comparing.checks import checked_model
from irtcore.comparing.common_scale import share_scale
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.correlations import compare_correlations, has_correlations
from irtcore.comparing.group_comparison import GroupComparison, compare_groups
from irtcore.comparing.on_scale import on_scale
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.errors import DataError
from irtcore.parallel import side_by_side

if TYPE_CHECKING:
    from irtcore import Fit, Responses

EXCEL_ROWS = 1_048_576
_MOST_PAIRS = 20_000
"""Those of 200 items. A longer test has its highest listed."""
_FORMULA = re.compile(r"\s*(?![+-]?\d+(\.\d+)?$)[=+\-@]|[\t\r]")


def result_tables(
    comparison: Comparison,
    method: str = "eap",
    reference: str | None = None,
    progress: Callable[[int], None] | None = None,
    scale: ReportingScale | None = None,
) -> dict[str, pd.DataFrame]:
    """Return the scores with a row for each person in input order, the items, the groups and the checks."""
    return {
        "scores": score_table(comparison.data, comparison.fits, method),
        "items": item_table(comparison.fits),
        **group_tables(comparison, reference, progress),
        **(scale_tables(comparison, scale, reference, progress) if scale else {}),
        **correlation_tables(comparison, reference),
        **check_tables(comparison, checked_model(comparison, reference)),
    }


def scale_tables(
    comparison: Comparison,
    scale: ReportingScale,
    reference: str | None = None,
    progress: Callable[[int], None] | None = None,
) -> dict[str, pd.DataFrame]:
    """Return the groups, the changes by items unanswered, and the persons, on the reporting scale."""
    abilities = comparison[reference or next(iter(comparison.fits))].abilities
    groups, omissions, persons = {}, {}, []
    for name in abilities:
        found = on_scale(
            comparison,
            scale.mean,
            scale.sd,
            scale.cuts,
            reference=reference,
            dimension=name,
            progress=progress,
        )
        groups[name] = found.table.assign(shared_scale=found.shared_scale)
        omissions[name] = found.by_omission.assign(shared_scale=found.shared_scale)
        persons += [found.scores.add_suffix(f"_{name}")]
        persons += [found.levels.add_suffix(f"_{name}_level")] * bool(scale.cuts)
    return {
        "scale": pd.concat(groups, names=["scale"]).reset_index(),
        "scale_omissions": pd.concat(omissions, names=["scale"]).reset_index(),
        "scale_scores": by_person(comparison.data, persons).assign(shared_scale=found.shared_scale),
    }


def correlation_tables(comparison: Comparison, reference: str | None = None) -> dict[str, pd.DataFrame]:
    if not has_correlations(comparison):
        return {}
    return {"correlations": compare_correlations(comparison, reference).table.reset_index()}


def check_tables(comparison: Comparison, model: str) -> dict[str, pd.DataFrame]:
    """Return one model's fit of the whole test, of each item in each group, and of the pairs of items."""
    fit = comparison[model]
    whole = {"model": model, **fit.model_fit(), "note": " ".join(fit.checks.notes)}
    items = fit.item_fit(by_group=True)
    return {
        "model_fit": pd.DataFrame([whole]),
        "item_fit": of_model(model, items[items["n"] > 0]),
        "q3": of_model(model, fit.q3().head(_MOST_PAIRS)),
    }


def of_model(model: str, table: pd.DataFrame) -> pd.DataFrame:
    """Return a table with the model's label and its own index as the first columns."""
    return pd.concat({model: table}, names=["model"]).reset_index()


def score_table(data: "Responses", fits: Mapping[str, "Fit"], method: str = "eap") -> pd.DataFrame:
    return by_person(data, [fit.scores(method).add_prefix(f"{label}_") for label, fit in fits.items()])


def plausible_table(data: "Responses", fits: Mapping[str, "Fit"], n: int = 5, seed: int = 0) -> pd.DataFrame:
    """Return the plausible values, with the weights and covariates that an analysis of them needs."""
    known = [] if data.weights is None else [pd.DataFrame({"weight": data.weights})]
    known += [] if data.covariates is None else [data.covariates]
    draws = [fit.plausible_values(n, seed).add_prefix(f"{label}_") for label, fit in fits.items()]
    return by_person(data, [*known, *draws])


def by_person(data: "Responses", tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Put tables with a row for each person after the persons' row numbers, IDs and groups."""
    persons = pd.DataFrame({"row": np.arange(1, data.n_persons + 1)})
    if data.ids is not None:
        persons["id"] = data.ids
    if data.groups is not None:
        persons["group"] = data.groups
    return pd.concat([persons, *(table.reset_index(drop=True) for table in tables)], axis=1)


def fit_file_name(label: str) -> str:
    return f"fit-{re.sub(r'[^-_a-zA-Z0-9]+', '-', label)}.json"


def item_table(fits: Mapping[str, "Fit"]) -> pd.DataFrame:
    def with_errors(fit: "Fit") -> pd.DataFrame:
        return fit.items.join(fit.item_errors.add_suffix("_se"))

    n_cells = max(fit.data.values.size for fit in fits.values())
    with side_by_side([partial(with_errors, fit) for fit in fits.values()], n_cells) as tables:
        items = dict(zip(fits, tables, strict=True))
    return pd.concat(items, names=["model", "item"]).reset_index()


def group_tables(
    comparison: Comparison, reference: str | None = None, progress: Callable[[int], None] | None = None
) -> dict[str, pd.DataFrame]:
    """Return the tables of groups and, with several, of gaps. With several scales, a column says which."""

    def on(scale: str) -> dict[str, pd.DataFrame]:
        if len(comparison.groups) > 1 or share_scale(comparison.fits.values(), scale):
            groups = compare_groups(comparison, reference, dimension=scale, progress=progress)
            gaps = {} if groups.gaps.empty else {"gaps": groups.gaps.reset_index()}
            return {"groups": group_table(groups).reset_index(), **gaps}
        by_model = {
            label: fit.groups_on(scale).join(fit.group_errors_on(scale).add_suffix("_se"))
            for label, fit in comparison.fits.items()
            if scale in fit.abilities
        }
        return {"groups": pd.concat(by_model, names=["model", "group"]).reset_index()}

    by_scale = {scale: on(scale) for scale in comparison[reference or next(iter(comparison.fits))].abilities}
    first, *others = by_scale.values()
    if not others:
        return first
    return {
        sheet: pd.concat(
            {scale: tables[sheet] for scale, tables in by_scale.items()}, names=["scale"]
        ).reset_index("scale")
        for sheet in first
    }


def group_table(groups: GroupComparison) -> pd.DataFrame:
    changes = groups.differences[["difference", "se"]].set_axis(["change", "change_se"], axis=1)
    return groups.table.join(changes)


def _flat(frame: pd.DataFrame, index: bool) -> pd.DataFrame:
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else name for name in frame.columns]
    frame = frame.set_axis(names, axis=1)
    return frame.reset_index(allow_duplicates=True) if index else frame


def _as_text(value: object) -> object:
    """Keep a spreadsheet from running text as a formula, by the leading apostrophe that they all honour."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def csv_bytes(frame: pd.DataFrame, index: bool = False) -> bytes:
    frame = _flat(frame, index).rename(columns=_as_text)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            frame.isetitem(position, frame.iloc[:, position].map(_as_text))
    text = frame.to_csv(index=False, lineterminator="\r\n", float_format="%.10g")
    # Excel reads UTF-8 only after a byte-order mark, which other programs do not all expect.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")


def workbook_bytes(sheets: Mapping[str, pd.DataFrame], index: bool = False) -> bytes:
    import xlsxwriter

    if any(len(frame) >= EXCEL_ROWS for frame in sheets.values()):
        raise DataError(f"A worksheet holds at most {EXCEL_ROWS:,} rows. Save the results as CSV.")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        bold = book.add_format({"bold": True})
        for name, frame in sheets.items():
            frame = _flat(frame, index)
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, (title, values) in enumerate(frame.items()):
                sheet.set_column(column, column, max(10, len(str(title)) + 2))
                sheet.write_string(0, column, str(title), bold)
                for row, value in enumerate(values.astype(object).where(values.notna(), "").tolist(), 1):
                    if isinstance(value, bool):
                        sheet.write_boolean(row, column, value)
                    elif isinstance(value, int | float) and abs(value) < 1e15:  # Excel keeps 15 digits.
                        sheet.write_number(row, column, value)
                    elif value != "":
                        sheet.write_string(row, column, str(value))
    return content.getvalue()

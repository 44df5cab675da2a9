"""All scales at once: their correlations, and the groups' differences on each."""

from collections.abc import Callable
from dataclasses import replace

import pandas as pd

from irt_explorer import plots
from irt_explorer.plots.palette import label_of, model_styles
from irt_explorer.report.scale import group_name
from irt_explorer.report.section import Remark, Section, labelled
from irt_explorer.tables import Entry, Shown, TableView, with_error
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.correlations import CorrelationComparison, compare_correlations, group_differences
from irtcore.comparing.pairing import EVERYONE


def across_scales(
    comparison: Comparison, reference: str, progress: Callable[..., None] | None = None
) -> tuple[CorrelationComparison, pd.DataFrame | None]:
    """Return the correlations and, with groups, their differences, under the models' labels."""
    named, label = labelled(comparison), label_of(reference)
    found = compare_correlations(named, label, progress=progress)
    return found, group_differences(named, label, progress=progress) if len(named.groups) > 1 else None


def correlations_section(comparison: Comparison, reference: str, progress: Callable[..., None]) -> Section:
    found, differences = across_scales(comparison, reference, progress)
    forest = None if differences is None else plots.scale_differences.chart(differences)
    return Section.of(
        found.summary,
        [plots.correlations.chart(found), forest],
        *tables_across_scales(found, differences),
        Remark(" ".join([found.method, *found.notes]), boxed=True),
    )


def tables_across_scales(found: CorrelationComparison, differences: pd.DataFrame | None) -> list[TableView]:
    table = found.table.reset_index()
    pairs = [f"{scale} and {other}" for scale, other in zip(table["scale"], table["other"], strict=True)]
    table = table.assign(first=pairs, second=table["group"].map(group_name))
    everyone, headings = table["group"] == EVERYONE, ("Scales", "Group")
    note = "These are latent correlations, which unreliability does not weaken."
    tables = [
        _by_model("Correlations between the scales", headings, table[everyone], "correlation", found, note)
    ]
    if differences is not None:
        note = "“within groups” pools the groups' own covariances, and so leaves out their differences."
        by_group = _by_model("Correlations by group", headings, table[~everyone], "correlation", found, note)
        table = differences.reset_index()
        names = [
            f"{group} − {against}" for group, against in zip(table["group"], table["against"], strict=True)
        ]
        title, headings = "The groups' differences on all scales, in total SDs", ("Scale", "Groups")
        table = table.assign(first=table["scale"], second=names)
        tables += [
            replace(by_group, folded=True),
            _by_model(title, headings, table, "difference", found, differences.attrs["case"]),
        ]
    return tables


def _by_model(
    title: str,
    names: tuple[str, str],
    table: pd.DataFrame,
    column: str,
    found: CorrelationComparison,
    note: str,
) -> TableView:
    """`table` has a row for each model, first and second. The result has the models side by side."""
    styles = model_styles(table["model"].unique())
    headings: list[Shown] = [*names]
    for model, style in styles.items():
        headings += [Entry.of(style, "(SE)"), *["Change (paired SE)"] * (model != found.reference)]
    rows: dict[tuple[str, str], list[Shown]] = {}
    for row in table.to_dict("records"):
        cells = rows.setdefault((row["first"], row["second"]), [str(row["first"]), row["second"]])
        cells.append(with_error(row[column], row[f"{column}_se"]))
        if row["model"] != found.reference:
            cells.append(with_error(row["change"], row["change_se"], sign=True))
    return TableView(title, headings, list(rows.values()), note, n_words=2)

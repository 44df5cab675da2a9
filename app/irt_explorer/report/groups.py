"""The groups under each model, with the paired standard errors of what changes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from irt_explorer import plots
from irt_explorer.plots.of_groups import sizes_of, styles_of
from irt_explorer.plots.palette import label_of
from irt_explorer.report.section import Remark, Section, labelled
from irt_explorer.tables import Entry, Shown, TableView, number, with_error
from irtcore.comparing.common_scale import share_scale
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.group_changes import reversals
from irtcore.comparing.group_comparison import GroupComparison, compare_groups
from irtcore.data.responses import Responses

_MOST_REVERSALS = 100


def has_groups(data: Responses) -> bool:
    return len(data.group_sizes) - len(data.unfitted_groups) > 1


def has_means(comparison: Comparison) -> bool:
    """Return whether there are means to compare: of several groups, or of everyone on a fixed scale."""
    fits = comparison.fits.values()
    return has_groups(comparison.data) or (len(fits) > 1 and share_scale(fits))


def groups_section(
    comparison: Comparison, reference: str, dimension: str | None, progress: Callable[..., None]
) -> Section:
    """The plots' names end in the dimension's number, since a report has such a section for each."""
    label = label_of(reference)
    groups = compare_groups(labelled(comparison), label, dimension=dimension, progress=progress)
    place = comparison[reference].abilities.index(dimension) if dimension else 0
    charts = [plots.groups.chart(groups), *([plots.group_changes.chart(groups)] * (len(comparison.fits) > 1))]
    return Section.of(
        groups.summary,
        [chart.placed(name=f"{chart.plot.name}-{place + 1}") if place else chart for chart in charts],
        _reversal_table(groups),
        *group_tables(groups),
        Remark(" ".join([groups.method, *groups.notes]), boxed=True),
        None if place else means_table(comparison, of_abilities=False),
    )


def _reversal_table(groups: GroupComparison) -> TableView | None:
    styles, sizes = styles_of(groups), sizes_of(groups).rename(index=str)
    rows: list[list[Shown]] = [
        [
            f"{row.leader} − {row.other}",
            Entry.of(styles[row.model]),
            f"{sizes[row.leader]:,} and {sizes[row.other]:,}",
            with_error(row.before, row.before_se, sign=True),
            with_error(row.gap, row.se, sign=True),
            number(row.change, 3, sign=True),
            number(row.change_se, 3),
        ]
        for row in reversals(groups).itertuples()
    ]
    before = f"Difference, {styles[groups.reference].label} (SE)"
    headings = ["Groups", "Under", "Persons", before, "Difference now (SE)", "Change", "Paired SE"]
    table = TableView("Groups that change places", headings, rows, n_words=2, name="reversals")
    return replace(table, most=_MOST_REVERSALS) if rows else None


def group_tables(groups: GroupComparison) -> list[TableView]:
    """Return the standardised means, their changes, and the means on each model's own scale."""
    styles, sizes = styles_of(groups), sizes_of(groups)
    usual = groups.table.loc[groups.reference].sort_values("mean", ascending=False, kind="stable")

    def by_group(
        title: str, table: pd.DataFrame, cell: Callable[[Any, Mapping[str, Any]], Shown]
    ) -> TableView:
        models, values = table.index.unique("model"), table.to_dict("index")
        rows: list[list[Shown]] = [
            [str(group), number(sizes[group], 0), *(cell(group, values[model, group]) for model in models)]
            for group in usual.index
        ]
        headings: list[Shown] = ["Group", "Persons", *(Entry.of(styles[model]) for model in models)]
        return TableView(title, headings, rows, folded=True)

    def standing(group: Any, row: Mapping[str, Any]) -> Entry:
        rank, was = (str(one) if pd.notna(one) else "–" for one in (row["rank"], usual.at[group, "rank"]))
        return replace(
            with_error(row["standardised"], row["standardised_se"]), badge=rank, marked=rank != was
        )

    standard = by_group("Standardised mean (standard error) and rank", groups.table, standing)
    changes = by_group(
        f"Change from {styles[groups.reference].label} (paired standard error)",
        groups.differences.drop(index=groups.reference, level="model"),
        lambda _, row: with_error(row["difference"], row["se"], sign=True),
    )
    own = by_group(
        "On each model's own scale: mean (standard error) · SD",
        groups.table,
        lambda _, row: f"{with_error(row['mean'], row['mean_se'])} · {number(row['sd'], 3)}",
    )
    tables = [
        replace(standard, note=groups.standardisation, folded=False),
        changes if len(styles) > 1 else None,
        own,
    ]
    return list(filter(None, [_overall_table(groups), *tables]))


def _overall_table(groups: GroupComparison) -> TableView | None:
    if groups.overall is None:
        return None
    styles = styles_of(groups)
    rows: list[list[Shown]] = [
        [Entry.of(styles[model]), with_error(change, error, sign=True)]
        for model, change, error in groups.overall.drop(groups.reference).itertuples()
    ]
    title = f"The mean of all persons, against {styles[groups.reference].label}"
    return TableView(title, ["Model", "Change in total SDs (paired standard error)"], rows)


def means_table(comparison: Comparison, of_abilities: bool) -> TableView | None:
    """Return the groups' means on the abilities after the first, or else on the styles or propensities."""
    means = {
        f"{label_of(name)}: {dimension}": fit.groups_on(dimension)["mean"]
        for name, fit in comparison.fits.items()
        for dimension in (fit.abilities[1:] if of_abilities else (*fit.styles, *fit.propensities))
    }
    sizes = comparison.data.group_sizes
    rows = [
        [str(group), number(sizes[group], 0), *(number(mean, 3) for mean in own)]
        for group, *own in pd.DataFrame(means).itertuples()
    ]
    fits = comparison.fits.values()
    kinds = {"styles": any(fit.styles for fit in fits), "propensities": any(fit.propensities for fit in fits)}
    others = " and ".join(kind for kind, present in kinds.items() if present)
    title = f"The groups' means on the {'other scales' if of_abilities else others}"
    return TableView(title, ["Group", "Persons", *means], rows, folded=True) if means else None

"""The groups under each model, with the paired standard errors of what changes."""

from collections.abc import Callable
from textwrap import fill

import numpy as np
from markupsafe import Markup

from irt_explorer.plots.palette import MODEL_STYLES, Style, swatch
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import points, rule, segments
from irt_explorer.report.group_lines import group_lines
from irt_explorer.report.section import (
    MOST_ROWS,
    Figure,
    Section,
    dodged,
    figure_row,
    figures,
    labelled,
    more_rows,
    named_axis,
    spanning,
    titled,
    with_error,
    with_minus_signs,
)
from irt_explorer.ui.markup import fold, note, tag
from irt_explorer.ui.tables import number, table
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.group_comparison import GroupComparison, compare_groups
from irtcore.data.responses import Responses

_Z = 1.96
_MOST_UPRIGHT = 5
_MOST_REVERSALS = 100


def has_groups(data: Responses) -> bool:
    return data.groups is not None and len(data.groups.categories) > 1


def groups_section(
    comparison: Comparison, reference: str, dimension: str | None, progress: Callable[..., None]
) -> Section:
    """The plots' names end in the dimension's number, since a report has such a section for each."""
    styles, label = [MODEL_STYLES[name] for name in comparison.fits], MODEL_STYLES[reference].label
    groups = compare_groups(labelled(comparison), label, dimension=dimension, progress=progress)
    place = comparison[reference].abilities.index(dimension) if dimension else 0
    suffix = f"-{place + 1}" if place else ""
    others = [style for style in styles if style.label != groups.reference]
    return Section(
        with_minus_signs(groups.summary),
        [
            [_ranking(groups, styles, suffix), _changes(groups, others, suffix) if others else None],
            [_reversals(groups, others)],
            [_standing(groups, styles)],
            [note(" ".join([groups.method, *groups.notes]))],
            [_change_table(groups, others) if others else None],
            [_own_scales(groups, styles)],
            [None if place else _other_dimensions(comparison)],
        ],
    )


def _ranking(groups: GroupComparison, styles: list[Style], suffix: str) -> Figure:
    means = np.array([groups.table.loc[style.label, "standardised"] for style in styles])
    names = [str(name) for name in groups.table.loc[groups.reference].index]
    y = spanning("Mean (total SDs)", means)
    slanted = len(styles) > _MOST_UPRIGHT
    words = [style.label.split(" (")[0] for style in styles]
    ticks = tuple(
        enumerate(
            words if slanted else [fill(one, 60 // len(words), break_long_words=False) for one in words]
        )
    )
    x = Axis("", -0.45, len(styles) - 1 + max(0.4, 0.2 * len(styles)), ticks, slanted=slanted, named=True)
    drawn = [
        points(np.full(len(names), at), means[at], style, 10, hover={"Group": names}, legend=False)
        for at, style in enumerate(styles)
    ]
    lines = group_lines(np.arange(len(styles), dtype=float), means, names, y)
    return Figure(Plot(f"group-means{suffix}", "The groups' standardised means", x, y, 30), [lines, drawn])


def _changes(groups: GroupComparison, others: list[Style], suffix: str) -> Figure:
    names = [str(name) for name in groups.table.loc[groups.reference].index]
    drawn, ends = [], []
    for place, style in enumerate(others):
        change, error = groups.differences.loc[style.label, ["difference", "se"]].to_numpy().T
        x = dodged(len(names), place, len(others))
        ends += [change - _Z * error, change + _Z * error]
        drawn += [
            segments(x, ends[-2], x, ends[-1], style),
            points(x, change, style, 8, hover={"Group": names, "Paired SE": error}),
        ]
    title = f"Change from {groups.reference}, with paired 95% intervals"
    plot = Plot(
        f"group-changes{suffix}", title, named_axis("", names), spanning("Change (total SDs)", 0, *ends), 30
    )
    return Figure(plot, [rule(y=0), drawn])


def _heading(style: Style) -> Markup:
    return tag("span", swatch(style), " ", style.label, class_="figures")


def _reversals(groups: GroupComparison, others: list[Style]) -> Markup | None:
    turned = groups.gaps[groups.gaps["reversed"]]
    if turned.empty:
        return None
    clearness = turned["change"].abs() / turned["change_se"].clip(lower=1e-9)
    styles, rows = {style.label: style for style in others}, []
    largest = turned.iloc[np.argsort(-clearness.to_numpy(), kind="stable")[:_MOST_REVERSALS]]
    for (model, group, other), gap, error, change, change_error, _ in largest.itertuples():
        before, before_error = groups.gaps.loc[(groups.reference, group, other), ["gap", "se"]]
        sign = 1 if before > 0 else -1
        first, second = (group, other)[::sign]
        cells = [
            tag("span", swatch(styles[model]), model, class_="keyed"),
            with_error(sign * before, before_error, 3, sign=True),
            with_error(sign * gap, error, 3, sign=True),
            figures(number(sign * change, 3, sign=True)),
            figures(number(change_error, 3)),
        ]
        rows.append(figure_row(f"{first} − {second}", cells))
    headings = [
        "Groups",
        "Under",
        *map(figures, (f"Gap, {groups.reference} (SE)", "Gap now (SE)", "Change", "Paired SE")),
    ]
    shown = table("Groups that change places", headings, rows, name="reversals")
    return titled("Groups that change places", shown, more_rows(len(turned), _MOST_REVERSALS))


def _by_group(
    caption: str, groups: GroupComparison, styles: list[Style], cells: list[list[Markup]]
) -> Markup:
    """Return a table of a cell for each model and group, with the groups in the reference's order."""
    reference = groups.table.loc[groups.reference]
    order = np.argsort(-reference["mean"].to_numpy(), kind="stable")[:MOST_ROWS]
    rows = [figure_row(str(reference.index[at]), [column[at] for column in cells]) for at in order]
    return table(caption, ["Group", *map(_heading, styles)], rows) + (
        more_rows(len(reference), MOST_ROWS) or ""
    )


def _standing(groups: GroupComparison, styles: list[Style]) -> Markup:
    usual = groups.table.loc[groups.reference, "rank"].fillna(0).to_numpy()
    cells = []
    for style in styles:
        own = groups.table.loc[style.label]
        ranks = own["rank"].fillna(0).to_numpy()
        badges = [
            tag("span", str(rank or "–"), class_="rank moved" if rank != was else "rank")
            for rank, was in zip(ranks, usual, strict=True)
        ]
        values = zip(own["standardised"], own["standardised_se"], badges, strict=True)
        cells.append([figures(with_error(mean, error, 3), " ", badge) for mean, error, badge in values])
    title = "Standardised mean (standard error) and rank"
    help = "Each model's means are measured from the mean of all groups, in that model's own total SD."
    return titled(title, _by_group(title, groups, styles, cells), help=help)


def _change_table(groups: GroupComparison, others: list[Style]) -> Markup:
    changes = [groups.differences.loc[style.label, ["difference", "se"]].to_numpy() for style in others]
    cells = [[with_error(change, error, 3, sign=True) for change, error in column] for column in changes]
    title = f"Change from {groups.reference} (paired standard error)"
    return fold(title, _by_group(title, groups, others, cells))


def _own_scales(groups: GroupComparison, styles: list[Style]) -> Markup:
    values = [groups.table.loc[style.label, ["mean", "mean_se", "sd"]].to_numpy() for style in styles]
    cells = [
        [figures(with_error(mean, error, 3), f" · {number(sd)}") for mean, error, sd in column]
        for column in values
    ]
    title = "On each model's own scale: mean (standard error) · SD"
    return fold(title, _by_group(title, groups, styles, cells))


def _other_dimensions(comparison: Comparison) -> Markup | None:
    means = {
        f"{MODEL_STYLES[name].label}: {dimension}": fit.groups_on(dimension)["mean"]
        for name, fit in comparison.fits.items()
        for dimension in fit.dimensions[len(fit.abilities) :]
    }
    if not means:
        return None
    names = next(iter(means.values())).index[:MOST_ROWS]
    rows = [figure_row(str(name), [column[name] for column in means.values()], 3) for name in names]
    title = "The groups' mean styles" if comparison.of_ratings else "The groups' mean propensity to answer"
    return fold(title, table(title, ["Group", *means], rows))

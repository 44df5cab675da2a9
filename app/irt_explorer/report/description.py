"""What the answers look like before any model: what is missing, or how the categories are used."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from irt_explorer.plots.palette import NOT_REACHED_STYLE, OMITTED_STYLE, Style, shades
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, bars, line, points, rule
from irt_explorer.report.section import (
    MOST_ROWS,
    Figure,
    Section,
    figure_row,
    figures,
    more_rows,
    named_axis,
    percent,
    spanning,
    titled,
)
from irt_explorer.ui.markup import note
from irt_explorer.ui.tables import number, table
from irtcore.data.category_use import category_use
from irtcore.data.missingness import Missingness, describe_missingness
from irtcore.data.responses import Responses
from irtcore.data.tetrachoric import indicator_structure

_KINDS = {
    "omitted": OMITTED_STYLE,
    "not reached": NOT_REACHED_STYLE,
}
_PLAIN = Style("Persons", "#332288")
_EIGENVALUES = 10


def description_section(data: Responses) -> Section:
    return _category_use(data) if data.kind == "rating" else _missingness(data)


def _stacked(shares: pd.DataFrame, styles: Sequence[Style], label: str) -> list[Series]:
    tops = shares.fillna(0).cumsum(axis=1).to_numpy().T
    names = shares.index.astype(str)
    return [
        bars(
            np.arange(len(shares)),
            top,
            style,
            bottom=top - own,
            hover={label: names, "This part (%)": 100 * own},
        )
        for top, own, style in zip(tops, shares.fillna(0).to_numpy().T, styles, strict=True)
    ]


def _missingness(data: Responses) -> Section:
    found = describe_missingness(data)
    if not found.rate:
        sentence = "Every item that was administered has an answer, so the treatments coincide."
        return Section(sentence, [[_cell_table(found)]])
    kinds = [kind for kind in _KINDS if found.overall[kind]]
    styles = [_KINDS[kind] for kind in kinds]

    def bar_figure(name: str, title: str, label: str, shares: pd.DataFrame, room: int) -> Figure:
        y = spanning("Share missing", shares[kinds].sum(axis=1), percent=True)
        plot = Plot(name, title, named_axis("", list(shares.index), room), y, 26)
        return Figure(plot, _stacked(shares[kinds], styles, label))

    def line_figure(name: str, title: str, x: Axis, shares: pd.DataFrame) -> Figure:
        at, size = shares.index.to_numpy(float), 6 if len(shares) < 50 else 3
        drawn = [[line(at, shares[k], _KINDS[k]), points(at, shares[k], _KINDS[k], size)] for k in kinds]
        return Figure(Plot(name, title, x, spanning("Share missing", shares[kinds], percent=True), 24), drawn)

    position = spanning("Position among the items given", found.by_position.index)
    score = spanning("Score on the items answered", found.by_score.index)
    score = Axis(score.label, score.low, score.high, percent=True)
    grouped = len(found.by_group) > 1
    return Section(
        _sentence(found),
        [
            [bar_figure("missing-by-item", "By item", "Item", found.by_item, 110)],
            [
                line_figure("missing-by-position", "By position", position, found.by_position),
                line_figure("missing-by-score", "By score, in tenths of the persons", score, found.by_score),
                bar_figure("missing-by-group", "By group", "Group", found.by_group, 36) if grouped else None,
            ],
            [*_propensities(data), _cell_table(found)],
        ],
    )


def _sentence(found: Missingness) -> str:
    sentence = f"Of the answers asked for, {percent(found.rate)} are missing"
    rates = found.by_group[list(_KINDS)].sum(axis=1)
    if len(rates) > 1:
        sentence += (
            f": from {percent(rates.min())} in {rates.idxmin()} to {percent(rates.max())} in {rates.idxmax()}"
        )
    if np.isfinite(found.score_correlation):
        correlation = number(found.score_correlation)
        sentence += f". A person's share missing correlates {correlation} with their score on the rest"
    return f"{sentence}."


def _cell_table(found: Missingness) -> Markup:
    rows = [figure_row(kind.capitalize(), [figures(percent(share))]) for kind, share in found.overall.items()]
    help = f"{percent(found.complete_share)} of the persons answered all they were given. Unweighted."
    return titled("All cells", table("All cells", ["Kind", "Share"], rows), help=help)


def _propensities(data: Responses) -> list[Figure | Markup]:
    structure = indicator_structure(data)
    values, loadings = structure.eigenvalues.iloc[:_EIGENVALUES], structure.loadings
    if len(values) < 3:
        return [note("Too few items were omitted to tell how many propensities lie behind the omissions.")]
    x = Axis("Factor", 0.5, len(values) + 0.5, tuple((at, str(at)) for at in values.index))
    style = _KINDS["omitted"].named("Of the indicators' tetrachoric correlations")
    scree = Plot("scree", "How many propensities to answer?", x, spanning("Eigenvalue", values, 0), 24)
    axes = (spanning(f"Loading on factor {factor}", loadings[factor], 0) for factor in (1, 2))
    items = points(loadings[1], loadings[2], style.named("Items"), hover={"Item": loadings.index})
    return [
        Figure(scree, [rule(y=1), line(values.index, values, style), points(values.index, values, style)]),
        Figure(
            Plot("loadings", "Which items are skipped together?", next(axes), next(axes), 24),
            [rule(y=0), items],
        ),
    ]


def _category_use(data: Responses) -> Section:
    use, missing = category_use(data), describe_missingness(data)
    codes = list(use.overall.index)
    styles = [
        Style(str(code), colour)
        for code, colour in zip(codes, shades(range(len(codes)), 0, len(codes) - 1), strict=True)
    ]
    whole = Axis("Share of the answers", 0, 1, percent=True)
    extreme = use.persons["extreme"].dropna()
    low, high = extreme.quantile([0.1, 0.9])
    sentence = (
        f"The end categories hold {percent(extreme.mean(), 0)} of a person's answers on average, but a "
        f"tenth of the persons put at most {percent(low, 0)} there, and a tenth at least {percent(high, 0)}. "
        + (
            f"{percent(missing.rate, 2)} of the answers are missing."
            if missing.rate
            else "No answer is missing."
        )
    )
    in_scales = list(dict.fromkeys(item for scale in data.scales.values() for item in scale))
    by_item = use.by_item.loc[in_scales or list(data.items)]
    by_item = by_item.rename(index={item: f"{item} (r)" for item in data.reverse})
    title = "By item, as answered" + ("; (r) is reverse-keyed" if data.reverse else "")
    items = Figure(
        Plot("use-by-item", title, named_axis("", list(by_item.index), 110), whole, 26),
        _stacked(by_item, styles, "Item"),
    )
    spreads = [
        _spread(name, f"Persons' share of {words}", use.persons[name].dropna(), data.n_items)
        for name, words in (
            ("extreme", "extreme answers"),
            ("midpoint", "midpoint answers"),
            ("agree", "agreeing answers"),
        )
        if use.persons[name].any()
    ]
    rows = [
        figure_row(str(name), [figures(percent(share)) for share in shares])
        for name, *shares in use.by_group.head(MOST_ROWS).itertuples()
    ]
    shown = (
        table("Category use by group", ["Group", *map(str, codes)], rows),
        more_rows(len(use.by_group), MOST_ROWS),
    )
    groups = Plot("use-by-group", "By group", named_axis("", list(use.by_group.index)), whole, 24)
    grouped = Figure(groups, _stacked(use.by_group, styles, "Group")) if len(use.by_group) > 1 else None
    return Section(
        sentence,
        [
            [items],
            spreads,
            [grouped, titled("Shares of the categories", shown, help="The shares are unweighted.")],
        ],
    )


def _spread(name: str, title: str, shares: pd.Series, n_items: int) -> Figure:
    # Bins that hold equally many of the possible counts, or the bars would form a comb.
    width = -(-(n_items + 1) // 26)
    edges = (np.arange(0, n_items + width + 1, width) - 0.5) / n_items
    heights = np.histogram(shares, edges)[0] / len(shares)
    x = Axis("Share of the person's answers", float(edges[0]), float(edges[-1]), percent=True)
    plot = Plot(f"use-{name}", title, x, spanning("Persons", heights, percent=True), 22)
    return Figure(
        plot, [bars((edges[1:] + edges[:-1]) / 2, heights, _PLAIN, 0.9 * width / n_items, legend=False)]
    )

"""Plots of the answers, before any model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from irt_explorer.plots.axes import named_axis, spanning
from irt_explorer.plots.description import Chart, public_plot
from irt_explorer.plots.palette import GUIDE, NOT_REACHED_STYLE, OMITTED_STYLE, Style, shades
from irt_explorer.plots.plot import Axis, Plot
from irt_explorer.plots.series import Series, bars, cells, line, points, rule
from irtcore.data.category_use import CategoryUse
from irtcore.data.category_use import category_use as use_of_categories
from irtcore.data.missingness import Missingness, describe_missingness
from irtcore.data.responses import NOT_ADMINISTERED, NOT_REACHED, OMITTED, Responses
from irtcore.data.tetrachoric import IndicatorStructure, indicator_structure
from irtcore.fitting.fitting import responses_of
from irtcore.models.options import check_choice
from irtcore.simulation.sample import Sample

Data: TypeAlias = Responses | Sample | pd.DataFrame

_KINDS = {"omitted": OMITTED_STYLE, "not reached": NOT_REACHED_STYLE}
_BLANKS = {
    OMITTED: OMITTED_STYLE,
    NOT_REACHED: NOT_REACHED_STYLE,
    NOT_ADMINISTERED: Style("Not administered", "#f4f5f7"),
}
_SCORES = {0: Style("Wrong", "#c3ccd6"), 1: Style("Partly right", "#7f93ab"), 2: Style("Right", "#33506f")}
TEST_CELLS = _SCORES | _BLANKS
_PLAIN = Style("Persons", "#566f8f")
_STYLES = {"extreme": "extreme", "midpoint": "midpoint", "agree": "agreeing"}
_EIGENVALUES = 10
TOO_FEW_OMITTED = "Too few items were omitted to tell how many propensities lie behind the omissions."


def _category_styles(codes: Sequence[int]) -> list[Style]:
    colors = shades(range(len(codes)), 0, len(codes) - 1)
    return [Style(f"Answer {code}", color) for code, color in zip(codes, colors, strict=True)]


@public_plot
def responses(data: Data, most: int = 200) -> Chart:
    """Plot the answers as a matrix: a column for each item, and a row for each of at `most` so many persons.

    The persons are spread evenly over the sum scores, with the highest at the top.

    >>> plots.responses(sample)
    """
    data = responses_of(data)
    top, keyed = data.n_categories - 1, ~np.isin(data.items, list(data.reverse))
    order = np.argsort(
        (data.values >= 0) @ (top * ~keyed) + data.values.clip(0) @ (2 * keyed - 1), kind="stable"
    )
    persons = order[np.linspace(0, data.n_persons - 1, min(data.n_persons, most)).astype(int)]
    values = data.values[persons].astype(int)
    if data.kind == "rating":
        known = sorted({code for own in data.categories for code in own})
        places = [
            np.searchsorted(known, own)[values[:, at].clip(0)] for at, own in enumerate(data.categories)
        ]
        answers, blanks = np.transpose(places), {**_BLANKS, OMITTED: Style("Omitted", "#111111")}
        styles = dict(enumerate(_category_styles(known))) | blanks
        styles[NOT_REACHED] = Style("Not reached", "#8a939d")  # The usual two are too like the answers'.
    else:
        answers, styles = np.where(values == top, 2, values.clip(0, 1)), TEST_CELLS
    codes = np.where(values < 0, values, answers)
    items = named_axis("Item", data.items)
    ticks = tuple((at + 1, name) for at, name in items.ticks or ())
    x = Axis("Item", 0.5, data.n_items + 0.5, ticks, slanted=items.slanted)
    ends = ((0.5 + 0.04 * len(persons), "low"), (0.5 + 0.96 * len(persons), "high"))
    y = Axis("Person, by sum score", 0.5, len(persons) + 0.5, ends)
    title = f"The answers of {len(persons):,} of {data.n_persons:,} persons"
    present = {code: style for code, style in styles.items() if (codes == code).any()}
    return Chart.of(Plot("responses", title, x, y, 42), cells(codes, present, x=data.items))


def _stacked(shares: pd.DataFrame, styles: Sequence[Style], **options: Any) -> list[Series]:
    parts = shares.fillna(0).to_numpy().T
    return [
        bars(np.arange(len(shares)), top, style, bottom=top - own, hover={"y": own, **options})
        for top, own, style in zip(parts.cumsum(axis=0), parts, styles, strict=True)
    ]


@public_plot
def missingness(
    data: Data | Missingness, by: Literal["item", "position", "score", "group"] = "item", room: int = 55
) -> Chart:
    """Plot the unweighted shares of answers omitted and not reached, `by` item, position, score or group.

    Names are turned if they need more `room` than so many characters.

    >>> plots.missingness(sample, by="score")
    """
    check_choice("by", by, ("item", "position", "score", "group"))
    found = data if isinstance(data, Missingness) else describe_missingness(responses_of(data))
    table = getattr(found, f"by_{by}")
    shares = table[[kind for kind in _KINDS if found.overall[kind]]]
    styles = [_KINDS[kind] for kind in shares]
    hover = {"Persons": table["persons"]} if "persons" in table else {}
    if by in ("item", "group"):
        x = named_axis(by.capitalize(), list(table.index), room, list(table["persons"]) if hover else None)
        y = spanning("Share missing", shares.sum(axis=1), percent=True)
        drawn: list[Any] = _stacked(shares, styles, **hover)
    else:
        label = "Score on the items answered" if by == "score" else "Position among the items given"
        x = replace(spanning(label, table.index), percent=by == "score")
        y = spanning("Share missing", shares, percent=True)
        at, size = table.index.to_numpy(float), 6 if len(table) < 50 else 3
        drawn = [
            [line(at, shares[kind], style), points(at, shares[kind], style, size, hover=hover)]
            for kind, style in zip(shares, styles, strict=True)
        ]
    title = f"Missing answers by {by}" + ", in tenths of the persons" * (by == "score")
    message = None if found.rate else "No answer is missing."
    return Chart.of(Plot(f"missing-by-{by}", title, x, y, 24), drawn, message=message)


def _structure(data: Data | IndicatorStructure) -> IndicatorStructure:
    return data if isinstance(data, IndicatorStructure) else indicator_structure(responses_of(data))


@public_plot
def scree(data: Data | IndicatorStructure) -> Chart:
    """Plot the largest eigenvalues of the tetrachoric correlations between the items' omissions.

    Each that stands clear of the rest suggests a propensity to answer.

    >>> plots.scree(sample)
    """
    values = _structure(data).eigenvalues.iloc[:_EIGENVALUES]
    x = Axis("Factor", 0.5, max(len(values), 1) + 0.5, tuple((at, str(at)) for at in values.index))
    plot = Plot("scree", "How many propensities to answer?", x, spanning("Eigenvalue", values, 0, 1), 24)
    if len(values) < 3:
        return Chart(plot, message=TOO_FEW_OMITTED)
    style = OMITTED_STYLE.named("Of the omissions' correlations")
    return Chart.of(
        plot,
        rule(y=1, style=GUIDE.named("Eigenvalue 1"), legend=True, aid=True),
        line(values.index, values, style),
        points(values.index, values, style),
    )


@public_plot
def loadings(data: Data | IndicatorStructure) -> Chart:
    """Plot the loadings of the items' omissions on two factors. Items that lie together are skipped together.

    >>> plots.loadings(sample)
    """
    found = _structure(data).loadings.reindex(columns=[1, 2])
    x, y = (spanning(f"Loading on factor {factor}", found[factor], 0) for factor in found)
    plot = Plot("loadings", "Which items are skipped together?", x, y, 24)
    if len(found) < 3:
        return Chart(plot, message=TOO_FEW_OMITTED)
    items = points(found[1], found[2], OMITTED_STYLE.named("Items"), hover={"Item": found.index})
    return Chart.of(plot, rule(y=0), items)


def _use(data: Data | CategoryUse) -> CategoryUse:
    return data if isinstance(data, CategoryUse) else use_of_categories(responses_of(data))


@public_plot
def category_use(data: Data | CategoryUse, by: Literal["item", "group"] = "item", room: int = 55) -> Chart:
    """Plot the unweighted share of each category as it was answered, `by` item or group.

    Names are turned if they need more `room` than so many characters.

    >>> plots.category_use(ratings, by="group")
    """
    check_choice("by", by, ("item", "group"))
    use, title = _use(data), f"Answers by {by}"
    if by == "group":
        shares, sizes = use.by_group, list(use.group_sizes)
    else:
        shares, sizes = use.by_item.rename(index={item: f"{item} (r)" for item in use.reverse}), None
        title += "; (r) is reverse-keyed" * bool(use.reverse)
    x = named_axis(by.capitalize(), list(shares.index), room, sizes)
    plot = Plot(f"use-by-{by}", title, x, Axis("Share of the answers", 0, 1.000001, percent=True), 26)
    hover = {} if sizes is None else {"Persons": sizes}
    return Chart.of(plot, _stacked(shares, _category_styles(list(shares.columns)), **hover))


@public_plot
def response_styles(
    data: Data | CategoryUse, style: Literal["extreme", "midpoint", "agree"] = "extreme"
) -> Chart:
    """Plot how the persons differ in their share of extreme, midpoint or agreeing answers.

    `style` is "extreme", "midpoint" or "agree".

    >>> plots.response_styles(ratings, "midpoint")
    """
    check_choice("style", style, tuple(_STYLES))
    spread = _use(data).spread(style)
    bins = spread.index
    x = Axis("Share of a person's answers", bins.left[0], bins.right[-1], percent=True)
    y = spanning("Share of the persons", spread, percent=True)
    plot = Plot(f"use-{style}", f"Persons' share of {_STYLES[style]} answers", x, y, 22)
    return Chart.of(plot, bars(bins.mid, spread, _PLAIN, 0.9 * bins.length[0]), legend=False)

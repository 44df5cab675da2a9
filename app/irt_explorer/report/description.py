"""What the answers look like before any model: what is missing, or how the categories are used."""

import numpy as np
import pandas as pd

from irt_explorer import plots
from irt_explorer.plots.of_data import TOO_FEW_OMITTED
from irt_explorer.report.section import Remark, Section
from irt_explorer.tables import TableView, number, percent
from irtcore.data.category_use import CategoryUse, category_use
from irtcore.data.missingness import Missingness, describe_missingness
from irtcore.data.responses import Responses
from irtcore.data.tetrachoric import indicator_structure

_WIDE = 130
"""How many characters fit under a plot that has a row to itself."""


def description_section(data: Responses) -> Section:
    return _category_use(data) if data.kind == "rating" else _missingness(data)


def _missingness(data: Responses) -> Section:
    found = describe_missingness(data)
    if not found.rate:
        sentence = "Every item that was administered has an answer, so the treatments coincide."
        return Section.of(sentence, _cell_table(found))
    grouped, structure = len(found.by_group) > 1, indicator_structure(data)
    factors = [plots.scree.chart(structure), plots.loadings.chart(structure)]
    return Section.of(
        _sentence(found),
        plots.missingness.chart(found, "item", _WIDE),
        [plots.missingness.chart(found, "position"), plots.missingness.chart(found, "score")],
        [plots.missingness.chart(found, "group") if grouped else None, _cell_table(found)],
        Remark(TOO_FEW_OMITTED, boxed=True) if factors[0].message else factors,
    )


def _sentence(found: Missingness) -> str:
    sentence = f"Of the answers asked for, {percent(found.rate)} are missing"
    if len(rates := found.group_rates) > 1:
        sentence += (
            f": from {percent(rates.min())} in {rates.idxmin()} to {percent(rates.max())} in {rates.idxmax()}"
        )
    if np.isfinite(found.score_correlation):
        correlation = number(found.score_correlation)
        sentence += f". A person's share missing correlates {correlation} with their score on the rest"
    return f"{sentence}."


def _cell_table(found: Missingness) -> TableView:
    rows = [[kind.capitalize(), percent(share)] for kind, share in found.overall.items()]
    note = f"{percent(found.complete_share)} of the persons answered all they were given. Unweighted."
    return TableView("All cells", ["Kind", "Share"], rows, note)


def _share_table(title: str, shares: pd.DataFrame, sizes: pd.Series) -> TableView:
    rows = [[str(name), number(sizes[name], 0), *map(percent, own)] for name, *own in shares.itertuples()]
    headings = ["Group", "Persons", *(str(name).capitalize() for name in shares.columns)]
    return TableView(title, headings, rows, "The shares are unweighted.")


def missing_by_group(found: Missingness) -> TableView:
    shares = found.by_group[["omitted", "not reached"]]
    return _share_table("Missing answers by group", shares, found.by_group["persons"])


def categories_by_group(use: CategoryUse) -> TableView:
    return _share_table("Category use by group", use.by_group, use.group_sizes)


def _category_use(data: Responses) -> Section:
    use, missing = category_use(data), describe_missingness(data).rate
    low, mean, high = (percent(share, 0) for share in use.range_of("extreme"))
    sentence = (
        f"The end categories hold {mean} of a person's answers on average, but a tenth of the persons put at "
        f"most {low} there, and a tenth at least {high}. "
        + (f"{percent(missing, 2)} of the answers are missing." if missing else "No answer is missing.")
    )
    spreads = [
        plots.response_styles.chart(use, style)
        for style in ("extreme", "midpoint", "agree")
        if use.persons[style].any()
    ]
    grouped = plots.category_use.chart(use, "group") if len(use.by_group) > 1 else None
    return Section.of(
        sentence, plots.category_use.chart(use, "item", _WIDE), spreads, [grouped, categories_by_group(use)]
    )

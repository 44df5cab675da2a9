"""The persons and items that move most from one model to another."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from irt_explorer.plots.palette import INK, MODEL_STYLES, Style, shades
from irt_explorer.plots.plot import Plot
from irt_explorer.plots.series import Series, diagonal, points, rule
from irt_explorer.report.section import (
    Figure,
    Section,
    figure_row,
    figures,
    percent,
    spanning,
    titled,
)
from irt_explorer.ui.tables import number, table
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.movers import FAR, Movers, movers

LISTED = 12
_DRAWN = 1500


def movers_section(comparison: Comparison, first: str, second: str, dimension: str | None) -> Section:
    found = movers(comparison[first], comparison[second], dimension)
    styles = MODEL_STYLES[first], MODEL_STYLES[second]
    rating = comparison.of_ratings
    cause = ("extreme", "Extreme answers") if rating else ("missing", "Missing")
    sentence = (
        f"From {styles[0].label} to {styles[1].label}, {percent(found.share_moved)} of the persons move by "
        f"more than {FAR} percentile points; the scores correlate {number(found.correlation, 3)}."
    )
    if len(found.items):
        change = number(found.items["change"].iloc[0], sign=True)
        sentence += f" Of the items, {found.items.index[0]} moves most, by {change} logits."
    return Section(
        sentence,
        [
            [_persons(found, *styles, *cause), _items(found, *styles, rating)],
            [_person_table(found, *cause), _item_table(found, *styles)],
        ],
    )


def _persons(found: Movers, first: Style, second: Style, cause: str, cause_label: str) -> Figure:
    listed, rest = found.persons.iloc[:LISTED], found.persons.iloc[LISTED:]
    # They are sorted by change, so even steps keep its distribution.
    rest = rest.iloc[np.unique(np.linspace(0, len(rest) - 1, min(len(rest), _DRAWN)).astype(int))][::-1]
    top = max(found.persons[cause].quantile(0.98), 0.05)
    scores = found.persons[["first", "second"]].to_numpy()
    x, y = (spanning(f"{style.label} (SDs)", scores) for style in (first, second))

    def drawn(persons: pd.DataFrame, style: Style, size: int, **look: Any) -> Series:
        hover = {"Person": persons.index.astype(str)} if persons is listed else {}
        hover[f"{cause_label} (%)"] = 100 * persons[cause].round(3)
        colours = shades(persons[cause], 0, top)
        return points(
            persons["first"], persons["second"], style, size, fill_color=colours, hover=hover, **look
        )

    title = f"Persons' scores, from blue ({cause_label.lower()}: none) to red ({percent(top, 0)} or more)"
    sampled = len(found.persons) > LISTED + _DRAWN
    return Figure(
        Plot("person-moves", title, x, y, 34),
        [
            diagonal(scores.min(), scores.max()),
            drawn(
                rest,
                Style(f"{_DRAWN:,} of the persons" if sampled else "Persons", "#56a0d6"),
                5,
                fill_alpha=0.5,
            ),
            drawn(listed, Style("Those who move most", "#b23a14", marker="diamond"), 12, line_color=INK),
        ],
    )


def _items(found: Movers, first: Style, second: Style, rating: bool) -> Figure:
    items = found.items
    along = items["first"] if rating else items["missing"]
    label = f"Difficulty, {first.label} (logits)" if rating else "Share missing"
    axes = spanning(label, along, percent=not rating), spanning("Change (logits)", items["change"], 0)
    return Figure(
        Plot("item-moves", "Change in the items' difficulties", *axes, 34),
        [rule(y=0), points(along, items["change"], second, 8, hover={"Item": items.index})],
    )


def _person_table(found: Movers, cause: str, cause_label: str) -> Markup:
    persons = found.persons.iloc[:LISTED]
    group = ["Group"] if "group" in persons else []
    rows = [
        figure_row(
            str(name),
            [
                *(str(person["group"]) for _ in group),
                figures(percent(person[cause], 0)),
                figures(f"{person['first_percentile']:.0f} → {person['second_percentile']:.0f}"),
                figures(number(person["change"], sign=True)),
            ],
        )
        for name, person in zip(persons.index, persons.to_dict("records"), strict=True)
    ]
    headings = [str(persons.index.name), *group, cause_label, "Percentile", "Change (SDs)"]
    help = "EAP scores, standardised under each model. Persons with no answers are left out."
    return titled("Persons who move most", table("Persons who move most", headings, rows), help=help)


def _item_table(found: Movers, first: Style, second: Style) -> Markup:
    rows = [
        figure_row(name, [figures(percent(missing, 0)), before, after, figures(number(change, sign=True))])
        for name, before, after, change, missing in found.items.iloc[:LISTED].itertuples()
    ]
    headings = ["Item", "Missing", first.label, second.label, "Change"]
    help = "Difficulties in logits."
    return titled("Items that move most", table("Items that move most", headings, rows), help=help)

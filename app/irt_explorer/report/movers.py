"""The persons and items that move most from one model to another."""

from irt_explorer import plots
from irt_explorer.plots.of_comparisons import LISTED, cause_of_moves
from irt_explorer.plots.palette import label_of
from irt_explorer.report.section import Section
from irt_explorer.tables import TableView, number, percent
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.movers import FAR, Movers
from irtcore.comparing.overview import Overview


def movers_section(
    comparison: Comparison, first: str, second: str, dimension: str | None, score: str
) -> Section:
    overview = Overview.of(comparison, first, dimension, score)
    found, labels = overview.movers(second), (label_of(first), label_of(second))
    sentence = (
        f"From {labels[0]} to {labels[1]}, {percent(found.share_moved)} of the persons move by "
        f"more than {FAR} percentile points; the scores correlate {number(found.correlation, 3)}."
    )
    if found.shared_scale:
        sentence += (
            f" With the items fixed, the mean score changes by {number(found.mean_change, sign=True)} SDs."
        )
    if items_move := found.items["change"].round(2).any():
        change = number(found.items["change"].iloc[0], sign=True)
        sentence += f" Of the items, {found.items.index[0]} moves most, by {change} logits."
    return Section.of(
        sentence,
        [
            plots.movers.chart(overview, second=second),
            plots.item_movers.chart(overview, second=second) if items_move else None,
        ],
        [
            _person_table(found, score, *cause_of_moves(comparison)),
            _item_table(found, *labels) if items_move else None,
        ],
    )


def _person_table(found: Movers, score: str, cause: str, words: str) -> TableView:
    persons = found.persons.iloc[:LISTED]
    group = ["Group"] if "group" in persons else []
    rows = [
        [
            str(name),
            *(str(person["group"]) for _ in group),
            percent(person[cause], 0),
            f"{person['first_percentile']:.0f} → {person['second_percentile']:.0f}",
            number(person["change"], sign=True),
        ]
        for name, person in zip(persons.index, persons.to_dict("records"), strict=True)
    ]
    headings = [str(persons.index.name), *group, words.capitalize(), "Percentile", "Change (SDs)"]
    scale = "as under the first model, whose scale both share" if found.shared_scale else "under each model"
    note = f"{score.upper()} scores, standardised {scale}. Persons with no answers"
    note += f"{', or with an infinite score,' * (score == 'ml')} are left out."
    return TableView("Persons who move most", headings, rows, note, n_words=1 + len(group))


def _item_table(found: Movers, first: str, second: str) -> TableView:
    rows = [
        [name, percent(missing, 0), number(before), number(after), number(change, sign=True)]
        for name, before, after, change, missing in found.items.iloc[:LISTED].itertuples()
    ]
    headings = ["Item", "Missing", first, second, "Change"]
    return TableView("Items that move most", headings, rows, "Difficulties in logits.")

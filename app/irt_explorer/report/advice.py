"""Which model the file's own evidence supports, and what the models assume."""

from irt_explorer.plots.palette import MODEL_STYLES
from irt_explorer.report.section import Section, bullets, without_flags
from irt_explorer.tables import Entry, Shown, TableView
from irtcore.comparing.advice import advise
from irtcore.comparing.comparison import Comparison
from irtcore.models.catalogue import CATALOGUE


def advice_section(comparison: Comparison) -> tuple[Section, str]:
    """Return the section, and the name of the model that it recommends."""
    advice = advise(comparison.data, comparison)
    rows: list[list[Shown]] = [
        [
            Entry.of(MODEL_STYLES[name], "recommended" * (name == advice.recommended)),
            CATALOGUE[name].summary,
            CATALOGUE[name].source,
        ]
        for name in dict.fromkeys([advice.recommended, *comparison.fits])
    ]
    headings = ["Model", "What it does", "Source"]
    section = Section.of(
        without_flags(advice.headline),
        [
            bullets("The evidence in this file", advice.evidence),
            bullets("What to keep in mind", advice.cautions),
        ],
        TableView("What each model assumes", headings, rows, n_words=3, name="assumptions"),
    )
    return section, advice.recommended

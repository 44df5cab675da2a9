"""Which model the file's own evidence supports, and what the models assume."""

from irt_explorer.plots.palette import model_styles
from irt_explorer.report.section import Section, bullets
from irt_explorer.tables import Entry, Shown, TableView
from irtcore.comparing.advice import advise
from irtcore.comparing.comparison import Comparison
from irtcore.messages import worded
from irtcore.models.catalogue import CATALOGUE


def advice_section(comparison: Comparison) -> tuple[Section, str]:
    """Return the section, and the name of the model that it recommends."""
    advice = advise(comparison.data, comparison)
    fitted = {name: fit.model for name, fit in comparison.fits.items()}
    models = {advice.recommended: fitted.get(advice.recommended) or CATALOGUE[advice.recommended], **fitted}
    rows: list[list[Shown]] = [
        [
            Entry.of(model_styles(models)[name], "recommended" * (name == advice.recommended)),
            model.summary,
            model.source,
        ]
        for name, model in models.items()
    ]
    headings = ["Model", "What it does", "Source"]
    section = Section.of(
        worded(advice.headline),
        [
            bullets("The evidence in this file", advice.evidence),
            bullets("What to keep in mind", advice.cautions),
        ],
        TableView("What each model assumes", headings, rows, n_words=3, name="assumptions"),
    )
    return section, advice.recommended

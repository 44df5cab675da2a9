"""Which model the file's own evidence supports, and what the models assume."""

from irt_explorer.plots.palette import model_styles
from irt_explorer.report.section import Section, bullets
from irt_explorer.tables import Entry, Shown, TableView
from irtcore.comparing.advice import advise
from irtcore.comparing.comparison import Comparison
from irtcore.models.catalogue import CATALOGUE


def advice_section(comparison: Comparison) -> Section:
    advice = advise(comparison.data, comparison)
    fitted = {label: fit.model for label, fit in comparison.fits.items()}
    best = {label: model for label, model in fitted.items() if model.name == advice.recommended}
    best = best or {advice.recommended: CATALOGUE[advice.recommended]}
    models = best | fitted
    rows: list[list[Shown]] = [
        [
            Entry.of(model_styles(models)[name], "recommended" * (name in best)),
            model.summary,
            model.source,
        ]
        for name, model in models.items()
    ]
    headings = ["Model", "What it does", "Source"]
    return Section.of(
        advice.headline,
        [
            bullets("The evidence in this file", advice.evidence),
            bullets("What to keep in mind", advice.cautions),
        ],
        TableView("What each model assumes", headings, rows, n_words=3, name="assumptions"),
    )

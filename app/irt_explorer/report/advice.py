"""Which model the file's own evidence supports, and what the models assume."""

from irt_explorer.plots.palette import model_label
from irt_explorer.report.section import Section, bullets, titled
from irt_explorer.ui.markup import joined, tag
from irt_explorer.ui.tables import table, table_row
from irtcore.comparing.advice import advise
from irtcore.comparing.comparison import Comparison
from irtcore.messages import worded
from irtcore.models.catalogue import CATALOGUE


def advice_section(comparison: Comparison) -> tuple[Section, str]:
    """Return the section, and the name of the model that it recommends."""
    advice = advise(comparison.data, comparison)
    rows = [
        table_row(
            [model_label(name), tag("small", "recommended") if name == advice.recommended else None],
            [CATALOGUE[name].summary, joined(tag("span", CATALOGUE[name].source, class_="muted"))],
        )
        for name in dict.fromkeys([advice.recommended, *comparison.fits])
    ]
    assumptions = table(
        "What each model assumes", ["Model", "What it does", "Source"], rows, name="assumptions"
    )
    said = (
        bullets("The evidence in this file", advice.evidence),
        bullets("What to keep in mind", advice.cautions),
    )
    section = Section(worded(advice.headline), [said, [titled("What each model assumes", assumptions)]])
    return section, advice.recommended

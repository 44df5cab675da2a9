"""A paragraph of methods for a paper, and the references that it cites."""

import re
from importlib.metadata import version

from irt_explorer.plots.palette import label_of
from irt_explorer.report.analysis import FileAnalysis
from irt_explorer.report.references import cited_in
from irt_explorer.report.section import Remark, Section, bullets, labelled
from irtcore.comparing.common_scale import share_scale
from irtcore.wording import counted, listing


def methods_section(analysis: FileAnalysis) -> Section:
    assert analysis.comparison
    comparison, data, scale = analysis.comparison, analysis.data, analysis.scale
    fits, reference = comparison.fits, label_of(analysis.reference)
    first = fits[analysis.reference]
    models = [f"{label_of(name)} ({_cited(fit.model.source)})" for name, fit in fits.items()]
    groups = f" in {len(first.groups)} groups, each with its own latent distribution," * (
        len(first.groups) > 1
    )
    moments = f"mean {scale.mean:g} and SD {scale.sd:g}"
    sentences = [
        f"The answers of {counted(data.n_persons, 'person')}{groups} to {counted(len(data.items), 'item')} "
        f"were analysed with IRT Explorer {version('irt-explorer')}.",
        f"The model{'s were' if len(fits) > 1 else ' was'} fitted by marginal maximum likelihood (Bock & "
        f"Aitkin, 1981){' with sampling weights' * (data.weights is not None)}: "
        f"{listing(models, len(models))}.",
        labelled(comparison).slopes_note.text,
        f"The models shared fixed items, which were taken as known, and one linear map gave {moments} under "
        f"{reference}."
        if len(fits) > 1 and share_scale(fits.values())
        else f"Each model's results were standardised to {moments}.",
        "Means and SDs are those of the fitted latent distributions. Percentiles and shares above cuts are "
        "from the persons' posteriors, and persons' scores are posterior means.",
        f"Standard errors of changes were found by linearisation (Binder, 1983) from "
        f"{first.sampling.units.label}, "
        "paired across the models, and those of percentiles by the method of Woodruff (1952).",
        "Fit was checked by infit, outfit and RMSD, by Q3 (Yen, 1984) and, where it is defined, by C2 (Cai & "
        "Monroe, 2014).",
    ]
    text = " ".join(sentences)
    return Section.of(
        "How the results were computed, in a paragraph for a paper.",
        Remark(text, boxed=True),
        bullets("References", cited_in(text)),
    )


def _cited(source: str) -> str:
    """Return "Rose (2013), 4.4" as it stands within parentheses: "Rose, 2013, 4.4"."""
    return re.sub(r" \((\d{4})\)", r", \1", source)

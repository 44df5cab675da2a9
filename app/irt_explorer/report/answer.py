"""The first page: the question, the answer in the reader's units, one figure, and what is in doubt."""

from collections.abc import Callable
from dataclasses import replace

import irtcore
from irt_explorer import plots
from irt_explorer.plots.description import Chart
from irt_explorer.plots.palette import label_of
from irt_explorer.report.section import Bullets, Remark, Section, bullets, labelled
from irtcore.comparing.answer import Answer
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.overview import Overview
from irtcore.comparing.reporting_scale import ReportingScale

FINDINGS, DOUBTS, CHECKS = "The answer", "What could overturn it", "Checks of fit"


def answer_of(
    comparison: Comparison,
    reference: str,
    other: str | None,
    scale: ReportingScale,
    progress: Callable[..., None] | None = None,
) -> Answer:
    """Return the answer under the models' labels."""
    chosen = {"reference": label_of(reference), "model": other and label_of(other)}
    return irtcore.answer(labelled(comparison), scale.mean, scale.sd, scale.cuts, progress=progress, **chosen)


def answer_section(
    comparison: Comparison,
    reference: str,
    other: str | None,
    scale: ReportingScale,
    progress: Callable[..., None],
) -> Section:
    return section_of_answer(answer_of(comparison, reference, other, scale, progress))


def section_of_answer(answer: Answer) -> Section:
    figure, told = _figure(answer), dict.fromkeys([answer.results.reference, answer.model])
    return Section.of(
        answer.question,
        bullets(FINDINGS, answer.findings),
        Remark(answer.results.case, boxed=True),
        [Remark(f"{label}: {answer.results.fits[label].model.summary}") for label in told],
        figure and figure.placed(name="answer"),
        [bullets(DOUBTS, answer.doubts), bullets(CHECKS, [answer.verdict, *answer.failures])],
    )


def _figure(answer: Answer) -> Chart | None:
    results, first = answer.results, answer.results.fits[answer.results.reference]
    if len(results.fits) < 2:
        return None
    if answer.correlations:
        return plots.correlations.chart(answer.correlations)
    if len(first.groups) > 1:
        return plots.scale_changes.chart(results, answer.model)
    if not first.model.of_ratings:
        return plots.omission_changes.chart(results, answer.model)
    overview = Overview.of(Comparison(first.data, results.fits), results.reference, results.dimension)
    return plots.movers.chart(overview, second=answer.model)


def with_sentence(section: Section, title: str, sentence: str) -> Section:
    """Return the answer's section with one more sentence in the list that has this title."""
    rows = tuple(
        tuple(
            replace(block, sentences=(*block.sentences, sentence))
            if isinstance(block, Bullets) and block.title == title
            else block
            for block in row
        )
        for row in section.rows
    )
    return replace(section, rows=rows)

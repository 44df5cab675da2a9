"""The report on a comparison of models: the answer, and then a section for each topic."""

from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

from irt_explorer.plots.palette import label_of
from irt_explorer.report.account import account_of
from irt_explorer.report.analysis import FileAnalysis, with_file_names
from irt_explorer.report.answer import CHECKS, DOUBTS, with_sentence
from irt_explorer.report.binding import Reproducing, bound_report
from irt_explorer.report.coding import coding_section
from irt_explorer.report.figures import Figures
from irt_explorer.report.groups import has_means
from irt_explorer.report.methods import methods_section
from irt_explorer.report.script import models_given, script_of
from irt_explorer.report.section import Section
from irt_explorer.report.topics import Topic, topics_for
from irtcore.comparing.comparison import Comparison
from irtcore.comparing.reporting_scale import ReportingScale
from irtcore.data.coding.options import Coding
from irtcore.data.coding.storage import coding_to_toml
from irtcore.errors import ModelError
from irtcore.messages import worded

_TOO_LARGE = (
    "This section is left out, since it takes long on a file of this size. The report from the Your data "
    "page has it once its tab has been opened."
)
_ALONG_THE_CURVE = (
    "Persons may omit just what they would get wrong. The strength of that is called λ: there is none at 0, "
    "and at 10 nearly every omitted answer would have been wrong."
)
Progress = Callable[[float, int], None]


def report_html(
    comparison: Comparison,
    source_name: str,
    coding: Coding,
    *,
    options: Mapping[str, Any] | None = None,
    reference: str | None = None,
    other: str | None = None,
    dimension: str | None = None,
    scale: ReportingScale | None = None,
    score: str = "eap",
    ready: Mapping[str, Section] | None = None,
    simulated: bool = False,
    progress: Progress | None = None,
    drawing: Executor | None = None,
) -> str:
    """Return the report on the file `source_name`, as read by `coding` and fitted with `options`.

    Changes are counted from the `reference` model, and persons are followed to the `other` on one
    `dimension`, by their `score`; by default these are the first, and EAP. Results are in the units of
    `scale`. `ready` holds sections that are made already, by their topics' names. `drawing` is a process
    that draws the charts meanwhile.
    """
    if not comparison.fits:
        raise ModelError(f"No model could be fitted. {' '.join(comparison.refused.values())}")
    models = [*comparison.fits, *comparison.refused]
    chosen = options or {}
    anchor = chosen.get("anchor")
    analysis = FileAnalysis(
        source_name,
        coding,
        comparison.data,
        models,
        chosen,
        comparison,
        reference,
        other,
        dimension,
        scale,
        score,
    )
    kind = "rating" if comparison.of_ratings else "test"
    topics = [topic for topic in topics_for(kind) if not topic.lacking(analysis)]
    topics = [topic for topic in topics if not topic.on_request or topic.name in (ready or {})]
    figures = Figures(drawing)
    sections, shown = _sections(analysis, topics, ready or {}, figures, progress or (lambda *_: None))
    # A coding file can name only the catalogue's models.
    named = {"models": models} if models_given(analysis) == models else {}
    answer, curve = sections.pop("Answer"), sections.get("Sensitivity")
    if curve and curve.rows and has_means(comparison):
        answer = with_sentence(answer, DOUBTS, f"{_ALONG_THE_CURVE} {curve.sentence}")
    if dif := sections.get("DIF"):
        answer = with_sentence(answer, CHECKS, dif.sentence)
    sections["Methods"] = methods_section(analysis)
    reproducing = Reproducing(
        "Run this script in the folder that holds the file.",
        script_of(analysis, *(topic.source(analysis) for topic in shown)),
        "The coding file",
        coding_to_toml(coding, named | with_file_names(chosen)),
    )
    about = f"Compared: {'; '.join(map(label_of, comparison.fits))}."
    if given := with_file_names(chosen) | ({"anchor": label_of(anchor)} if anchor else {}):
        about += f" Options: {'; '.join(f'{name} = {value}' for name, value in given.items())}."
    return bound_report(source_name, about, answer, sections, figures, reproducing, simulated=simulated)


def _sections(
    analysis: FileAnalysis,
    topics: list[Topic],
    ready: Mapping[str, Section],
    figures: Figures,
    progress: Progress,
) -> tuple[dict[str, Section], list[Topic]]:
    """Return the sections by title, and the topics that have more to show than a sentence."""
    data, scales = analysis.data, list(analysis.data.scales)
    plan: list[tuple[str, Topic, FileAnalysis]] = []
    for topic in topics:
        if len(scales) < 2 or topic.scales == "all":
            plan.append((topic.title, topic, analysis))
            continue
        chosen = analysis.dimension or scales[0]
        for scale in scales if topic.scales == "each" else [chosen]:
            on_scale = analysis if scale == chosen else replace(analysis, dimension=scale)
            plan.append((f"{topic.title}: {scale}", topic, on_scale))
    sections: dict[str, Section] = {}

    def step(done: float = 0, total: int | None = None) -> None:
        progress(len(sections) + (done / total if total else 0), len(plan))

    # What has groundwork comes last, so that the others are drawn meanwhile.
    for title, topic, on_scale in sorted(plan, key=lambda entry: bool(entry[1].groundwork)):
        step()
        if on_scale is analysis and topic.name in ready:
            sections[title] = ready[topic.name]
        elif topic.most_cells and data.values.size > topic.most_cells:
            sections[title] = Section(_TOO_LARGE)
        else:
            try:
                sections[title] = topic.made(topic.inputs(on_scale), step, known=analysis.comparison).section
            except ModelError as error:
                sections[title] = Section(worded(str(error)))
        figures.begin(sections[title])
    shown = dict.fromkeys(topic for title, topic, _ in plan if sections[title].rows)
    coding = {} if data.reading is None else {"Coding": coding_section(account_of(data.reading))}
    return coding | {title: sections[title] for title, *_ in plan}, list(shown)

"""The results on a file, in order. Each is a section of the report, and a tab of the Your data page."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from irt_explorer.report import script
from irt_explorer.report.advice import advice_section
from irt_explorer.report.analysis import FileAnalysis
from irt_explorer.report.answer import answer_section
from irt_explorer.report.checks import checks_section, checks_source, dif_section, dif_source
from irt_explorer.report.correlations import correlations_section
from irt_explorer.report.description import description_section
from irt_explorer.report.groups import groups_section, has_groups, has_means
from irt_explorer.report.models import models_section
from irt_explorer.report.movers import movers_section
from irt_explorer.report.omissions import omissions_section
from irt_explorer.report.scale import scale_section
from irt_explorer.report.section import Section
from irt_explorer.report.sensitivity import fitted_curve, sensitivity_section
from irtcore.comparing.comparison import Comparison
from irtcore.data.omission_evidence import why_no_evidence


@dataclass(frozen=True)
class Groundwork:
    """The slow part of a section, which a page keeps while only the section's other inputs change."""

    make: Callable[..., Any]
    """It gets the values that `takes` names, `progress(done, total)`, and any fits that may save it work."""
    takes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Made:
    inputs: tuple[Any, ...]
    """By these a page knows whether the section, or its groundwork, can be used again. A section that is
    only a first part has just those of the groundwork."""
    section: Section
    groundwork: tuple[Any, ...] = ()


@dataclass(frozen=True)
class Topic:
    name: str
    """The tab's name in an address."""
    title: str
    doing: str
    """What a page says meanwhile."""
    make: Callable[..., Section]
    """It gets any groundwork and the values that `takes` names. If it asks, it also gets `progress(done,
    total)`, and `publish(section)` to show a first part."""
    takes: tuple[str, ...]
    """Attributes of `FileAnalysis`. A page makes the section again only when one of them changes."""
    source: Callable[[FileAnalysis], str]
    """Returns the lines of a script that print its numbers."""
    kinds: tuple[str, ...] = ("test", "rating")
    lacking: Callable[[FileAnalysis], str | None] = lambda _: None
    """Returns why there is nothing to show. A page says so, and a report leaves the section out."""
    scales: Literal["all", "chosen", "each"] = "all"
    """Whether it is about all scales at once, the chosen one, or in a report each in turn."""
    most_cells: int | None = None
    """Past so many, a report has it only if it was made beforehand."""
    on_request: bool = False
    """Whether a report leaves it out unless it was made beforehand."""
    groundwork: Groundwork | None = None

    @property
    def needs_fits(self) -> bool:
        return "comparison" in self.takes

    def inputs(self, analysis: FileAnalysis) -> tuple[Any, ...]:
        names = (*(self.groundwork.takes if self.groundwork else ()), *self.takes)
        return tuple(getattr(analysis, name) for name in names)

    def made(
        self,
        inputs: tuple[Any, ...],
        progress: Callable[..., None],
        previous: Made | None = None,
        known: Comparison | None = None,
        publish: Callable[[Made], None] = lambda _: None,
    ) -> Made:
        n = len(inputs) - len(self.takes)
        ground: tuple[Any, ...] = ()
        if previous and previous.inputs[:n] == inputs[:n]:
            ground = previous.groundwork
        elif self.groundwork:
            ground = (self.groundwork.make(*inputs[:n], progress, known),)
        offered = {"progress": progress, "publish": lambda part: publish(Made(inputs[:n], part, ground))}
        asked = {name: offered[name] for name in inspect.signature(self.make).parameters.keys() & offered}
        return Made(inputs, self.make(*ground, *inputs[n:], **asked), ground)


_ONE_SCALE = "There is one scale, so nothing to correlate. Put the items into scales, under Coding."
_NO_GROUPS = "There are no groups to compare. Choose a column as the group, under Coding."


def _no_means(analysis: FileAnalysis) -> str | None:
    if analysis.comparison:
        found = has_means(analysis.comparison)
    else:
        found = has_groups(analysis.data) or bool(analysis.options.keys() & {"fixed_items", "anchor"})
    return None if found else _NO_GROUPS


def _no_other(analysis: FileAnalysis) -> str | None:
    return None if analysis.other else "It takes two fitted models to see who moves. Tick another."


TOPICS = (
    Topic(
        "missingness",
        "Missingness",
        "Describing",
        description_section,
        ("data",),
        lambda _: "print(irtcore.describe_missingness(data))",
        kinds=("test",),
    ),
    Topic(
        "categories",
        "Category use",
        "Describing",
        description_section,
        ("data",),
        lambda _: "print(irtcore.category_use(data))",
        kinds=("rating",),
    ),
    Topic(
        "omissions",
        "Who omits what",
        "Comparing the omissions",
        omissions_section,
        ("data",),
        lambda _: "print(irtcore.omission_evidence(data))",
        lacking=lambda analysis: why_no_evidence(analysis.data),
    ),
    Topic(
        "answer",
        "Answer",
        "Finding the answer",
        answer_section,
        ("comparison", "reference", "other", "scale"),
        script.of_answer,
    ),
    Topic(
        "comparison",
        "Comparison",
        "Scoring the persons",
        models_section,
        ("comparison", "reference", "dimension", "score"),
        lambda _: "print(comparison)",
        scales="chosen",
    ),
    Topic(
        "scale",
        "Reporting scale",
        "Finding standard errors",
        scale_section,
        ("comparison", "reference", "dimension", "scale"),
        script.of_scale,
        scales="chosen",
    ),
    Topic(
        "groups",
        "Groups",
        "Finding standard errors",
        groups_section,
        ("comparison", "reference", "dimension"),
        script.of_groups,
        lacking=_no_means,
        scales="each",
    ),
    Topic(
        "correlations",
        "All scales",
        "Finding standard errors",
        correlations_section,
        ("comparison", "reference"),
        script.of_correlations,
        lacking=lambda analysis: None if len(analysis.data.scales) > 1 else _ONE_SCALE,
    ),
    Topic(
        "movers",
        "Who moves",
        "Scoring the persons",
        movers_section,
        ("comparison", "reference", "other", "dimension", "score"),
        script.of_movers,
        lacking=_no_other,
        scales="chosen",
    ),
    Topic(
        "sensitivity",
        "Sensitivity",
        "Fitting the sensitivity curve",
        sensitivity_section,
        ("scale",),
        script.of_sensitivity,
        kinds=("test",),
        most_cells=1_000_000,
        groundwork=Groundwork(fitted_curve, ("data", "sensitivity_options", "scale_setting")),
    ),
    Topic("checks", "Checks", "Checking the fit", checks_section, ("comparison", "reference"), checks_source),
    Topic(
        "dif",
        "DIF",
        "Freeing each item in turn",
        dif_section,
        ("comparison", "reference"),
        dif_source,
        lacking=lambda analysis: None if has_groups(analysis.data) else _NO_GROUPS,
        on_request=True,
    ),
    Topic(
        "advice",
        "Advice",
        "Weighing the evidence",
        advice_section,
        ("comparison",),
        lambda _: "print(irtcore.advise(data, comparison))",
    ),
)


def topics_for(kind: str) -> list[Topic]:
    """Return the topics for "test" or "rating" items."""
    return [topic for topic in TOPICS if kind in topic.kinds]

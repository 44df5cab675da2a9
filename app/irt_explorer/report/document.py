"""The report: one HTML file that holds its plots, styles and scripts, and asks the network for nothing."""

import json
import platform
from collections.abc import Callable, Mapping
from functools import partial
from importlib.metadata import version
from typing import Any

from bokeh.resources import Resources
from jinja2 import Environment
from markupsafe import Markup

from irt_explorer.plots.palette import label_of
from irt_explorer.report.account import account_of
from irt_explorer.report.advice import advice_section
from irt_explorer.report.coding import coding_section
from irt_explorer.report.description import description_section
from irt_explorer.report.figures import Figures
from irt_explorer.report.groups import groups_section, has_means
from irt_explorer.report.markup import section_html
from irt_explorer.report.models import models_section
from irt_explorer.report.movers import movers_section
from irt_explorer.report.request import Request, chosen_pair
from irt_explorer.report.script import script_of
from irt_explorer.report.section import Section
from irt_explorer.report.sensitivity import sensitivity_section
from irt_explorer.resources import asset
from irtcore.comparing.comparison import Comparison
from irtcore.data.coding.options import Coding
from irtcore.data.coding.storage import coding_to_toml
from irtcore.errors import ModelError

PACKAGES = ("irt-explorer", "numpy", "scipy", "pandas", "holoviews", "bokeh")
MOST_CELLS_FOR_SENSITIVITY = 1_000_000
_TOO_LARGE = (
    "The sensitivity curve is left out, since its fits take long on a file of this size. The page's report "
    "has it once the Sensitivity tab has been opened, and irtcore.sensitivity(data) computes it too."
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
    sensitivity: Section | None = None,
    simulated: bool = False,
    progress: Progress | None = None,
) -> str:
    """Return the report on the file `source_name`, as read by `coding` and fitted with `options`.

    Changes are counted from the `reference` model, and persons are followed to the `other` on one
    `dimension`; by default these are the first. The `sensitivity` section takes many fits, so it may be
    passed if at hand.
    """
    if not comparison.fits:
        raise ModelError(f"No model could be fitted. {' '.join(comparison.refused.values())}")
    models = [*comparison.fits, *comparison.refused]
    pair = chosen_pair(list(comparison.fits), reference, other)
    request = Request(source_name, coding, models, options or {}, *pair, dimension)
    sections = _sections(comparison, request, sensitivity, progress or (lambda *_: None))
    figures = Figures()
    rendered = {title: section_html(section, figures.draw) for title, section in sections.items()}
    template = Environment(autoescape=True).from_string(_read("report.html"))
    return template.render(
        name=source_name,
        simulated=simulated,
        sections=rendered,
        findings={title: section.sentence for title, section in sections.items()},
        models=[label_of(name) for name in comparison.fits],
        options=request.options,
        script=script_of(
            request,
            comparison.data,
            with_means=has_means(comparison),
            with_sensitivity=bool("Sensitivity" in sections and sections["Sensitivity"].rows),
        ),
        coding=coding_to_toml(coding, {"models": models, **request.options}),
        versions={"Python": platform.python_version(), **{name: version(name) for name in PACKAGES}},
        styles=Markup(_read("report.css")),
        bokeh=Markup("\n".join(Resources(mode="inline", components=["bokeh"], log_level="error").js_raw)),
        scripts=Markup(_read("report.js")),
        # With no "<" left in it, no name from the file can end the element that holds it.
        charts=Markup(json.dumps(figures.items, separators=(",", ":")).replace("<", "\\u003c")),
    )


def _sections(
    comparison: Comparison, request: Request, sensitivity: Section | None, progress: Progress
) -> dict[str, Section]:
    data, reference, dimension = comparison.data, request.reference, request.dimension
    abilities = comparison[reference].abilities
    on = f": {dimension or abilities[0]}" if len(abilities) > 1 else ""
    makers: dict[str, Callable[[], Section]] = {}
    sections: dict[str, Section] = {}

    def step(done: float = 0, total: int | None = None) -> None:
        progress(len(sections) + (done / total if total else 0), len(makers))

    if data.reading is not None:
        makers["Coding"] = partial(coding_section, account_of(data.reading))
    makers["Category use" if data.kind == "rating" else "Missingness"] = partial(description_section, data)
    makers[f"Comparison{on}"] = partial(models_section, comparison, reference, dimension, step)
    if has_means(comparison):
        each: dict[str, Any] = {f"Groups: {name}": name for name in abilities} if on else {"Groups": None}
        makers |= {
            title: partial(groups_section, comparison, reference, name, step) for title, name in each.items()
        }
    if request.other:
        makers[f"Who moves{on}"] = partial(movers_section, comparison, reference, request.other, dimension)
    if sensitivity is None and data.values.size > MOST_CELLS_FOR_SENSITIVITY:
        sensitivity = Section(_TOO_LARGE)
    if not comparison.of_ratings:
        makers["Sensitivity"] = (
            (lambda: sensitivity)
            if sensitivity
            else partial(sensitivity_section, data, request.options, step)
        )
    makers["Advice"] = lambda: advice_section(comparison)[0]

    for title, make in makers.items():
        step()
        try:
            sections[title] = make()
        except ModelError as error:
            sections[title] = Section(str(error))
    return sections


def _read(name: str) -> str:
    return asset("web", name).read_text(encoding="utf-8")

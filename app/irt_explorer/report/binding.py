"""Sections as one HTML file, which holds its plots, styles and scripts and asks the network for nothing."""

import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from typing import NamedTuple

from jinja2 import Environment
from markupsafe import Markup

from irt_explorer.report.figures import Figures
from irt_explorer.report.markup import section_html
from irt_explorer.report.section import Section
from irt_explorer.resources import asset

PACKAGES = ("irt-explorer", "numpy", "scipy", "pandas", "holoviews", "bokeh")


class Reproducing(NamedTuple):
    how: str
    script: str
    title: str
    file: str
    """The text of the file of settings that has this title."""


def bound_report(
    name: str,
    about: str,
    answer: Section,
    sections: Mapping[str, Section],
    figures: Figures,
    reproducing: Reproducing,
    *,
    simulated: bool = False,
) -> str:
    """The `answer` is the first page. The sections' charts must have been begun in `figures`."""
    template = Environment(autoescape=True).from_string(_read("report.html"))
    return template.render(
        name=name,
        about=about,
        simulated=simulated,
        answer=section_html(answer, figures.element),
        sections={title: section_html(section, figures.element) for title, section in sections.items()},
        findings={title: section.sentence for title, section in sections.items()},
        reproducing=reproducing,
        versions={"Python": platform.python_version(), **{name: version(name) for name in PACKAGES}},
        styles=Markup(_read("report.css")),
        bokeh=Markup(figures.script()),
        scripts=Markup(_read("report.js")),
        # With no "<" left in it, no name from the file can end the element that holds it.
        charts=Markup(json.dumps(figures.items(), separators=(",", ":")).replace("<", "\\u003c")),
    )


def _read(name: str) -> str:
    return asset("web", name).read_text(encoding="utf-8")

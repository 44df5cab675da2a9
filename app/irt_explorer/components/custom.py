"""The components of our own. Each says what the stock one lacks."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import panel as pn
import param
from panel.custom import Child, Children, JSComponent
from panel.theme import Native

from irt_explorer.resources import asset, stylesheet

if TYPE_CHECKING:
    from irt_explorer.plots.description import Chart


def look(*sheets: str, classes: str = "") -> dict[str, Any]:
    """Return the parameters that give any component our styles, from the named files of `assets/web`."""
    sheet = stylesheet("base.css", *sheets)
    return {"stylesheets": [sheet], "css_classes": classes.split(), "margin": 0, "design": Native}


class Slider(JSComponent):
    """A slider with a typed value. A stock one sends every position, where this waits for the last answer."""

    value = param.Number(0)
    start = param.Number(0)
    end = param.Number(1)
    step = param.Number(0.01)
    label = param.String()
    symbol = param.String()
    help = param.String()
    percent = param.Boolean()
    typed = param.Boolean(doc="Whether the value can only be typed.")
    disabled = param.Boolean()

    _esm = asset("web", "slider.js")


class Text(JSComponent):
    """HTML that reports a click on any element with `data-value`, and keeps the focus when it is replaced."""

    html = param.String()
    clicked: Callable[[Any], object]

    _esm = asset("web", "text.js")


class Region(pn.Column):
    """A column with a role, a name or a line of help. Bokeh takes these, but Panel passes none on."""

    html_attributes = param.Dict({})

    @property
    def label(self) -> str:
        return self.html_attributes.get("aria-label", "")


class Fold(pn.Column):
    """A column of a heading and what folds away under it. A Card's heading does not say if it is open."""

    summary = ""
    open = False


class TabBar(JSComponent):
    """A row of tabs. Panel's have no roles, and panel-material-ui's hold a page up until 1.4 MB have run."""

    labels = param.List()
    active = param.Integer()

    _esm = asset("web", "tabs.js")


class Figure(JSComponent):
    """A Bokeh plot with its title, key and save buttons. Bokeh's own drag fails after a long press."""

    plot = Child()
    objects = Children(doc="Controls beside the title.")
    filename = param.String()
    label = param.String()
    heading = param.String()
    key = param.String()
    keyed = param.Boolean(doc="Whether the key is shown. A saved image always has it.")
    message = param.String()
    size = param.Number(30, doc="The plot's height, as a percentage of the window's.")
    pinned = param.Boolean()
    resets = param.Integer(doc="A change ends the zoom.")
    table = param.List(doc="A count and a CSV text. A change saves the text.")
    chart: "Chart | None" = None

    _esm = asset("web", "figure.js")


class Monitor(JSComponent):
    """Asks for a refresh after each thing that the visitor does, and sets `<body data-state>`."""

    status = param.Dict({"answered": 0, "pending": True, "background": False, "unsaved": False})
    served = param.Boolean(doc="False in a notebook.")

    _esm = asset("web", "monitor.js")


class Address(JSComponent):
    """The browser's address and connection. `pn.state.location` would add a history entry for each change."""

    place = param.Dict({"page": "", "title": "", "query": "", "step": ""})
    origin = param.String()
    session = param.String(doc="The session to return to after a dropped connection.")
    projector = param.Boolean()

    _esm = asset("web", "address.js")


class Memory(JSComponent):
    """Texts that the browser keeps between visits, for which Panel has nothing."""

    prefix = param.String(doc="Before each text's name, in the browser's storage.")
    found = param.Dict(None, doc="What the browser held when it first showed this.")
    kept = param.Dict(
        None, doc="What it is to hold. Only changes are written, so that two tabs can share it."
    )
    place = param.String(doc="A change scrolls the page around this component back to its top.")

    _esm = asset("web", "memory.js")

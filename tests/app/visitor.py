"""A visit without a browser. It reads and sets the very components that a browser would show."""

import asyncio
import html
import re
import time
from types import SimpleNamespace
from urllib.parse import urlencode

import panel as pn
import panel_material_ui as pmui
from bokeh.models import Plot

from irt_explorer.components.custom import Figure, Fold, Monitor, Region, Slider, Text
from irt_explorer.shell import Shell
from irt_explorer.ui.settings import written

_SECTIONS = {
    "main": "results",
    "sidebar": "settings",
    "guide": "guide",
    "notices": "notices",
    "status": "status",
}


def under(part):
    """A component and all those in it."""
    yield part
    for child in getattr(part, "objects", ()):
        yield from under(child)


class Visitor:
    """Opens the dashboard at a page's name, or shows a `Page` alone.

    Every method that acts returns when the page has settled, unless `wait=False`.
    """

    def __init__(self, page, options=None, **settings):
        self._runner = asyncio.Runner()
        if isinstance(page, str):
            query = urlencode({"page": page, **{name: written(value) for name, value in settings.items()}})
            self.shown = self.call(Shell, query, options)
        else:
            self.shown = page
        self.visit = self.shown.visit
        self.root = self.call(self.shown.__panel__)
        [self._monitor] = self.all(Monitor)
        self.refresh()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.call(self.visit.close)
        self._runner.close()

    def call(self, function, *args):
        """Call a function on the visit's event loop."""

        async def called():
            return function(*args)

        return self._runner.run(called())

    @property
    def page(self):
        return self.shown.page(self.shown.current) if isinstance(self.shown, Shell) else self.shown

    @property
    def state(self):
        return self.page.state

    @property
    def address(self):
        return self.shown.address

    def until(self, condition, seconds=300):
        async def waiting():
            deadline = time.monotonic() + seconds
            while not condition():
                assert time.monotonic() < deadline, "The page did not get there in time."
                await asyncio.sleep(0.002)

        self._runner.run(waiting())

    def wait(self, background=False):
        def settled():
            status = self._monitor.status
            busy = status["pending"] or (background and status["background"])
            return status["answered"] == self.visit.asked and not busy

        self.until(settled)

    def refresh(self, wait=True, dragging=False):
        """Ask as the browser does after each thing that the visitor does."""
        self.call(self.visit.answer, self.visit.asked + 1, dragging, 14)
        if wait:
            self.wait()

    def set(self, wait=True, **settings):
        """Set the state's parameters directly, whether or not their controls are in view."""
        for name, value in settings.items():
            self.call(setattr, self.state, name, value)
        self.refresh(wait)

    def follow(self, query):
        self.call(self.shown.follow, query)
        self.refresh()

    def all(self, kind=object, **wanted):
        """The components in view that are of this class and have these values."""
        found = (part for part in under(self.root) if isinstance(part, kind))
        return [one for one in found if all(getattr(one, k, None) == value for k, value in wanted.items())]

    def one(self, kind, **wanted):
        found = self.all(kind, **wanted)
        assert found, f"No {wanted} among {[getattr(one, 'label', one) for one in self.all(kind)]}"
        return found[0]

    def open(self, title):
        """Open a fold."""
        self.call(setattr, self.one(Fold, summary=title), "open", True)
        self.refresh()

    def press(self, label, wait=True):
        if f'data-value="{html.escape(label)}"' in self.html("status") + self.html("notices"):
            self.click(label, wait)
            return
        button = self.one((pn.widgets.Button, pn.widgets.Toggle), label=label, disabled=False)
        toggled = isinstance(button, pn.widgets.Toggle)
        self.call(
            setattr, button, *(("value", not button.value) if toggled else ("clicks", button.clicks + 1))
        )
        self.refresh(wait)

    def enter(self, label, value, wait=True):
        """Give a value to a slider, list, text box or segmented buttons, by its label."""
        widget = self.one((Slider, pn.widgets.Select, pn.widgets.TextInput, Region), label=label)
        if isinstance(widget, Region):
            widget = next(part for part in under(widget) if isinstance(part, pn.widgets.RadioBoxGroup))
        self.call(setattr, widget, "value", value if isinstance(widget, Slider) else written(value))
        self.refresh(wait)

    def click(self, value, wait=True):
        """Click the element with this `data-value` in a text."""
        [pane, *_] = [one for one in self.all(Text) if f'data-value="{html.escape(value)}"' in one.html]
        self.call(pane.clicked, SimpleNamespace(data=value))
        self.refresh(wait)

    def download(self, label):
        """Press a download button, on the page or in the Download dialog, and return the name and bytes."""
        if in_dialog := not self.all(pn.widgets.FileDownload, label=label):
            self.press("Download")
        button = self.one(pn.widgets.FileDownload, label=label)
        content = self._runner.run(button.callback()).getvalue()
        if in_dialog:
            self.visit.dialog = None
        self.refresh()
        return button.filename, content

    def upload(self, name, content):
        self.call(setattr, self.one(pn.widgets.FileDropper), "value", {name: content})
        self.refresh()

    def _section(self, section):
        if section == "dialog":
            roots = self.all(pmui.Dialog)
        else:
            roots = [part for part in self.all() if _SECTIONS[section] in part.css_classes]
        return [part for root in roots for part in under(root)]

    def html(self, section="main"):
        def shown(part):
            if isinstance(part, Figure):
                return f"{part.heading} {part.key * part.keyed} {html.escape(part.message)}"
            if isinstance(part, Region):
                return ""
            return part.html if isinstance(part, Text) else html.escape(getattr(part, "label", ""))

        return " ".join(map(shown, self._section(section)))

    def text(self, section="main"):
        """The words of "main", "sidebar", "guide", "notices", "status" or "dialog"."""
        return " ".join(html.unescape(re.sub("<[^>]+>", " ", self.html(section))).split())

    def chart(self, name):
        """The `Chart` that is drawn under this name."""
        return self.one(Figure, filename=name).chart

    def plot(self, name):
        """The Bokeh plot on which that chart is drawn."""
        return self.one(Figure, filename=name).plot.object.select_one({"type": Plot})

    def series(self, chart):
        return {one.key: one for one in self.chart(chart).series}

"""The Panel application: a template, and one component that carries a visit's messages both ways."""

import atexit
import json
from functools import cache
from typing import Any
from urllib.parse import urlencode

import numpy as np
import panel as pn
from panel.custom import JSComponent

from irt_explorer.chrome import DIALOGS
from irt_explorer.pages.listing import PAGES
from irt_explorer.resources import asset
from irt_explorer.visit import Options, Visit

STYLES = ("page.css", "controls.css", "results.css")
SCRIPTS = ("morph.js", "controls.js", "charts.js", "saving.js", "page.js")

_VISITS: set[Visit] = set()


def as_json(message: dict[str, Any]) -> str:
    return json.dumps(message, separators=(",", ":"), default=np.generic.item, allow_nan=False)


def _send_without_delay(document: Any) -> None:
    """Bokeh writes a message in three parts, and TCP would hold the later ones back for up to 40 ms."""
    for connection in document.session_context.session._subscribed_connections:
        connection._socket.set_nodelay(True)


class Bridge(JSComponent):
    """Messages are JSON text, which Bokeh passes on without looking inside."""

    _esm = "export function render({model, view}) { window.irtExplorer.connect(model, view.model.document) }"

    def __init__(self, query: str, options: Options) -> None:
        super().__init__(width=0, height=0, margin=0)
        self.visit = Visit(self._send_json, query, options)

    def _process_param_change(self, params: dict[str, Any]) -> dict[str, Any]:
        # It needs none of Panel's stylesheets. If a browser is so slow to connect that its session has to be
        # made again, their addresses point to the web.
        return {**super()._process_param_change(params), "stylesheets": []}

    def _send_json(self, message: dict[str, Any]) -> None:
        self._send_msg(as_json(message))

    def _handle_msg(self, data: str) -> None:
        message = json.loads(data)
        if message["number"] == 1:
            _send_without_delay(pn.state.curdoc)
        self.visit.receive(message)


def _end(visit: Visit) -> None:
    _VISITS.discard(visit)
    visit.close()


def _leave(visit: Visit) -> None:
    import pyarrow

    _end(visit)
    # The C library keeps freed memory for itself unless it is asked to give it back.
    pyarrow.system_memory_pool().release_unused()


@atexit.register
def end_visits() -> None:
    """Stop the visitors' work and remove their folders."""
    for visit in list(_VISITS):
        _end(visit)


@cache
def _read(*names: str) -> str:
    return "\n".join(asset("web", name).read_text(encoding="utf-8") for name in names)


def dashboard(options: Options | None = None) -> pn.Template:
    """Return the dashboard for the visitor who is arriving."""
    arguments = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    bridge = Bridge(urlencode(arguments), options or Options())
    _VISITS.add(bridge.visit)
    pn.state.on_session_destroyed(lambda _: _leave(bridge.visit))
    template = pn.Template(_read("page.html"))
    template.add_panel("bridge", bridge)
    template.add_variable("pages", PAGES)
    template.add_variable("dialogs", list(DIALOGS))
    template.add_variable("styles", _read(*STYLES, *sorted(p.name for p in asset("web").glob("page-*.css"))))
    template.add_variable("scripts", _read(*SCRIPTS))
    return template

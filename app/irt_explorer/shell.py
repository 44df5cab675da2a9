"""The dashboard: the pages under one navigation, with the browser's address as their link."""

import importlib
import sys
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, urlencode

import panel as pn
from markupsafe import Markup

from irt_explorer.components.custom import Address
from irt_explorer.components.frame import copyable, framed, panes, toggle, tools
from irt_explorer.components.layout import bound, html, region, switch
from irt_explorer.live.visit import ServerOptions, Visit, is_connected
from irt_explorer.pages.base import Page
from irt_explorer.pages.listing import PAGES, first_page
from irt_explorer.resources import stylesheet
from irt_explorer.ui.markup import Content, tag, text
from irt_explorer.ui.settings import written

HEAD_START = 150
"""The milliseconds in which a browser fetches its scripts. They would wait while the dashboard is built."""
_LOGO = Markup(
    '<svg viewBox="0 0 24 24" aria-hidden="true"><rect width="24" height="24" rx="6"/>'
    '<path d="M4 18c9 0 7-12 16-12"/></svg>'
)


class Shell(pn.viewable.Viewer):
    """One visitor's pages. Each is imported and built when it is first opened."""

    def __init__(self, query: str = "", options: ServerOptions | None = None) -> None:
        super().__init__()
        self.visit = Visit(options)
        self.visit.open = self.open
        self.current = first_page()
        self._pages: dict[str, Page] = {}
        self.follow(query)

    def page(self, name: str) -> Page:
        if name not in self._pages:
            entry = PAGES[name]
            kind = getattr(importlib.import_module(entry.module), entry.class_name)
            self._pages[name] = kind(self.visit, name)
        return self._pages[name]

    def open(self, name: str, settings: Mapping[str, Any] | None = None) -> Page:
        """Go to a page. With settings, it starts from its defaults, and those that it refuses are named."""
        self._go(name)
        page = self.page(name)
        if settings:
            self.visit.notices = page.start_from(settings)
        return page

    @property
    def address(self) -> str:
        return "?" + urlencode({"page": self.current, **self._linked(self.current)}, safe=",")

    def follow(self, query: str) -> None:
        """Go to an address."""
        visit, settings = self.visit, dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))
        name = settings.pop("page", first_page(visit.options.file is not None))
        if name not in PAGES:
            self._go(first_page())
            visit.notices = [f"There is no page “{name[:30]}”."]
        elif settings and settings != self._linked(name):
            visit.attempt(self.open, name, settings)
        else:
            self._go(name)  # To the page as it was left, with what its address does not hold.
        if visit.notices:
            visit.notices = [
                "Part of this link could not be used, and keeps its usual value.",
                *visit.notices[:5],
            ]

    def _go(self, name: str) -> None:
        self.visit.pins = self.visit.pins if name == self.current else None
        self.current, self.visit.dialog, self.visit.notices, self.visit.highlights = name, None, [], set()

    def _linked(self, name: str) -> dict[str, str]:
        settings = self._pages[name].linked() if name in self._pages else {}
        return {setting: written(value) for setting, value in settings.items()}

    def _imported(self) -> str | None:
        """Return the present page's name once its module is there, or None meanwhile."""
        module, runner = PAGES[self.current].module, self.visit.runner
        if module in sys.modules and not runner.result(f"import/{module}").pending:
            return self.current
        # In a worker, as other visitors' sliders would stand still meanwhile.
        loaded = runner.compute(f"import/{module}", importlib.import_module, (module,), "Opening", "slow")
        self.visit.notices = [loaded.error] if loaded.error else self.visit.notices
        return None

    def _navigation(self) -> Content:
        links = [
            tag("a", entry.title, href=f"?page={name}", aria_current=name == self.current and "page")
            for name, entry in PAGES.items()
        ]
        return tag(
            "div", tag("h1", _LOGO, "IRT Explorer"), tag("nav", links, aria_label="Pages"), class_="top"
        )

    def _place(self) -> dict[str, str]:
        step = self._pages[self.current].step if self.current in self._pages else ""
        return {"page": self.current, "title": PAGES[self.current].title, "query": self.address, "step": step}

    def __panel__(self) -> Any:
        context = pn.state.curdoc and pn.state.curdoc.session_context
        address, projector = Address(margin=0, session=context.id if context else ""), toggle("Projector")
        address.on_msg(lambda event: self.follow(str(event.data)))
        address.param.watch(lambda event: projector.param.update(value=event.new), "projector")
        projector.link(address, value="projector")

        def link(_: Page) -> Any:
            words = "This address holds the page, its settings and the seed, and nothing from your own files."
            return [text(words), html(copyable(address.origin + self.address, "link"))]

        def build(name: str | None) -> Any:
            return self.page(name).layout() if name else panes(None, text("Opening…", muted=True))

        large = region(projector, help="Large type, for a room.", classes="wide-only")
        shown = tools(self, lambda: self.page(self.current).shown(), large, Link=link)
        top = region(html(self._navigation, css="top.css"), shown, role="banner", classes="top")
        body = switch(self._imported, build, keep=True)
        body.css_classes = ["body"]
        return framed(self, top, body, bound(address, place=self._place))


def dashboard(options: ServerOptions | None = None) -> pn.Template:
    """Return the dashboard for the visitor who is arriving."""
    pn.extension("filedropper", "tabulator")
    arguments = {name: values[-1].decode(errors="replace") for name, values in pn.state.session_args.items()}
    template = pn.Template(stylesheet("page.html"), design=pn.theme.Native)
    template.add_panel("dashboard", holder := pn.Column(sizing_mode="stretch_width", design=pn.theme.Native))
    document = pn.state.curdoc
    assert document is not None

    def build() -> None:
        if not holder.objects:
            shell = Shell(urlencode(arguments), options)
            shell.visit.has_scripts, document.template_variables["visit"] = False, shell.visit
            holder.append(shell)

    # The browser first gets the empty page and its scripts, and runs those while the dashboard is built. One
    # that has connected by then must finish loading first, since Panel drops what changes in between.
    document.add_timeout_callback(lambda: None if is_connected(document) else build(), HEAD_START)
    pn.state.onload(build)
    return template

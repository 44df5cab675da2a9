"""Starting the real server and a real browser, and using a page as a person would: by roles and names."""

import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

PATIENCE = int(os.environ.get("BROWSER_PATIENCE", 240_000))
"""In milliseconds."""
SERVE = [
    sys.executable,
    "-c",
    "from irt_explorer.cli import main; main()",
    "serve",
    "--no-browser",
    "--port",
    "0",
]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        # No outside name resolves. Blocking through Playwright's routes would turn the browser's cache off.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=["--disable-quic", offline]
        )
        yield browser
        browser.close()


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    log: Path
    read: int = 0

    def new_errors(self):
        """What the server has logged since the last call, if there is a traceback in it."""
        text = self.log.read_text()
        new, self.read = text[self.read :], len(text)
        return [new] if "Traceback" in new else []


@contextmanager
def serving(*arguments, command=SERVE):
    """Run a command that prints its address on loopback, and stop it afterwards."""
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "log").open("w") as output:
        log = Path(output.name)
        environment = {**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": ""}
        process = subprocess.Popen(
            [*command, *map(str, arguments)], stdout=output, stderr=output, env=environment
        )
        try:
            deadline = time.monotonic() + PATIENCE / 1000
            while not (found := re.search(r"http://(127\.0\.0\.1|localhost):\d+/\w*", log.read_text())):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.01)
            yield Server(found[0], process, log)
        finally:
            process.terminate()
            try:
                process.wait(10)
            except subprocess.TimeoutExpired:
                process.kill()


_PLOT = """canvas => {
  const plotIn = (one) => (one.frame ? one : one.children_views().map(plotIn).find(Boolean))
  const view = plotIn([...Bokeh.index.all_views()].find((one) => one.el === canvas.firstElementChild))
  const plot = view.model
  return (%s)
}"""
TEXT = """element => {
  const words = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data
    if (!(node instanceof Element) || node.matches("style, select")) return ""
    const {display} = getComputedStyle(node)
    if (display === "none") return ""
    const inside = [...(node.shadowRoot ?? node).childNodes].map(words).join("")
    return display === "inline" ? inside : ` ${inside} `
  }
  return words(element).replace(/\\s+/g, " ").trim()
}"""
_SECTIONS = {
    "main": ("main", None),
    "sidebar": ("complementary", "Settings"),
    "guide": ("region", "Lesson"),
    "notices": ("region", "Notices"),
    "status": ("region", "Work in progress"),
    "dialog": ("dialog", None),
}


class Dashboard:
    """One visitor. Every method that acts returns when the result of the present settings is drawn."""

    def __init__(self, browser, url, size=(1366, 768), origin=None, **context):
        """`context` goes to Playwright: `color_scheme="dark"`, or `has_touch=True, is_mobile=True`."""
        self.problems = []
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce", **context
        )
        self.context.set_default_timeout(PATIENCE)
        outside = re.compile(rf"^(?!(http://{re.escape(urlsplit(origin or url).netloc)}/|blob:|data:|file:))")
        self.context.on(
            "request",
            lambda asked: outside.match(asked.url) and self.problems.append(f"Outside: {asked.url}"),
        )
        self.page = self.context.new_page()
        self.page.on("console", lambda entry: entry.type == "error" and self.problems.append(entry.text))
        self.page.on("pageerror", lambda error: self.problems.append(error.stack or str(error)))
        self.page.goto(url)

    def close(self):
        self.context.close()

    def wait(self, background=False):
        idle = " && document.body.dataset.background === 'idle'" if background else ""
        self.page.wait_for_function(f"document.body.dataset.state === 'current'{idle}")
        return self

    def find(self, role, name):
        """Find a control whose name is this, or this followed by a symbol. Folds open until it shows."""
        start = re.escape(name).replace("/", r"\/")
        exact = self.page.get_by_role(role, name=name, exact=True)
        longer = self.page.get_by_role(role, name=re.compile(f"^{start} "))
        closed = self.page.locator("details:not([open]) > summary").filter(visible=True)
        while not exact.count() and not longer.count() and closed.count():
            closed.first.click()
            self.wait()
        return longer if longer.count() and not exact.count() else exact

    def slide(self, label, value):
        """Move a slider. A percentage is given as it is shown."""
        self.find("slider", label).fill(f"{value:g}")
        return self.wait()

    def type(self, label, value):
        box = self.find("textbox" if isinstance(value, str) else "spinbutton", label)
        box.fill(str(value))
        box.press("Enter")
        return self.wait()

    def value(self, label):
        return float(self.find("spinbutton", label).input_value())

    def choose(self, label, option):
        """Choose from a list or from segmented buttons."""
        group = self.page.get_by_role("radiogroup", name=label, exact=True)
        if not group.count() and self.find("combobox", label).count():
            self.find("combobox", label).select_option(label=option)
        else:
            group.get_by_role("radio", name=option, exact=True).check()
        return self.wait()

    def check(self, label, on=True):
        self.find("checkbox", label).set_checked(on)
        return self.wait()

    def press(self, name):
        self.find("button", name).click()
        return self.wait()

    def tab(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        return self.wait()

    def go(self, title):
        self.page.get_by_role("navigation", name="Pages").get_by_role("link", name=title).click()
        return self.wait()

    def upload(self, label, path):
        """Begin an upload. It has no marker of its own, so wait for the text that follows from it."""
        self.find("group", label).locator("input[type=file]").set_input_files(path)
        return self

    def section(self, name):
        role, label = _SECTIONS[name]
        return self.page.get_by_role(role, name=label)

    def text(self, section="main"):
        """The words of "main", "sidebar", "guide", "notices", "status" or "dialog"."""
        return " ".join(one.evaluate(TEXT) for one in self.section(section).all())

    def plot(self, chart, expression, nth=0):
        """Evaluate JavaScript with a chart's Bokeh model as `plot`, its `view`, and its box as `canvas`."""
        return self.page.locator(f'[data-chart="{chart}"]').nth(nth).evaluate(_PLOT % expression)

    def series(self, chart, nth=0):
        """The data that Bokeh holds for a plot: {key: {column: values}}. Ghosts' keys begin with "pinned"."""
        return self.plot(
            chart,
            """Object.fromEntries(plot.renderers.map(({name, data_source: {data}}) =>
                 [name, Object.fromEntries(Object.entries(data).map(([key, all]) => [key, [...all]]))]))""",
            nth,
        )

    def point(self, chart, x, y):
        """Where in the window a plot has these coordinates."""
        return self.plot(
            chart,
            f"""canvas.scrollIntoView({{block: "nearest"}}),
                [canvas.getBoundingClientRect().left + view.frame.x_scale.compute({x}),
                 canvas.getBoundingClientRect().top + view.frame.y_scale.compute({y})]""",
        )

    def _dialog_code(self, title):
        text = self.press(title).section("dialog").locator("code").inner_text()
        self.close_dialog()
        return text

    def close_dialog(self):
        self.section("dialog").get_by_role("button", name="close").click()
        self.section("dialog").wait_for(state="detached")
        return self.wait()

    def link(self):
        return self._dialog_code("Link")

    def script(self):
        return self._dialog_code("Code")

    def download(self, name):
        """Press a button that saves a file, on the page or in the Download dialog, and return its path."""
        found = self.page.get_by_role("button", name=name, exact=True)
        if in_dialog := not found.count():
            self.press("Download")
        with self.page.expect_download() as started:
            found.click()
        path = Path(started.value.path())
        path = Path(shutil.copy(path, path.with_name(started.value.suggested_filename)))
        if in_dialog:
            self.close_dialog()
        return path

    def _audit(self):
        from axe_playwright_python.sync_playwright import Axe

        return [
            (f"{one['id']}: {node['html'][:200]}", node["failureSummary"])
            for one in Axe().run(self.page).response["violations"]
            if one["impact"] in ("serious", "critical")
            for node in one["nodes"]
        ]

    def violations(self):
        """What axe-core finds to be serious or critical, once the page is still.

        Text that is fading in or out has a low contrast, which differs from one audit to the next.
        """
        earlier, found = [], self._audit()
        while found and found != earlier:
            self.page.wait_for_timeout(500)
            earlier, found = found, self._audit()
        return [fault for fault, _measured in found]

    def screenshot(self, path, full=False):
        """With `full`, the whole length of the page."""
        if full:
            self.page.evaluate("document.documentElement.style.setProperty('--frame-height', 'auto')")
            self.page.evaluate("document.body.style.overflow = 'visible'")
        self.page.screenshot(path=path, full_page=full)

"""Starting the real server and a real browser, and using a page as a person would: by roles and names."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

PATIENCE = 90_000
SERVE = [
    sys.executable,
    "-c",
    "from irt_explorer.cli import main; main()",
    "serve",
    "--no-browser",
    "--port",
    "0",
]


def find_chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-quic"])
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


class Dashboard:
    """One visitor. Every method that acts returns when the result of the present settings is drawn."""

    def __init__(self, browser, url, size=(1366, 768)):
        self.problems = []
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, reduced_motion="reduce"
        )
        self.context.set_default_timeout(PATIENCE)
        outside = re.compile(rf"^(?!(http://{re.escape(urlsplit(url).netloc)}/|blob:|data:))")
        self.context.route(outside, self._block)
        self.page = self.context.new_page()
        self.page.on("console", lambda entry: entry.type == "error" and self.problems.append(entry.text))
        self.page.on("pageerror", lambda error: self.problems.append(error.stack or str(error)))
        self.page.goto(url)

    def _block(self, route):
        self.problems.append(f"Request to the outside: {route.request.url}")
        route.abort()

    def close(self):
        self.context.close()

    def wait(self, background=False):
        idle = " && document.body.dataset.background === 'idle'" if background else ""
        self.page.wait_for_function(f"document.body.dataset.state === 'current'{idle}")
        return self

    def find(self, role, name):
        """Find a control whose name is this, or this followed by a symbol, and open the folds around it."""
        named = {"exact": True, "include_hidden": True}
        found = self.page.get_by_role(role, name=name, **named)
        if not found.count():
            start = re.escape(name).replace("/", r"\/")
            found = found.or_(self.page.get_by_role(role, name=re.compile(f"^{start} "), include_hidden=True))
        found.evaluate("e => { for (let d = e; (d = d.parentNode.closest('details')); ) d.open = true }")
        return found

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
        group = self.page.get_by_role("radiogroup", name=label, exact=True, include_hidden=True)
        if group.count():
            self.find("radiogroup", label).get_by_role("radio", name=option, exact=True).check()
        else:
            self.find("combobox", label).select_option(label=option)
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
        self.page.get_by_label(label, exact=True).set_input_files(path)
        return self.wait()

    def text(self, section="main"):
        return self.page.locator(f"#{section}").inner_text()

    def series(self, chart):
        """The data that Bokeh holds for a plot: {key: {column: values}}."""
        return self.page.evaluate(
            """name => Object.fromEntries([...irtExplorer.charts.get(name).layers].map(([key, layer]) => {
                 const data = layer.source?.data ?? {location: [layer.renderer.location]}
                 return [key, Object.fromEntries(Object.entries(data).map(([c, values]) => [c, [...values]]))]
               }))""",
            chart,
        )

    def point(self, chart, x, y):
        """Where in the window a plot has these coordinates."""
        return self.page.evaluate(
            """([name, x, y]) => {
                 const {host, view} = irtExplorer.charts.get(name)
                 host.scrollIntoView({block: "nearest"})
                 const {left, top} = host.getBoundingClientRect()
                 return [left + view.frame.x_scale.compute(x), top + view.frame.y_scale.compute(y)]
               }""",
            [chart, x, y],
        )

    def _dialog_code(self, title):
        self.page.locator("#top").get_by_role("button", name=title).click()
        text = self.wait().page.locator("dialog code").inner_text()
        self.press("Close")
        return text

    def link(self):
        return self._dialog_code("Link")

    def script(self):
        return self._dialog_code("Code")

    def download(self, name):
        """Press a button that saves a file, on the page or in the Download dialog, and return its path."""
        in_dialog = not self.page.get_by_role("button", name=name, exact=True, include_hidden=True).count()
        if in_dialog:
            self.page.locator("#top").get_by_role("button", name="Download").click()
            self.wait()
        with self.page.expect_download() as started:
            self.find("button", name).click()
        path = Path(started.value.path())
        path = Path(shutil.copy(path, path.with_name(started.value.suggested_filename)))
        if in_dialog:
            self.press("Close")
        return path

    def violations(self):
        """What axe-core finds to be serious or critical."""
        from axe_playwright_python.sync_playwright import Axe

        found = Axe().run(self.page).response["violations"]
        return [
            f"{one['id']}: {node['html'][:200]}"
            for one in found
            if one["impact"] in ("serious", "critical")
            for node in one["nodes"]
        ]

    def screenshot(self, path, full=False):
        """With `full`, the whole length of the page, with plots as high as they are now."""
        if full:
            self.page.evaluate("""() => {
                for (const plot of document.querySelectorAll(".canvas")) {
                  plot.style.height = `${plot.offsetHeight}px`
                }
                document.documentElement.style.fontSize = getComputedStyle(document.documentElement).fontSize
                document.getElementById("app").style.height = "auto"
            }""")
        self.page.screenshot(path=path, full_page=full)

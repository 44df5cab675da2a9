"""A visit without a browser: the same messages, checked as the browser would get them."""

import asyncio
import base64
import html
import json
import re
import time
from urllib.parse import urlencode

from irt_explorer.shell import as_json
from irt_explorer.ui.settings import written
from irt_explorer.visit import Options, Visit


class Visitor:
    """Every method that acts returns when the page has settled, unless `wait=False`."""

    def __init__(self, page, options=None, **settings):
        self.messages = []
        self._runner = asyncio.Runner()
        query = urlencode({"page": page, **{name: written(value) for name, value in settings.items()}})
        self.visit = self.call(Visit, self._record, query, options or Options())
        self.send({"hello": None})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.call(self.visit.close)
        self._runner.close()

    def _record(self, message):
        self.messages.append(json.loads(as_json(message)))

    def call(self, function, *args):
        """Call a function on the visit's event loop."""

        async def called():
            return function(*args)

        return self._runner.run(called())

    @property
    def page(self):
        return self.visit.page(self.visit.current)

    @property
    def state(self):
        return self.page.state

    def until(self, condition, seconds=120):
        async def waiting():
            deadline = time.monotonic() + seconds
            while not condition():
                assert time.monotonic() < deadline, "The page did not get there in time."
                await asyncio.sleep(0.002)

        self._runner.run(waiting())

    def wait(self, background=False):
        def settled():
            last = self.messages[-1] if self.messages else {}
            answered = last.get("received") == self._number
            return answered and not last["pending"] and not (background and last["background"])

        self.until(settled)

    _number = 0

    def send(self, inputs, wait=True, dragging=False):
        self._number += 1
        self.call(
            self.visit.receive, {"number": self._number, "dragging": dragging, "inputs": [*inputs.items()]}
        )
        if wait:
            self.wait()

    def set(self, wait=True, **settings):
        """Set the state's parameters directly, whether or not their controls are in view."""
        for name, value in settings.items():
            self.call(setattr, self.state, name, value)
        self.send({}, wait)

    def press(self, name, value="", wait=True):
        """Press a button, or give a value to a `field`, by its name."""
        assert name in self.visit.frame.handlers, (
            f"There is no {name!r} among {list(self.visit.frame.handlers)}"
        )
        self.send({name: value}, wait)

    def download(self, name):
        """Press a download button, on the page or in the Download dialog, and return the name and bytes."""
        if name not in self.visit.frame.handlers:
            self.send({"dialog": "Download"})
        before = len(self.messages)
        self.press(name)
        [file] = [file for message in self.messages[before:] for file in message["files"]]
        self.send({"dialog": ""})
        return file["name"], base64.b64decode(file["content"])

    def upload(self, label, name, content):
        data = base64.b64encode(content).decode()
        self.press(label, {"name": name, "size": len(content), "offset": 0, "data": data})

    def html(self, section="main"):
        return self.visit.sections[section]

    def text(self, section="main"):
        """The words of "main", "sidebar", "guide", "notices", "status" or "dialog"."""
        return " ".join(html.unescape(re.sub("<[^>]+>", " ", self.html(section))).split())

    def series(self, chart):
        return {one.key: one for one in self.visit.frame.charts[chart].series}

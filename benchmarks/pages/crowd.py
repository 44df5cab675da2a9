"""A class on one laptop: many visitors at once against a server on loopback, which this module starts.

Thirty browsers would use up the cores that are being measured. So each visitor here speaks the browser's side
of the websocket protocol, with the same rule of one message under way at a time.

    python -m benchmarks.pages.crowd [VISITORS]
"""

import asyncio
import json
import re
import statistics
import sys
import time
from collections.abc import Iterator
from urllib.parse import parse_qsl

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

from benchmarks.targets import TARGETS
from irt_explorer.components.custom import Text
from irt_explorer.pages.missing.page import MissingResponses
from irt_explorer.server import GOING_AWAY
from tests.app.visitor import Visitor
from tests.browser.driver import serving

PAGE, SETTING = "missing", "correlation"
SLIDER = MissingResponses.State.param[SETTING].label
PATIENCE = 120
SILENCE = 3
"""After so many seconds without a message, a browser asks again."""
LOADING_SECONDS = 0.2
"""The least that a browser takes between the page and its websocket."""


def _models(value: object) -> Iterator[dict]:
    """Yield every model that a message defines."""
    if isinstance(value, dict) and "id" in value and "attributes" in value:
        yield value
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _models(part)


def _request(url: str) -> HTTPRequest:
    return HTTPRequest(url, connect_timeout=PATIENCE, request_timeout=PATIENCE)


def _map(**entries: object) -> dict:
    return {"type": "map", "entries": list(entries.items())}


def _event(name: str, **values: object) -> dict:
    event = {"type": "event", "name": name, "values": _map(**values)}
    return {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}


class Remote:
    """One visitor's connection."""

    def __init__(self) -> None:
        self.asked, self.dragging, self.status = 0, False, {}
        self.texts: dict[str, str] = {}
        """The HTML of each text on the page, by its model's ID."""

    async def open(
        self, url: str, seed: int, loading: float = LOADING_SECONDS, building: float = 0
    ) -> "Remote":
        """The browser takes so many seconds for `loading` its scripts, and for `building` what it pulls."""
        page = await AsyncHTTPClient().fetch(_request(f"{url}?page={PAGE}&seed={seed}"))
        token = re.search(r'"token":"([^"]+)"', page.body.decode())[1]
        await asyncio.sleep(loading)
        address = url.replace("http", "ws", 1) + "ws"
        self.socket = await websocket_connect(_request(address), subprotocols=["bokeh", token])
        self.socket.protocol.set_nodelay(True)
        await self._read()
        await self._write("PULL-DOC-REQ", {})
        self.monitor = self.slider = None
        await self._next()
        await asyncio.sleep(building)
        await self._write("PATCH-DOC", {"events": [_event("document_ready")]})
        while not self.monitor:
            await self._next()
        await self.send()
        await self.settle()
        return self

    async def _write(self, kind: str, content: dict) -> None:
        for part in ({"msgid": str(self.asked), "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def _read(self) -> dict:
        async with asyncio.timeout(PATIENCE):
            first = asyncio.ensure_future(self.socket.read_message())
            while self.asked and not (await asyncio.wait([first], timeout=SILENCE))[0]:
                await self._ask()
            header = json.loads(await first)
            _, content = [json.loads(await self.socket.read_message()) for _ in range(2)]
            for _ in range(2 * header.get("num_buffers", 0)):
                await self.socket.read_message()
        if header["msgtype"] == "ERROR":
            raise RuntimeError(content)
        return content

    async def _next(self) -> None:
        content = await self._read()
        for event in content.get("events", [content]):
            if event.get("attr") == "status":
                self.status = dict(event["new"]["entries"])
            elif event.get("attr") == "html":
                self.texts[event["model"]["id"]] = event["new"]
            elif event.get("kind") != "ColumnDataChanged":
                for model in _models(event):
                    self._note(model["id"], model["attributes"])

    def _note(self, model: str, attributes: dict) -> None:
        if attributes.get("class_name") == "Monitor":
            self.monitor = model
        elif attributes.get("label") == SLIDER:
            self.slider = model
        elif "html" in attributes:
            self.texts[model] = attributes["html"]

    async def send(self, value: float | None = None, dragging: bool = False) -> None:
        """Move the slider, and return when the server has answered, which it does with the exact curves."""
        self.dragging = dragging
        if value is not None:
            moved = {"kind": "ModelChanged", "model": {"id": self.slider}, "attr": "value"}
            await self._write("PATCH-DOC", {"events": [moved | {"new": round(float(value), 4)}]})
        await self._ask()
        asked = self.asked
        while self.status.get("answered", 0) < asked:
            await self._next()

    async def _ask(self) -> None:
        self.asked += 1
        request = _map(asked=self.asked, dragging=self.dragging, type_size=14)
        await self._write(
            "PATCH-DOC", {"events": [_event("data_event", model={"id": self.monitor}, data=request)]}
        )

    async def settle(self) -> None:
        while self.status["pending"]:
            await self._next()

    async def move(self, value: float) -> float:
        """Let go of the slider at a value, and return the seconds until all results are there."""
        began = time.perf_counter()
        await self.send(value)
        await self.settle()
        return time.perf_counter() - began


async def _drag(visitor: Remote, end: float, seconds: float, answers: list[float]) -> float:
    began = time.perf_counter()
    while (share := (time.perf_counter() - began) / seconds) < 1:
        sent = time.perf_counter()
        await visitor.send(0.8 + share * (end - 0.8), dragging=True)
        answers.append(time.perf_counter() - sent)
        await asyncio.sleep(1 / 60 - answers[-1])
    await visitor.move(end)
    return time.perf_counter() - (began + seconds)


async def _stroll(visitor: Remote, random: np.random.Generator, moves: int) -> list[float]:
    waits = []
    await asyncio.sleep(random.uniform(0, 10))
    for _ in range(moves):
        await asyncio.sleep(10 - waits[-1] if waits else 0)
        waits.append(await visitor.move(random.uniform(-0.9, 0.9)))
    return waits


async def _class(
    url: str, n_visitors: int, moves: int
) -> tuple[list[dict[str, object]], list[tuple[str, set[str]]]]:
    visitors = await asyncio.gather(*(Remote().open(url, seed) for seed in range(1, n_visitors + 1)))
    ends, answers = np.linspace(-0.5, 0.5, n_visitors), []
    finals = await asyncio.gather(
        *(_drag(one, end, 5, answers) for one, end in zip(visitors, ends, strict=True))
    )
    seen = [
        (f"page={PAGE}&seed={n}&{SETTING}={ends[n - 1]:.4f}", {*one.texts.values()})
        for n, one in enumerate(visitors, 1)
    ]
    waits = await asyncio.gather(
        *(_stroll(one, np.random.default_rng(n), moves) for n, one in enumerate(visitors))
    )
    for visitor in visitors:
        visitor.socket.close(GOING_AWAY)
    rows = [
        {
            "work": f"{n_visitors} drag at once: median answer during the drag",
            "seconds": statistics.median(answers),
        },
        {"work": f"{n_visitors} drag at once: longest wait after letting go", "seconds": max(finals)},
        {
            "work": f"{n_visitors} move every 10 s: 95th percentile wait",
            "seconds": float(np.percentile(waits, 95)),
        },
    ]
    return rows, seen


def _alone(query: str) -> set[str]:
    with Visitor(**dict(parse_qsl(query))) as visitor:
        return {one.html for one in visitor.all(Text) if one.html}


def class_load(n_visitors: int = 30, moves: int = 3) -> list[dict[str, object]]:
    """Each final view's sentences and tables are compared with those of a lone visitor in another process."""
    with serving() as server:
        rows, seen = asyncio.run(_class(server.url, n_visitors, moves))
        errors = len(server.new_errors())
    wrong = sum(not _alone(query) <= texts for query, texts in seen)
    return [{**row, "errors": errors, "wrong_results": wrong} for row in rows]


async def _visits(url: str, seeds: range) -> None:
    for seed in seeds:
        visitor = await Remote().open(url, seed)
        await visitor.move(0.3)
        visitor.socket.close(GOING_AWAY)
    await asyncio.sleep(12)  # The server takes a few seconds to drop a closed visit.


def memory_after_visits(n_visits: int = 200) -> list[dict[str, object]]:
    with serving() as server:
        resident = []
        for seeds in (range(10), range(10, n_visits)):
            asyncio.run(_visits(server.url, seeds))
            resident.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    first, last = resident
    return [
        {
            "work": f"Memory after {n_visits} visits, and after 10",
            "mb": last,
            "first_mb": first,
            "ratio": last / first,
        }
    ]


if __name__ == "__main__":
    for row, target in zip(class_load(*map(int, sys.argv[1:2])), (None, "let-go", "stroll"), strict=True):
        bound = f" (target: {TARGETS[target].wording})" if target else ""
        print(f"{row['work']}: {row['seconds']:.2f} s{bound}")
    print(f"{row['errors']} errors, {row['wrong_results']} wrong results")

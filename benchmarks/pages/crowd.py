"""A class on one laptop: many visitors at once against a server on loopback, which this module starts.

Thirty browsers would use up the cores that are being measured. So each visitor here speaks the browser's side
of the websocket protocol, with the same rule of one message under way at a time.
"""

import asyncio
import json
import re
import statistics
import time
from urllib.parse import parse_qsl

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from tests.app.visitor import Visitor
from tests.browser.driver import serving

PAGE, SETTING = "missing", "correlation"
PATIENCE = 120


class Remote:
    """One visitor's connection."""

    def __init__(self) -> None:
        self.number, self.main, self.last = 0, "", {}

    async def open(self, url: str, seed: int) -> "Remote":
        page = await AsyncHTTPClient().fetch(f"{url}?page={PAGE}&seed={seed}", request_timeout=PATIENCE)
        token = re.search(r'"token":"([^"]+)"', page.body.decode())[1]
        address = url.replace("http", "ws", 1) + "ws"
        self.socket = await websocket_connect(
            address, subprotocols=["bokeh", token], connect_timeout=PATIENCE
        )
        self.socket.protocol.set_nodelay(True)
        await self._read()
        await self._write("PULL-DOC-REQ", {})
        self.bridge = (await self._read())["doc"]["roots"][0]["id"]
        await self.send([["hello", None]])
        await self.settle()
        [self.key] = [key for key in self.last["values"] if key.endswith(f".{SETTING}")]
        return self

    async def _write(self, kind: str, content: dict) -> None:
        for part in ({"msgid": str(self.number), "msgtype": kind}, {}, content):
            await self.socket.write_message(json.dumps(part))

    async def _read(self) -> dict:
        async with asyncio.timeout(PATIENCE):
            header, _, content = [json.loads(await self.socket.read_message()) for _ in range(3)]
        if header["msgtype"] == "ERROR":
            raise RuntimeError(content)
        return content

    async def _next(self) -> None:
        for event in (await self._read()).get("events", ()):
            self.last = json.loads(dict(event["msg_data"]["values"]["entries"])["data"])
            self.main = self.last["sections"].get("main", self.main)

    async def send(self, inputs: list, dragging: bool = False) -> None:
        """Send inputs, and return when the server has answered them, which it does with the exact curves."""
        self.number += 1
        data = json.dumps({"number": self.number, "dragging": dragging, "inputs": inputs})
        values = {"type": "map", "entries": [["model", {"id": self.bridge}], ["data", data]]}
        event = {"type": "event", "name": "data_event", "values": values}
        await self._write(
            "PATCH-DOC", {"events": [{"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}]}
        )
        while self.last.get("received") != self.number:
            await self._next()

    async def settle(self) -> None:
        while self.last["pending"]:
            await self._next()

    async def move(self, value: float) -> float:
        """Let go of the slider at a value, and return the seconds until all results are there."""
        began = time.perf_counter()
        await self.send([[self.key, f"{value:.4f}"]])
        await self.settle()
        return time.perf_counter() - began


async def _drag(visitor: Remote, end: float, seconds: float, answers: list[float]) -> float:
    began = time.perf_counter()
    while (share := (time.perf_counter() - began) / seconds) < 1:
        sent = time.perf_counter()
        await visitor.send([[visitor.key, f"{0.8 + share * (end - 0.8):.4f}"]], dragging=True)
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
) -> tuple[list[dict[str, object]], list[tuple[str, str]]]:
    visitors = await asyncio.gather(*(Remote().open(url, seed) for seed in range(1, n_visitors + 1)))
    ends, answers = np.linspace(-0.5, 0.5, n_visitors), []
    finals = await asyncio.gather(
        *(_drag(one, end, 5, answers) for one, end in zip(visitors, ends, strict=True))
    )
    seen = [
        (f"page={PAGE}&seed={n}&{SETTING}={ends[n - 1]:.4f}", one.main) for n, one in enumerate(visitors, 1)
    ]
    waits = await asyncio.gather(
        *(_stroll(one, np.random.default_rng(n), moves) for n, one in enumerate(visitors))
    )
    for visitor in visitors:
        visitor.socket.close()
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


def _alone(query: str) -> str:
    with Visitor(**dict(parse_qsl(query))) as visitor:
        return visitor.html()


def class_load(n_visitors: int = 30, moves: int = 3) -> list[dict[str, object]]:
    """Each final view is compared with that of a lone visitor in another process."""
    with serving() as server:
        rows, seen = asyncio.run(_class(server.url, n_visitors, moves))
        errors = len(server.new_errors())
    wrong = sum(main != _alone(query) for query, main in seen)
    return [{**row, "errors": errors, "wrong_results": wrong} for row in rows]


async def _visits(url: str, seeds: range) -> None:
    for seed in seeds:
        visitor = await Remote().open(url, seed)
        await visitor.move(0.3)
        visitor.socket.close()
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

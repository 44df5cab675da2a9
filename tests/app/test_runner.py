"""The runner, scheduler and cache, with work that the test holds and releases."""

import asyncio
import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest

from irt_explorer.live import runner, scheduler, spare_cores
from irt_explorer.live.cache import CACHE, shared
from irt_explorer.live.runner import Runner
from irt_explorer.live.spare_cores import on_a_free_core
from irtcore.errors import Cancelled, DataError


@pytest.fixture(autouse=True)
def own_scheduler(monkeypatch):
    """No job ages into the slow lane unless a test says so, however busy the machine."""
    monkeypatch.setattr(runner, "SCHEDULER", scheduler.Scheduler())
    for module in (runner, scheduler):
        monkeypatch.setattr(module, "QUICK_SECONDS", 60)


class Work:
    def __init__(self):
        self.begun, self.gate = [], threading.Semaphore(0)

    def held(self, value):
        self.begun.append(value)
        assert self.gate.acquire(timeout=20)
        return value

    def free(self, value):
        self.begun.append(value)
        return value

    def endless(self, value, progress):
        self.begun.append(value)
        try:
            while True:
                progress(1)
                time.sleep(0.002)
        finally:
            self.begun.append("stopped")


class Client:
    """Renders again and again, as a visit does."""

    def __init__(self):
        self.runner, self.wanted, self.results = Runner(lambda _: None), {}, {}

    def want(self, name, function, *args, pace="quick"):
        self.wanted[name] = function, args, name, pace
        self.render()

    def render(self):
        self.results = {name: self.runner.compute(name, *wanted) for name, wanted in self.wanted.items()}
        self.runner.commit()


async def until(condition, *clients):
    async with asyncio.timeout(20):
        while True:
            for client in clients:
                client.render()
            if condition():
                return
            await asyncio.sleep(0.002)


def on_a_loop(test):
    def run(monkeypatch):
        asyncio.run(test(Work(), monkeypatch))

    return run


@on_a_loop
async def test_only_the_newest_request_runs_and_an_outdated_result_is_stale(work, _):
    client = Client()
    client.want("a", work.held, 0)
    await until(lambda: work.begun, client)
    for value in (1, 2, 3):
        client.want("a", work.held, value)
    work.gate.release()
    await until(lambda: client.results["a"].value == 0, client)
    assert client.results["a"].stale and client.results["a"].current is None
    work.gate.release()
    await until(lambda: client.results["a"].current == 3, client)
    assert work.begun == [0, 3]


@on_a_loop
async def test_equal_arguments_are_not_computed_again(work, _):
    client, frame = Client(), pd.DataFrame({"x": [1, 2]})
    for _ in range(2):
        client.want("a", work.free, (frame, {"models": ["a", "b"]}))
        await until(lambda: client.results["a"].current, client)
    assert len(work.begun) == 1
    client.want("a", work.free, (frame.copy(), {"models": ["a", "b"]}))
    await until(lambda: len(work.begun) == 2, client)


@on_a_loop
async def test_slow_work_lets_quick_work_pass_and_stops_when_outdated_or_unwanted(work, monkeypatch):
    for module in (runner, scheduler):
        monkeypatch.setattr(module, "QUICK_SECONDS", 0.02)
    client = Client()
    client.want("slow", work.endless, 1)
    client.want("fast", work.free, "fast")
    await until(lambda: client.results["fast"].current, client)
    client.want("slow", work.endless, 2)
    await until(lambda: 2 in work.begun, client)
    del client.wanted["slow"]
    await until(lambda: work.begun == [1, "fast", "stopped", 2, "stopped"], client)


@on_a_loop
async def test_visitors_take_turns(work, monkeypatch):
    monkeypatch.setitem(scheduler.ROOM, "quick", (1, 1))
    greedy, modest = Client(), Client()
    for number in range(5):
        greedy.want(str(number), work.held, number)
    modest.want("a", work.held, "modest")
    work.gate.release(6)
    await until(lambda: len(work.begun) == 6, greedy, modest)
    assert work.begun.index("modest") <= 2


@on_a_loop
async def test_background_work_is_bounded_per_visitor(work, _):
    greedy, modest = Client(), Client()
    for number in range(20):
        greedy.want(str(number), work.held, number, pace="background")
    modest.want("a", work.free, "modest", pace="background")
    await until(lambda: modest.results["a"].current and len(work.begun) >= 3, greedy, modest)
    assert set(work.begun) == {0, 1, "modest"}
    greedy.runner.forget()
    work.gate.release(2)


@on_a_loop
async def test_under_load_curves_follow_a_drag_and_fits_wait_for_its_end(work, monkeypatch):
    monkeypatch.setitem(scheduler.ROOM, "quick", (9, 1))
    crowd, client = [Client() for _ in range(scheduler.CROWD)], Client()
    for other in crowd:
        other.want("a", work.held, "other")
    client.runner.dragging = True
    client.want("fit", work.free, "fit")
    client.want("curve", work.free, "curve", pace="exact")
    await until(lambda: client.results["curve"].current, client)
    assert "fit" not in work.begun
    client.runner.dragging = False
    await until(lambda: client.results["fit"].current, client)
    work.gate.release(len(crowd))


@on_a_loop
async def test_cancelled_background_work_keeps_what_it_published(work, _):
    def study(progress, publish):
        publish("half")
        progress(1, 2)
        work.endless("study", progress)

    client = Client()
    client.runner.start("study", study, (), "Study", "background")
    await until(lambda: client.runner.result("study").value and work.begun, client)
    assert client.runner.result("study").fraction == 0.5
    client.runner.cancel("study")
    await until(lambda: "stopped" in work.begun, client)
    result = client.runner.result("study")
    assert (result.value, result.cancelled, result.pending) == ("half", True, False)


def test_the_librarys_errors_are_shown_and_others_are_logged(caplog):
    assert runner.explain(DataError("Too few items.")) == "Too few items."
    assert not caplog.records
    assert "secret" not in runner.explain(KeyError("secret"))
    assert "secret" in caplog.text


def test_identical_requests_are_computed_once_even_at_the_same_time():
    calls = []

    @shared
    def slow(seed, progress):
        calls.append(seed)
        time.sleep(0.05)
        return [seed]

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda seed: slow(seed, progress=object()), [1, 1, 1, 2, 2, 1]))
    assert results == [[1], [1], [1], [2], [2], [1]]
    assert sorted(calls) == [1, 2]


def test_the_cache_is_bounded_and_keeps_no_failure():
    calls = []

    @shared
    def large(key):
        calls.append(key)
        if not key:
            raise Cancelled
        return {"values": np.zeros(int(0.3 * CACHE.maxsize), np.uint8)}

    for key in (1, 2, 3, 1, 4, 1, 2):
        large(key)
    for _ in range(2):
        with pytest.raises(Cancelled):
            large(0)
    assert calls == [1, 2, 3, 4, 2, 0, 0]
    CACHE.clear()


def test_another_process_takes_brief_work_while_this_one_is_busy(monkeypatch):
    def while_busy(*work, **here):
        return on_a_free_core(lambda: on_a_free_core(*work, **here))

    monkeypatch.setitem(scheduler.ROOM, "quick", scheduler.ROOM["quick"])
    assert while_busy(os.getpid) == os.getpid()
    spare_cores.start("math", cores=1)
    process = psutil.Process(while_busy(os.getpid))
    assert process.ppid() == on_a_free_core(os.getpid) == os.getpid()
    assert while_busy(int, "ff", base=16) == 255  # It fails there, without the keyword.
    only_here = f"os.getpid() == {os.getpid()}"
    endless = f"exec('import os, irtcore.cancelling as c\\nwhile not {only_here}: c.checkpoint()') or 1"
    assert while_busy(eval, endless) == 1

    class Changing:
        def __reduce__(self):
            raise RuntimeError("dictionary changed size during iteration")

    assert while_busy(type, Changing()) is Changing
    assert while_busy(os.getpid) == process.pid
    process.kill()
    assert [while_busy(os.getpid) for _ in range(2)] == [os.getpid()] * 2

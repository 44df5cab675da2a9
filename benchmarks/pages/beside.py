"""The pages beside those of another checkout, in one browser and in turns.

git worktree add ../released 51cd996
python -m benchmarks.pages.beside ../released [--only ROW ...] [--rounds N]
"""

import argparse
import statistics
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Locator

from benchmarks.pages.redraw import move_times, pause_to_read
from tests.browser.driver import SERVE, Dashboard, chromium, serving

ROWS = {
    "missing": ("Slider of Missing responses", 0.8),
    "styles": ("Slider of Response styles", 1.15),
    "thresholds": ("Slider of Thresholds", 1.5),
    "study": ("Slider without and during a study, here", 1.5),
    "page": ("First page, from a running server", 1.5),
    "command": ("First page, from the command", 1.5),
}
"""Each row's title and target."""
SLIDERS = {
    "missing": ("page=missing", None, 0.78, 0.24),
    "styles": ("page=styles&preset=extreme&models=pcm,mnrm,mpcm", "Strength of the style", 0.98, 0.3),
    "thresholds": ("page=thresholds", "Location", -1.9, 1.9),
}
"""The link, which gives both sides the same data and models; the slider, if not the first; and its way."""
MOVES = 6

Measure = Callable[[int, int], list[float]]
"""Given a side and a round, it returns some times in seconds."""


def serve_command(checkout: Path) -> list[str]:
    return ["env", "-C", str(checkout), f"PYTHONPATH={checkout}:{checkout / 'app'}", *SERVE]


def _in_turns(measure: Measure, rounds: int) -> list[float]:
    """Return each side's median. The first round warms both up, and is left out."""
    times: list[list[float]] = [[], []]
    for turn in range(1 + rounds):
        for side in (0, 1):
            found = measure(side, turn)
            times[side] += found if turn else []
    return [statistics.median(side) for side in times]


def _shown(browser: Browser, url: str, began: float | None = None) -> list[float]:
    """Return the seconds until a browser with an empty cache shows the first page's results."""
    visitor = Dashboard(browser, "about:blank", origin=url)
    opened = time.perf_counter()
    visitor.page.goto(url)
    visitor.wait()
    seconds = time.perf_counter() - (began or opened)
    visitor.close()
    return [seconds]


def _from_the_command(browser: Browser, checkout: Path) -> list[float]:
    began = time.perf_counter()
    with serving(command=serve_command(checkout)) as server:
        return _shown(browser, server.url, began)


def _slider(visitor: Dashboard, label: str | None) -> Locator:
    slider = visitor.find("slider", label) if label else visitor.page.get_by_role("slider").first
    slider.evaluate("slider => slider.step = 'any'")
    return slider


def _positions(start: float, end: float, turns: int) -> list[list[float]]:
    return np.linspace(start, end, turns * MOVES).round(6).reshape(-1, MOVES).tolist()


def _sliders(browser: Browser, urls: list[str], row: str, rounds: int) -> list[float]:
    query, label, *way = SLIDERS[row]
    visitors = [Dashboard(browser, f"{url}?{query}").wait() for url in urls]
    sliders, values = [_slider(one, label) for one in visitors], _positions(*way, 1 + rounds)
    pause_to_read()
    medians = _in_turns(lambda side, turn: move_times(sliders[side], values[turn]), rounds)
    for visitor in visitors:
        assert not visitor.problems and not visitor.text("notices"), visitor.problems
        visitor.close()
    return medians


def _with_a_study(browser: Browser, url: str, rounds: int) -> list[float]:
    """One visitor runs the opening study with more replications, and meanwhile moves a slider."""
    visitor = Dashboard(browser, f"{url}?page=studies&replications=2500").wait()
    values = _positions(0.77, 0.23, 2 * (1 + rounds))

    def measure(side: int, turn: int) -> list[float]:
        if side or turn:
            visitor.go("Studies").press("Resume" if side else "Pause")
        visitor.go("Missing responses")
        pause_to_read()
        times = move_times(_slider(visitor, None), values[2 * turn + side])
        assert visitor.page.evaluate("document.body.dataset.background") == ("idle", "running")[side]
        return times

    medians = _in_turns(measure, rounds)
    visitor.close()
    return medians


def main(other: Path, rows: list[str], rounds: int) -> None:
    checkouts = [other.resolve(), Path(__file__).resolve().parents[2]]

    def medians(row: str) -> list[float]:
        if row == "command":
            return _in_turns(lambda side, _: _from_the_command(browser, checkouts[side]), rounds)
        if row == "page":
            return _in_turns(lambda side, _: _shown(browser, urls[side]), rounds)
        return (
            _sliders(browser, urls, row, rounds)
            if row in SLIDERS
            else _with_a_study(browser, urls[1], rounds)
        )

    print(f"{'Medians':40}{other.name[-9:]:>10}{'here':>10}{'ratio':>7}{'target':>8}")
    with chromium() as browser, ExitStack() as servers:
        urls = [servers.enter_context(serving(command=serve_command(one))).url for one in checkouts]
        for row in rows:
            (title, target), (first, second) = ROWS[row], medians(row)
            verdict = "met" if second <= target * first else "missed"
            figures = f"{1000 * first:7.0f} ms{1000 * second:7.0f} ms{second / first:7.2f}{target:8.2f}"
            print(f"{title:40}{figures} {verdict}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=list(ROWS), help="the rows to run")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    if not (arguments.checkout / "app").is_dir():
        parser.error(f"{arguments.checkout} is not a checkout of this project.")
    main(arguments.checkout, arguments.only, arguments.rounds)

"""The pages beside those of another checkout, in one browser and in turns.

git worktree add ../released 51cd996
python -m benchmarks.pages.beside ../released
"""

import statistics
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser

from benchmarks.pages.redraw import move_times
from tests.browser.driver import SERVE, Dashboard, chromium, serving

SLIDERS = {
    "Missing responses": ("missing", None, 1.15),
    "Response styles": ("styles", None, 1.15),
    "Thresholds": ("thresholds", "Location", 1.5),
}
"""Each page's name, its slider if not the first, and its target."""
FIRST_PAGE = 1.5
ROUNDS, MOVES = 5, 6


def _command(checkout: Path) -> list[str]:
    return ["env", "-C", str(checkout), f"PYTHONPATH={checkout}:{checkout / 'app'}", *SERVE]


def _print(work: str, times: list[list[float]], target: float) -> None:
    theirs, ours = (1000 * statistics.median(side) for side in times)
    verdict = "met" if ours <= target * theirs else "missed"
    print(f"{work:40}{theirs:7.0f} ms{ours:7.0f} ms{ours / theirs:7.2f}{target:8.2f} {verdict}", flush=True)


def _in_turns(measure: Callable[[int, int], list[float]]) -> list[list[float]]:
    """Return each side's times. The first round warms both up, and is left out."""
    times: list[list[float]] = [[], []]
    for turn in range(1 + ROUNDS):
        for side in (0, 1):
            found = measure(side, turn)
            times[side] += found if turn else []
    return times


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
    with serving(command=_command(checkout)) as server:
        return _shown(browser, server.url, began)


def _slider(browser: Browser, urls: list[str], page: str, label: str | None) -> list[list[float]]:
    visitors = [Dashboard(browser, f"{url}?page={page}").wait() for url in urls]
    first = visitors[0].page.get_by_role("slider").first
    ends = (-1.9, 1.9) if label else np.multiply((0.98, 0.3), float(first.input_value()))
    values = np.linspace(*ends, (1 + ROUNDS) * MOVES).round(6).reshape(-1, MOVES).tolist()
    sliders = [
        one.find("slider", label) if label else one.page.get_by_role("slider").first for one in visitors
    ]
    for slider in sliders:
        slider.evaluate("slider => slider.step = 'any'")
    times = _in_turns(lambda side, turn: move_times(sliders[side], values[turn]))
    for visitor in visitors:
        assert not visitor.problems, visitor.problems
        visitor.close()
    return times


def main(other: Path) -> None:
    checkouts = [other.resolve(), Path(__file__).resolve().parents[2]]
    print(f"{'Medians':40}{other.name[-9:]:>10}{'here':>10}{'ratio':>7}{'target':>8}")
    with chromium() as browser:
        with ExitStack() as servers:
            urls = [servers.enter_context(serving(command=_command(one))).url for one in checkouts]
            for title, (page, label, target) in SLIDERS.items():
                _print(f"Slider of {title}", _slider(browser, urls, page, label), target)
            visits = _in_turns(lambda side, _: _shown(browser, urls[side]))
            _print("First page, from a running server", visits, FIRST_PAGE)
        starts = _in_turns(lambda side, _: _from_the_command(browser, checkouts[side]))
        _print("First page, from the command", starts, FIRST_PAGE)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1], "app").is_dir():
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))

"""Every page, slider and tab in turn, and a file's way from the upload to the report."""

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.pages.redraw import move_times
from benchmarks.rows import Row
from irt_explorer.pages.listing import PAGES
from irt_explorer.pages.your_data.opening import DROP
from tests.browser.driver import Dashboard, chromium, serving

SIMULATIONS = ("missing", "thresholds", "styles")
MOVES = 2

_OPEN_TAB = """async (tab) => {
  const began = performance.now()
  tab.click()
  await new Promise((resolve) => new MutationObserver((_, observer) => {
    if (document.body.dataset.state === "current") resolve(observer.disconnect())
  }).observe(document.body, {attributes: true}))
  return (performance.now() - began) / 1000
}"""
_FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0]?.startTime"
_RANGE = "s => [s.getAttribute('aria-label'), ...[s.value, s.min, s.max, s.step].map(Number)]"


def _seconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def _sliders(page: Dashboard, title: str) -> Iterator[Row]:
    """Move each a step at a time toward its farther end, and then back to where it was."""
    for slider in page.page.locator("input[type=range]:enabled").element_handles():
        if not slider.evaluate("s => s.isConnected && s.matches(':enabled')"):
            continue
        label, start, low, high, step = slider.evaluate(_RANGE)
        direction = 1 if high - start >= start - low else -1
        values = (start + direction * step * np.arange(1, MOVES + 1)).round(9)
        times = move_times(slider, [*values[(low <= values) & (values <= high)].tolist(), start])
        yield Row(work=f"Slider: {label}", input=title, seconds=statistics.median(times[:-1]))


def _tabs(page: Dashboard, title: str) -> Iterator[Row]:
    for name in page.page.get_by_role("tab", selected=False).all_inner_texts():
        seconds = page.page.get_by_role("tab", name=name, exact=True).evaluate(_OPEN_TAB)
        yield Row(work=f"Tab: {name}", input=title, seconds=seconds)


def _file(page: Dashboard, path: Path, roles: dict[str, str]) -> Iterator[Row]:
    title = f"Your data, {path.name}"
    proposal = page.page.get_by_role("button", name="Accept the proposal")
    seconds = _seconds(lambda: (page.upload(DROP, path), proposal.wait_for(), page.wait()))
    yield Row(work="Upload to the proposed coding", input=title, seconds=seconds)
    page.press("Accept the proposal")
    for column, role in roles.items():
        page.choose(role, column)
    yield from _tabs(page, title)
    yield Row(work="Report", input=title, seconds=_seconds(lambda: page.download("Download the report")))


def tour(path: Path, roles: dict[str, str]) -> Iterator[Row]:
    """The server is running, but has not yet shown the page or tab that is timed."""
    with chromium() as browser, serving() as server:
        for name, entry in PAGES.items():
            page = Dashboard(browser, f"{server.url}?page={name}").wait()
            drawn = page.page.evaluate("performance.now()")
            painted = page.page.wait_for_function(_FIRST_PAINT).json_value()
            yield Row(work="First paint", input=entry.title, seconds=painted / 1000)
            yield Row(work="First results", input=entry.title, seconds=drawn / 1000)
            if name in SIMULATIONS:
                yield from _sliders(page, entry.title)
                yield from _tabs(page, entry.title)
            elif name == "data":
                yield from _file(page, path, roles)
            page.close()
        if errors := server.new_errors():
            raise RuntimeError(errors[0])

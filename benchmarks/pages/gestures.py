"""A click on a tile and a drag of the pass mark, beside a slider of the Thresholds page.

python -m benchmarks.pages.gestures
"""

import statistics

from benchmarks.pages.redraw import DRAWN, WARM_UP, slider_times
from tests.browser.driver import Dashboard, chromium, serving

_TIMED = """async (element, steps) => {
  const [times, root] = [[], element.getRootNode()] // A click replaces the sheet.
  for (const step of steps) {
    await new Promise((resolve) => setTimeout(resolve, 120 + 17 * Math.random()))
    const began = performance.now()
    ACT
    DRAWN
    times.push((performance.now() - began) / 1000)
  }
  return times
}""".replace("DRAWN", DRAWN)
_CLICK = _TIMED.replace("ACT", 'root.querySelector(".tiles").children[step].click()')
_MOVE = _TIMED.replace("ACT", 'element.dispatchEvent(new PointerEvent("pointermove", {clientX: step}))')
_ROUNDS = 3


def _tile_times(page: Dashboard, moves: int) -> list[float]:
    times: list[float] = page.page.locator(".sheet").evaluate(_CLICK, [*range(WARM_UP + moves)])
    page.press("Undo")
    return times[WARM_UP:]


def _mark_times(page: Dashboard, moves: int) -> list[float]:
    """Hold the line with the mouse, move it half a point at a time, and put it back."""
    start = page.point("class-points", 15, 1)
    places = [page.point("class-points", 14.5 - at / 2, 1)[0] for at in range(WARM_UP + moves)]
    page.page.mouse.move(*start, steps=2)
    page.page.mouse.down()
    times: list[float] = page.page.locator('[data-chart="class-points"]').evaluate(_MOVE, [*places, start[0]])
    page.page.mouse.up()
    page.wait()
    return times[WARM_UP:-1]


def beside_thresholds(moves: int = 10) -> list[dict[str, object]]:
    """Return the medians of rounds in which the three take turns."""
    tiles, marks, sliders = list[float](), list[float](), list[float]()
    with chromium() as browser, serving() as server:
        missing, thresholds = (
            Dashboard(browser, f"{server.url}?page={name}").wait() for name in ("missing", "thresholds")
        )
        for at in range(_ROUNDS):
            tiles += _tile_times(missing, moves)
            marks += _mark_times(missing, moves)
            sliders += slider_times(thresholds, "Location", -1.9 + at / 100, 1.9 - at / 100, moves)
    peer = {"peer": "A slider of the Thresholds page", "peer_seconds": statistics.median(sliders)}
    works = {"Click on a tile to the moved pins": tiles, "Drag of the pass mark to new verdicts": marks}
    return [{"work": work, "seconds": statistics.median(times), **peer} for work, times in works.items()]


if __name__ == "__main__":
    print(*beside_thresholds(), sep="\n")

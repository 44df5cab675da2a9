"""From a slider's event to the frame that shows its result, timed inside a real browser."""

import statistics
import sys
import time

import numpy as np
from playwright.sync_api import ElementHandle, Locator

from tests.browser.driver import Dashboard, chromium, serving

STOCK = [sys.executable, "-m", "benchmarks.pages.stock"]
WARM_UP = 3

DRAWN = """await new Promise((resolve) => new MutationObserver((_, observer) => {
      if (document.body.dataset.state === "current") resolve(observer.disconnect())
    }).observe(document.body, {attributes: true}))"""

_OURS = """async (slider, [values, dragged]) => {
  const times = []
  for (const value of values) {
    await new Promise((resolve) => setTimeout(resolve, 120 + 17 * Math.random()))
    for (let left = dragged; left > 0; left--) {
      slider.value = value - 0.0101 * left
      slider.dispatchEvent(new Event("input", {bubbles: true}))
      await new Promise((resolve) => setTimeout(resolve, 16))
    }
    const began = performance.now()
    slider.value = value
    slider.dispatchEvent(new Event("input", {bubbles: true}))
    DRAWN
    times.push(performance.now() - began)
  }
  return times
}""".replace("DRAWN", DRAWN)

_STOCK = """async (values) => {
  const models = [...Bokeh.documents[0].all_models]
  const slider = models.find((model) => model.type === "Slider")
  const sources = models.filter((model) => model.type === "ColumnDataSource")
  const times = []
  for (const value of values) {
    await new Promise((resolve) => setTimeout(resolve, 120 + 17 * Math.random()))
    const began = performance.now()
    const changed = ({properties}) => new Promise((resolve) => properties.data.change.connect(resolve))
    const updated = Promise.all(sources.map(changed))
    slider.value = value
    await updated
    await new Promise((resolve) => setTimeout(() => requestAnimationFrame(resolve)))
    times.push(performance.now() - began)
  }
  return times
}"""


def pause_to_read() -> None:
    """Wait as a visitor would before touching a new page. Meanwhile the server's other processes start."""
    time.sleep(4)


def move_times(slider: ElementHandle | Locator, values: list[float], dragged: int = 0) -> list[float]:
    """Return the seconds until all is redrawn at each value, after a drag over `dragged` other positions."""
    return [ms / 1000 for ms in slider.evaluate(_OURS, [values, dragged])]


def slider_times(page: Dashboard, label: str, low: float, high: float, moves: int = 25) -> list[float]:
    """Time moves to evenly spaced positions, none of which a visitor has seen before."""
    values = np.linspace(low, high, WARM_UP + moves).round(6).tolist()
    slider = page.find("slider", label)
    slider.evaluate("slider => slider.step = 'any'")
    return move_times(slider, values)[WARM_UP:]


def _row(work: str, times: list[float], **more: object) -> dict[str, object]:
    return {"work": work, "seconds": statistics.median(times), "slowest_seconds": max(times), **more}


def curves_redraw(moves: int = 25) -> list[dict[str, object]]:
    """The Thresholds page's location, which moves every curve of four plots, beside the stock baseline."""
    with chromium() as browser:
        with serving() as server:
            page = Dashboard(browser, f"{server.url}?page=thresholds").wait()
            ours = slider_times(page, "Location", -1.9, 1.9, moves)
            page.close()
        with serving("dynamic-maps", command=STOCK) as server:
            tab = Dashboard(browser, server.url).page
            tab.wait_for_function("window.Bokeh?.documents[0]?.is_idle")
            values = np.linspace(-1.9, 1.9, WARM_UP + moves).tolist()
            stock = statistics.median(tab.evaluate(_STOCK, values)[WARM_UP:]) / 1000
    peer = {"peer": "Three five-curve DynamicMaps on a Panel slider", "peer_seconds": stock}
    return [_row("Slider to redrawn curves", ours, **peer, ratio=stock / statistics.median(ours))]


def fits_redraw(moves: int = 25) -> list[dict[str, object]]:
    """The first slider of each simulation page, as it opens."""
    rows = []
    pages = {"missing": "Slider to five redrawn treatments", "styles": "Slider to redrawn rating models"}
    with chromium() as browser, serving() as server:
        for name, work in pages.items():
            page = Dashboard(browser, f"{server.url}?page={name}").wait()
            pause_to_read()
            slider = page.page.get_by_role("slider").first
            label, start = slider.get_attribute("aria-label"), float(slider.input_value())
            rows.append(_row(work, slider_times(page, label, 0.98 * start, 0.3 * start, moves), slider=label))
            if name == "missing":
                ends = np.linspace(0.2137, 0.7137, 9).tolist()
                rows.append(
                    _row("End of a fast drag to five redrawn treatments", move_times(slider, ends, 30))
                )
            page.close()
    return rows

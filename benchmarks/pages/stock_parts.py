"""What each stock component lacks where the dashboard has one of its own, shown in a real browser.

python -m benchmarks.pages.stock_parts
"""

import time
from collections.abc import Iterator

import panel as pn
from playwright.sync_api import Browser, Page

from benchmarks.pages.redraw import STOCK
from tests.browser.driver import chromium, serving

_IDLE = "window.Bokeh?.documents[0]?.is_idle"
_MODEL = "[...Bokeh.documents[0].all_models].find((one) => one.type.endsWith('%s'))"
_DRAG = f"""async () => {{
  for (let at = 1; at <= 60; at++) {{
    {_MODEL % "Slider"}.value = at
    await new Promise(requestAnimationFrame)
  }}
}}"""
_SPAN = f"""() => {{
  const span = Bokeh.index.find_one({_MODEL % "Span"})
  const {{left, top}} = span.plot_view.el.getBoundingClientRect()
  return [left + span.plot_view.frame.x_scale.compute(span.model.location), top + 80]
}}"""


def _dragged(page: Page, press: float) -> bool:
    x, y = page.evaluate(_SPAN)
    page.mouse.move(x, y)
    page.mouse.down()
    time.sleep(press)
    page.mouse.move(x + 40, y, steps=5)
    page.mouse.up()
    return page.evaluate(_SPAN)[0] > x + 20


def _opening(browser: Browser, url: str) -> float:
    page, began = browser.new_page(), time.perf_counter()
    page.goto(url)
    page.get_by_text("Second").wait_for()
    seconds = time.perf_counter() - began
    page.close()
    return seconds


def findings(browser: Browser, url: str) -> Iterator[tuple[str, str]]:
    page = browser.new_page()
    page.goto(url)
    page.wait_for_function(_IDLE)
    entries = page.evaluate("history.length")
    page.get_by_role("button", name="At 0").focus()
    page.evaluate(_DRAG)
    ended = time.perf_counter()
    page.get_by_role("button", name="At 60").wait_for()
    yield "Slider, Monitor", f"the last position is drawn {time.perf_counter() - ended:.2f} s after a drag"
    yield "Slider", f"sliders with the label as their name: {page.get_by_role('slider', name='Size').count()}"
    yield "Address", f"entries added to the history by one drag: {page.evaluate('history.length') - entries}"
    yield "Text", f"buttons that still have the focus after a redraw: {page.locator('button:focus').count()}"
    yield "Region", f"pn.Column takes HTML attributes: {'html_attributes' in pn.Column.param}"
    yield "Fold", f"elements that say whether a Card is open: {page.locator('[aria-expanded]').count()}"
    yield "TabBar", f"elements of pn.Tabs with the role of a tab: {page.get_by_role('tab').count()}"
    yield "Figure", f"a line follows a drag at once: {_dragged(page, 0)}; after 0.4 s: {_dragged(page, 0.4)}"
    missing = page.get_by_text("Notifications: None").count() == 1
    yield "Notices", f"an app whose author did not turn notifications on has none to send to: {missing}"
    plain, material = (
        min(_opening(browser, f"{url}?tabs={one}") for _ in range(3)) for one in ("pn", "pmui")
    )
    yield "Fold, TabBar", f"a page of tabs shows in {plain:.2f} s, and with Material's in {material:.2f} s"


if __name__ == "__main__":
    with chromium() as launched, serving("parts", command=STOCK) as server:
        for component, found in findings(launched, server.url):
            print(f"{component:16}{found}")

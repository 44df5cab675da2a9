"""Slow work, errors, edge marks and uploads, on a page made for the purpose."""

import hashlib
import sys
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE, serving

MUTED = "plot.renderers.filter((one) => one.muted).map((one) => one.name)"
STRONGEST_BLUE = """view.export("png").ctx.getImageData(0, 0, view.bbox.width, view.bbox.height).data
  .reduce((most, alpha, at, all) =>
    at % 4 === 3 && all[at - 1] - all[at - 3] > 120 ? Math.max(most, alpha) : most, 0)"""
"""The opacity of the line's most opaque pixel."""


@pytest.fixture(scope="module")
def server():
    with serving(command=[sys.executable, "-m", "tests.app.sandbox"]) as running:
        yield running


def test_slow_work_is_dimmed_holds_nothing_up_and_can_be_cancelled(dashboard):
    page, deadline = dashboard("sandbox"), time.monotonic() + PATIENCE / 1000
    assert page.plot("points", STRONGEST_BLUE) == 255
    page.find("checkbox", "Endless").check()
    page.find("slider", "Size").fill("3")
    page.page.get_by_text("Doubled: 6").wait_for()
    expect(page.page.locator("[data-stale]", has_text="Negated: -2")).to_have_css("opacity", "0.45")
    page.section("status").get_by_role("button", name="Cancel Slow work").wait_for()
    assert page.plot("points", MUTED) == ["Line Ignored"]
    while page.plot("points", STRONGEST_BLUE) > 128:
        assert time.monotonic() < deadline
    assert page.page.evaluate("document.body.dataset.state") == "pending"

    page.press("Cancel Slow work")
    assert "Negated" not in page.text()
    assert "Line Ignored" not in page.series("points")
    page.check("Endless", False)
    assert page.series("points")["Line Ignored"]["y"] == [0, 3]
    assert not page.text("status")
    assert not page.page.locator("[data-stale]").count()


def test_errors_edge_marks_clicks_and_controls(dashboard):
    page = dashboard("sandbox")
    assert "13 is <not> allowed." in page.slide("Size", 13).text()
    assert "Scatter Truth" not in page.series("points")

    beyond = page.slide("Size", 20).series("points")["Scatter Truth beyond"]
    assert beyond["x"] == [5] and 9.5 < beyond["y"][0] < 10
    page.page.mouse.click(*page.point("points", 5, beyond["y"][0]))
    assert "Point 1" in page.wait().text()

    page.find("textbox", "Words").press_sequentially("so")
    assert "Said so" in page.press("Say").text()
    assert "<7>" in page.press("Tile").text()

    assert page.value("Share") == 7
    page.type("Share", 29).check("Two-dimensional")
    assert "share=0.29&endless=false&models=ignore,between" in page.link()
    page.press("Reset").press("Reset them")
    assert page.value("Share") == 7 and not page.find("checkbox", "Two-dimensional").is_checked()


def test_every_glyph_is_drawn_and_saved(dashboard):
    page = dashboard("sandbox", tab="glyphs")
    assert page.series("glyphs")["VBar <b>A</b>"]["top"] == [1, 9]
    assert "$$B$$" in page.download("Save Glyphs as SVG").read_text()
    assert page.download("Save Glyphs as PNG").stat().st_size > 5000
    assert not page.violations()
    assert "Height" in page.tab("Static").download("Save Glyphs as SVG").read_text()
    page.page.go_back()
    expect(page.page.get_by_role("tab", selected=True)).to_have_text("Glyphs")


def test_uploads_arrive_whole_and_too_large_ones_are_refused(dashboard):
    page = dashboard("sandbox")
    page.upload("File", {"name": "<b>.csv", "mimeType": "text/csv", "buffer": bytes(7_000_000)})
    page.page.get_by_text("Maximum file size is 6 MB").first.wait_for()
    for size in (0, 5_000_001):
        content = np.random.default_rng(1).bytes(size)
        page.upload("File", {"name": "a.csv", "mimeType": "text/csv", "buffer": content})
        page.page.get_by_text(hashlib.sha1(content).hexdigest()).wait_for()
    assert not page.violations()
    page.press("Pin")  # Browsers ask only after the visitor has done something.
    with page.page.expect_event("dialog") as asked:
        page.page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()


def test_work_stops_when_the_tab_is_closed(dashboard, server):
    page = dashboard("sandbox")
    page.find("checkbox", "Endless").check()
    page.section("status").get_by_role("button", name="Cancel Slow work").wait_for()
    before = server.log.read_text().count("Stopped")
    page.page.close(run_before_unload=True)
    deadline = time.monotonic() + 60  # Far less than the minutes for which a dropped visit is kept.
    while server.log.read_text().count("Stopped") == before:
        assert time.monotonic() < deadline
        time.sleep(0.05)

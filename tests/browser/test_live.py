"""Slow work, errors, edge marks and uploads, on a page made for the purpose."""

import hashlib
import sys

import numpy as np
import pytest

from tests.browser.driver import serving

MUTED = "irtExplorer.charts.get('points').layers.get('{}').renderer.muted"


@pytest.fixture(scope="module")
def server():
    with serving(command=[sys.executable, "-m", "tests.app.sandbox"]) as running:
        yield running


def test_slow_work_is_dimmed_holds_nothing_up_and_can_be_cancelled(dashboard):
    page = dashboard("sandbox")
    page.find("checkbox", "Endless").check()
    page.find("slider", "Size").fill("3")
    page.page.get_by_text("Doubled: 6").wait_for()
    page.page.locator("[data-dimmed]", has_text="Negated: -2").wait_for()
    page.page.wait_for_function(MUTED.format("Line Ignored"))
    assert not page.page.evaluate(MUTED.format("Scatter Truth"))
    assert page.page.evaluate("document.body.dataset.state") == "pending"

    page.press("Cancel Slow work")
    assert "Negated" not in page.text()
    assert "Line Ignored" not in page.series("points")
    page.check("Endless", False)
    assert page.series("points")["Line Ignored"]["y"] == [0, 3]
    assert not page.text("status")
    assert not page.page.locator("[data-dimmed]").count()


def test_errors_edge_marks_clicks_and_controls(dashboard):
    page = dashboard("sandbox")
    assert "13 is <not> allowed." in page.slide("Size", 13).text()
    assert "Scatter Truth" not in page.series("points")

    beyond = page.slide("Size", 20).series("points")["Scatter Truth beyond"]
    assert beyond["x"] == [5] and 9.5 < beyond["y"][0] < 10
    page.page.mouse.click(*page.point("points", 5, beyond["y"][0]))
    assert "Point 1" in page.wait().text()

    assert page.value("Share") == 7
    page.type("Share", 29).check("Two-dimensional")
    assert "share=0.29&endless=false&models=ignore,between" in page.link()
    page.press("Reset")
    assert page.value("Share") == 7 and not page.find("checkbox", "Two-dimensional").is_checked()


def test_every_glyph_is_drawn_and_saved(dashboard):
    page = dashboard("sandbox", tab="glyphs")
    assert page.series("glyphs")["VBar <b>A</b>"]["top"] == [1, 9]
    assert "$$B$$" in page.download("Save Glyphs as SVG").read_text()
    assert page.download("Save Glyphs as PNG").stat().st_size > 5000
    assert not page.violations()


def test_uploads_arrive_whole_and_too_large_ones_are_refused(dashboard):
    page = dashboard("sandbox")
    for size in (0, 5_000_001):
        content = np.random.default_rng(1).bytes(size)
        page.upload("File", {"name": "a.csv", "mimeType": "text/csv", "buffer": content})
        assert hashlib.sha1(content).hexdigest() in page.text()
    page.upload("File", {"name": "<b>.csv", "mimeType": "text/csv", "buffer": bytes(7_000_000)})
    assert "<b>.csv has 7 MB, and the limit is 6 MB." in page.text()

import subprocess
import sys

import numpy as np
import pytest


def person_thresholds(page):
    return page.series("threshold-curves")["Scatter Person's threshold"]["x"]


def drag(page, chart, start, end):
    page.page.mouse.move(*page.point(chart, *start))
    page.page.mouse.down()
    page.page.wait_for_timeout(400)  # A long press.
    page.page.mouse.move(*page.point(chart, *end), steps=8)


def test_sliders_move_the_curves_and_both_views_of_the_shifts(dashboard):
    page = dashboard("thresholds")
    panes = page.page.locator(".results, .settings")
    overflow = panes.evaluate_all("all => all.map(part => part.scrollHeight - part.clientHeight)")
    assert overflow == [0, 0]
    assert page.page.get_by_role("slider").count() == 5

    page.slide("Acquiescence", 0.5).type("Slope", 1.37)
    assert page.value("Shift 3") == 0.5
    assert person_thresholds(page) == pytest.approx([-1.1, -0.7, 0.2, 1.1])
    curve = page.series("threshold-curves")["Line Threshold 3"]
    assert curve["y"] == pytest.approx(1 / (1 + np.exp(-1.37 * (np.array(curve["x"]) - 0.2))), abs=1e-6)

    page.slide("Shift 4", 2)
    assert page.value("Extreme responding") == 1.5
    page.choose("Categories", "4")
    assert page.find("slider", "Midpoint responding").is_disabled()
    assert len(person_thresholds(page)) == 3


def test_a_threshold_follows_the_mouse_before_it_is_released(dashboard):
    page = dashboard("thresholds", tab="weights", dragged="item")
    assert page.value("Threshold 4") == 2.1  # Opening its fold takes the mouse, so it comes first.
    drag(page, "threshold-curves", (1.2, 0.2), (3, 0.2))  # The line is at 1.1, five pixels away.
    assert page.wait().value("Threshold 4") == pytest.approx(4, abs=0.03)
    page.page.mouse.up()
    assert page.wait().value("Shift 4") == 1

    page.choose("Dragging a line moves the", "Person's shift")
    drag(page, "threshold-curves", (-1.1, 0.2), (-3.1, 0.2))
    page.page.mouse.up()
    assert page.wait().value("Shift 1") == pytest.approx(1, abs=0.03)
    assert page.value("Threshold 1") == -2.1
    assert page.series("threshold-curves")["VSpan Thresholds"]["x"][0] == pytest.approx(-3.1, abs=0.03)


def test_dragging_a_boundary_changes_that_persons_ticks_and_estimate(dashboard):
    page = dashboard("thresholds")
    ticks = page.page.get_by_role("table", name="Person B's ticks").get_by_role(
        "row", name="5 strongly agree"
    )
    assert ticks.inner_text().count("✓") == 1
    drag(page, "ruler-b", (3.1, 0.6), (0.9, 0.6))
    page.page.mouse.up()
    assert page.wait().value("B's shift 4") == pytest.approx(1.2, abs=0.03)
    assert ticks.inner_text().count("✓") > 4
    assert page.series("ruler-b")["Scatter Style-blind estimate"]["x"][0] > 2
    assert page.value("Extreme responding") == 1
    assert not page.violations()


def test_gallery_link_and_script(dashboard):
    page = dashboard("thresholds").slide("Midpoint responding", -1).tab("Gallery")
    page.choose("Model", "Random threshold").press("New respondents")
    assert "shift 4" in page.text()

    again = dashboard(url=page.link())
    assert again.text() == page.text()
    assert again.series("respondent-6")["Line Category 2"] == page.series("respondent-6")["Line Category 2"]

    printed = subprocess.run(
        [sys.executable, "-c", page.script()], capture_output=True, text=True, check=True
    )
    inferred = printed.stdout.splitlines()[1].split()[-1]
    assert f"puts A at {inferred} " in page.tab("Two people, one opinion").text()

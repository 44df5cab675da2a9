"""The Missing responses page in a real browser."""

import re
import subprocess
import sys

import pytest

import irtcore
from irt_explorer.pages.missing.state import TABS
from irtcore.models.catalogue import MAIN_TREATMENTS, TREATMENTS


def scoreboard(page):
    page.tab("Measures")
    rows = page.page.get_by_role("table", name="Scoreboard").locator("tbody tr").all_inner_texts()
    return [re.findall(r"-?\d+\.\d\d", row.replace("−", "-")) for row in rows]


def errors(page, model):
    return page.series("difficulty-errors")[f"Scatter {TREATMENTS[model].label}"]


def pins(page):
    return page.series("pupil-points")["Scatter Points"]["x"]


def test_the_first_screen_fits_the_window_and_follows_a_fast_drag(dashboard, server):
    page = dashboard(url=server.url)
    assert "Scoring blanks wrong costs the class" in page.text()
    assert page.page.get_by_role("slider").count() == 5
    for last in page.page.locator("figure").last, page.find("button", "Reset"):
        box = last.bounding_box()
        assert box["y"] + box["height"] <= 768
    for pane in page.page.locator(".results, .settings").all():
        assert pane.evaluate("pane => pane.scrollHeight <= pane.clientHeight")

    box = page.find("slider", "Able persons answer more").bounding_box()
    page.page.mouse.move(box["x"] + box["width"] * 0.88, box["y"] + 8)
    page.page.mouse.down()
    page.page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + 8, steps=30)
    page.page.mouse.up()
    correlation = page.wait().value("Able persons answer more")
    assert correlation < -0.3
    comparison = irtcore.compare(irtcore.MissingDesign(correlation=correlation).simulate(1))
    assert comparison.sentence in page.text()
    for model in MAIN_TREATMENTS:
        expected = comparison.items[model] - comparison.sample.items["difficulty"]
        assert errors(page, model)["y"] == pytest.approx(expected.tolist(), abs=1e-5)


def test_an_item_and_a_tile_are_clicked_a_pin_is_pointed_at_and_the_mark_is_dragged(dashboard):
    page = dashboard(n_items=8, n_persons=500)
    drawn, before = errors(page, "incorrect"), pins(page)
    page.page.mouse.click(*page.point("difficulty-errors", drawn["x"][1], drawn["y"][1]))
    assert page.wait().find("combobox", "Item in view").input_value() == "I02"
    assert errors(page.slide("Item's threshold", 2), "incorrect")["x"][1] == pytest.approx(drawn["x"][1] + 2)

    page.slide("Item's threshold", 0).press("I01: right").press("I01: wrong")
    assert pins(page)[1] < before[1] - 0.5
    page.page.mouse.move(*page.point("pupil-points", pins(page)[2], 2), steps=2)
    page.page.get_by_role("button", name="I01: blank, counts .5").wait_for()
    page.find("switch", "Uncover the blanks").click()
    assert "would have been right" in page.wait().text()

    page.page.mouse.move(*page.point("class-points", 4, 1), steps=2)
    page.page.mouse.down()
    page.page.mouse.move(*page.point("class-points", 6, 1), steps=4)
    page.page.mouse.up()
    assert page.wait().value("Pass mark") == 6
    assert not page.violations()


@pytest.mark.long
def test_every_treatment_can_be_switched_on_and_every_tab_is_drawn(dashboard):
    page = dashboard(n_persons=300, n_items=6, missing=0.2, not_reached=0.1, ability_gap=0.5, models="ignore")
    for tab in [label for name, label in TABS.items() if name != "sweep"]:
        assert not page.tab(tab).page.locator(".overlay:not(:empty), .note.error").count(), tab
    assert (
        page.choose("Show", "Three equivalent forms").page.get_by_role("img", name="Path diagram").count()
        == 3
    )

    page.tab("Overview")
    offered = [name for name in TREATMENTS if name != "complete"]
    for model in offered:
        page.find("checkbox", TREATMENTS[model].label).check()
    assert all(len(errors(page.wait(), model)["y"]) == 6 for model in offered)
    assert [len(row) for row in scoreboard(page)] == [11] * len(TREATMENTS)


def test_a_link_and_the_script_give_the_page_s_numbers(dashboard, tmp_path):
    page = dashboard(n_persons=500).choose("Preset", "Equal groups, unequal willingness")
    page.slide("Share missing", 37).slide("Item's threshold", -1).press("New sample")
    assert dashboard(url=page.link()).text() == page.text()

    script = tmp_path / "missing.py"
    script.write_text(page.script(), encoding="utf-8")
    printed = subprocess.run(
        [sys.executable, script], capture_output=True, encoding="utf-8", check=True
    ).stdout
    lines = [line.split()[1:] for line in printed.splitlines()]
    rows = scoreboard(page)
    assert len(rows) == 6 and all(row in lines for row in rows)


def test_an_impossible_link_opens_with_a_message(dashboard):
    page = dashboard(correlation=7, models="ignore,magic", n_items=5, item=9, missing=0.1, answers="<b>")
    for refused in (
        "from -1 to 1, not “7”",
        "“magic”",
        "Item in view cannot be “9”",
        "answers cannot be “<b>”",
    ):
        assert refused in page.text("notices")
    assert (page.value("Able persons answer more"), page.value("Share missing")) == (0.8, 10)
    assert len(scoreboard(page)) == 6

"""What every page gets from the frame, tried on the Thresholds page."""

import socket
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import psutil
import pytest
from PIL import Image

from irt_explorer.server import run
from irtcore import DataError
from tests.browser.driver import serving

CHART = "irtExplorer.charts.get('expected-score')"


def test_a_fast_drag_ends_on_the_last_position_and_leaves_no_history(dashboard):
    page = dashboard("thresholds")
    entries = page.page.evaluate("history.length")
    box = page.find("slider", "Trait").bounding_box()
    page.page.mouse.move(box["x"] + box["width"] * 0.75, box["y"] + 8)
    page.page.mouse.down()
    page.page.mouse.move(box["x"] - 20, box["y"] + 8, steps=40)
    page.page.mouse.up()
    assert page.wait().series("expected-score")["Scatter This person"]["x"] == [-3]
    page.page.wait_for_url(lambda url: "trait=-3&" in url)
    assert page.page.evaluate("history.length") == entries


def test_keyboard_typed_values_and_impossible_links(dashboard):
    page = dashboard("thresholds", slope=99, trait=-1, tab="<img src=x>")
    assert "Slope must be a number from 0.2 to 3, not “99”." in page.text("notices")
    assert "“<img src=x>”" in page.text("notices")
    assert (page.value("Slope"), page.value("Trait")) == (1, -1)

    page.find("slider", "Trait").press("ArrowRight")
    assert page.wait().value("Trait") == -0.95
    assert not page.text("notices")
    assert page.type("Trait", 77).value("Trait") == 3
    page.page.get_by_role("tab", name="Shifts and weights").press("ArrowRight")
    assert "Respondent 6" in page.wait().text()
    assert page.page.evaluate("document.activeElement.textContent") == "Gallery"


def test_zoom_pin_hover_and_projector(dashboard):
    page = dashboard("thresholds")
    mouse = page.page.mouse
    mouse.move(*page.point("expected-score", -2, 3.5))
    mouse.down()
    mouse.move(*page.point("expected-score", 3, 1), steps=4)
    mouse.up()
    before = page.series("expected-score")["Line This person"]["y"]
    page.press("Pin").slide("Extreme responding", -2)
    assert page.page.evaluate(f"{CHART}.plot.x_range.end") == pytest.approx(3, abs=0.1)
    assert page.page.evaluate(f"[...{CHART}.ghosts[1].data_source.data.y]") == before
    assert page.series("expected-score")["Line This person"]["y"] != before

    marked = page.series("expected-score")["Scatter This person"]
    mouse.move(*page.point("expected-score", marked["x"][0], marked["y"][0]), steps=2)
    page.page.get_by_text("Trait θ (logits): 1.50").first.wait_for()
    mouse.dblclick(*page.point("expected-score", 0, 3))
    page.page.wait_for_function(f"{CHART}.plot.x_range.end === 5")

    type_size = f"parseFloat({CHART}.plot.below[0].axis_label_text_font_size)"
    usual = page.page.evaluate(type_size)
    assert page.press("Projector").page.evaluate(type_size) > 1.25 * usual
    page.page.reload()
    assert page.wait().page.evaluate(type_size) > 1.25 * usual


def test_the_tabs_stay_under_the_pointer(dashboard):
    page = dashboard("styles", n_persons=200, items_per_trait=4, models="pcm")
    bar = page.page.get_by_role("tablist")
    tops = [page.tab(tab) and bar.bounding_box()["y"] for tab in ("Data", "Groups", "Model")]
    assert tops == pytest.approx([tops[0]] * 3, abs=1)


def test_a_plot_saves_as_images_and_data(dashboard):
    page = dashboard("thresholds")
    texts = [node.text for node in ElementTree.parse(page.download("Save Expected score as SVG")).iter()]
    assert {"Expected score", "Trait θ (logits)", "In grey: the item without shifts"} <= set(texts)
    pixels = np.asarray(Image.open(page.download("Save Expected score as PNG")).convert("RGB"))
    assert (pixels == (0x1F, 0x5F, 0xA8)).all(axis=-1).sum() > 2000

    saved = pd.read_csv(page.download("Save Expected score as CSV")).query("series == 'This person'")
    drawn = page.series("expected-score")["Line This person"]["y"]
    assert saved["Category"][:-1].tolist() == pytest.approx(drawn, abs=1e-6)
    assert pd.read_csv(page.download("All the curves"))["expected"].tolist() == pytest.approx(drawn, abs=1e-6)


def test_pages_keep_their_settings_and_back_returns(dashboard):
    page = dashboard("thresholds").slide("Trait", -2).go("Studies")
    assert page.page.title() == "Studies · IRT Explorer"
    page.page.go_back()
    page.page.wait_for_selector("body[data-page=thresholds]")
    assert page.wait().value("Trait") == -2
    assert page.go("Studies").go("Thresholds").series("expected-score")["Scatter This person"]["x"] == [-2]
    assert dashboard("thresholds").value("Trait") == 1.5


def test_both_spellings_of_loopback_work(dashboard, server):
    page = dashboard(url=server.url.replace("127.0.0.1", "localhost") + "?page=thresholds")
    assert "logits too high" in page.text()
    assert page.page.evaluate("Bokeh.documents[0].roots().flatMap(root => root.stylesheets ?? [])") == []


def test_the_server_listens_on_loopback_only_and_names_a_port_in_use(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    [listening] = [one.laddr for one in sockets if one.status == psutil.CONN_LISTEN]
    assert listening.ip == "127.0.0.1"
    with pytest.raises(DataError, match=f"Port {listening.port} is in use"):
        run(None, None, "127.0.0.1", listening.port, False, print)


def test_panel_serve_runs_the_app_folder(dashboard):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "panel", "serve", str(Path(__file__).parents[2] / "app")]
    with serving("--address", "127.0.0.1", "--port", port, command=command) as server:
        page = dashboard(url=f"{server.url}?page=thresholds")
        assert page.slide("Trait", 0).series("expected-score")["Scatter This person"]["y"] == [2]
        assert not server.new_errors()
    page.page.get_by_text("The connection to the server is lost").wait_for()

"""What every page gets from the frame, tried on the Thresholds page."""

import asyncio
import contextlib
import http.client
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import psutil
import pytest
from PIL import Image

from benchmarks.pages.crowd import Remote
from irt_explorer.server import GOING_AWAY, run
from irt_explorer.shell import HEAD_START
from irtcore import DataError
from tests.browser.driver import Dashboard, free_port, serving

_KEEP_SOCKETS = """window.sockets = []
window.WebSocket = class extends WebSocket { constructor(...all) { super(...all); sockets.push(this) } }"""


def panel_serve(path):
    port = free_port()
    return [sys.executable, "-m", "panel", "serve", str(path), "--address", "127.0.0.1", "--port", str(port)]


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


def test_neither_a_dropped_paint_nor_a_missing_answer_leaves_the_page_pending(dashboard):
    page = dashboard("thresholds")
    late_timer = """new Promise((resolve) => view.repainted.connect(function once() {
      view.repainted.disconnect(once)
      const now = Date.now
      queueMicrotask(() => {
        for (const time of [0, now() + 100]) (Date.now = () => time), view.request_repaint()
        resolve((Date.now = now) && null)
      })
    }) && view.request_repaint())"""
    page.plot("expected-score", late_timer)
    assert page.slide("Trait", -1).series("expected-score")["Scatter This person"]["x"] == [-1]

    lose_one_request = """() => {
      const {send} = WebSocket.prototype
      WebSocket.prototype.send = function (text) {
        if (text.includes("asked")) [text, WebSocket.prototype.send] = ['{"events": []}', send]
        send.call(this, text)
      }
    }"""
    page.page.evaluate(lose_one_request)
    assert page.slide("Trait", -2).series("expected-score")["Scatter This person"]["x"] == [-2]


def test_keyboard_typed_values_and_impossible_links(dashboard):
    page = dashboard("thresholds", slope=99, trait=-1, tab="<img src=x>")
    assert "Slope must be a number from 0.2 to 3, not “99”." in page.text("notices")
    assert "“<img src=x>”" in page.text("notices")
    assert (page.value("Slope"), page.value("Trait")) == (1, -1)

    page.find("slider", "Trait").press("ArrowRight")
    assert page.wait().value("Trait") == -0.95
    assert not page.text("notices")
    assert page.type("Trait", 77).value("Trait") == 3
    page.page.get_by_role("tab", selected=True).press("ArrowLeft")
    assert "Respondent 6" in page.wait().text()
    assert page.page.locator(":focus").last.inner_text() == "Gallery"


def test_zoom_pin_hover_and_projector(dashboard):
    page = dashboard("thresholds")
    mouse = page.page.mouse
    mouse.move(*page.point("expected-score", -2, 4.5))
    mouse.down()
    mouse.move(*page.point("expected-score", 3, 2), steps=4)
    mouse.up()
    before = page.series("expected-score")["Line This person"]["y"]
    page.press("Pin").slide("Extreme responding", -2)
    assert page.plot("expected-score", "plot.x_range.end") == pytest.approx(3, abs=0.1)
    assert page.series("expected-score")["pinned Line This person"]["y"] == before
    assert page.series("expected-score")["Line This person"]["y"] != before

    marked = page.series("expected-score")["Scatter This person"]
    mouse.move(*page.point("expected-score", marked["x"][0], marked["y"][0]), steps=2)
    page.page.get_by_text("Trait θ (logits): 1.50").first.wait_for()
    assert page.find("button", "Reset zoom").is_visible()
    assert page.press("Reset").plot("expected-score", "plot.x_range.end") == 5

    type_size = "expected-score", "parseFloat(plot.below[0].axis_label_text_font_size)"
    usual = page.plot(*type_size)
    assert page.press("Projector").plot(*type_size) > 1.25 * usual
    page.page.reload()
    assert page.wait().plot(*type_size) > 1.25 * usual


def test_the_tabs_stay_under_the_pointer(dashboard):
    page = dashboard("styles", n_persons=200, items_per_trait=4, models="pcm")
    bar = page.page.get_by_role("tablist")
    tops = [page.tab(tab) and bar.bounding_box()["y"] for tab in ("Data", "Groups", "Model")]
    assert tops == pytest.approx([tops[0]] * 3, abs=1)


def test_a_plot_saves_as_images_and_data(dashboard):
    page = dashboard("thresholds")
    texts = [node.text for node in ElementTree.parse(page.download("Save Expected answer as SVG")).iter()]
    assert {"Expected answer", "Trait θ (logits)", "Without the shifts", "This person"} <= set(texts)
    pixels = np.asarray(Image.open(page.download("Save Expected answer as PNG")).convert("RGB"))
    assert (pixels == (0x1F, 0x5F, 0xA8)).all(axis=-1).sum() > 2000

    saved = pd.read_csv(page.download("Save Expected answer as CSV")).query("series == 'This person'")
    drawn = page.series("expected-score")["Line This person"]["y"]
    assert saved["Answer"][:-1].tolist() == pytest.approx(drawn, abs=1e-6)
    assert pd.read_csv(page.download("All the curves"))["expected"].tolist() == pytest.approx(drawn, abs=1e-6)


def test_pages_keep_their_settings_and_back_returns(dashboard):
    page = dashboard("thresholds").slide("Trait", -2).go("Missing responses")
    assert page.page.title() == "Missing responses · IRT Explorer"
    page.page.go_back()
    page.page.wait_for_selector("body[data-page=thresholds]")
    assert page.wait().value("Trait") == -2
    assert page.go("Missing responses").go("Thresholds").series("expected-score")["Scatter This person"][
        "x"
    ] == [-2]
    assert dashboard("thresholds").value("Trait") == 1.5


def test_both_spellings_of_loopback_work(dashboard, server):
    page = dashboard(url=server.url.replace("127.0.0.1", "localhost") + "?page=thresholds")
    assert "too high" in page.text()


def test_the_server_listens_on_loopback_only_and_names_a_port_in_use(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    [listening] = [one.laddr for one in sockets if one.status == psutil.CONN_LISTEN]
    assert listening.ip == "127.0.0.1"
    with pytest.raises(DataError, match=f"Port {listening.port} is in use"):
        run(None, None, "127.0.0.1", listening.port, False, print)


def test_panel_serve_runs_the_app_folder(dashboard):
    with serving(command=panel_serve(Path(__file__).parents[2] / "app")) as server:
        page = dashboard(url=f"{server.url}?page=thresholds")
        assert page.slide("Trait", 0).series("expected-score")["Scatter This person"]["y"] == [3]
        assert not server.new_errors()
    page.page.get_by_text("The connection to the server is lost").wait_for()
    page.page.close()
    page.problems[:] = [problem for problem in page.problems if "ERR_CONNECTION_REFUSED" not in problem]


@pytest.mark.parametrize("path", ["/", "/ws", "/static/js/bokeh.min.js"])
def test_a_foreign_host_is_refused(server, path):
    def status(name):
        connection = http.client.HTTPConnection("127.0.0.1", port)
        upgrade = {"Upgrade": "websocket", "Connection": "Upgrade"} if path == "/ws" else {}
        connection.request("GET", path, headers={"Host": f"{name}:{port}", **upgrade})
        with contextlib.closing(connection):
            return connection.getresponse().status

    port = urlsplit(server.url).port
    assert [status(name) for name in ("other.example", "localhost.example", "127.0.0.1.example")] == [403] * 3
    assert status("localhost") == (426 if path == "/ws" else 200)  # The handshake names no version.


def test_a_dropped_connection_resumes_the_visit(browser, server):
    page = Dashboard(browser, "about:blank", origin=server.url)
    page.page.add_init_script(_KEEP_SOCKETS)
    page.page.goto(f"{server.url}?page=thresholds")
    page.wait().slide("Trait", -2).press("Pin")
    with page.page.expect_event("load"):
        page.page.evaluate("sockets[0].close()")
    drawn = page.wait().slide("Trait", 1).series("expected-score")
    assert (drawn["pinned Scatter This person"]["x"], drawn["Scatter This person"]["x"]) == ([-2], [1])
    assert "session" not in page.page.url and not page.problems
    page.close()


def test_only_a_page_with_a_file_dropper_loads_its_scripts(dashboard):
    page = dashboard("thresholds")
    frames_asked_for = """() => new Promise((resolve) => {
      let [count, ask] = [0, requestAnimationFrame]
      window.requestAnimationFrame = (callback) => ++count && ask(callback)
      setTimeout(() => resolve(count), 300)
    })"""
    assert not page.page.evaluate("Boolean(window.FilePond || window.Tabulator)")
    assert any(page.page.evaluate(frames_asked_for) == 0 for _ in range(20))
    page.go("Your data").page.locator("input[type=file]").first.wait_for(state="attached")
    assert page.page.evaluate("Boolean(window.FilePond && window.Tabulator)")


def test_a_browser_that_connects_at_once_and_is_slow_to_draw_gets_the_page(server):
    async def visit():
        visitor = await Remote().open(server.url, seed=1, loading=0, building=3 * HEAD_START / 1000)
        visitor.socket.close(GOING_AWAY)
        return " ".join(visitor.texts.values())

    with ThreadPoolExecutor() as thread:  # Playwright has this thread's event loop.
        assert "Pupil" in thread.submit(asyncio.run, visit()).result()


def test_a_first_connection_that_fails_says_so(browser, server):
    page = Dashboard(browser, "about:blank", origin=server.url)
    page.page.route_web_socket(re.compile("/ws"), lambda socket: socket.close())
    page.page.goto(f"{server.url}?page=thresholds")
    page.page.get_by_text("The page has not connected to its server").wait_for()
    assert page.find("link", "try again").is_visible()
    page.close()


def test_a_phone_has_the_text_first_a_drawer_and_scrolls_over_plots(dashboard):
    phone = {"has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    page = dashboard("thresholds", size=(390, 844), context=phone)
    sentence = page.page.get_by_text("Both have a trait of")
    top = sentence.bounding_box()["y"]
    assert top < 150 and not page.page.get_by_role("slider").count()
    assert not page.violations()
    x, y = page.point("expected-score", 3, 2)
    screen = page.context.new_cdp_session(page.page)
    for kind, up in (("touchStart", 0), ("touchMove", 60), ("touchMove", 120), ("touchMove", 180)):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - up}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    page.page.wait_for_timeout(300)
    assert sentence.bounding_box()["y"] < top - 100
    assert page.plot("expected-score", "plot.y_range.end") == 5
    assert "trait of −1.00" in page.press("Controls").slide("Trait", -1).text()


def test_two_pages_in_an_app_of_ones_own_keep_separate_states(dashboard, tmp_path):
    (script := tmp_path / "own.py").write_text(
        "import panel as pn\nfrom irt_explorer import Thresholds\n"
        "pages = pn.Row(Thresholds(), Thresholds(trait=1), sizing_mode='stretch_width')\n"
        "pn.Column('# My class', pages, sizing_mode='stretch_width').servable()\n"
    )
    with serving(command=panel_serve(script)) as server:
        page = dashboard(url=server.url, size=(1900, 900))
        page.page.get_by_role("slider", name="Trait").first.fill("-2")
        said = [
            one.split(". ")[0]
            for one in page.wait().page.get_by_text("Both have a trait of").all_inner_texts()
        ]
        assert said == ["Both have a trait of −2.00", "Both have a trait of 1.00"]
        assert not server.new_errors()
        page.page.close()

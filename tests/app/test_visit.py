import gc
import io
import threading
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from irt_explorer import server
from irt_explorer.pages.listing import PAGES
from irt_explorer.plots.palette import MODEL_STYLES, TRUTH
from irt_explorer.plots.plot import with_edge_marks
from irt_explorer.plots.series import points
from irt_explorer.ui.tables import frame_table, number
from irtcore import CATALOGUE, RATING_MODELS, TREATMENTS, DataError
from tests.app import sandbox
from tests.app.visitor import Visitor


@pytest.fixture(autouse=True)
def sandbox_page(monkeypatch):
    monkeypatch.setitem(PAGES, "sandbox", sandbox.ENTRY)


@pytest.mark.parametrize(
    "setting",
    [{"size": 21}, {"size": 1.5}, {"share": "nan"}, {"share": ""}, {"models": "ignore,x"}, {"name": "x"}],
)
def test_an_impossible_value_in_a_link_is_named_and_the_rest_is_used(setting):
    with Visitor("sandbox", endless=False, tab="plain", **setting) as visitor:
        assert (
            visitor.visit.address == "?page=sandbox&size=2&share=0.07&endless=false&models=ignore&tab=plain"
        )
        assert len(visitor.visit.notices) == 2
        assert "Doubled: 4" in visitor.text()


def test_a_message_holds_only_what_changed_and_hidden_tabs_compute_nothing():
    with Visitor("sandbox") as visitor:
        before = len(visitor.messages)
        visitor.press("State.size", "3")
        later = visitor.messages[before:]
        assert {name for message in later for name in message["sections"]} == {"main"}
        assert not any(message["charts"]["points"]["figure"] for message in later)
        series = [one for message in later for one in message["charts"]["points"]["series"].values()]
        assert [list(one["columns"]) for one in series] == [["y"], ["y"]]
        assert "sandbox/glyphs" not in visitor.visit.runner.tasks


def test_a_visitors_data_go_when_they_leave_without_the_cycle_collector():
    threads = set(threading.enumerate())
    gc.disable()
    try:
        with Visitor("sandbox") as visitor:
            visitor.page.uploaded = data = np.zeros(10)
            visitor.call(visitor.page.start, "kept", np.copy, data)
            visitor.send({})
            visitor.wait(background=True)
            references = [weakref.ref(data), weakref.ref(visitor.page.result("kept").value)]
            del data
        visitor.messages.clear()
        for worker in set(threading.enumerate()) - threads:
            worker.join(10)
        assert all(reference() is None for reference in references)
    finally:
        gc.enable()


def test_points_beyond_the_axes_are_marked_and_saved_as_they_are():
    drawn = points([5, 12, 5, -1, np.nan], [5, 5, np.inf, 5, 99], TRUTH)
    _, marks = with_edge_marks(sandbox.POINTS, drawn)
    assert marks.columns["x"].tolist() == [9.75, 5, 0.25]
    assert marks.columns["y"].tolist() == [5, 9.75, 5]
    assert np.degrees(marks.columns["angle"]).tolist() == [
        -90,
        0,
        90,
    ]  # A triangle points up, and turns left.
    with Visitor("sandbox", size=20) as visitor:
        saved = pd.read_csv(io.BytesIO(visitor.download("points CSV")[1]))
    assert saved.query("series == 'Truth'")["y"].tolist() == [1, 40]


def test_tables_keep_text_as_text():
    html = frame_table("<a>", pd.DataFrame({"<b>": ["<c>"], "n": [1200], "x": [-0.001]}, index=["<d>"]))
    assert all(f"&lt;{name}&gt;" in html and f"<{name}>" not in html for name in "abcd")
    assert ">1,200<" in html and ">0.00<" in html
    assert [number(x, sign=True) for x in (0.5, -0.5, np.nan, -np.inf)] == ["+0.50", "−0.50", "–", "−∞"]


def test_each_model_differs_from_the_others_of_its_kind_by_more_than_colour():
    assert set(MODEL_STYLES) == set(CATALOGUE)
    for family in (TREATMENTS, RATING_MODELS):
        assert len({MODEL_STYLES[name].color for name in family}) == len(family)
        assert len({(MODEL_STYLES[name].dash, MODEL_STYLES[name].marker) for name in family}) == len(family)


@pytest.mark.parametrize("address", ["0.0.0.0", "::", "", "192.0.2.7", "localhost.example"])
def test_a_file_is_never_served_beyond_loopback(address):
    with pytest.raises(DataError, match="everyone on the network"):
        server.check_exposure(Path("pupils.csv"), address)


def test_origins_are_the_machines_own_names():
    server.check_exposure(Path("pupils.csv"), "localhost")
    assert server.host_names("127.0.0.1") == ["127.0.0.1", "localhost"]
    assert server.host_names("192.0.2.7") == ["192.0.2.7"]
    assert {"127.0.0.1", "localhost"} < set(server.host_names("0.0.0.0"))

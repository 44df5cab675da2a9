import gc
import io
import pickle
import threading
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import panel as pn
import pytest

import irt_explorer
from irt_explorer import server
from irt_explorer.components.custom import Figure, Slider
from irt_explorer.live.cache import CACHE
from irt_explorer.pages.listing import PAGES
from irt_explorer.pages.simulation import work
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
        assert visitor.address == "?page=sandbox&size=2&share=0.07&endless=false&models=ignore&tab=plain"
        assert len(visitor.visit.notices) == 2
        assert "Doubled: 4" in visitor.text()


def test_a_change_sets_only_the_columns_that_differ_and_hidden_tabs_compute_nothing():
    with Visitor("sandbox") as visitor:
        plot = visitor.plot("points")
        before = [(one, dict(one.data_source.data)) for one in plot.renderers]
        visitor.enter("Size", 3)
        assert [one for one, _ in before] == plot.renderers
        changed = [
            [name for name in old if one.data_source.data[name] is not old[name]] for one, old in before
        ]
        assert changed == [["y"], ["y"]]
        assert "sandbox/glyphs" not in visitor.visit.runner.tasks


def test_folds_are_built_when_opened_and_a_highlight_opens_them():
    with Visitor("sandbox") as visitor:
        assert not visitor.all(Slider, label="Share")
        visitor.visit.highlights = {"share", "points"}
        visitor.refresh()
        marked = [part.known_as() for part in visitor.all() if "highlight" in part.css_classes]
        assert sorted(marked) == ["points", "share"]
        visitor.visit.highlights = set()
        visitor.enter("Share", 0.5)
        assert visitor.state.share == 0.5
        assert not any("highlight" in part.css_classes or "outline" in part.styles for part in visitor.all())


def test_a_page_can_show_one_plot_of_another():
    with Visitor("sandbox", tab="guest") as visitor:
        assert [one.filename for one in visitor.all(Figure)] == ["points", "expected-score"]
        visitor.enter("Trait", 0)
        assert visitor.series("expected-score")["Scatter This person"].columns["y"] == pytest.approx(3)


def test_nothing_is_discarded_before_the_answer():
    with Visitor("sandbox", size=5) as visitor:
        for answer, size in (("Keep my work", 5), ("Reset them", 2)):
            visitor.press("Reset")
            assert "Settings go." in visitor.text("dialog")
            visitor.press(answer)
            assert (visitor.state.size, visitor.text("dialog")) == (size, "")
        visitor.click("<7>")
        assert "<7>" in visitor.text()


def test_pinned_ghosts_outlast_another_tab_and_an_unticked_model():
    def ghosts():
        renderers = visitor.plot("item-curve").renderers
        return {one.name for one in renderers if one.name.startswith("pinned")}

    with Visitor("missing", models="ignore,incorrect", n_persons=200, n_items=6) as visitor:
        visitor.press("Pin")
        pinned = ghosts()
        visitor.set(tab="groups", models=["incorrect"])
        visitor.set(tab="summary")
        assert ghosts() == pinned and "pinned Line Ignored" in pinned
        visitor.press("Pin")
        assert not ghosts()


def test_pages_alone_take_settings_and_keep_separate_states():
    first, second = irt_explorer.Thresholds(trait=0), irt_explorer.Thresholds()
    assert isinstance(first, pn.viewable.Viewer) and second.state.trait == 1.5
    with pytest.raises(DataError, match="Trait must be a number from -3 to 3"):
        irt_explorer.Thresholds(trait=9)
    with Visitor(first) as visitor:
        visitor.call(setattr, first.state, "trait", -1.0)
        visitor.until(lambda: "Both have a trait of −1.00" in visitor.text())


def test_the_manuals_page_works():
    manual = (Path(__file__).parents[2] / "docs" / "dashboard.md").read_text(encoding="utf-8")
    source = manual.split("## Writing a page")[1].split("```python\n")[1].split("```")[0]
    assert len(source.splitlines()) <= 50
    exec(source, names := {})
    with Visitor(names["page"]) as visitor:
        low = visitor.series("recovery")["Scatter Ignored"].columns["y"]
        visitor.enter("Share missing", 0.6)
        assert (visitor.series("recovery")["Scatter Ignored"].columns["y"] != low).all()
        assert "RMSE" in visitor.text() and not visitor.text("notices")
        assert len(pd.read_csv(io.BytesIO(visitor.download("The items")[1]))) == len(low)


def test_a_visitors_data_go_when_they_leave_without_the_cycle_collector():
    threads = set(threading.enumerate())
    gc.disable()
    try:
        with Visitor("sandbox") as visitor:
            visitor.page.uploaded = data = np.zeros(10)
            visitor.call(visitor.page.start, "kept", np.copy, data)
            visitor.refresh()
            visitor.wait(background=True)
            references = [weakref.ref(data), weakref.ref(visitor.page.result("kept").value)]
            del data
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
        saved = visitor.chart("points").table()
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


def test_a_fit_that_comes_back_from_another_process_shows_the_same(monkeypatch):
    def far_away(function, request, **_):
        return pickle.loads(pickle.dumps(function(pickle.loads(pickle.dumps(request)))))

    texts = []
    for run in (work.on_a_free_core, far_away):
        CACHE.clear()
        monkeypatch.setattr(work, "on_a_free_core", run)
        with Visitor("missing", models="between", n_persons=200, n_items=6, tab="measures") as visitor:
            texts.append(visitor.text())
    assert texts[0] == texts[1] and "RMSE" in texts[0]

"""The Response styles page in a real browser."""

import contextlib
import io
import re
from urllib.parse import parse_qsl, urlsplit

import pandas as pd
import pytest

import irtcore
from irt_explorer.pages.styles.state import TABS
from irtcore.simulation.presets import OPENING_STYLE_PRESET, STYLE_PRESETS

HIGH = "Scatter High estimated trait"


def scoreboard(visitor):
    return visitor.page.get_by_role("table", name="Scoreboard").inner_text()


def test_the_first_screen_fits_and_follows_a_slider(dashboard):
    visitor = dashboard("styles")
    page = visitor.page
    assert page.get_by_role("slider").count() == 5
    for part in (page.locator("[data-chart=error-mpcm]"), visitor.find("button", "New sample")):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 768

    visitor.slide("Strength of the style", 2).choose("Third plot", "Scoring weights")
    sample = STYLE_PRESETS[OPENING_STYLE_PRESET].design.replace(style_sd=2).simulate(1)
    trait, styles = irtcore.fit(sample, "pcm").scores()["trait"], irtcore.fit(sample, "mpcm").scores()["ers"]
    high = styles[:500][trait[:500] > trait.median()]
    assert visitor.series("error-pcm")[HIGH]["x"] == pytest.approx(high.tolist(), abs=1e-5)
    saved = pd.read_csv(visitor.download("Save Scoring weights as CSV"))
    truth = saved.loc[saved["series"] == "Truth", "Weight at 1 SD (logits)"]
    assert truth.tolist()[:5] == pytest.approx([1.2, -0.8, -0.8, -0.8, 1.2])

    visitor.slide("Reversed items", 0).check("Category preference")
    assert page.get_by_role("status").filter(has_text="reverse").count() == 1


def test_a_link_and_the_script_give_the_same_numbers(dashboard):
    first = dashboard("styles", n_persons=200)
    first.choose("Preset", "Two latent classes").choose("Generating model", "Multidimensional partial credit")
    first.check("Constrained mixture", on=False).choose("Second style", "Acquiescence")
    first.type("Second style's strength", 0.63).choose("Style in view", "Acquiescence").press("New sample")

    settings = dict(parse_qsl(urlsplit(first.link()).query))
    second = dashboard(settings.pop("page"), **settings)
    assert second.text() == first.text()
    assert second.series("error-mpcm")[HIGH] == first.series("error-mpcm")[HIGH]

    second.tab("Measures")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(second.script(), {})
    numbers = [float(one) for one in re.findall(r"-?\d+\.\d+", printed.getvalue())]
    shown = re.findall(r"−?[\d,]*\d(?:\.\d+)?", scoreboard(second))
    assert len(shown) == 16
    for cell in shown:
        value = float(cell.replace("−", "-").replace(",", ""))
        assert any(abs(value - one) <= (0 if "." in cell else 0.5) for one in numbers), cell


def test_every_tab_is_drawn(dashboard):
    visitor = dashboard(
        "styles", n_persons=100, n_traits=2, items_per_trait=4, style_gap=1, models="pcm,mpcm"
    )
    plots = {
        "data": "trait-style",
        "curves": "thresholds-mpcm",
        "scores": "estimate-mpcm",
        "shifts": "shift-mpcm",
        "traits": "traits-mpcm",
        "groups": "group-gap",
        "fit": "criteria",
    }
    for tab, plot in plots.items():
        drawn = visitor.tab(TABS[tab]).series(plot)
        assert any(key.startswith("Scatter") and columns["x"] for key, columns in drawn.items())
    visitor.tab("Model").choose("Model explained", "Response tree")
    assert visitor.page.get_by_role("img", name="Path diagram: Response tree").is_visible()
    assert visitor.page.locator("math").count()


def test_an_axis_of_numbers_keeps_no_names_of_the_plot_before_it(dashboard):
    visitor = dashboard("styles", n_persons=100, models="pcm", focus="weights")
    visitor.choose("Third plot", "How far the estimates miss")
    labels = "view.axis_views.find((one) => one.model === plot.below[0]).compute_labels([0, 1]).items"
    assert visitor.plot("focus-accuracy", f"{labels}.map((one) => one.text)") == ["0", "1"]

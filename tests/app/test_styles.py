"""The Response styles page, without a browser."""

import io
import itertools
import re
import threading
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import panel as pn
import param
import pytest

import irtcore
from irt_explorer import ResponseStyles
from irt_explorer.components.custom import Figure, Slider
from irt_explorer.pages.styles import criteria
from irt_explorer.pages.styles.state import TABS, StylesState
from irt_explorer.ui.settings import setting_names, written
from irtcore.models.catalogue import RATING_MODELS
from irtcore.simulation.presets import OPENING_STYLE_PRESET, STYLE_PRESETS
from tests.app.visitor import Visitor

SMALL = {"n_persons": 100, "items_per_trait": 5}
QUICK_TABS = [tab for tab in TABS if tab != "sweep"]
TABS_OF_FITS = ("summary", "curves", "scores", "shifts", "fit", "measures")
FIRST_SLIDERS = ["style_sd", "style_correlation", "reversed_share", "style_gap", "location"]
HIGH = "Scatter High estimated trait"
SLIDERS = [name for name in setting_names(StylesState()) if isinstance(StylesState.param[name], param.Number)]


@pytest.fixture(autouse=True)
def nothing_is_logged(caplog):
    yield
    assert not [record.getMessage() for record in caplog.get_records("call") if record.exc_info]


def measures(visitor, model):
    return visitor.page.result(f"fit {model}").current.fitted.measures


def slopes(visitor, model):
    lines = [one.columns for key, one in visitor.series(f"error-{model}").items() if "Trend" in key]
    return [np.diff(one["y"])[0] / np.diff(one["x"])[0] for one in lines]


def assert_results_or_reasons(visitor):
    page, shown = visitor.page, visitor.text()
    assert not re.search(r"\b(nan|inf|None)\b|Fitting…|Computing…", shown), shown
    if page.problem:
        assert page.problem in shown
        return
    assert not visitor.text("notices")
    for model, outcome in page.outcomes.items() if page.state.tab in TABS_OF_FITS else ():
        if outcome.error:
            assert outcome.error in shown
        else:
            assert np.isfinite(measures(visitor, model)["ability_rmse"])
    if page.state.tab == "measures":
        assert page.sentence in shown and "…" not in shown
    for figure in visitor.all(Figure):
        assert figure.chart.message or len(figure.chart.table()), figure.filename


def test_the_first_screen_shows_the_librarys_numbers():
    sample = irtcore.StyleDesign(style_sd=1.5).simulate(3)
    fit, styles = irtcore.fit(sample, "pcm"), irtcore.fit(sample, "mpcm").scores()["ers"]
    trait = fit.scores()["trait"]
    error, high = trait - sample.persons["trait"], trait > trait.median()
    with Visitor("styles", style_sd=1.5, seed=3, focus="weights") as visitor:
        truth = visitor.series("focus-weights")["Line Truth"].columns["y"]
        assert truth == pytest.approx([0.9, -0.6, -0.6, -0.6, 0.9])
        for models in (["pcm", "mpcm"], ["pcm"]):  # The styles are estimated, ticked or not.
            visitor.set(models=models)
            drawn = visitor.series("error-pcm")[HIGH].columns
            assert drawn["x"] == pytest.approx(styles[high].to_numpy())
            assert drawn["y"] == pytest.approx(error[high].to_numpy())
        visitor.set(tab="measures")
        assert f"{fit.aic:,.0f} {fit.bic:,.0f}" in visitor.text()


def test_a_first_visit_opens_on_the_strong_style_and_a_link_starts_from_the_default():
    assert ResponseStyles().state.preset == OPENING_STYLE_PRESET
    assert ResponseStyles(style_sd=1.5).state.design == irtcore.StyleDesign(style_sd=1.5)
    with Visitor("styles") as visitor:
        top = visitor.chart("who-comes-top").table().set_index("series").iloc[:, 0]
        assert top["Partial credit"] > 0.85
        assert top["Multidimensional partial credit"] == pytest.approx(top["Truth"], abs=0.15)
        visitor.follow("?page=styles&tab=model&n_persons=100")
        assert visitor.state.design == irtcore.StyleDesign(n_persons=100)
        visitor.press("Reset", wait=False)
        assert visitor.state.design == STYLE_PRESETS[OPENING_STYLE_PRESET].design


def test_the_released_links_open_as_they_did():
    links = (Path(__file__).parents[1] / "released" / "links.txt").read_text().split()
    with Visitor("styles", **SMALL) as visitor:
        for link in (one for one in links if one.startswith("?page=styles")):
            visitor.follow(link)
            given = dict(parse_qsl(link.partition("&")[2]))
            assert {name: written(getattr(visitor.state, name)) for name in given} == given
            assert visitor.state.design == irtcore.StyleDesign(n_persons=int(given.get("n_persons", 500)))
            assert_results_or_reasons(visitor)


@pytest.mark.parametrize("name", STYLE_PRESETS)
def test_a_preset_gives_its_own_design_whatever_came_before(name):
    state = StylesState()
    state.param.update(style="mrs", style_2="ars", style_2_sd=2, n_categories=7, other_styles=True)
    state.threshold = 6
    state.preset = "acquiescence" if name == "two-classes" else "two-classes"
    state.preset = name
    assert state.design == STYLE_PRESETS[name].design
    assert state.options == STYLE_PRESETS[name].options
    assert not state.changes()
    assert list(state.param.item.names) == list(state.design.items.index)


def test_the_presets_show_what_they_promise():
    with Visitor("styles", preset="style-gap", models=["pcm", "mpcm"]) as visitor:
        gaps = visitor.series("focus-gap")
        assert gaps["Scatter Partial credit"].columns["x"] > 0.4
        assert abs(gaps["Scatter Multidimensional partial credit"].columns["x"]) < 0.15
        visitor.set(preset="inflated-correlation", models=["pcm", "mpcm"])
        assert visitor.series("focus-correlation")["Scatter Partial credit"].columns["x"] > 0.2
        assert abs(measures(visitor, "mpcm")["trait_correlation"]) < 0.1
        visitor.set(preset="acquiescence", models=["pcm"])
        assert min(slopes(visitor, "pcm")) > 0.2
        visitor.set(preset="acquiescence-balanced", models=["pcm"])
        assert np.abs(slopes(visitor, "pcm")).max() < 0.1


def test_dont_know_shows_the_recoded_blanks_and_what_they_invent():
    with Visitor("styles", preset="dont-know", models=["pcm", "mpcm"]) as visitor:
        sample = visitor.page.draw.sample
        blank = pd.Series((sample.responses.values < 0).mean(axis=1)).groupby(sample.responses.groups).mean()
        recoded = visitor.series("category-shares")["VBar Blanks, recoded"].columns
        assert recoded["top"] - recoded["bottom"] == pytest.approx(blank.to_numpy())
        weights = visitor.series("invented-weights")
        assert not weights["Line Truth"].columns["y"].any()
        found = irtcore.fit(sample, "mpcm", styles=["mrs"], omissions="midpoint").covariance.at["mrs", "mrs"]
        drawn = weights["Line Multidimensional partial credit"].columns["y"]
        assert found > 0.2
        assert drawn == pytest.approx(np.array([-0.2, -0.2, 0.8, -0.2, -0.2]) * found**0.5)
        assert visitor.series("focus-gap")["Scatter Partial credit"].columns["x"] < -0.2
        assert len(visitor.all(Slider, disabled=False)) == 5
        visitor.enter("Blanks are", "ignore")
        assert abs(visitor.series("focus-gap")["Scatter Partial credit"].columns["x"]) < 0.1
        assert "VBar Blanks, recoded" not in visitor.series("category-shares")
        visitor.set(n_persons=200, omissions="between")
        for tab in QUICK_TABS:
            visitor.set(tab=tab)
            assert_results_or_reasons(visitor)


def test_the_controls_say_what_is_generated():
    with Visitor("styles", **SMALL, style="ars", style_gap=1, models=["pcm"]) as visitor:
        for model, said in (
            ("mnrm", "The generating model's own"),
            ("pcm", "None"),
            ("mpcm", "Acquiescence"),
        ):
            visitor.set(model=model)
            shown = visitor.one(pn.widgets.Select, label="Style")
            assert shown.options[said] == shown.value
        visitor.open("Persons and groups")
        assert visitor.one(Slider, label="Groups").value == 2


def test_no_bar_is_cut_off():
    with Visitor("styles", **SMALL, style_sd=2.5, location=-2, reversed_share=0, models=["pcm"]) as visitor:
        drawn = visitor.chart("category-shares")
        assert 0.6 < max(one.columns["top"].max() for one in drawn.series) <= drawn.plot.y.high


def test_each_style_has_its_own_sliders():
    state = StylesState()
    state.param.update(style_3="ars", style_3_sd=0.5, style_correlation=0.3, style_3_gap=1, n_categories=6)
    assert state.design == irtcore.StyleDesign(
        n_categories=6, styles=["ers", "ars"], style_sd=(1, 0.5), style_correlation=(0.3, 0), style_gap=(0, 1)
    )
    assert state.options == {"styles": ["ers", "ars"]}
    assert list(state.param.shown.names) == ["Extreme responding", "Acquiescence"]
    state.param.update(shown=2, other_styles=True, fitted_styles=["dars"])
    assert state.options == {"styles": ["dars"]}
    state.model = "random-threshold"
    assert (state.design.style_sd, state.shown) == (1, 1)
    assert {"style", "style_3", "style_3_sd", "style_correlation"} <= state.idle


@pytest.mark.parametrize("model", RATING_MODELS)
def test_any_model_generates_and_is_fitted_on_every_tab(model):
    settings = {**SMALL, "n_categories": 3 if "threshold" in model or "preference" in model else 5}
    with Visitor("styles", model=model, models=["pcm", model], explained=model, **settings) as visitor:
        assert measures(visitor, model)["ability_correlation"] > 0.3
        for tab in QUICK_TABS:
            visitor.set(tab=tab)
            assert_results_or_reasons(visitor)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"models": ["pcm", "category-preference"], "reversed_share": 0}, "reverse"),
        (
            {"models": ["pcm", "mpcm"], "n_categories": 4, "other_styles": True, "fitted_styles": ["mrs"]},
            "midpoint",
        ),
        ({"models": ["pcm", "mpcm"], "other_styles": True, "fitted_styles": ["mrs", "ars", "dars"]}, "dars"),
    ],
)
def test_a_model_that_is_not_identified_gives_its_reason_in_place(settings, reason):
    refused = settings["models"][1]
    with Visitor("styles", **SMALL, **settings) as visitor:
        why = visitor.page.result(f"fit {refused}").error
        assert reason in why
        assert visitor.chart(f"error-{refused}").message == why
        assert measures(visitor, "pcm")["ability_correlation"] > 0.5
        for tab in QUICK_TABS:
            visitor.set(tab=tab)
            assert_results_or_reasons(visitor)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"style": "mrs", "n_categories": 4}, "midpoint"),
        ({"style_2": "ers"}, "chosen twice"),
        ({"n_traits": 3, "trait_correlation": -1}, "cannot all hold"),
        ({"other_styles": True, "fitted_styles": []}, "at least one"),
        ({"models": []}, "Choose a model"),
    ],
)
def test_impossible_settings_give_a_reason_and_keep_the_controls(settings, reason):
    with Visitor("styles", **settings) as visitor:
        for tab in TABS if visitor.page.problem else ["summary", "measures"]:
            visitor.set(tab=tab)
            assert reason in visitor.text()
        assert "Strength of the style" in visitor.text("sidebar")


def test_every_slider_gives_results_or_a_reason_at_both_ends():
    needs = {
        "style_2": {"style_2": "ars"},
        "style_3": {"style_3": "mrs"},
        "n_styles": {"model": "mnrm"},
        "n_classes": {"model": "mixture"},
        "class_share": {"model": "mixture"},
        "trait_correlation": {"n_traits": 2},
        "propensity": {"skipped": 0.2},
    }
    tabs = itertools.cycle(QUICK_TABS)
    small = {**SMALL, "models": ["pcm", "mpcm"]}
    with Visitor("styles", **small) as visitor:
        for name in SLIDERS:
            context = next((settings for start, settings in needs.items() if name.startswith(start)), {})
            for end in StylesState.param[name].bounds:
                visitor.call(visitor.page.start_from, {})
                visitor.set(**{**small, **context, name: end}, tab=next(tabs))
                assert name not in visitor.state.idle
                assert_results_or_reasons(visitor)


def test_every_corner_of_the_first_sliders_gives_results_or_a_reason():
    tabs = itertools.cycle(QUICK_TABS)
    with Visitor("styles", **SMALL, models=["pcm", "mpcm"]) as visitor:
        for corner in itertools.product(*(StylesState.param[name].bounds for name in FIRST_SLIDERS)):
            visitor.set(**dict(zip(FIRST_SLIDERS, corner, strict=True)), tab=next(tabs))
            assert_results_or_reasons(visitor)


def test_the_fits_do_not_wait_for_the_likelihood(monkeypatch):
    released, real = threading.Event(), criteria.criteria_of
    monkeypatch.setattr(criteria, "criteria_of", lambda fitted: released.wait(60) and real(fitted))
    released.set()
    with Visitor("styles", **SMALL, tab="fit") as visitor:
        page = visitor.page
        released.clear()
        visitor.set(style_sd=2, wait=False)
        visitor.until(
            lambda: (
                page.state.design.style_sd == 2
                and all(
                    one.current and one.current.fitted.sample.design.style_sd == 2
                    for one in page.outcomes.values()
                )
            )
        )
        visitor.refresh(wait=False)
        assert all(one.stale for one in criteria.criteria(page).values())
        assert all(one.stale for one in visitor.series("criteria").values() if one.glyph == "Scatter")
        released.set()
        visitor.wait()
        lowest = min(page.outcomes, key=lambda model: page.outcomes[model].current.fitted.fit.bic)
        assert visitor.series("criteria")[f"Scatter BIC, {RATING_MODELS[lowest].label}"].columns["x"] == 0


@pytest.mark.parametrize("tab", QUICK_TABS)
def test_the_script_prints_the_numbers_in_the_tables(tab, capsys):
    settings = {"n_traits": 2, "style_gap": 1, "models": ["pcm", "mpcm"], "score": "wml", "seed": 5}
    with Visitor("styles", **SMALL, **settings, focus="accuracy", tab=tab) as visitor:
        exec(visitor.page.script(), {})
        cells = re.findall(r'<td class="number">([−\d.,]+\.\d\d)<', visitor.html())
        visitor.set(tab="summary")
        sentence, names = visitor.page.sentence, ("who-comes-top", "focus-accuracy")
        rows = [visitor.chart(name).table() for name in names if tab == "summary"]
        trends = slopes(visitor, "pcm") if rows else []
    printed = capsys.readouterr().out
    numbers = {float(one) for one in re.findall(r"-?\d+\.\d+", printed)}
    assert sentence in printed
    assert cells or tab in ("summary", "data", "curves")
    if rows:
        assert all(f"{share:.0%}" in printed for share in rows[0].iloc[:, 1])
        assert {round(one, 2) for one in [*rows[1].iloc[:, 1], *trends]} <= numbers
    assert {float(cell.replace("−", "-").replace(",", "")) for cell in cells} <= numbers


def test_the_sample_downloads_with_its_truth():
    with Visitor("styles", **SMALL, seed=4) as visitor:
        files = {one.filename: visitor.download(one.label)[1] for one in visitor.page.downloads()}
    tables = {name: pd.read_csv(io.BytesIO(content)) for name, content in files.items()}
    sample = irtcore.StyleDesign(**SMALL).simulate(4)
    assert tables["sample.csv"]["true_ers"].to_numpy() == pytest.approx(sample.persons["ers"].to_numpy())
    assert tables["answers.csv"]["A05r"].tolist() == (sample.responses.values[:, 4] + 1).tolist()
    scores = irtcore.fit(sample, "mpcm").scores()["ers"].to_numpy()
    assert tables["scores.csv"]["mpcm_ers"].to_numpy() == pytest.approx(scores)


@pytest.mark.parametrize(
    ("model", "options"),
    [("mpcm", {"styles": ["ers", "ars"]}), ("mnrm", {}), ("pcm", {}), ("threshold-dispersion", {})],
)
def test_a_test_like_mine_is_adopted_and_stays_private(model, options):
    mine = irtcore.StyleDesign(
        n_persons=150, n_traits=2, items_per_trait=5, styles=["ers", "ars"], trait_gap=0.5
    )
    design = irtcore.design_like(irtcore.fit(mine.simulate(1), model, **options))
    with Visitor("styles", **SMALL) as visitor:
        visitor.call(visitor.page.adopt, design)
        visitor.set(models=["pcm", model])
        assert visitor.state.design == design
        assert visitor.page.draw.private
        assert set(visitor.page.linked()) == {"tab"}
        for tab in QUICK_TABS:
            visitor.set(tab=tab)
            assert_results_or_reasons(visitor)
        visitor.set(n_persons=200)
        assert visitor.state.design == design.replace(n_persons=200)
        visitor.set(style_sd=2)
        moved = visitor.state.design
        assert np.ravel(moved.style_sd).tolist() == [2, *np.ravel(design.style_sd)[1:]]
        assert moved.correlations == design.correlations
        visitor.press("Reset", wait=False)
        assert visitor.state.design == STYLE_PRESETS[OPENING_STYLE_PRESET].design

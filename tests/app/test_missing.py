"""The Missing responses page, without a browser."""

import contextlib
import html
import io
import itertools
import re
import threading
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import param
import pytest
from scipy.special import expit

import irtcore
from irt_explorer.components.custom import Figure, Slider
from irt_explorer.live.cache import CACHE
from irt_explorer.pages.missing.state import TABS, MissingState
from irt_explorer.pages.simulation import work
from irt_explorer.ui.settings import options_of, setting_names
from irtcore.comparing.overview import difficulty_errors
from irtcore.models.catalogue import MAIN_TREATMENTS, TREATMENTS
from irtcore.results.answer_sheet import answer_sheet, sheet_points, typical_person
from tests.app.visitor import Visitor

OFFERED = [name for name in TREATMENTS if name != "complete"]
SLIDERS = [
    name
    for name in setting_names(MissingState)
    if isinstance(MissingState.param[name], param.Number)
    and name not in ("seed", "pupil", "pass_mark", "pass_best")
]
SMALL = {"n_persons": 300, "n_items": 10}
LINKS = (Path(__file__).parents[1] / "released" / "links.txt").read_text().split()


@pytest.fixture(autouse=True)
def no_unexpected_errors(caplog):
    yield
    assert not [record.exc_info for record in caplog.get_records("call") if record.exc_info]


def measures(visitor, model):
    return visitor.page.result(f"fit {model}").current.fitted.measures


def fits(visitor):
    return [outcome.current.fitted for outcome in visitor.page.outcomes.values()]


def table_rows(visitor, name):
    """The numbers in each row of a table, as the page writes them."""
    [table] = [one.html for one in visitor.all() if "known_as" in vars(one) and one.known_as() == name]
    return [
        [cell.replace("−", "-") for cell in re.findall('<td class="number">(.*?)</td>', row)]
        for row in re.search("<tbody>(.*?)</tbody>", table)[1].split("</tr>")[:-1]
    ]


def pins(visitor):
    return visitor.series("pupil-points")["Scatter Points"].columns["x"]


def tiles(visitor):
    return dict(re.findall(r'aria-label="(I\d\d): (.*?)"', visitor.html()))


def words(visitor, chart):
    return list(visitor.series(chart)["Text "].columns["text"])


def printed_by(script):
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(script, {})
    return output.getvalue()


def test_it_opens_on_example_a_with_the_library_s_numbers():
    comparison = irtcore.compare(irtcore.MissingDesign().simulate(1))
    with Visitor("missing") as visitor:
        assert visitor.state.design == irtcore.MissingDesign()
        assert comparison.sentence in visitor.text()
        assert len(visitor.all(Slider)) == 5 and len(visitor.all(Figure)) == 4
        truth, errors = difficulty_errors(comparison)
        drawn = visitor.series("difficulty-errors")["Scatter Scored wrong (IAS)"].columns
        assert drawn["x"] == pytest.approx(truth) and drawn["y"] == pytest.approx(errors["incorrect"])
        person = typical_person(comparison.sample)
        assert pins(visitor) == pytest.approx(comparison.points.iloc[person, 1:])
        shares = [f"{share:.0%} misjudged" for share in comparison.decisions()["wrong_verdict"]]
        assert words(visitor, "class-points")[-6:] == shares
        visitor.set(tab="measures")
        shown = np.array(table_rows(visitor, "scoreboard"), float)
        assert shown == pytest.approx(comparison.recovery[list(visitor.page.headings())], abs=0.0051)


def test_a_click_on_a_tile_moves_the_pins_and_refits_nothing():
    with Visitor("missing", **SMALL) as visitor:
        before, sampled = fits(visitor), pins(visitor)
        assert tiles(visitor)["I01"] == "right"
        for kind, score in (("wrong", 0), ("blank", -1), ("right", 1)):
            visitor.click("0")
            assert tiles(visitor)["I01"] == kind
            sheet = answer_sheet(before[0].sample, visitor.page.seat.row.person, changes={0: score})
            assert pins(visitor) == pytest.approx(
                [sheet_points(one.fit, sheet)[0] for one in before[1:]], abs=0.01
            )
        visitor.click("0")
        assert (pins(visitor) < sampled - 0.1)[[0, 1, 3, 4]].all() and "answers=0" in visitor.address
        visitor.click("undo")
        assert pins(visitor) == pytest.approx(sampled) and fits(visitor) == before


def test_the_blanks_show_a_treatment_s_scores_or_the_hidden_answers():
    with Visitor("missing", **SMALL, answers="b") as visitor:
        visitor.call(visitor.series("pupil-points")["Scatter Points"].on_click, 2)
        visitor.refresh()
        assert tiles(visitor)["I01"] == "blank, counts .5" and "Partly correct (PCS) puts" in visitor.text()
        visitor.set(filled="ignore")
        assert "Ignored fills in nothing" in visitor.text()
        visitor.click("uncover")
        sample, person = visitor.page.draw.sample, visitor.page.seat.row.person
        hidden = {name: kind for name, kind in tiles(visitor).items() if kind.startswith("blank")}
        truth = dict(zip(sample.responses.items, sample.responses.complete[person], strict=True))
        assert hidden == {
            name: f"blank, would have been {'right' if truth[name] else 'wrong'}" for name in hidden
        }


def test_the_pupil_stays_while_the_first_sliders_move():
    with Visitor("missing", **SMALL, models="ignore") as visitor:
        person = visitor.page.seat.row.person
        visitor.set(correlation=-0.5, missing=0.1, parameter_correlation=0, item_shift=-2)
        assert f"Pupil {person + 1} " in visitor.text()
        visitor.click("another")
        assert f"Pupil {person + 1} " not in visitor.text()


def test_the_pass_mark_is_dragged_in_points_or_as_a_share():
    def drag(to):
        visitor.call(visitor.series("class-points")["Span Pass mark"].on_drag, to)
        visitor.refresh()

    with Visitor("missing", n_persons=200, n_items=10, models="incorrect") as visitor:
        before = fits(visitor)
        comparison = before[0].comparison.joined(before[1].comparison)
        assert visitor.state.pass_mark == 5
        drag(6.4)
        assert " ".join(comparison.findings_at(6.5)) in visitor.text()
        marked = visitor.chart("class-points").table().query("series == 'Wrong verdict'")
        shares = marked["Treatment"].value_counts()[["Complete data", "Scored wrong (IAS)"]] / 200
        assert shares.tolist() == pytest.approx(comparison.decisions(6.5)["wrong_verdict"])
        visitor.set(pass_rule="best")
        drag(7)
        assert visitor.state.pass_best == pytest.approx(np.mean(comparison.sample.points >= 7), abs=0.0051)
        wrong = comparison.decisions(best=visitor.state.pass_best)["wrong_verdict"]["incorrect"]
        assert words(visitor, "class-points")[-1] == f"{wrong:.0%} misjudged" and fits(visitor) == before
        visitor.set(pass_rule="points", pass_mark=10)
        visitor.set(n_items=5)
        assert visitor.state.pass_mark == 2.5 and not visitor.text("notices")


def test_the_table_shows_the_values_that_were_pinned_on_another_tab():
    with Visitor("missing", **SMALL, models="incorrect") as visitor:
        before = measures(visitor, "incorrect")["points_rmse"]
        visitor.press("Pin")
        visitor.set(tab="measures", missing=0.1)
        assert f"{measures(visitor, 'incorrect')['points_rmse']:.2f} ({before:.2f})" in visitor.text()


@pytest.mark.parametrize("link", [link for link in LINKS if link.startswith("?page=missing")])
def test_a_released_link_opens_with_its_settings(link):
    given = dict(parse_qsl(link[1:]))
    del given["page"]
    with Visitor("missing", **{"n_persons": 200, "n_items": 6, "models": "ignore"} | given) as visitor:
        assert not visitor.text("notices")
        assert given.items() <= dict(parse_qsl(visitor.address[1:])).items()
        assert not [one.message for one in visitor.all(Figure) if one.message]


def test_the_groups_slider_counts_the_groups_that_there_are():
    with Visitor("missing", preset="unequal-willingness", **SMALL, models="ignore") as visitor:
        visitor.open("Groups")
        assert visitor.one(Slider, label="Groups").value == 2
        visitor.enter("Groups", 1)
        assert (visitor.state.design.group_count, visitor.state.propensity_gap) == (1, 0)


def test_guessing_is_generated_and_fitted():
    with Visitor("missing", preset="guessing", n_items=12, models="ignore") as visitor:
        assert visitor.state.guessing == 0.25
        left_out, fitted = (
            measures(visitor, one)["difficulty_bias"] for one in ("Guessing left out", "ignore")
        )
        assert left_out < -2 * abs(fitted) - 0.2
        visitor.set(n_persons=300, guessing=0.1, fitted_guessing="known")
        assert fits(visitor)[-1].sample.items["guessing"].tolist() == [0.1] * 12
        assert fits(visitor)[-1].fit.items["guessing"].tolist() == pytest.approx([0.1] * 12)
        visitor.set(fitted_guessing="none")
        assert list(visitor.page.outcomes) == ["complete", "ignore"]


def test_example_c_stays_within_its_axes_and_has_four_dimensions():
    with Visitor("missing", preset="example-c", models="ignore") as visitor:
        assert not [key for one in visitor.all(Figure) for key in one.chart.layers if "beyond" in key]
        visitor.set(n_persons=200, models=[], tab="model", wait=False)
        assert re.findall('class="symbol">(.*?)<', visitor.html()) == ["ξ₁", "ξ₂", "θ₁", "θ₂"]


def test_the_defaults_are_those_of_the_first_preset():
    state = MissingState()
    opening = state.param.values()
    for preset in [*options_of(state.param.preset), "example-a"]:
        state.preset = preset
        assert state.design == state.PRESETS[preset].design
        assert state.options == state.PRESETS[preset].options
        assert set(state.models) == set(state.PRESETS[preset].models)
    assert state.param.values() == opening


def test_the_presets_make_their_points():
    with Visitor("missing", preset="wrong-skipped") as visitor:
        assert abs(measures(visitor, "incorrect")["difficulty_bias"]) < 0.06
        assert measures(visitor, "between")["difficulty_bias"] < -0.3
        visitor.set(preset="unequal-willingness", tab="groups")
        assert "between equal groups" in visitor.page.sentence
        wrong, modelled = (
            visitor.page.result(f"groups {m}").current.measures for m in ("incorrect", "between")
        )
        assert wrong["gap"] < -4 * wrong["gap_se"]
        assert abs(modelled["gap"]) < 2 * modelled["gap_se"]
        visitor.set(tab="summary")
        drawn = visitor.series("group-difference")["Scatter Scored wrong (IAS)"].columns
        assert drawn["x"] == pytest.approx([wrong["gap"]])
        visitor.set(preset="mar-z")
        assert visitor.chart("response-matrix").plot.title == "33% of the cells are empty by design"
        assert measures(visitor, "ignore")["difficulty_bias_easy"] > 0.1
        assert abs(measures(visitor, "latent-regression")["difficulty_bias_easy"]) < 0.07


def test_two_propensities_show_in_the_scree_plot_and_one_can_be_assumed():
    with Visitor("missing", preset="example-b", tab="data") as visitor:
        assert "2 dimensions" in visitor.text()
        visitor.set(tab="summary")
        both = measures(visitor, "between")["reliability_true"]
        one = measures(visitor, "One propensity")["reliability_true"]
        assert words(visitor, "score-reliability")[2:] == [
            f"One propensity {one:.2f}",
            f"Two propensities {both:.2f}",
        ]
        assert visitor.page.sentence in printed_by(visitor.page.script())
        visitor.set(propensities="one")
        assert measures(visitor, "between")["reliability_true"] == one and len(visitor.page.outcomes) == 3
        assert measures(visitor, "between")["reliability_true"] < both - 0.02
        visitor.set(preset="example-a", tab="data")
        assert "1 dimension" in visitor.text()


def test_the_share_missing_is_what_its_slider_says_in_a_preset_with_fixed_thresholds():
    state = MissingState()
    state.preset, state.dependence = "example-b", 6
    assert state.design.items["missing"].mean() == pytest.approx(state.missing, abs=1e-3)


def test_the_item_in_view_is_moved_and_looking_at_another_refits_nothing():
    with Visitor("missing", **SMALL) as visitor:
        fitted = visitor.page.result("fit between").current.fitted
        visitor.call(visitor.series("difficulty-errors")["Scatter Ignored"].on_click, 2)
        visitor.refresh()
        assert visitor.state.item == 3
        assert visitor.page.result("fit between").current.fitted is fitted
        visitor.set(sweep_input="item_shift")
        assert visitor.page.swept_design().moved_item == 2
        before = visitor.state.design.items["difficulty"].to_numpy()
        visitor.set(item_shift=1.5)
        moved = visitor.state.design.items["difficulty"].to_numpy() - before
        assert moved == pytest.approx(1.5 * (np.arange(10) == 2))
        truth = visitor.series("item-curve")["Line Truth"].columns
        assert truth["y"] == pytest.approx(expit(truth["x"] - before[2] - 1.5))
        visitor.set(item=9)
        visitor.set(n_items=5)
        assert (visitor.state.item, visitor.state.item_shift) == (5, 0)


def test_a_twin_who_skips_more_loses_under_scoring_wrong_and_not_under_ignoring():
    with Visitor("missing", models="ignore,incorrect") as visitor:
        ignored, wrong = pins(visitor)
        visitor.set(person_shift=-1)
        assert pins(visitor)[1] < wrong - 1.5 and pins(visitor)[0] == pytest.approx(ignored, abs=1)
        hollow = visitor.series("pupil-points")["Scatter As sampled"].columns["x"]
        assert hollow == pytest.approx([ignored, wrong], abs=0.01)
        visitor.set(tab="scores")
        assert words(visitor, "twins") == ["Ignored: 0.1 apart", "Scored wrong (IAS): 1.0 apart"]


def test_an_option_refits_only_the_treatments_that_take_it():
    with Visitor("missing", **SMALL) as visitor:
        between = visitor.page.result("fit between").current
        visitor.set(credit=0.0)
        assert visitor.page.result("fit between").current is between
        assert measures(visitor, "partial") == pytest.approx(
            measures(visitor, "incorrect"), abs=0.01, nan_ok=True
        )
        visitor.set(models=["between", "mislevy-wu"], estimate_dependence=False)
        assert measures(visitor, "mislevy-wu") == pytest.approx(measures(visitor, "between"), abs=0.01)


def test_persons_can_be_scored_under_another_rule_than_the_calibration():
    with Visitor("missing", preset="not-reached", n_persons=500, models="between", tab="scores") as visitor:
        calibration = dict(measures(visitor, "between"))
        assert visitor.page.result("scores between").current.measures == pytest.approx(calibration)
        visitor.set(scoring_rule="incorrect")
        scored = visitor.page.result("scores between").current.measures
        assert scored["ability_bias"] < calibration["ability_bias"] - 0.2
        assert scored["difficulty_bias"] == calibration["difficulty_bias"]


def test_the_three_forms_have_one_likelihood_and_their_own_covariances():
    with Visitor("missing", tab="model", model_view="forms") as visitor:
        totals = re.findall(r"63 parameters, log-likelihood (\S+)", visitor.text())
        assert len(totals) == 3 and len(set(totals)) == 1
        tables = re.findall('aria-label="Covariances.*?</table>', visitor.html())
        between, difference, residual = (
            np.array(re.findall('<td class="number">(.*?)<', table.replace("−", "-")), float).reshape(2, 2)
            for table in tables
        )
        for form, weight in ((difference, 1), (residual, between[0, 1] / between[0, 0])):
            change = np.array([[1, 0], [-weight, 1]])
            assert form == pytest.approx(change @ between @ change.T, abs=0.025)


def test_the_sensitivity_curve_finds_the_true_dependence():
    with Visitor("missing", preset="nmar-answer", n_items=12, models="ignore", tab="sensitivity") as visitor:
        likelihood = visitor.series("sensitivity-likelihood")["Scatter Answer-dependent (Mislevy–Wu)"].columns
        assert likelihood["x"][likelihood["y"].argmax()] == pytest.approx(2, abs=1)
        error = visitor.series("sensitivity-difficulty")["Line Their mean"].columns
        at_0, at_2, at_10 = np.interp([0, 2, 10], error["x"], error["y"])
        assert at_0 < -0.2 and abs(at_2) < 0.08 and at_10 > 0.1


def assert_finite_or_explained(visitor):
    if visitor.page.problem:
        assert visitor.page.problem in visitor.text()
        return
    fitting = visitor.state.tab not in ("data", "model", "sensitivity")
    fitting &= visitor.state.tab != "groups" or visitor.state.design.group_count > 1
    for model, result in visitor.page.outcomes.items() if fitting else ():
        if result.error:
            assert visitor.state.tab != "measures" or result.error in html.unescape(visitor.html())
            assert visitor.state.tab != "summary" or result.error in visitor.text()
            continue
        fitted = result.current.fitted
        shown = [fitted.measures[name] for name in visitor.page.headings()]
        assert np.isfinite(shown).all() or fitted.notes, (model, visitor.state.changes(), fitted.measures)
    assert visitor.state.tab not in ("summary", "measures") or visitor.page.sentence in visitor.text()
    assert not visitor.text("notices")
    assert all(one.chart.series or one.message for one in visitor.all(Figure))
    assert not re.search(r"\bnan\b|\binf\b|could not be computed", visitor.text(), re.IGNORECASE)


def test_each_end_of_every_slider_gives_results_or_a_reason():
    with Visitor("missing", n_persons=500) as visitor:
        for name in SLIDERS:
            start = getattr(visitor.state, name)
            for end in visitor.state.param[name].bounds:
                visitor.set(**{name: end})
                assert_finite_or_explained(visitor)
            visitor.set(**{name: start})


def test_the_corners_of_the_first_screen_give_results_or_a_reason_in_the_smallest_sample():
    names = ("correlation", "missing", "parameter_correlation", "item_shift")
    tabs = itertools.cycle(["data", "curves", "scores", "information", "groups", "summary", "measures"])
    with Visitor("missing", n_persons=100, n_items=5, propensity_gap=-1) as visitor:
        for corner in itertools.product(*(visitor.state.param[name].bounds for name in names)):
            visitor.set(**dict(zip(names, corner, strict=True)), tab=next(tabs))
            assert_finite_or_explained(visitor)


@pytest.mark.long
def test_corners_of_all_sliders_at_once_give_results_or_a_reason():
    generator = np.random.default_rng(5)
    administrations = list(options_of(MissingState.param.administration))
    with Visitor("missing", n_persons=100) as visitor:
        for administration in administrations:
            corner = {name: visitor.state.param[name].bounds[generator.integers(2)] for name in SLIDERS}
            visitor.set(**corner | {"n_persons": 100, "administration": administration})
            assert_finite_or_explained(visitor)


def test_settings_that_cannot_hold_together_say_why_and_can_be_undone():
    with Visitor(
        "missing", **SMALL, discrimination_mean=0.5, discrimination_spread=0.9, tab="measures"
    ) as visitor:
        visitor.open("Test and persons")
        assert "Lower the spread or raise the mean" in visitor.text()
        assert "Spread of discrimination" in visitor.text("sidebar")
        assert visitor.page.script() is None
        visitor.set(discrimination_spread=0.2)
        assert len(table_rows(visitor, "scoreboard")) == 6


def test_every_treatment_shows_in_every_tab():
    settings = {"n_persons": 300, "n_items": 6, "missing": 0.2, "not_reached": 0.1, "ability_gap": 0.5}
    with Visitor("missing", **settings, models=OFFERED, tab="measures") as visitor:
        assert np.isfinite(np.array(table_rows(visitor, "scoreboard"), float)).all()
        for tab, name in (
            ("scores", "score-table"),
            ("information", "reliability-table"),
            ("groups", "gap-table"),
        ):
            visitor.set(tab=tab)
            assert np.array(table_rows(visitor, name), float).shape[0] == len(TREATMENTS)
        for model, treatment in TREATMENTS.items():
            visitor.set(tab="model", explained=model)
            assert treatment.summary in visitor.text() and "log-likelihood" in visitor.text()
        visitor.set(models=[])
        for tab in set(TABS) - {"sweep", "sensitivity"}:
            visitor.set(tab=tab)
            assert_finite_or_explained(visitor)


def test_a_slow_treatment_does_not_hold_up_the_others(monkeypatch):
    released, fit = threading.Event(), work.fit

    def held(sample, model, **options):
        if model == "unidimensional":
            released.wait(60)
        return fit(sample, model, **options)

    monkeypatch.setattr(work, "fit", held)
    with Visitor("missing", **SMALL, seed=321) as visitor:
        visitor.set(models=[*MAIN_TREATMENTS, "unidimensional", "strata"], wait=False)
        visitor.until(lambda: visitor.page.outcomes["strata"].current)
        visitor.set(correlation=0.1, wait=False)
        visitor.until(
            lambda: all(visitor.page.outcomes[model].current for model in (*MAIN_TREATMENTS, "strata"))
        )
        assert visitor.page.outcomes["unidimensional"].pending
        assert re.search(r'data-stale=""><p class="headline"', visitor.html())
        released.set()
        visitor.wait()
        assert visitor.page.outcomes["unidimensional"].current.fitted.sample.design.correlation == 0.1


def test_a_hidden_tab_computes_nothing():
    with Visitor("missing", **SMALL) as visitor:
        started = {name.removeprefix("missing/").split()[0] for name in visitor.visit.runner.tasks}
        assert {name for name in started if "/" not in name} == {"item", "fit", "pupil"}


@pytest.mark.parametrize(
    ("tab", "name"),
    [("scores", "score-table"), ("information", "reliability-table"), ("groups", "gap-table")],
)
def test_the_script_prints_the_scoreboard_and_the_open_tab(tab, name):
    settings = {
        "item_shift": 1,
        "credit": 0.25,
        "score": "wml",
        "scoring_rule": "incorrect",
        "seed": 7,
        "pass_mark": 4,
    }
    with Visitor(
        "missing", preset="not-reached", **SMALL, **settings, models="partial,joint", tab=tab
    ) as visitor:
        printed = printed_by(visitor.page.script())
        assert visitor.page.sentence in printed
        lines = [
            [float(one) for one in re.findall(r" (-?\d+\.\d\d)\b", line)] for line in printed.splitlines()
        ]
        rows = table_rows(visitor, name)
        visitor.set(tab="measures")
        for row in rows + table_rows(visitor, "scoreboard"):
            assert [float(cell) for cell in row] in lines


def test_the_script_runs_for_the_other_tabs():
    with Visitor("missing", n_persons=200, n_items=5, models="ignore") as visitor:
        for tab, pattern in {
            "measures": r"(\d+%) would have been correct",
            "data": r"(\d+%) would have been correct",
            "sensitivity": r"(From λ.*?\d\. )",
            "model": r"(\d+ parameters)",
        }.items():
            visitor.set(tab=tab)
            assert re.search(pattern, visitor.text())[1].strip() in printed_by(visitor.page.script())
        visitor.set(tab="summary", person_shift=-1, answers="0b1")
        assert f"gets {pins(visitor)[0]:.1f} points under ignore" in printed_by(visitor.page.script())
        visitor.set(tab="curves")
        drawn = visitor.series("answer-categories")["Line Omitted"].columns["y"]
        assert f" {drawn[-1]:.2f} " in printed_by(visitor.page.script()).splitlines()[-1]


def test_the_downloads_hold_the_sample_and_its_estimates():
    with Visitor("missing", **SMALL, seed=3) as visitor:

        def frame(label):
            return pd.read_csv(io.BytesIO(visitor.download(label)[1]))

        answers, truth = frame("The sample alone"), frame("The sample with its truth")
        assert not answers.filter(like="true").size
        refitted = irtcore.fit(irtcore.read_responses(answers, id="id", omitted=[99]), "between")
        items, scores = frame("Items, true and estimated"), frame("Scores, true and estimated")
        assert items["between_difficulty"].to_numpy() == pytest.approx(refitted.items["difficulty"], abs=1e-3)
        assert scores["between_ability"].to_numpy() == pytest.approx(refitted.scores()["ability"], abs=1e-3)
        assert scores[["id", "true_ability"]].equals(truth[["id", "true_ability"]])
        assert list(frame("Every recovery measure")["model"]) == ["complete", *MAIN_TREATMENTS]


def test_the_downloads_have_the_chosen_score_and_the_screen_s_units():
    settings = {
        "discrimination_mean": 2,
        "slopes": "equal",
        "score": "wml",
        "pass_mark": 7,
        "models": "ignore",
    }
    with Visitor("missing", **SMALL, **settings) as visitor:

        def frame(label):
            return pd.read_csv(io.BytesIO(visitor.download(label)[1]))

        items, scores = frame("Items, true and estimated"), frame("Scores, true and estimated")
        recovery = frame("Every recovery measure").iloc[1]
        errors = visitor.series("difficulty-errors")["Scatter Ignored"].columns["y"]
        assert (items["ignore_difficulty"] - items["true_difficulty"]).to_numpy() == pytest.approx(errors)
        assert items["ignore_discrimination"].to_numpy() == pytest.approx(2)
        assert words(visitor, "class-points")[-1] == f"{recovery['wrong_verdict']:.0%} misjudged"
        visitor.set(tab="scores")
        drawn = visitor.series("estimate-ignore")["Scatter Persons"].columns["y"]
        assert scores["ignore_ability"].to_numpy() == pytest.approx(drawn, nan_ok=True)
        assert f"{recovery['ability_rmse']:.2f}" == table_rows(visitor, "score-table")[1][3]


def test_a_design_from_a_file_stays_out_of_the_address_and_the_shared_cache():
    source = irtcore.MissingDesign(
        n_persons=333,
        n_items=4,
        missing=0.3,
        n_groups=2,
        group_names=("<Atlantis>", "Lemuria"),
        ability_gap=0.5,
    )
    design = irtcore.design_like(irtcore.fit(source.simulate(2), "between"))
    with Visitor("missing") as visitor:
        cached = set(CACHE)
        visitor.call(visitor.page.adopt, design)
        assert visitor.state.design == design
        for tab in [tab for tab in TABS if tab != "sweep"]:
            visitor.set(tab=tab, correlation=0.4)
            assert_finite_or_explained(visitor)
            assert visitor.address == f"?page=missing&tab={tab}"
            assert "<Atlantis>" not in visitor.html()
        assert visitor.page.result("fit ignore").current.fitted.sample.design == design.replace(
            correlation=0.4
        )
        assert set(CACHE) <= cached
        assert visitor.page.sentence in printed_by(visitor.page.script())
        visitor.set(preset="example-a", tab="summary")
        left = visitor.address
        visitor.press("Reset")
        assert visitor.address == left

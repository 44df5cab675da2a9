import io
import zipfile
from dataclasses import replace
from pathlib import Path
from threading import BoundedSemaphore

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from panel.widgets import Button

import irtcore
from irt_explorer.components.custom import Figure
from irt_explorer.pages.studies import work
from irt_explorer.pages.studies.state import StudiesState
from irtcore.study.archive import from_zip, to_zip
from irtcore.study.design_file import design_text, parse_design
from tests.app.visitor import Visitor
from tests.study.toys import toy_study

SMALL = {
    "factor_1": "correlation",
    "levels_1": "0, 0.8",
    "factor_2": "n_persons",
    "levels_2": "150",
    "factor_3": "n_items",
    "levels_3": "8",
    "models": ["ignore", "incorrect"],
    "replications": 4,
}
BANK = 'fixed_items = "bank.csv"'
RELEASED = Path(__file__).parents[1] / "released"
ZIP = "The study as a zip"


def finish(visitor, button="Run"):
    visitor.press(button)
    visitor.wait(background=True)
    assert "Finished" in visitor.text()


def test_the_page_shows_what_the_library_finds_and_its_code_prints_it(capsys):
    with Visitor("studies", **SMALL) as visitor:
        visitor.wait(background=True)
        assert "2 conditions × 4 replications, 16 fits. Expected time: about" in visitor.text()
        finish(visitor)
        assert visitor.chart("study-1").plot.y.label == "Share misjudged"
        visitor.enter("Measure", "points_bias")
        expected = irtcore.run_study(parse_design(visitor.download("The design")[1], "design"), workers=1)
        means = expected.fits.query("model == 'incorrect'").groupby("correlation")["points_bias"].mean()
        drawn = visitor.series("study-1")["Scatter Scored wrong (IAS)"].columns
        np.testing.assert_allclose([drawn["x"], drawn["y"]], [means.index, means])
        assert "Ignored comes closest" in visitor.text()
        assert_frame_equal(pd.read_csv(io.BytesIO(visitor.download("The summary")[1])), expected.summary)

        exec(visitor.page.script(), {})
        assert f"{means.iloc[0]:.3f}" in capsys.readouterr().out

        visitor.enter("Measure", "ability_rmse")
        visitor.enter("Along", "-")
        visitor.enter("Panels by", "-")
        assert visitor.series("study-1")["Scatter Ignored"].columns["y"] == pytest.approx(
            expected.along("ability_rmse")["estimate"][0]
        )


def test_a_paused_study_is_resumed_from_its_zip_by_another_visitor(tmp_path):
    with Visitor("studies", **{**SMALL, "replications": 5000}) as first:
        first.press("Run")
        first.until(lambda: first.all(Figure, filename="study-1"))
        first.press("Pause")
        assert first.all(Button, label="Resume")
        packed = first.download(ZIP)[1]
    partial = from_zip(packed)
    assert 0 < partial.n_done < 10_000
    replications = int(partial.fits["replication"].max()) + 3

    with Visitor("studies") as second:
        second.upload("secret name.zip", packed)
        second.wait(background=True)
        second.wait()
        assert f"{partial.n_done:,} of 10,000 samples done" in second.text()
        assert second.address == "?page=studies"
        second.set(replications=replications)
        finish(second, "Resume")
        zipfile.ZipFile(io.BytesIO(second.download(ZIP)[1])).extractall(tmp_path)
    whole = irtcore.run_study(tmp_path / "design.toml", workers=1)
    assert whole.study.replications == replications
    assert_frame_equal(irtcore.read_study(tmp_path).summary, whole.summary, check_exact=True)


def test_results_stay_until_another_design_is_run_and_failures_are_listed():
    with Visitor("studies", **{**SMALL, "models": ["ignore", "listwise"], "levels_3": "60"}) as visitor:
        finish(visitor)
        failures = from_zip(visitor.download(ZIP)[1]).failures
        assert set(failures["model"]) == {"listwise"}
        assert str(failures["seed"][0]) in visitor.text()
        visitor.set(seed=2)
        assert "belong to an earlier design" in visitor.text()
        assert from_zip(visitor.download(ZIP)[1]).study.seed == 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"levels_1": "0, lots"}, "is 'lots', but must be a number from -1 to 1"),
        ({"levels_1": "0,5; 0,8"}, "with decimal points"),
        ({"levels_1": " "}, "needs levels"),
        ({"factor_2": "correlation"}, "Two factors are both"),
        ({"models": []}, "at least one model"),
        ({"levels_2": "4000000"}, "“Persons” goes up to 5,000"),
        ({"replications": 100_000}, "at most 120,000 fits"),
    ],
)
def test_a_design_that_cannot_run_says_why(change, message):
    with Visitor("studies", **SMALL) as visitor:
        visitor.set(**change)
        assert message in visitor.text()
        visitor.press("Run")
        assert not visitor.page.result("study").pending


def test_uploads_are_shown_but_run_only_within_the_pages_limits():
    greedy = irtcore.Study(design="style", models=["mixture"], options={"n_classes": 10**6})
    cases = {
        "author's Python functions": ("own.zip", to_zip(irtcore.run_study(toy_study(), workers=1).folder)),
        "n_classes goes up to 20": ("design.toml", design_text(greedy).encode()),
        "cannot be opened from here": (
            "bank.toml",
            design_text(greedy).replace("n_classes = 1000000", BANK).replace("mixture", "pcm").encode(),
        ),
        "not a zip": ("answers.csv", b"1,0"),
    }
    with Visitor("studies") as visitor:
        for message, (name, content) in cases.items():
            visitor.upload(name, content)
            visitor.until(lambda message=message: message in visitor.text())
            visitor.wait()
            assert "Scatter shifted_mean" in visitor.series("study-1")


def test_a_server_full_of_studies_says_so(monkeypatch):
    monkeypatch.setattr(work, "_PLACES", BoundedSemaphore(0))
    with Visitor("studies", **SMALL) as visitor:
        visitor.press("Run")
        visitor.wait(background=True)
        assert "studies already" in visitor.text()


def test_a_link_keeps_the_design_and_a_new_factor_gets_levels():
    with Visitor("studies", start="style", factor_3="n_categories", levels_1="1, 2") as visitor:
        assert (visitor.state.levels_1, visitor.state.levels_3) == ("1, 2", "3, 5, 7")
        assert "12 conditions" in visitor.text()
        assert "levels_1=1,+2" in visitor.address


def test_it_opens_on_a_finished_study_that_the_library_still_gives():
    with Visitor("studies") as visitor:
        assert "900 fits. Finished" in visitor.text()
        assert visitor.series("study-1") and not visitor.page.unsaved
    stored = from_zip(work.OPENING.read_bytes())
    again = irtcore.run_study(replace(stored.study, replications=1), workers=1).fits
    assert_frame_equal(stored.fits.head(len(again)), again, atol=0.005)


def test_a_click_on_run_that_ends_the_typing_runs_the_new_design():
    with Visitor("studies", **SMALL) as visitor:
        visitor.set(levels_1="0.3", wait=False)
        finish(visitor)
        assert from_zip(visitor.download(ZIP)[1]).study.n_conditions == 1


def test_results_that_exist_nowhere_else_are_replaced_only_after_asking():
    with Visitor("studies", **SMALL) as visitor:
        finish(visitor)
        assert visitor.page.unsaved
        visitor.set(seed=2)
        visitor.press("Run")
        visitor.press("Keep my work")
        visitor.upload("design.toml", design_text(irtcore.Study(models=["ignore"])).encode())
        visitor.press("Keep my work")
        assert "earlier design" in visitor.text() and visitor.state.start == "missing"
        visitor.press("Run")
        finish(visitor, "Replace them")
        assert from_zip(visitor.download(ZIP)[1]).study.seed == 2
        assert not visitor.page.unsaved


def test_ones_own_design_outlasts_a_look_at_other_studies():
    state = StudiesState()
    for name, value in SMALL.items():
        setattr(state, name, value)
    before = state.table()
    for start in ("rose", "style", "missing"):
        state.start = start
    assert (state.table(), state.replications) == (before, 4)


def test_the_released_study_and_link_open_whole():
    packed = to_zip(irtcore.read_study(RELEASED / "study").folder)
    [link] = [line for line in (RELEASED / "links.txt").read_text().split() if "page=studies" in line]
    with Visitor("studies", **SMALL) as visitor:
        visitor.follow(link)
        assert not visitor.visit.notices and visitor.state.levels_2 == "0.1, 0.3, 0.5"
        visitor.upload("study.zip", packed)
        visitor.until(lambda: "36 fits. Finished" in visitor.text())
        shown = pd.read_csv(io.BytesIO(visitor.download("The summary")[1]))
    assert_frame_equal(shown, pd.read_csv(RELEASED / "study" / "summary.csv"))

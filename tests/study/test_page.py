import io
import zipfile
from threading import BoundedSemaphore

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import irtcore
from irt_explorer.pages.studies import work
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
ZIP, OPEN = "The study as a zip", "Open a study"


def finish(visitor, button="Run"):
    visitor.press(button)
    visitor.wait(background=True)
    assert "Finished" in visitor.text()


def test_the_page_shows_what_the_library_finds_and_its_code_prints_it(capsys):
    with Visitor("studies", **SMALL) as visitor:
        visitor.wait(background=True)
        assert "2 conditions × 4 replications, 16 fits. Expected time: about" in visitor.text()
        finish(visitor)
        expected = irtcore.run_study(parse_design(visitor.download("The design")[1], "design"), workers=1)
        means = expected.fits.query("model == 'incorrect'").groupby("correlation")["points_bias"].mean()
        drawn = visitor.series("study-1")["Scatter Scored wrong (IAS)"].columns
        np.testing.assert_allclose([drawn["x"], drawn["y"]], [means.index, means])
        assert "Ignored comes closest" in visitor.text()
        assert_frame_equal(pd.read_csv(io.BytesIO(visitor.download("The summary")[1])), expected.summary)

        exec(visitor.page.script(), {})
        assert f"{means.iloc[0]:.3f}" in capsys.readouterr().out

        visitor.press("Measure", "ability_rmse")
        visitor.press("Along", "-")
        visitor.press("Panels by", "-")
        assert visitor.series("study-1")["Scatter Ignored"].columns["y"] == pytest.approx(
            expected.along("ability_rmse")["estimate"][0]
        )


def test_a_paused_study_is_resumed_from_its_zip_by_another_visitor(tmp_path):
    with Visitor("studies", **{**SMALL, "replications": 5000}) as first:
        first.press("Run")
        first.until(lambda: "study-1" in first.visit.frame.charts)
        first.press("Pause")
        assert "Resume" in first.visit.frame.handlers
        packed = first.download(ZIP)[1]
    partial = from_zip(packed)
    assert 0 < partial.n_done < 10_000
    replications = int(partial.fits["replication"].max()) + 3

    with Visitor("studies") as second:
        second.upload(OPEN, "secret name.zip", packed)
        second.wait(background=True)
        second.wait()
        assert f"{partial.n_done:,} of 10,000 samples done" in second.text()
        assert second.visit.address == "?page=studies"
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
        if "Run" in visitor.visit.frame.handlers:
            visitor.press("Run")
        assert not visitor.page.result("study").pending


def test_uploads_are_shown_but_run_only_within_the_pages_limits():
    greedy = irtcore.Study(design="style", models=["mixture"], options={"n_classes": 10**6})
    cases = {
        "author's Python functions": ("own.zip", to_zip(irtcore.run_study(toy_study(), workers=1).folder)),
        "n_classes goes up to 20": ("design.toml", design_text(greedy).encode()),
        "not a zip": ("answers.csv", b"1,0"),
    }
    with Visitor("studies") as visitor:
        for message, (name, content) in cases.items():
            visitor.upload(OPEN, name, content)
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
        assert "levels_1=1,+2" in visitor.visit.address

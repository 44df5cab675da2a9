import pytest

from irtcore.study.archive import from_zip

SMALL = {"factor_2": "n_persons", "levels_2": "150, 300", "factor_3": "n_items", "levels_3": "8"}
_COLUMNS = "plot.renderers.flatMap((one) => Object.values(one.data_source.data).map((all) => [...all]))"


def test_a_study_runs_pauses_and_is_resumed_from_its_zip(dashboard):
    first = dashboard("studies", **SMALL, models="ignore,incorrect", replications=5000)
    first.type("Levels of factor 1", "0, 0.8").press("Run")
    first.page.get_by_text("Ignored comes closest").wait_for()
    first.go("Thresholds").go("Studies").press("Pause")
    packed = first.download("The study as a zip")
    replications = int(from_zip(packed.read_bytes()).fits["replication"].max()) + 2

    second = dashboard("studies").upload("Open a study", packed)
    second.page.get_by_text("of 20,000 samples done").wait_for()
    second.type("Replications", replications).press("Resume")
    second.page.get_by_text("Finished").wait_for()
    results = from_zip(second.download("The study as a zip").read_bytes())
    means = results.fits.query("model == 'incorrect' and n_persons == 300").groupby("correlation")
    assert means.size().tolist() == [replications] * 2
    second.wait(background=True)
    drawn = [
        values
        for values in second.plot("study-2", _COLUMNS)
        if values == pytest.approx(means["wrong_verdict"].mean().tolist(), abs=1e-5)
    ]
    assert drawn
    assert second.violations() == []


@pytest.mark.parametrize(
    ("page", "settings", "slider", "curve"),
    [
        ("missing", {"models": "ignore", "n_items": 8}, "Able persons answer more", "Scatter Ignored"),
        (
            "styles",
            {"models": "pcm", "items_per_trait": 4},
            "Strength of the style",
            "Scatter Partial credit",
        ),
    ],
)
def test_a_sweep_fills_in_and_its_marker_follows_the_slider(dashboard, page, settings, slider, curve):
    visitor = dashboard(page, n_persons=200, sweep_samples=5, **settings).tab("Sweep")
    visitor.page.get_by_role("button", name="Every measure as CSV").wait_for()
    before = visitor.wait().series("sweep")[curve]
    assert len(before["y"]) == 7
    after = visitor.slide(slider, 0.25).series("sweep")
    assert after[curve] == before
    assert after["VSpan Present setting"]["x"] == [0.25]
    assert visitor.violations() == []

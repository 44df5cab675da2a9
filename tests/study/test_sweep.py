import contextlib
import io

import numpy as np
import pytest

import irtcore
from irt_explorer.live.workers import SWEEP_WORKERS
from irtcore.study.design_file import parse_design
from tests.app.visitor import Visitor


@pytest.fixture
def runs(monkeypatch):
    started, run = [], SWEEP_WORKERS.run
    monkeypatch.setattr(SWEEP_WORKERS, "run", lambda study, *rest: started.append(study) or run(study, *rest))
    return started


def test_a_sweep_draws_its_study_and_the_swept_slider_only_moves_the_marker(runs):
    small = {
        "n_persons": 200,
        "n_items": 8,
        "models": ["ignore", "incorrect"],
        "sweep_samples": 5,
        "seed": 77,
    }
    with Visitor("missing", **small) as visitor:
        visitor.wait(background=True)
        assert not runs
        visitor.set(tab="sweep", sweep_input="missing")
        visitor.wait(background=True)
        visitor.wait()
        study = parse_design(visitor.download("Sweep as a study design")[1], "sweep.toml")
        fits = irtcore.run_study(study, workers=1).fits.query("model == 'incorrect'")
        means = fits.groupby("missing")["difficulty_bias"].mean()
        drawn = visitor.series("sweep")["Scatter Scored wrong (IAS)"].columns
        np.testing.assert_allclose([drawn["x"], drawn["y"]], [means.index, means])
        assert means.is_monotonic_increasing
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            exec(visitor.page.script(), {})
        rows = [line.split() for line in printed.getvalue().splitlines() if " incorrect " in line]
        np.testing.assert_allclose([float(row[2]) for row in rows], means, atol=0.00051)

        visitor.set(sweep_measure="gap_bias")
        assert "needs a second group" in visitor.chart("sweep").message

        visitor.set(missing=0.2, sweep_measure="ability_rmse")
        visitor.wait(background=True)
        assert visitor.series("sweep")["VSpan Present setting"].columns["x"] == [0.2]
        assert len(runs) == 1

        visitor.set(correlation=0.1)
        assert visitor.series("sweep")["Scatter Ignored"].stale
        visitor.wait(background=True)
        assert runs[-1].settings["correlation"] == 0.1


def test_a_slider_without_effect_is_not_swept(runs):
    with Visitor("missing", n_persons=100, n_items=6, tab="sweep", sweep_input="n_booklets") as visitor:
        assert "has no effect" in visitor.text()
        visitor.set(threshold_sd=0, sweep_input="parameter_correlation")
        visitor.wait(background=True)
        assert "has no effect" in visitor.text() and not runs

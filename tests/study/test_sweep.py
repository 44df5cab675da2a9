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

        visitor.set(missing=0.2, sweep_measure="ability_rmse")
        visitor.wait(background=True)
        assert visitor.series("sweep")["VSpan Present setting"].columns["x"] == [0.2]
        assert len(runs) == 1

        visitor.set(correlation=0.1)
        assert visitor.series("sweep")["Scatter Ignored"].stale
        visitor.wait(background=True)
        assert runs[-1].settings["correlation"] == 0.1

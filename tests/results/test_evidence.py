from dataclasses import replace

import numpy as np
import pytest

import irtcore
from irtcore.comparing import evidence
from irtcore.simulation.missing import MissingDesign


@pytest.mark.parametrize("clustered", [False, True])
def test_the_groups_are_tested_as_their_indicators_would_be(monkeypatch, clustered):
    data = MissingDesign(n_persons=900, n_groups=5, propensity_gap=-0.2).simulate(4).responses
    data = replace(data, clusters=np.random.default_rng(0).integers(70, size=900) if clustered else None)
    missing, indicators = irtcore.describe_missingness(data), data.groups.codes[:, None] == np.arange(1, 5)
    p = evidence.association(replace(data, groups=None), missing.by_person["missing"].to_numpy(), indicators)
    assert 1e-6 < p < 0.99
    for level, differ in [(p * 1.0001, True), (p * 0.9999, False)]:
        monkeypatch.setattr(evidence, "LEVEL", level)
        assert evidence.groups_differ(data, missing) == differ

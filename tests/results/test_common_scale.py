"""With fixed items, the mean of all persons is what moves."""

from dataclasses import replace

import numpy as np
import pytest

import irtcore
from irtcore.comparing.common_scale import share_scale
from irtcore.data.replicates import StoredReplicates

DATA = irtcore.MissingDesign(n_persons=800, n_items=12, missing=0.15, ability_gap=0.4).simulate(1).responses
WRONG = irtcore.fit(DATA, "incorrect")
ANCHORED = irtcore.compare(DATA, ["incorrect", "ignore"], fixed_items=WRONG).fits


def mean_and_sd(fit):
    shares, (means, sds) = fit.group_sizes / fit.data.n_persons, fit.groups.to_numpy().T
    return shares @ means, np.sqrt(shares @ (sds**2 + (means - shares @ means) ** 2))


def test_which_fits_share_a_scale():
    free = irtcore.fit(DATA, "ignore")
    assert share_scale(ANCHORED.values())
    assert share_scale([WRONG, ANCHORED["ignore"]])
    assert not share_scale([WRONG, free])
    assert not share_scale([free, ANCHORED["incorrect"]])
    assert not share_scale([irtcore.fit(DATA, "ignore", fixed_items=free), ANCHORED["incorrect"]])


@pytest.mark.parametrize("reference", [WRONG, ANCHORED["incorrect"]], ids=["anchor", "bank"])
def test_the_groups_rise_together(reference):
    groups = irtcore.compare_groups({"incorrect": reference, "ignore": ANCHORED["ignore"]})
    (before, sd), (after, _) = mean_and_sd(WRONG), mean_and_sd(ANCHORED["ignore"])
    assert (after - before) / sd > 0.2
    assert groups.overall["difference"]["ignore"] == pytest.approx((after - before) / sd, abs=1e-3)
    expected = (ANCHORED["ignore"].groups["mean"] - WRONG.groups["mean"]) / sd
    np.testing.assert_allclose(groups.differences.loc["ignore", "difference"], expected, atol=1e-3)
    assert "higher under ignore" in groups.summary
    assert "on one scale" in groups.standardisation


def test_the_rise_has_the_error_of_refits_under_the_replicates():
    weights, rises = 1 + np.outer([0.5, -0.5], np.random.default_rng(0).choice([-1, 1], 800)), []
    one_group = replace(DATA, groups=None)
    for each in weights:
        fits = irtcore.compare(replace(one_group, weights=each), list(ANCHORED), fixed_items=WRONG).fits
        wrong, ignored = (fit.groups.iloc[0] for fit in fits.values())
        rises.append((ignored["mean"] - wrong["mean"]) / wrong["sd"])
    replicated = replace(one_group, replicates=StoredReplicates("two", 2, 2.0, np.ones(800), weights))
    groups = irtcore.compare_groups(irtcore.compare(replicated, list(ANCHORED), fixed_items=WRONG))
    assert groups.overall["se"]["ignore"] == pytest.approx(abs(rises[0] - rises[1]), rel=0.05)


def test_persons_rise_together():
    moved = irtcore.movers(*ANCHORED.values())
    before, after = (fit.scores()["ability"] for fit in ANCHORED.values())
    assert moved.shared_scale
    assert moved.mean_change == pytest.approx((after - before).mean() / before.std(ddof=0), abs=0.01)
    assert moved.persons["change"].mean() == pytest.approx(moved.mean_change)
    assert moved.correlation == pytest.approx(before.corr(after), abs=0.01)


def test_the_sensitivity_curve_follows_the_mean():
    curve = irtcore.sensitivity(replace(DATA, groups=None), [0, 6], fixed_items=WRONG)
    start, end = curve.means["all"]
    assert start - end > 0.1
    np.testing.assert_allclose(curve.overall_means, [start, end])
    assert f"from {start:.2f} to {end:.2f}".replace("-", "−") in curve.sentence

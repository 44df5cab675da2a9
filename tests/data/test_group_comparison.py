from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import irtcore
from tests.data.samples import answers
from tests.models.cluster_samples import small_group_sample

MODELS = ["ignore", "incorrect"]
FRAME = answers(600, 10, missing=0.2).assign(g=["a", "b", "b"] * 200, w=np.linspace(0.5, 1.5, 600))


def compared(frame, **options):
    data = irtcore.read_responses(frame, group="g", weights="w", items="q*", **options)
    comparison = irtcore.compare(data, MODELS)
    return comparison, irtcore.compare_groups(comparison)


def refitted_gap(data, model, weights):
    groups = irtcore.fit(replace(data, weights=weights), model).groups
    share = weights[np.asarray(data.groups == "a")].sum() / weights.sum()
    gap = groups["mean"]["a"] - groups["mean"]["b"]
    return gap / np.sqrt(groups["sd"] ** 2 @ [share, 1 - share] + share * (1 - share) * gap**2)


@pytest.mark.parametrize("kind", ["zones", "jk1", "fay"])
def test_paired_errors_against_full_refits(kind):
    zone, half, w = np.arange(600) // 6 % 10, np.arange(600) // 60 % 2, FRAME["w"].to_numpy()
    signs = np.random.default_rng(0).choice([-1, 1], (12, 10))
    replicates, factor = {
        "zones": ([w * np.where(zone == z, 2 * (half == h), 1) for z in range(10) for h in (0, 1)], 1 / 2),
        "jk1": ([w * (zone != z) for z in range(10)], 9 / 10),
        "fay": ([w * (1 + row[zone] * (half - 0.5)) for row in signs], 4 / 12),
    }[kind]
    frame = FRAME.assign(zone=zone, half=half, **{f"r{i}": row for i, row in enumerate(replicates)})
    named = {"replicate_weights": "r*", "replicate_kind": kind}
    comparison, groups = compared(frame, **({"jackknife": ["zone", "half"]} if kind == "zones" else named))
    gaps = np.array(
        [[refitted_gap(comparison.data, model, row) for model in MODELS] for row in [w, *replicates]]
    )
    draws = np.column_stack([gaps[:, 1], gaps[:, 1] - gaps[:, 0]])
    row = groups.gaps.loc["incorrect"].iloc[0]
    np.testing.assert_allclose([row["gap"], row["change"]], draws[0], atol=1e-3)
    errors = np.sqrt(factor * ((draws[1:] - draws[0]) ** 2).sum(axis=0))
    np.testing.assert_allclose([row["se"], row["change_se"]], errors, rtol=0.08)
    assert "clustering" not in groups.method


def test_errors_over_persons_are_the_fits_own_and_ignore_row_order():
    comparison, groups = compared(FRAME)
    expected = comparison["ignore"].group_errors["mean"]["b"]
    assert groups.table["mean_se"]["ignore", "b"] == pytest.approx(expected)
    assert "ignore any clustering" in groups.method
    np.testing.assert_allclose(
        compared(FRAME[::-1])[1].gaps["change_se"], groups.gaps["change_se"], atol=1e-5
    )


def test_copies_within_clusters_add_no_precision():
    copies = pd.concat([FRAME.assign(school=range(600))] * 4)
    errors = [
        compared(*case, **roles)[1].gaps["se"]
        for *case, roles in ((FRAME, {}), (copies, {"cluster": "school"}))
    ]
    np.testing.assert_allclose(*errors, rtol=0.15)


def test_a_small_groups_change_counts_the_parameters_fitted_to_it():
    """The group of 20 has two means and three elements of a covariance. See also docs/validation.md."""
    fits = irtcore.compare(small_group_sample(1), ["ignore", "between"]).fits

    def standardised(groups):
        shares, gap = np.array([150, 20]) / 170, groups[:, 1, 0] - groups[:, 0, 0]
        return shares[0] * gap / np.sqrt(groups[..., 1] ** 2 @ shares + shares.prod() * gap**2)

    before, after = (irtcore.derive(standardised, fit.group_estimates(paired=True)) for fit in fits.values())
    error = irtcore.compare_groups(fits).differences["se"]["between", "b"]
    assert error == pytest.approx((after - before).errors * np.sqrt(19 / 15), rel=1e-3)


def test_the_summary_names_its_scale_and_leaves_out_small_groups():
    frame = FRAME.assign(g=["tiny"] * 7 + [*FRAME["g"][7:]])
    scales = {"A": list(frame.filter(like="q"))[:5], "B": list(frame.filter(like="q"))[5:]}
    data = irtcore.read_responses(frame, group="g", items="q*", exclude="w", scales=scales)
    groups = irtcore.compare_groups(irtcore.compare(data, MODELS), dimension="B")
    assert groups.table["n"]["ignore", "tiny"] == 7
    assert groups.summary.startswith("B: ")
    assert "tiny" not in groups.summary

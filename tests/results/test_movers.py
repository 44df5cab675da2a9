import numpy as np
import pandas as pd
import pytest
from scipy.stats import pearsonr, percentileofscore, zscore

import irtcore


@pytest.fixture(scope="module")
def frame():
    values = irtcore.MissingDesign(n_persons=300, n_items=8, missing=0.25).simulate(seed=1).responses.values
    frame = pd.DataFrame(np.where(values < 0, 9, values)).add_prefix("q")
    frame.iloc[4] = 9
    return frame


def moves(frame, **options):
    fits = irtcore.compare(irtcore.read_responses(frame, omitted=9, **options), ["ignore", "incorrect"])
    return irtcore.movers(fits["ignore"], fits["incorrect"]), fits


def test_persons_agree_with_scipy_and_leave_out_those_with_no_answers(frame):
    moved, fits = moves(frame)
    answering = (frame != 9).any(axis=1).to_numpy()
    first, second = (fit.scores()["ability"].to_numpy()[answering] for fit in fits.fits.values())
    persons = moved.persons.sort_index()
    assert list(persons.index) == list(np.flatnonzero(answering) + 1) and 5 not in persons.index
    assert persons["change"].to_numpy() == pytest.approx(zscore(second) - zscore(first))
    assert moved.correlation == pytest.approx(pearsonr(first, second).statistic)
    # Scored wrong with equal slopes, the order is that of the number correct.
    correct = (frame == 1).sum(axis=1)[answering]
    after = percentileofscore(correct, correct, kind="mean")
    assert persons["second_percentile"].to_numpy() == pytest.approx(after)
    assert moved.share_moved == pytest.approx(np.mean(abs(after - persons["first_percentile"]) > 10))
    assert persons["missing"].to_numpy() == pytest.approx((frame == 9).mean(axis=1)[answering])
    assert moved.persons["change"].abs().is_monotonic_decreasing


def test_the_item_that_is_skipped_at_random_by_half_moves_most(frame):
    easiest = (frame == 1).mean().idxmax()
    spoilt = frame.copy()
    spoilt.loc[::2, easiest] = 9
    moved, fits = moves(spoilt)
    assert moved.items.index[0] == easiest
    assert moved.items.loc[easiest, "missing"] == pytest.approx((spoilt[easiest] == 9).mean())
    assert moved.items["change"].to_dict() == pytest.approx(
        (fits.items["incorrect"] - fits.items["ignore"]).to_dict()
    )


def test_a_weight_of_two_counts_as_two_persons(frame):
    weighted, _ = moves(frame.assign(w=np.where(frame.index < 100, 2, 1)), weights="w")
    doubled, _ = moves(pd.concat([frame, frame[:100]], ignore_index=True))
    assert weighted.correlation == pytest.approx(doubled.correlation, abs=1e-4)
    columns = ["missing", "change"]
    assert weighted.change_by("missing")[columns].to_numpy() == pytest.approx(
        doubled.change_by("missing")[columns].to_numpy(), abs=1e-3
    )


def test_mean_changes_by_share_missing(frame):
    moved, _ = moves(frame)
    # With eight items, every number missing has a tenth to itself.
    persons = moved.persons.assign(outward=lambda p: p["change"].where(p["first"] > 0, -p["change"]))
    by_share = persons.groupby("missing")
    expected = by_share[["change", "outward"]].mean().assign(n=by_share.size()).reset_index()
    assert moved.change_by("missing").to_numpy() == pytest.approx(expected.to_numpy())

"""Groups of a few persons, scales with the same items, and booklets that nothing links."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import DataError, MissingDesign, ModelError, StyleDesign
from irtcore.data.responses import NOT_ADMINISTERED

CASES = Path(__file__).parents[1] / "cases"
MISTYPED = pd.read_csv(CASES / "mistyped_group.csv").drop(columns="w")
TEST = MissingDesign(n_persons=400, n_items=9, missing=0.2).simulate(1).responses


def read(frame):
    return irtcore.read_responses(frame, id="id", group="grp", omitted=[9])


@pytest.mark.parametrize("model", ["ignore", "between", "strata", "listwise", "item-mean", "pcm"])
def test_a_mistyped_label_is_as_if_absent(model):
    fit, without = (irtcore.fit(read(rows), model) for rows in (MISTYPED, MISTYPED[MISTYPED.grp != "Norht"]))
    pd.testing.assert_frame_equal(fit.items, without.items, atol=0.005)
    pd.testing.assert_frame_equal(fit.groups, without.groups, atol=0.005)
    pd.testing.assert_frame_equal(fit.group_errors, without.group_errors, atol=0.005)
    assert fit.bic == pytest.approx(without.bic, abs=0.02)
    assert fit.group_sizes.equals(without.group_sizes) and len(fit.scores()) == len(MISTYPED)
    assert "Norht (1 person; the label resembles North)" in " ".join(fit.notes)


def test_a_mistyped_label_changes_no_comparison_of_groups():
    tables = [
        irtcore.compare_groups(irtcore.compare(read(rows), ["ignore", "incorrect"])).table
        for rows in (MISTYPED, MISTYPED[MISTYPED.grp != "Norht"])
    ]
    np.testing.assert_allclose(tables[0]["standardised"], tables[1]["standardised"], atol=0.002)


def test_a_small_group_is_estimated_but_does_not_set_the_scale():
    data = read(MISTYPED.assign(grp=MISTYPED.grp.mask(MISTYPED.index < 7, "Centre")))
    fit = irtcore.fit(data, "ignore")
    assert list(fit.groups.index) == ["North", "South", "Centre"] and fit.groups["mean"].iloc[0] == 0
    assert data.small_groups == ("Centre",) and not data.unfitted_groups
    assert "Centre (7 persons)" in " ".join(data.notes) and fit.group_sizes["Centre"] == 7


@pytest.mark.parametrize("per_value", [1, 2, 4])
def test_a_column_of_ids_is_no_group(per_value):
    with pytest.raises(DataError, match="does not hold groups"):
        read(MISTYPED.assign(grp=MISTYPED.index // per_value))


def test_two_scales_of_the_same_items_are_refused():
    data = irtcore.read_responses(CASES / "same_items_two_scales.csv", scales={"A": "Q*", "B": "Q*"})
    comparison = irtcore.compare(data)
    assert not comparison.fits and all("not identified" in why for why in comparison.refused.values())


@pytest.mark.parametrize(
    ("parts", "slopes"),
    [([(0, 9), (0, 5), (5, 9)], "equal"), ([(0, 9), (0, 5)], "free"), ([(0, 9), (0, 9)], "free")],
)
def test_dimensions_that_can_stand_in_for_each_other_are_refused(parts, slopes):
    named = {f"D{d}": TEST.items[start:stop] for d, (start, stop) in enumerate(parts)}
    with pytest.raises(ModelError, match=r"D1.* not identified"):
        irtcore.fit(replace(TEST, scales=named), "ignore", slopes=slopes)
    with pytest.raises(ModelError, match=r"D1.* not identified"):
        irtcore.fit(TEST, "between", slopes=slopes, propensities=named)


def test_overlapping_scales_with_items_of_their_own_are_fitted():
    assert irtcore.fit(replace(TEST, scales={"A": TEST.items[:6], "B": TEST.items[3:]}), "ignore").converged


def in_booklets(data, *stretches):
    given = np.array([[start <= item < stop for item in range(data.n_items)] for start, stop in stretches])
    values = np.where(given[np.arange(data.n_persons) % len(given)], data.values, np.int8(NOT_ADMINISTERED))
    return replace(data, values=values)


def test_booklets_that_share_no_item_get_a_note():
    ratings = StyleDesign(items_per_trait=9).simulate(1).responses
    fits = [
        irtcore.fit(irtcore.read_responses(CASES / "unlinked_booklets.csv", booklet="booklet"), "ignore"),
        irtcore.fit(in_booklets(TEST, (0, 4), (3, 6), (6, 9)), "between"),
        irtcore.fit(in_booklets(ratings, (0, 4), (4, 9)), "pcm"),
    ]
    assert all("share no item" in " ".join(fit.notes) and "2 sets" in " ".join(fit.notes) for fit in fits)


def test_a_chain_of_items_or_a_bank_links_booklets():
    bank = irtcore.fit(TEST, "ignore").items.iloc[[0, 8]]
    chained = irtcore.fit(in_booklets(TEST, (0, 4), (3, 7), (6, 9)), "ignore")
    banked = irtcore.fit(in_booklets(TEST, (0, 4), (4, 9)), "ignore", fixed_items=bank)
    assert "share no item" not in " ".join([*chained.notes, *banked.notes])


def test_scales_that_nobody_has_together_get_a_note():
    data = replace(in_booklets(TEST, (0, 4), (4, 9)), scales={"A": TEST.items[:4], "B": TEST.items[4:]})
    assert "Nobody was given both A and B" in " ".join(irtcore.fit(data, "ignore").notes)

"""Omissions by kind of item and of person, against hand computations and under a true null."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import irtcore

ITEMS = [f"q{at}{'C' if at % 3 == 0 else 'M'}" for at in range(9)]
READ = {"items": ITEMS, "omitted": 9, "not_reached": 6, "weights": "w", "covariates": ["books", "age"]}


def survey(seed, effect=0.0, n_schools=40):
    """Schools differ in omitting and in books, which are unrelated unless there is an `effect`."""
    random, school = np.random.default_rng(seed), np.repeat(np.arange(n_schools), 15)
    n, books = len(school), random.choice(["Few", "Many"], n_schools)[school]
    logit = random.normal(-2, 0.7, n_schools)[school] + random.normal(0, 0.7, n) + effect * (books == "Few")
    omits = random.random((n, 9)) < expit(logit[:, None] + effect * np.char.endswith(ITEMS, "C"))
    answers = np.where(omits, 9, random.integers(0, 2, (n, 9)))
    answers[random.random(n) < 0.1, -2:] = 6
    persons = {"school": school, "zone": school // 2, "half": school % 2, "books": books}
    persons |= {
        "w": random.uniform(0.5, 2, n),
        "age": np.where(random.random(n) < 0.1, np.nan, random.random(n)),
    }
    return pd.DataFrame(answers, columns=ITEMS).assign(**persons)


def share(frame, items=ITEMS, weights="w"):
    return ((frame[items] == 9).sum(axis=1) @ frame[weights]) / (
        (frame[items] != 6).sum(axis=1) @ frame[weights]
    )


def test_shares_and_errors_equal_those_of_a_jackknife_by_hand():
    frame = survey(1, effect=1.0)
    data = irtcore.read_responses(frame, jackknife=["zone", "half"], item_sets={"open": "*C"}, **READ)
    found = irtcore.omission_evidence(data)
    open_ended = ITEMS[::3]

    def estimates(own):
        few, many = (share(own[own["books"] == level]) for level in ("Few", "Many"))
        difference = share(own, open_ended) - share(own, [one for one in ITEMS if one not in open_ended])
        return np.array([share(own, open_ended), few, difference, few - many])

    replicates = [
        estimates(
            frame.assign(w=frame["w"] * np.where(frame["zone"] == zone, 2 * (frame["half"] == half), 1))
        )
        for zone in range(20)
        for half in (0, 1)
    ]
    errors = np.sqrt(((replicates - estimates(frame)) ** 2).sum(axis=0) / 2)
    shares, tests = found.shares.loc[[("set of items", "open"), ("books", "Few")]], found.tests[:2]
    assert [*shares["omitted"], *tests["difference"]] == pytest.approx(estimates(frame))
    assert [*shares["se"], *tests["se"]] == pytest.approx(errors, rel=0.03)
    assert tests["f"].to_numpy() == pytest.approx(((tests["difference"] / tests["se"]) ** 2).to_numpy())
    assert set(found.differing.index) == {"set of items", "books"}
    assert "no clear difference by age" in found.sentence
    assert found.shares.loc["age", "n"].sum() == 600 and "(blank)" in found.shares.loc["age"].index


def test_the_test_holds_its_level_in_a_cluster_sample_only_with_the_clusters():
    template = irtcore.read_responses(survey(0), cluster="school", **READ)
    rejected = []
    for seed in range(100):
        frame = survey(seed)
        values = frame[ITEMS].replace({9: -1, 6: -2}).to_numpy(np.int8)
        data = replace(template, values=values, weights=frame["w"].to_numpy(), covariates=frame[["books"]])
        both = (data, replace(data, clusters=None))
        rejected.append([irtcore.omission_evidence(one).tests.loc["books", "p"] < 0.05 for one in both])
    with_clusters, without = np.mean(rejected, axis=0)
    assert with_clusters <= 0.11 and without > 0.25


def test_scales_and_categories_are_compared_once_and_a_tiny_group_never_leads():
    frame = survey(2).assign(land=["Tiny"] * 3 + ["North", "South", "West"] * 199)
    frame.loc[:2, ITEMS[:8]] = 9
    frame.loc[3::4, ITEMS[::3]] = 2
    reading = {"items": ITEMS, "omitted": 9, "not_reached": 6, "group": "land", "kind": "test"}
    found = irtcore.omission_evidence(irtcore.read_responses(frame, **reading))
    assert list(found.tests.index) == ["number of categories", "group"]
    assert found.shares.loc[("group", "Tiny"), "omitted"] > 0.8 and "Tiny" not in found.sentence
    scaled = irtcore.read_responses(frame, scales={"open": "*C", "choice": "*M"}, **reading)
    assert list(irtcore.omission_evidence(scaled).tests.index) == ["scale", "group"]


def test_nothing_to_compare_is_refused():
    data = irtcore.read_responses(survey(1)[ITEMS], omitted=9, not_reached=6)
    with pytest.raises(irtcore.DataError, match="Name sets of items"):
        irtcore.omission_evidence(data)
    with pytest.raises(irtcore.DataError, match="There is no item 'x\\*'"):
        irtcore.omission_evidence(data, {"open": "x*"})

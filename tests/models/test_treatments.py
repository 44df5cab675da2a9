"""What must hold between treatments, and whatever the way to the estimates."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import irtcore
from irtcore import TREATMENTS, MissingDesign
from irtcore.data.responses import NOT_ADMINISTERED
from tests.models.samples import MIXED

SLOPES = pytest.mark.parametrize("slopes", ["equal", "free"])


def assert_same(fit, other, tolerance=0.005):
    assert fit.loglik == pytest.approx(other.loglik, abs=0.005)
    np.testing.assert_allclose(fit.items, other.items, atol=tolerance)
    np.testing.assert_allclose(fit.groups, other.groups, atol=tolerance)
    np.testing.assert_allclose(fit.scores()["ability"], other.scores()["ability"], atol=tolerance)


@SLOPES
@pytest.mark.parametrize("dependence", [0, 1e-9], ids=["at zero", "with a sum over unseen answers"])
def test_mislevy_wu_at_zero_is_the_two_dimensional_model(slopes, dependence):
    fit, between = (
        irtcore.fit(MIXED, "mislevy-wu", dependence=dependence, slopes=slopes),
        irtcore.fit(MIXED, "between", slopes=slopes),
    )
    assert_same(fit, between)
    assert fit.n_parameters == between.n_parameters
    assert fit.dependence == pytest.approx(dependence, abs=1e-12)


def test_an_estimated_dependence_is_the_best_one():
    fit = irtcore.fit(MIXED, "mislevy-wu")
    for step in (-0.3, 0.3):
        fixed = irtcore.fit(MIXED, "mislevy-wu", dependence=fit.dependence + step)
        assert fixed.loglik < fit.loglik
        assert fixed.n_parameters == fit.n_parameters - 1


@SLOPES
def test_no_credit_is_scoring_wrong(slopes):
    assert_same(
        irtcore.fit(MIXED, "partial", credit=0, slopes=slopes), irtcore.fit(MIXED, "incorrect", slopes=slopes)
    )


def test_credit_may_be_given_by_name():
    by_position = irtcore.fit(MIXED, "partial", credit=[0.25, 0, 0, 0, 0, 0, 0, 0.5])
    assert_same(
        irtcore.fit(MIXED, "partial", credit={MIXED.items[0]: 0.25, MIXED.items[7]: 0.5}), by_position, 1e-9
    )


def test_listwise_deletion_fits_the_complete_cases():
    kept = ((MIXED.values >= 0) | (MIXED.values == NOT_ADMINISTERED)).all(axis=1)
    cases = replace(
        MIXED, values=MIXED.values[kept], weights=MIXED.weights[kept], groups=MIXED.groups[kept], ids=None
    )
    fit, by_hand = irtcore.fit(MIXED, "listwise"), irtcore.fit(cases, "ignore")
    assert fit.loglik == pytest.approx(by_hand.loglik, abs=0.005)
    np.testing.assert_allclose(fit.items, by_hand.items, atol=0.005)
    np.testing.assert_allclose(fit.group_errors, by_hand.group_errors, rtol=0.01, atol=1e-6)
    np.testing.assert_array_equal(fit.scores()["flag"] == "not fitted", ~kept)


@pytest.mark.parametrize("model", TREATMENTS)
def test_an_item_administered_to_nobody_changes_nothing(model):
    longer = replace(
        MIXED,
        values=np.insert(MIXED.values, 3, NOT_ADMINISTERED, axis=1),
        complete=np.insert(MIXED.complete, 3, NOT_ADMINISTERED, axis=1),
        items=(*MIXED.items[:3], "unused", *MIXED.items[3:]),
        categories=(*MIXED.categories[:3], (0, 1), *MIXED.categories[3:]),
    )
    fit, plain = irtcore.fit(longer, model), irtcore.fit(MIXED, model)
    assert_same(fit, plain, 1e-6)
    assert fit.n_parameters == plain.n_parameters
    assert "nobody answered: unused" in " ".join(fit.notes)


@pytest.mark.parametrize("model", ["partial", "between", "latent-regression", "strata"])
def test_a_whole_weight_is_that_many_copies_of_the_person(model):
    copies = np.arange(MIXED.n_persons) % 3
    rows = np.repeat(np.arange(MIXED.n_persons), copies)
    repeated = replace(MIXED, values=MIXED.values[rows], groups=MIXED.groups[rows], weights=None, ids=None)
    fit, plain = irtcore.fit(replace(MIXED, weights=7.0 * copies), model), irtcore.fit(repeated, model)
    np.testing.assert_allclose(fit.items, plain.items, atol=0.005)
    np.testing.assert_allclose(fit.groups, plain.groups, atol=0.005)
    np.testing.assert_allclose(fit.scores()["ability"].iloc[rows], plain.scores()["ability"], atol=0.005)


@SLOPES
@pytest.mark.parametrize("model", ["ignore", "between", "omission-category"])
def test_fixed_items_keep_their_values_and_set_the_scale(model, slopes):
    fit = irtcore.fit(MIXED, model, slopes=slopes)
    assert_same(irtcore.fit(MIXED, model, slopes=slopes, fixed_items=fit), fit)
    if model == "omission-category":
        return
    places = fit.items.filter(regex="difficulty|threshold").columns
    moved = fit.items.copy()
    moved[places] += 0.7
    anchored = irtcore.fit(MIXED, model, slopes=slopes, fixed_items=moved.iloc[:3])
    assert anchored.loglik == pytest.approx(fit.loglik, abs=0.005)
    np.testing.assert_allclose(anchored.items, moved, atol=0.005)
    np.testing.assert_allclose(anchored.groups, fit.groups + np.array([0.7, 0]), atol=0.005)
    np.testing.assert_allclose(anchored.item_errors["difficulty"].iloc[:3], 0, atol=1e-6)


@SLOPES
@pytest.mark.parametrize("model", ["incorrect", "omission-category", "between", "strata", "mislevy-wu"])
def test_the_answer_does_not_depend_on_the_start(model, slopes):
    design = MissingDesign(n_persons=800, n_items=8, correlation=0.5, missing=0.3, difficulty_sd=0.8)
    options = {"slopes": slopes, **({"dependence": 1} if model == "mislevy-wu" else {})}
    data = design.simulate(1)
    cold = irtcore.fit(data, model, **options)
    for other in (design.replace(correlation=-0.4, missing=0.45), design.replace(correlation=1, n_items=7)):
        start = irtcore.fit(other.simulate(2), model, **options)
        assert_same(irtcore.fit(data, model, start=start, **options), cold, 0.01)


def test_a_start_at_the_answer_saves_steps():
    cold, warm = [], []
    fit = irtcore.fit(MIXED, "between", progress=cold.append)
    irtcore.fit(MIXED, "between", start=fit, progress=warm.append)
    assert cold == list(range(1, len(cold) + 1))
    assert 0 < len(warm) < len(cold) / 2


@pytest.mark.parametrize(
    ("model", "options"), [("between", {}), ("latent-regression", {"regress_on": "propensity"})]
)
def test_progress_can_stop_a_fit(model, options):
    steps = []

    def stop_at_three(step):
        steps.append(step)
        if step == 3:
            raise irtcore.Cancelled

    with pytest.raises(irtcore.Cancelled):
        irtcore.fit(MIXED, model, progress=stop_at_three, **options)
    assert steps == [1, 2, 3]


def test_a_fit_survives_pickling_and_prints_its_tables():
    fit = irtcore.fit(
        replace(MIXED, items=("<b>", *MIXED.items[1:])), "latent-regression", regress_on="propensity"
    )
    assert_same(pickle.loads(pickle.dumps(fit)), fit, 1e-12)
    assert f"{fit.loglik:.2f}" in repr(fit)
    assert "&lt;b&gt;" in fit._repr_html_()


@pytest.mark.parametrize("model", ["strata", "joint"])
def test_the_parts_of_a_group_add_up_to_its_marginal_distribution(model):
    fit = irtcore.fit(MIXED, model)
    for group, parts in fit.distribution.xs("ability", level="dimension").groupby("group"):
        mean = parts["share"] @ parts["mean"]
        variance = parts["share"] @ (parts["ability"] + (parts["mean"] - mean) ** 2)
        assert [mean, variance**0.5] == pytest.approx(list(fit.groups.loc[group]), abs=1e-9)
        draws = fit.plausible_values(20).filter(like="ability")[MIXED.groups == group]
        assert np.average(draws.mean(axis=1), weights=MIXED.weights[MIXED.groups == group]) == pytest.approx(
            mean, abs=0.03
        )

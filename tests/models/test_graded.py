"""What is particular to the graded models. The tests over all rating models cover the rest."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

import irtcore
from irtcore import ModelError, RatingModel, StyleDesign
from irtcore.comparing.like_mine import design_like
from tests.models import brute_force
from tests.models.brute_force import cumulative_categories, of_answers, thresholds

DESIGN = StyleDesign(model="grm", n_persons=400, items_per_trait=6, reversed_share=0.3, missing=0.05)
DATA = DESIGN.simulate(1).responses


def log_chances(items, trait):
    signed = np.where(items.index.str.endswith("r"), -1, 1)[:, None] * trait[:, None, None]
    return cumulative_categories(items[["discrimination"]].to_numpy() * (signed - thresholds(items)))


def test_on_two_categories_it_is_the_two_parameter_model():
    values = np.where(DATA.values < 0, DATA.values, DATA.values > 1).astype(np.int8)
    binary = replace(DATA, values=values, categories=((0, 1),) * 6, complete=None)
    graded, plain = irtcore.fit(binary, "grm"), irtcore.fit(binary, "gpcm")
    assert graded.loglik == pytest.approx(plain.loglik, abs=0.001)
    np.testing.assert_allclose(graded.items, plain.items, atol=0.005)
    np.testing.assert_allclose(graded.item_errors, plain.item_errors, rtol=0.01)


def test_unused_categories_and_shorter_scales():
    values = DATA.values.copy()
    for item, (unused, used) in enumerate([(0, 1), (2, 1), (4, 3), (4, 3)]):
        values[values[:, item] == unused, item] = used
    categories = tuple(codes[: 4 if item == 3 else 5] for item, codes in enumerate(DATA.categories))
    fit = irtcore.fit(replace(DATA, values=values, categories=categories, complete=None), "grm")
    b = thresholds(fit.items)
    assert (b[0, 0], b[2, 3]) == (-np.inf, np.inf)
    assert b[1, 1] == pytest.approx(b[1, 2])
    assert np.isnan(b[3, 3])
    expected = brute_force.loglik(
        fit, lambda _, z, __: of_answers(values, log_chances(fit.items, z[:, 0])), 40
    )
    assert fit.loglik == pytest.approx(expected, abs=0.01)
    assert irtcore.fit(fit.data, "grm", fixed_items=fit).fixed_items == DATA.items[3:]


def test_point_scores_and_information_follow_their_equations():
    fit, grid = irtcore.fit(DATA, "grm"), np.linspace(-7, 7, 2801)
    logs, answered = log_chances(fit.items, grid), DATA.values >= 0
    curves, loglik = np.exp(logs), of_answers(DATA.values, logs)
    first = np.gradient(curves, grid, axis=0)
    by_item, third = (
        (first * each / curves).sum(axis=2) for each in (first, np.gradient(first, grid, axis=0))
    )
    np.testing.assert_allclose(fit.information(grid).T, by_item, atol=1e-4)
    weighted = loglik + (answered @ third.T / (2 * answered @ by_item.T)).cumsum(axis=1) * 0.005
    for method, heights in {"ml": loglik, "wml": weighted, "map": loglik - grid**2 / 2}.items():
        np.testing.assert_allclose(
            fit.scores(method)["trait"].clip(-7, 7), grid[heights.argmax(axis=1)], atol=0.01
        )


def test_the_generator_stretches_cumulative_thresholds():
    sample = DESIGN.replace(model="graded-dispersion", n_persons=20_000, missing=0).simulate(1)
    items, persons = sample.items, sample.persons
    beta, stretch = items[["difficulty"]].to_numpy(), np.exp(persons["dispersion"].to_numpy())[:, None, None]
    signed = np.where(items["reversed"], -1, 1)[:, None] * persons["trait"].to_numpy()[:, None, None]
    at_least = expit(
        items[["discrimination"]].to_numpy() * (signed - beta - stretch * (thresholds(items) - beta))
    )
    excess = (sample.responses.values[..., None] >= np.arange(1, 5)) - at_least
    assert abs(excess[stretch.ravel() > 1].mean(axis=0)).max() < 0.02


def test_a_questionnaire_like_a_graded_one_is_graded():
    fit = irtcore.fit(DATA, "grm")
    like = design_like(fit)
    assert like.entry.is_cumulative
    np.testing.assert_allclose(thresholds(like.simulate(1).items), thresholds(fit.items), atol=1e-6)


def test_what_would_put_thresholds_out_of_order_is_refused():
    with pytest.raises(ModelError, match="out of order"):
        RatingModel(name="mine", link="cumulative", shifts="fixed")
    bank = irtcore.fit(DATA, "grm").items.rename(
        columns={"threshold_1": "threshold_2", "threshold_2": "threshold_1"}
    )
    with pytest.raises(ModelError, match="do not rise"):
        irtcore.fit(DATA, "grm", fixed_items=bank)
    with pytest.raises(ModelError, match="another form"):
        irtcore.fit(DATA, "grm", fixed_items=irtcore.fit(DATA, "gpcm"))


@pytest.mark.parametrize(("source", "other"), [("grm", "gpcm"), ("gpcm", "grm")])
def test_a_bank_keeps_the_form_of_its_thresholds(source, other, tmp_path):
    fit = irtcore.fit(DATA, source)
    fit.items.assign(model=source).to_csv(tmp_path / "items.csv")
    stored = irtcore.Study(design="style", models=[other], options={"fixed_items": fit}).options
    for bank in (fit.items.head(4), tmp_path / "items.csv", stored["fixed_items"]):
        with pytest.raises(ModelError, match=f"another form than those of {other}"):
            irtcore.fit(DATA, other, fixed_items=bank)
        assert irtcore.fit(DATA, source, fixed_items=bank).fixed_items

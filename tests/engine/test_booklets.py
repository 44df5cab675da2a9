"""Taking the persons of a booklet together, with only its items, gives the results of taking all items."""

from dataclasses import replace

import numpy as np
import pytest

from irtcore import CATALOGUE, StyleDesign
from irtcore.data.responses import NOT_ADMINISTERED
from irtcore.engine import centred
from irtcore.engine.booklets import booklet_numbers, booklet_starts
from irtcore.engine.likelihood import Likelihood
from irtcore.engine.persons import Persons
from irtcore.engine.structure import SKIPPED
from irtcore.fitting.fitting import specify


def given(n_persons, blocks):
    """Ten booklets, dealt out in turn, have two neighbouring blocks each."""
    return (blocks - np.arange(n_persons)[:, None]) % 10 < 2


@pytest.mark.parametrize("blocks", [np.arange(200) // 20, np.arange(200) % 10], ids=["in runs", "in turn"])
def test_booklets_are_found_although_items_are_omitted(blocks):
    answered = given(20_000, blocks) & (np.random.default_rng(1).random((20_000, 200)) > 0.2)
    numbers = booklet_numbers(np.where(answered, 1, SKIPPED).astype(np.int8)).reshape(-1, 10)
    assert (numbers == numbers[0]).all()
    assert len(set(numbers[0])) == 10


@pytest.mark.parametrize("model", ["random-threshold", "generalized-random-threshold", "category-preference"])
def test_own_nodes_on_a_booklets_items_and_on_all(model, monkeypatch):
    data = StyleDesign(n_persons=600, items_per_trait=100).simulate(1).responses
    values = np.where(given(600, np.arange(100) % 10), data.values, NOT_ADMINISTERED).astype(np.int8)
    made = specify(CATALOGUE[model], replace(data, values=values), {}, None)[2]
    start = made.structure.parameters.start
    free = start + np.random.default_rng(1).normal(0, 0.05, len(start))
    likelihood = Likelihood(made.structure, made.observations, free)
    assert likelihood.tally.evaluated < 0.7

    value, gradient = likelihood.fork(frozen=True).value_and_gradient(free)
    assert likelihood.plan_grids(made.structure.parameters.values(free), 0) is None
    monkeypatch.setattr(centred, "Persons", lambda kernel, chunk, only_given: Persons(kernel, chunk))
    on_all, by_all = likelihood.fork(frozen=True).value_and_gradient(free)
    assert value == pytest.approx(on_all, abs=1e-4)
    np.testing.assert_allclose(gradient, by_all, atol=1e-4)


def test_booklets_begin_where_the_blocks_change_despite_omissions():
    sizes = [40, 300, 25, 60]
    blocks = np.array([[1, 1, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 1, 1, 0], [1, 0, 0, 0, 1]], bool)
    given = blocks.repeat(sizes, axis=0).repeat(20, axis=1)
    given &= np.random.default_rng(0).random(given.shape) > 0.1
    assert booklet_starts(given.T).tolist() == [40, 340, 365]

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import norm

import irtcore
from irtcore.errors import DataError
from irtcore.models.catalogue import TREATMENTS
from irtcore.results.answer_sheet import answer_sheet, filling, sheet_points, typical_person

MESSY = irtcore.MissingDesign(
    n_persons=300,
    n_items=9,
    missing=0.2,
    not_reached=0.1,
    dependence=1,
    three_category_share=0.3,
    ability_gap=0.5,
    administration="routed-by-both",
)


@pytest.fixture(scope="module")
def sample():
    return irtcore.MissingDesign(n_persons=500, n_items=12).simulate(2)


def test_a_twin_has_the_same_answers_and_other_blanks():
    sample = MESSY.simulate(3)
    for person in range(0, 300, 37):
        row = sample.responses.values[person]
        less, same, more = (answer_sheet(sample, person, shift) for shift in (-2, 1e-12, 2))
        assert (same.values == row).all() and not same.differs
        assert ((less.values >= 0) <= (row >= 0)).all() and ((row >= 0) <= (more.values >= 0)).all()
        assert (more.values == sample.responses.complete[person])[more.values >= 0].all()
        assert (more.values == row)[row < -1].all()
    assert not (answer_sheet(sample, 0, 40).values == -1).any()


def test_the_points_of_a_changed_sheet_are_those_of_plain_integration(sample):
    fit, sheet = irtcore.fit(sample, "ignore"), answer_sheet(sample, 7, changes={0: 0, 5: -1, 11: 1})
    assert sheet.values[[0, 5, 11]].tolist() == [0, -1, 1]
    at = np.linspace(-8, 8, 801)
    chances = expit(at[:, None] - fit.items["difficulty"].to_numpy())
    cells = np.where(sheet.values == 1, chances, np.where(sheet.values == 0, 1 - chances, 1))
    posterior = cells.prod(axis=1) * norm.pdf(at, scale=fit.groups["sd"].iloc[0])
    expected = np.average(chances.sum(axis=1), weights=posterior), fit.points()["points"].iloc[7]
    assert sheet_points(fit, sheet) == pytest.approx(expected, abs=0.01)
    found, blank = filling(fit, sheet), sheet.values < 0
    estimate = np.average(at, weights=posterior)
    assert not found.filled_in and np.isnan(found.scores[~blank]).all()
    assert found.scores[blank] == pytest.approx(expit(estimate - fit.items["difficulty"][blank]), abs=0.005)


def test_what_the_filling_treatments_write(sample):
    sheet, values = answer_sheet(sample, 7, changes={5: -1}), sample.responses.values
    means = np.nanmean(np.where(values < 0, np.nan, values), axis=0)
    own = sheet.values[sheet.values >= 0].mean()
    for model, score in {"incorrect": 0, "partial": 0.5, "item-mean": means[5], "person-mean": own}.items():
        found = filling(irtcore.fit(sample, model), sheet)
        assert found.filled_in and TREATMENTS[model].fills_in and found.scores[5] == pytest.approx(score)


def test_every_treatment_scores_the_sampled_row_as_in_its_fit():
    sample = MESSY.simulate(3)
    person = typical_person(sample, 0.5)
    sheet = answer_sheet(sample, person, -1)
    for fit in irtcore.compare(sample, list(TREATMENTS)).fits.values():
        assert sheet_points(fit, sheet)[1] == pytest.approx(
            fit.points()["points"].iloc[person], abs=0.02, nan_ok=True
        )
        assert not (filling(fit, sheet).scores > sheet.data.n_categories - 1).any()


def test_the_typical_person_has_about_the_true_points():
    for seed in range(1, 6):
        sample = irtcore.MissingDesign().simulate(seed)
        person = typical_person(sample, 1.0)
        assert sample.persons["ability"][person] == pytest.approx(1, abs=0.15)
        assert sample.responses.complete[person].sum() == pytest.approx(sample.points[person], abs=1.6)


def test_a_cell_that_cannot_be_is_refused(sample):
    for wrong in ({"person": 500}, {"person": 0, "changes": {12: 1}}, {"person": 0, "changes": {0: 2}}):
        with pytest.raises(DataError, match="There is no"):
            answer_sheet(sample, **wrong)

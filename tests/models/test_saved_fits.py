"""A saved fit scores as the fit did, holds no person's data, and is refused by cause if it is spoilt."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import irtcore
from irtcore import DataError, StyleDesign
from irtcore.data.files.source import Upload
from irtcore.data.responses import NOT_ADMINISTERED
from irtcore.fitting.saving.envelope import sealed
from tests.models.samples import MIXED

STORED = Path(__file__).with_name("saved")
RATINGS = (
    StyleDesign(n_persons=300, items_per_trait=6, n_categories=4, reversed_share=0.34, skipped=0.1)
    .simulate(1)
    .responses
)


def with_covariates(data):
    rng = np.random.default_rng(1)
    table = pd.DataFrame(
        {
            "age": data.values.clip(0).mean(axis=1) + rng.normal(40, 1, data.n_persons),
            "track": rng.choice(list("abc"), data.n_persons),
        }
    )
    return replace(data, covariates=table.mask(rng.random(table.shape) < 0.1))


def loaded(fit):
    return irtcore.load_fit(Upload("fit.json", fit.to_json().encode()))


def some(data, rows=slice(25), columns=slice(None)):
    return replace(
        data,
        values=data.values[rows, columns],
        complete=data.complete[rows, columns],
        items=data.items[columns],
        categories=data.categories[columns],
        groups=None if data.groups is None else data.groups[rows],
        covariates=None if data.covariates is None else data.covariates[rows],
        weights=None,
        ids=None,
    )


CASES = [
    *((name, {}) for name in irtcore.CATALOGUE),
    ("between", {"slopes": "free", "guessing": "estimated", "conditioned": True}),
    ("mislevy-wu", {"guessing": 0.2, "dependence": 1.0}),
    ("within-residual", {"slopes": "free", "conditioned": True}),
    ("latent-regression", {"regress_on": "propensity", "slopes": "free", "degree": 2}),
    ("partial", {"credit": {"I01": 0.25}, "score_not_reached": "incorrect"}),
    ("grm", {"omissions": "between", "conditioned": True}),
    ("pcm", {"omissions": "between"}),
]


@pytest.mark.parametrize(("name", "options"), CASES)
def test_it_scores_any_subset_of_the_items_as_the_fit_does(name, options):
    entry = irtcore.CATALOGUE[name]
    data = with_covariates(RATINGS if entry.of_ratings else MIXED)
    fit = irtcore.fit(data, name, n_starts=1 if entry.has_classes else None, **options)
    saved, new = loaded(fit), some(data, columns=slice(None, 1, -1))
    assert saved.model == entry
    pd.testing.assert_frame_equal(saved.items, fit.items)
    pd.testing.assert_frame_equal(saved.distribution, fit.distribution, atol=1e-6)
    pd.testing.assert_frame_equal(saved.coefficients, fit.coefficients, atol=1e-6)
    # The same persons, with all the items and the first two marked as not given.
    blanked, lacking = some(data), np.arange(data.n_items) < 2
    values, complete = (
        np.where(lacking, np.int8(NOT_ADMINISTERED), each) for each in (blanked.values, blanked.complete)
    )
    blanked = replace(blanked, values=values, complete=complete)
    close = {"atol": 0.003 if len(fit.dimensions) < 3 else 0.02, "rtol": 0}
    for method in ("eap", "wml"):
        pd.testing.assert_frame_equal(
            saved.scores(method, data=new), fit.scores(method, data=blanked), **close
        )
    pd.testing.assert_frame_equal(saved.points(data=new), fit.points(data=blanked), atol=0.03)
    assert saved.plausible_values(2, data=new).shape == (25, 2 * len(fit.dimensions))


def test_it_serves_as_a_bank(tmp_path):
    fit = irtcore.fit(MIXED, "incorrect", slopes="free", guessing="estimated")
    fit.save(path := tmp_path / "fit.json")
    for bank in (path, irtcore.load_fit(path)):
        anchored = irtcore.fit(MIXED, "incorrect", fixed_items=bank)
        pd.testing.assert_frame_equal(anchored.items, fit.items)
        pd.testing.assert_frame_equal(anchored.groups, fit.groups, atol=0.005)
    irtcore.fit(RATINGS, "grm").save(path)
    with pytest.raises(irtcore.ModelError, match="another form"):
        irtcore.fit(RATINGS, "gpcm", fixed_items=path)
    with pytest.raises(irtcore.ModelError, match="another keying"):
        irtcore.fit(replace(RATINGS, reverse=frozenset()), "grm", fixed_items=path)


def exam(n=400):
    """Options with a key, two-digit codes, codes for missing answers, groups, weights and covariates."""
    rng = np.random.default_rng(3)
    ability = rng.normal(size=(n, 1))
    right = ability + rng.logistic(size=(n, 6)) > np.linspace(-1, 1, 6)
    table = pd.DataFrame(np.where(right, "B", rng.choice(list("ACD"), (n, 6)))).add_prefix("mc")
    table["open"] = np.take(
        ["70", "11", "20"], np.digitize(ability[:, 0] + rng.logistic(size=n), [-0.7, 0.9])
    )
    return table.mask(rng.random(table.shape) < 0.12, "99").assign(
        pupil=[f"pupil-{row:04}" for row in range(n)],
        land=rng.choice(["1", "2", "other"], n),
        w=rng.uniform(1, 2, n).round(6),
        track=np.where(ability[:, 0] + rng.normal(size=n) > 0, "academic", "vocational"),
    )


def fit_exam(table):
    data = irtcore.read_responses(
        table,
        id="pupil",
        group="land",
        weights="w",
        covariates="track",
        key={"mc*": "B"},
        recode={"open": {"7x": 0, "1x": 1, "2x": 2}},
        omitted=99,
        not_reached="trailing",
    )
    return irtcore.fit(data, "between", slopes="free", guessing={"mc*": 0.2}, conditioned=True)


@pytest.fixture(scope="module")
def exam_fit():
    return fit_exam(exam())


def test_a_new_file_is_read_as_the_first_was(exam_fit):
    table, saved, own = exam(), loaded(exam_fit), exam_fit.scores()
    # One person shows few codes, one group and one level of the covariate.
    for rows in (table.index, table.index[table["land"] == "2"][:1], table.index[table["open"] == "20"][:3]):
        found = saved.scores(data=table.loc[rows].drop(columns="w"))
        pd.testing.assert_frame_equal(found, own.iloc[rows], atol=0.003)
    fewer = saved.read(table.drop(columns=["mc0", "mc1", "pupil"]))
    assert "5 of the fit's 7 items" in fewer.notes[-1]
    assert (saved.scores(data=fewer)["ability_se"].to_numpy() > own["ability_se"].to_numpy()).mean() > 0.9


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda table: table.drop(columns="land"), "needs each person's group"),
        (lambda table: table.assign(land="3"), "one of the fitted groups"),
        (lambda table: table.assign(track="none"), "track has the value none"),
        (lambda table: table.drop(columns="track"), "no column 'track'"),
        (lambda table: table.assign(open="31"), "31"),
        (lambda table: table.rename(columns={"mc2": "MC2"}), "Spell the names alike"),
        (lambda table: table[["pupil", "land", "track"]], "none of the fit's items"),
    ],
)
def test_persons_whom_it_cannot_score_are_refused(exam_fit, change, cause):
    with pytest.raises(DataError, match=cause):
        loaded(exam_fit).scores(data=change(exam()[:30]))


def test_it_holds_nothing_of_any_person(exam_fit):
    text, table = exam_fit.to_json(), exam()
    assert "pupil-" not in text and not any(str(weight) in text for weight in table["w"])
    assert text.count("\n") == fit_exam(exam(700)).to_json().count("\n")


def resealed(text, **parts):
    return sealed({key: part for key, part in (json.loads(text) | parts).items() if key != "checksum"})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "it is empty"),
        (lambda text: text[: len(text) // 2], "breaks off"),
        (lambda text: text.replace('"guessing": 0.', '"guessing": 0.1'), "does not match its checksum"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "has format 2.*Upgrade"),
        (lambda text: "item,difficulty\n", "not a saved fit"),
        (lambda text: "[1, 2]", "not a saved fit"),
        (lambda text: resealed(text, nodes=[{}]), "it lacks 'slopes'"),
        (lambda text: resealed(text, dimensions=json.loads(text)["dimensions"][:1]), "do not fit together"),
    ],
)
def test_a_spoilt_or_newer_file_is_refused_by_cause(spoil, cause):
    text = (STORED / "format_1.json").read_text()
    with pytest.raises(DataError, match=cause):
        irtcore.load_fit(Upload("fit.json", spoil(text).encode()))


def test_a_file_of_format_1_opens_whatever_its_spacing():
    """The file and its scores were written once, and are never to be written again."""
    text, expected = (STORED / "format_1.json").read_text(), pd.read_csv(STORED / "format_1_scores.csv")
    respaced = json.dumps(json.loads(text), sort_keys=True, indent="\t").replace("\n", "\r\n")
    saved = irtcore.load_fit(Upload("fit.json", respaced.encode("utf-8-sig")))
    found = saved.scores(data=STORED / "format_1_scores.csv")[["ability", "ability_se", "propensity"]]
    np.testing.assert_allclose(found, expected[found.columns], atol=0.003)


def test_saving_replaces_only_a_saved_fit(exam_fit, tmp_path):
    (path := tmp_path / "answers.csv").write_text("a,b\n1,0\n")
    with pytest.raises(DataError, match="would replace"):
        exam_fit.save(path)
    assert path.read_text() == "a,b\n1,0\n"

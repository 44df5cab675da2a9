import json

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import irtcore
from tests.study.toys import normal_sample, sample_mean, stop_after, toy_study


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_same(one, other):
    assert_frame_equal(one.fits, other.fits, check_exact=True)
    assert_frame_equal(one.summary, other.summary, check_exact=True)


def test_extending_keeps_what_is_there_and_equals_one_long_run(tmp_path):
    irtcore.run_study(toy_study(replications=7), tmp_path, workers=1)
    before = contents(tmp_path / "results")
    states = []
    extended = irtcore.run_study(toy_study(), tmp_path, workers=1, progress=states.append)
    assert before.items() <= contents(tmp_path / "results").items()
    assert (states[0].done, states[-1].done, states[-1].total, states[-1].seconds_left) == (14, 40, 40, 0)
    assert_same(extended, irtcore.run_study(toy_study(), workers=1))


def test_asking_for_fewer_replications_summarises_those_and_deletes_nothing(tmp_path):
    irtcore.run_study(toy_study(), tmp_path, workers=1)
    before = contents(tmp_path / "results")
    fewer = irtcore.run_study(toy_study(replications=9), tmp_path, workers=1)
    assert_same(fewer, irtcore.run_study(toy_study(replications=9), workers=1))
    assert contents(tmp_path / "results") == before


def test_a_cancelled_study_and_a_deleted_file_are_made_good(tmp_path):
    with pytest.raises(irtcore.Cancelled):
        irtcore.run_study(toy_study(), tmp_path, workers=1, progress=stop_after(10))
    assert 10 <= irtcore.read_study(tmp_path).n_done < 40
    sorted((tmp_path / "results").iterdir())[1].unlink()
    assert_same(
        irtcore.run_study(toy_study(), tmp_path, workers=1), irtcore.run_study(toy_study(), workers=1)
    )


def test_two_runs_into_one_folder_count_each_sample_once(tmp_path):
    whole = irtcore.run_study(toy_study(), tmp_path / "a", workers=1)
    irtcore.run_study(toy_study(), tmp_path / "b", workers=1, batch_seconds=0)
    for path in sorted((tmp_path / "b/results").iterdir())[::3]:
        path.replace(tmp_path / "a/results" / path.name)
    assert whole.fits.shape[0] == 80
    assert_same(irtcore.read_study(tmp_path / "a"), irtcore.run_study(toy_study(), workers=1))


def test_the_folder_is_readable_without_the_library(tmp_path):
    results = irtcore.run_study(toy_study(), tmp_path, workers=1)
    manifest = json.loads((tmp_path / "study.json").read_text())
    assert (manifest["format"], manifest["design"]["factors"]) == (1, {"n": [4, 25]})
    assert manifest["package_version"]
    assert pd.read_parquet(tmp_path / "results")["mean_bias"].tolist() == results.fits["mean_bias"].tolist()
    assert_frame_equal(pd.read_csv(tmp_path / "summary.csv"), results.summary)


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 2}, "seed"),
        ({"factors": {"n": [4, 26], "mean": [0, 1]}}, "factors"),
        ({"factors": {"mean": [0, 1], "n": [4, 25]}}, "order of factors"),
        ({"models": [sample_mean]}, "models"),
        ({"settings": {"pause": 0.0}}, "settings"),
    ],
)
def test_a_different_design_is_refused_and_the_folder_left_alone(tmp_path, change, named):
    factors = {"factors": {"n": [4, 25], "mean": [0, 1]}, "replications": 2}
    irtcore.run_study(toy_study(**factors), tmp_path, workers=1)
    before = contents(tmp_path)
    with pytest.raises(irtcore.DataError, match=f"differs in: {named}\\."):
        irtcore.run_study(toy_study(**{**factors, **change}), tmp_path, workers=1)
    assert contents(tmp_path) == before


def test_an_edited_estimator_of_the_same_name_is_refused(tmp_path):
    irtcore.run_study(toy_study(models=[lambda sample: {"first": sample["x"][0]}]), tmp_path, workers=1)
    with pytest.raises(irtcore.DataError, match="no longer give the results"):
        irtcore.run_study(toy_study(models=[lambda sample: {"first": sample["x"][1]}]), tmp_path, workers=1)


def test_a_stored_study_names_its_functions_but_cannot_run_them(tmp_path):
    irtcore.run_study(toy_study(replications=2), tmp_path, workers=1)
    with pytest.raises(irtcore.DataError, match=normal_sample.__name__):
        irtcore.run_study(irtcore.read_study(tmp_path).study, tmp_path, workers=1)


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"format": 2}, "format 2"), ({"design": 1}, "damaged")],
)
def test_a_folder_of_another_format_is_not_added_to(tmp_path, change, cause):
    irtcore.run_study(toy_study(replications=2), tmp_path, workers=1)
    manifest = tmp_path / "study.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), **change}))
    with pytest.raises(irtcore.DataError, match=cause):
        irtcore.run_study(toy_study(), tmp_path, workers=1)


def test_the_users_own_files_are_not_overwritten(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(irtcore.DataError, match=r"holds summary\.csv, but no study"):
        irtcore.run_study(toy_study(), tmp_path, workers=1)
    assert (tmp_path / "summary.csv").read_text() == "mine"


def test_a_damaged_file_is_named(tmp_path):
    irtcore.run_study(toy_study(), tmp_path, workers=1)
    first = min((tmp_path / "results").iterdir())
    first.write_bytes(first.read_bytes()[:-20])
    with pytest.raises(irtcore.DataError, match=first.name):
        irtcore.run_study(toy_study(), tmp_path, workers=1)

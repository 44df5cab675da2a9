"""A run that is stopped leaves no worker computing, and one that another version stored is replayed first."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest
from distributed import Client, LocalCluster

import irtcore
from irtcore.cancelling import checkpoint
from irtcore.study.executors import process_pool
from irtcore.study.parts import encode_part
from irtcore.study.running import seconds_per_sample
from tests.study.toys import toy_study


def endless_study(folder):
    def endless(sample):
        (folder / "began").touch()
        try:
            for _ in range(3000):
                time.sleep(0.01)
                checkpoint()
        except irtcore.Cancelled:
            (folder / "stopped").touch()
            raise

    def cancel_once_begun(*_):
        if (folder / "began").exists():
            raise irtcore.Cancelled

    return toy_study(models=[endless]), cancel_once_begun


@pytest.mark.parametrize("make", [lambda: process_pool(1), lambda: ThreadPoolExecutor(1)])
def test_shared_workers_stop_in_the_middle_of_a_sample(tmp_path, make):
    study, cancel = endless_study(tmp_path)
    with make() as shared:
        with pytest.raises(irtcore.Cancelled):
            irtcore.run_study(study, executor=shared, progress=cancel)
        assert shared.submit(abs, -1).result() == 1
    assert (tmp_path / "stopped").exists()


def test_the_trial_of_a_studys_cost_stops_too(tmp_path):
    study, cancel = endless_study(tmp_path)
    with ThreadPoolExecutor(1) as shared, pytest.raises(irtcore.Cancelled):
        seconds_per_sample(study, shared, progress=cancel)
    assert (tmp_path / "stopped").exists()


def test_a_clusters_workers_stop_too(tmp_path):
    study, cancel = endless_study(tmp_path)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, closing(Client(cluster, set_as_default=False)) as client:
        with pytest.raises(irtcore.Cancelled):
            irtcore.run_study(study, scheduler=cluster.scheduler_address, progress=cancel)
        assert client.submit(abs, -1).result() == 1
    assert (tmp_path / "stopped").exists()


def test_the_time_limit_covers_the_work_after_the_fit():
    def slow_measure(sample, fit):
        end = time.thread_time() + 0.6
        while time.thread_time() < end:
            pass
        return {"se": fit.item_errors["difficulty"].mean()}

    settings = {"n_persons": 100, "n_items": 5}
    study = irtcore.Study(models=["ignore"], settings=settings, replications=1, measure=slow_measure)
    with pytest.raises(irtcore.DataError, match="One sample took over"):
        irtcore.run_study(study, workers=1, time_limit=0.5)


@pytest.mark.parametrize(
    "step", [lambda fit: fit.points(), lambda fit: fit.item_errors, lambda fit: fit.scores("wml")]
)
def test_every_later_pass_of_a_fit_can_be_cancelled_and_repeated(step):
    def cancel():
        raise irtcore.Cancelled

    sample = irtcore.MissingDesign(n_persons=200, n_items=6).simulate(1)
    fit = irtcore.fit(sample, "between")
    with pytest.raises(irtcore.Cancelled), irtcore.cancellable(cancel):
        step(fit)
    assert str(step(fit)) == str(step(irtcore.fit(sample, "between")))


def older_folder(path, change):
    settings = {"n_persons": 150, "n_items": 6}
    irtcore.run_study(irtcore.Study(models=["ignore"], settings=settings, replications=2), path, workers=1)
    manifest = path / "study.json"
    manifest.write_text(json.dumps({**json.loads(manifest.read_text()), "package_version": "0.0.1"}))
    for part in path.glob("results/*.parquet"):
        part.write_bytes(encode_part(change(pd.read_parquet(part)).to_dict("records")))
    return irtcore.Study(models=["ignore"], settings=settings, replications=4)


def test_another_versions_study_resumes_if_a_sample_comes_out_the_same(tmp_path):
    study = older_folder(tmp_path, lambda part: part.drop(columns="ability_rmse"))
    counted = irtcore.run_study(study, tmp_path, workers=1).fits.count()
    assert (counted["difficulty_bias"], counted["ability_rmse"]) == (4, 2)


def test_otherwise_it_says_what_changed_and_still_opens(tmp_path):
    study = older_folder(tmp_path, lambda part: part.assign(ability_rmse=9.0))
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    with pytest.raises(irtcore.DataError, match=r"0\.0\.1.*ability_rmse of ignore was 9 and is now 0\."):
        irtcore.run_study(study, tmp_path, workers=1)
    assert before == {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert irtcore.read_study(tmp_path).fits["ability_rmse"].tolist() == [9, 9]


def test_the_pass_that_gives_the_log_likelihood_can_be_cancelled():
    fit, checks = irtcore.fit(irtcore.MissingDesign(n_persons=200, n_items=6).simulate(1), "between"), []
    with irtcore.cancellable(lambda: checks.append(1)):
        fit.estimate.likelihood.fork(finer=1).value(fit.estimate.free)
    assert checks

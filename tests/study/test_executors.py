"""A study's results do not depend on where it runs, or on being interrupted."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from distributed import LocalCluster
from pandas.testing import assert_frame_equal

import irtcore
from irtcore.study import executors
from irtcore.study.design_file import design_text
from tests.study.toys import toy_study

STUDY = irtcore.Study(
    models=["ignore", "between"],
    factors={"correlation": [0.0, 0.8], "n_items": [6, 9]},
    settings={"n_persons": 200},
    replications=15,
)


@pytest.fixture(scope="module")
def one_worker():
    results = irtcore.run_study(STUDY, workers=1)
    assert results.fits["difficulty_bias"].nunique() == 120
    return results


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as started:
        yield started


def assert_same(one, other):
    assert_frame_equal(one.fits, other.fits, check_exact=True)
    assert_frame_equal(one.summary, other.summary, check_exact=True)


def test_two_workers(one_worker):
    assert_same(irtcore.run_study(STUDY, workers=2), one_worker)


def test_a_dask_cluster(one_worker, cluster):
    assert_same(irtcore.run_study(STUDY, scheduler=cluster.scheduler_address), one_worker)


def test_a_dask_worker_killed_mid_run_loses_nothing(one_worker, cluster):
    killed = []

    def kill_a_busy_worker(state):
        busy = [worker.address for worker in cluster.scheduler.workers.values() if worker.processing]
        if state.done >= 5 and busy and not killed:
            nanny = next(nanny for nanny in cluster.workers.values() if nanny.worker_address in busy)
            killed.append((nanny.pid, state.done))
            psutil.Process(nanny.pid).kill()

    results = irtcore.run_study(STUDY, scheduler=cluster.scheduler_address, progress=kill_a_busy_worker)
    ((_, done),) = killed
    assert done < STUDY.n_samples
    assert_same(results, one_worker)


def test_killed_part_way_and_resumed(one_worker, tmp_path):
    design, out = tmp_path / "design.toml", tmp_path / "out"
    design.write_text(design_text(STUDY))
    script = "import irtcore, sys; irtcore.run_study(*sys.argv[1:], workers=2, batch_seconds=0)"
    with subprocess.Popen([sys.executable, "-c", script, design, out]) as process:
        while len(list(out.glob("results/*.parquet"))) < 5 and process.poll() is None:
            time.sleep(0.005)
        parent = psutil.Process(process.pid)
        parent.suspend()
        for running in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                running.kill()
    assert 5 <= irtcore.read_study(out).n_done < STUDY.n_samples
    assert_same(irtcore.run_study(design, out, workers=1), one_worker)


def test_workers_take_a_function_with_no_module(tmp_path):
    study = toy_study(models=[lambda sample: {"process": os.getpid()}], replications=3)
    assert os.getpid() not in irtcore.run_study(study, workers=2).fits["process"].tolist()


def test_a_local_worker_that_dies_is_reported():
    study = toy_study(models=[lambda sample: os.kill(os.getpid(), signal.SIGTERM)], replications=1)
    with pytest.raises(irtcore.DataError, match="worker process died"):
        irtcore.run_study(study, workers=2)


def test_a_sample_over_the_time_limit_stops_the_run_and_is_no_failed_fit(tmp_path):
    with pytest.raises(irtcore.DataError, match="One sample took over"):
        irtcore.run_study(STUDY, tmp_path, workers=1, time_limit=0)
    assert irtcore.read_study(tmp_path).n_done == 0


def test_workers_with_another_version_are_refused(cluster, monkeypatch):
    here = os.getpid()
    monkeypatch.setattr(executors, "version", lambda _: "0.2" if os.getpid() == here else "0.1")
    with pytest.raises(irtcore.DataError, match=r"does not have irt-explorer 0\.2"):
        irtcore.run_study(STUDY, scheduler=cluster.scheduler_address)

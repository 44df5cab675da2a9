import threading
import time

import loky
import pandas as pd
import pytest

import irtcore
from irtcore.cancelling import checkpoint
from irtcore.parallel import side_by_side
from irtcore.simulation.missing import MissingDesign

LARGE = 10**6


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 2)


def endless(ended):
    try:
        while True:
            checkpoint()
            time.sleep(0.001)
    finally:
        ended.set()


def test_jobs_run_at_the_same_time_and_their_results_keep_their_order():
    second_ran = threading.Event()
    with side_by_side([lambda: second_ran.wait(30), lambda: second_ran.set() or "second"], LARGE) as results:
        assert list(results) == [True, "second"]


def test_small_work_stays_in_the_callers_thread():
    with side_by_side([threading.current_thread], 100) as results:
        assert next(results) is threading.current_thread()


def test_a_failure_reaches_the_caller_and_stops_the_other_jobs():
    began, ended = threading.Event(), threading.Event()
    jobs = [lambda: began.wait(30) / 0, lambda: began.set() or endless(ended)]
    with pytest.raises(ZeroDivisionError), side_by_side(jobs, LARGE) as results:
        next(results)
    assert ended.is_set()


def test_cancelling_is_checked_only_in_the_callers_thread_and_stops_the_jobs():
    began, ended, callers = threading.Event(), threading.Event(), set()

    def check():
        callers.add(threading.current_thread())
        if began.is_set():
            raise irtcore.Cancelled

    jobs = [lambda: began.set() or endless(ended)]
    with pytest.raises(irtcore.Cancelled), irtcore.cancellable(check), side_by_side(jobs, LARGE) as results:
        next(results)
    assert ended.is_set()
    assert callers == {threading.current_thread()}


def test_the_answer_on_two_cores_is_that_on_one(monkeypatch):
    data = MissingDesign(n_persons=3400, n_items=30, n_groups=2).simulate(1).responses

    def answer():
        return irtcore.answer(irtcore.compare(data, ["incorrect", "ignore", "between"]), cuts=[450])

    in_threads = answer()
    monkeypatch.setattr(loky, "cpu_count", lambda: 1)
    in_turn = answer()
    pd.testing.assert_frame_equal(in_threads.results.table, in_turn.results.table, check_exact=True)
    assert str(in_threads) == str(in_turn)

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from irtcore.engine import threads


def limits():
    known = {one["filepath"] for one in threads._blas("process").info()}
    return {one["num_threads"] for one in threadpool_info() if one["filepath"] in known}


@threads.numerics
def compute(began, may_end):
    began.set()
    may_end.wait(10)


@pytest.fixture(autouse=True)
def two_threads():
    if not limits():
        pytest.skip("This NumPy has no BLAS with a limit for the whole process.")
    with ThreadPoolExecutor(1) as setter:  # It ends, and so gives up its control of the limit.
        before = setter.submit(threadpool_limits, 2).result()
    yield
    with ThreadPoolExecutor(1) as setter:
        setter.submit(before.restore_original_limits)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_limit_holds_while_calls_overlap_and_is_lifted_after_them(order):
    with ThreadPoolExecutor(2) as pool:
        calls = []
        for _ in range(2):
            began, may_end = Event(), Event()
            calls.append((pool.submit(compute, began, may_end), may_end))
            began.wait(10)
        seen = []
        for place in order:
            seen.append(limits())
            calls[place][1].set()
            calls[place][0].result()
        seen.append(limits())
    assert seen == [{1}, {1}, {2}]


def test_a_factorisation_takes_the_other_cores_only_if_they_are_idle():
    @threads.numerics
    @threads.numerics
    def factorise():
        with threads.idle_cores():
            during = limits()
        return during, limits()

    assert factorise() == ({2}, {1})
    began, may_end = Event(), Event()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(compute, began, may_end)
        began.wait(10)
        beside_another = factorise()
        may_end.set()
    assert beside_another == ({1}, {1})
    assert limits() == {2}

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from irtcore.engine import threads


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_limit_holds_while_calls_overlap_and_is_lifted_after_them(order):
    def limits():
        known = {one["filepath"] for one in threads._blas("process").info()}
        return {one["num_threads"] for one in threadpool_info() if one["filepath"] in known}

    @threads.numerics
    def compute(began, may_end):
        began.set()
        may_end.wait(10)

    if not limits():
        pytest.skip("This NumPy has no BLAS with a limit for the whole process.")
    with ThreadPoolExecutor(1) as setter:  # It ends, and so gives up its control of the limit.
        before = setter.submit(threadpool_limits, 2).result()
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
    with ThreadPoolExecutor(1) as setter:
        setter.submit(before.restore_original_limits)
    assert seen == [{1}, {1}, {2}]

import signal
import threading
import time
import weakref

import numpy as np
import pytest
from threadpoolctl import threadpool_info

from coexa._parallel import Cancelled, checkpoint, in_advance, parallel_map, thread_pool


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_nested_maps_keep_their_order(threads):
    with thread_pool(threads):
        table = parallel_map(lambda row: parallel_map(lambda x: row * x, range(20)), range(20))
    assert table == [[row * x for x in range(20)] for row in range(20)]


def test_an_idle_thread_helps_a_nested_map():
    both = threading.Barrier(2, timeout=30)
    with thread_pool(2):
        arrivals, _ = parallel_map(lambda n: parallel_map(lambda _: both.wait(), range(n)), [2, 0])
    assert sorted(arrivals) == [0, 1]


def test_work_in_advance_runs_beside_its_caller():
    both = threading.Barrier(2, timeout=30)
    with thread_pool(2):
        arrival = in_advance(both.wait)
        assert both.wait() + arrival() == 1
        with pytest.raises(ZeroDivisionError):
            in_advance(lambda: 1 / 0)()


def test_the_first_error_is_raised():
    with thread_pool(2), pytest.raises(ZeroDivisionError):
        parallel_map(lambda x: 1 / x, [1, 0, "a"])


@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_the_workers_at_a_checkpoint():
    stopped = []

    def endless(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        with pytest.raises(Cancelled):
            for _ in range(2000):
                checkpoint()
                time.sleep(0.01)
        stopped.append(True)

    with pytest.raises(KeyboardInterrupt), thread_pool(1):
        parallel_map(endless, range(3))
    assert stopped == [True]


def test_a_busy_pool_keeps_nothing_of_a_finished_map():
    both = threading.Barrier(2, timeout=30)

    def is_freed(_):
        both.wait()
        alive = weakref.ref(parallel_map(np.zeros, [3, 3])[0])
        freed = alive() is None
        both.wait()
        return freed

    with thread_pool(2):
        assert parallel_map(is_freed, range(2)) == [True, True]


def test_blas_has_one_thread_inside():
    with thread_pool(2):
        assert {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"} == {1}

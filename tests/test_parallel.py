import threading

import pytest
from threadpoolctl import threadpool_info

from coexa._parallel import Cancelled, checkpoint, parallel_map, thread_pool


@pytest.mark.parametrize("threads", [1, 2, 5])
def test_nested_maps_keep_their_order(threads):
    with thread_pool(threads):
        table = parallel_map(lambda row: parallel_map(lambda x: row * x, range(20)), range(20))
    assert table == [[row * x for x in range(20)] for row in range(20)]


def test_an_idle_thread_helps_a_nested_map():
    both = threading.Barrier(2, timeout=30)
    with thread_pool(2):
        (arrivals,) = parallel_map(lambda _: parallel_map(lambda _: both.wait(), range(2)), [0])
    assert sorted(arrivals) == [0, 1]


def test_the_first_error_is_raised():
    with thread_pool(2), pytest.raises(ZeroDivisionError):
        parallel_map(lambda x: 1 / x, [1, 0, "a"])


def test_leaving_the_pool_stops_its_workers_at_a_checkpoint():
    from coexa._parallel import _here

    running = threading.Event()

    def endless():
        running.set()
        while True:
            checkpoint()

    with pytest.raises(KeyboardInterrupt), thread_pool(1):
        future = _here.pool.executor.submit(endless)
        running.wait()
        raise KeyboardInterrupt
    assert isinstance(future.exception(), Cancelled)


def test_blas_has_one_thread_inside():
    with thread_pool(2):
        assert {p["num_threads"] for p in threadpool_info() if p["user_api"] == "blas"} == {1}

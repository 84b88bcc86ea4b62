"""One thread pool for the whole of a job, at every depth of nesting.

An entry point opens `thread_pool`; any code beneath it calls `parallel_map`. Work is cut by the
data and combined in order, so the thread count never changes a result.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_T = TypeVar("_T")
_R = TypeVar("_R")


class Cancelled(BaseException):
    """Unwinds a worker thread once its job has been interrupted."""


class _Pool:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.cancelled = False
        self.executor = ThreadPoolExecutor(threads, "coexa", initializer=self._enlist)

    def _enlist(self) -> None:
        _here.pool, _here.is_worker = self, True


class _ThreadState(threading.local):
    pool: _Pool | None = None
    is_worker = False


_here = _ThreadState()


class _BlasPin:
    """Holds BLAS to one thread while any pool is open; its threads would change the rounding."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._holders = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._holders:
                self._limit = _blas().limit(limits=1, user_api="blas")
            self._holders += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._limit.restore_original_limits()


@cache
def _blas() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  (SciPy has a BLAS of its own, found only once it is loaded)

    return ThreadpoolController()


_pin = _BlasPin()


def available_cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(threads: int | None = None) -> Iterator[None]:
    """Serve `parallel_map` with this many threads (default: all cores), unless a pool is open."""
    if _here.pool is not None:
        yield
        return
    pool = _here.pool = _Pool(threads or available_cores())
    with _pin:
        try:
            yield
        finally:
            _here.pool, pool.cancelled = None, True
            pool.executor.shutdown(cancel_futures=True)


def checkpoint() -> None:
    """Leave now if the job was interrupted. Call it between bounded steps of long work."""
    if _here.pool is not None and _here.pool.cancelled:
        raise Cancelled


def parallel_map(function: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
    """Apply `function` to each item on the open pool, or serially without one, keeping the order.

    A worker that calls this takes the items itself, and idle workers join in, so nesting cannot
    deadlock. Any other thread only waits, which leaves it free to answer Ctrl-C.
    """
    pool, items = _here.pool, list(items)
    if pool is None:
        return [function(item) for item in items]
    results: list[Any] = [None] * len(items)
    errors: dict[int, BaseException] = {}
    pending = iter(range(len(items)))

    def drain() -> None:
        for index in pending:
            try:
                checkpoint()
                results[index] = function(items[index])
            except BaseException as error:
                errors[index] = error
            if errors:
                return

    try:
        count = min(pool.threads, len(items)) - _here.is_worker
        helpers = [pool.executor.submit(drain) for _ in range(count)]
    except (RuntimeError, CancelledError):
        checkpoint()  # the executor refuses work once an interrupt has shut it down
        raise
    if _here.is_worker:
        drain()
        helpers = [helper for helper in helpers if not helper.cancel()]
    wait(helpers)
    if errors:
        raise errors[min(errors)]
    return results

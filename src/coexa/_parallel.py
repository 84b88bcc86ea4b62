"""One thread pool for the whole of a job, at every depth of nesting.

An entry point opens `thread_pool`; any code beneath it calls `parallel_map`. Work is cut by the
data and combined in order, so the thread count never changes a result.
"""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

_T = TypeVar("_T")
_R = TypeVar("_R")

_CONTROL_GROUPS = Path("/sys/fs/cgroup")
_OWN_GROUPS = Path("/proc/self/cgroup")


class Cancelled(BaseException):
    """Unwinds a worker thread once its job has been interrupted."""


class _Batch:
    """One call of `parallel_map`. Any number of threads may take its items."""

    def __init__(self, function: Callable[[Any], Any], items: list[Any]) -> None:
        self._function, self._pending = function, deque(enumerate(items))
        self._context = copy_context()  # the caller's context variables hold in every thread
        self.results: list[Any] = [None] * len(items)
        self.errors: dict[int, BaseException] = {}
        self.helpers = 0

    @property
    def has_work(self) -> bool:
        return bool(self._pending) and not self.errors

    def drain(self) -> None:
        while not self.errors:
            try:
                index, item = self._pending.popleft()
            except IndexError:
                return
            try:
                checkpoint()
                self.results[index] = self._context.copy().run(self._function, item)
            except BaseException as error:
                self.errors[index] = error


class _Pool:
    """Threads that help with whichever open batch is oldest.

    An executor would not do: while all its threads are busy, its queue keeps every nested call's
    request for help, and with it that call's arrays.
    """

    def __init__(self, threads: int) -> None:
        self.cancelled = False
        self._batches: list[_Batch] = []
        lock = threading.Lock()
        self._opened, self._helped = threading.Condition(lock), threading.Condition(lock)
        self.threads = [threading.Thread(target=self._serve, name="coexa") for _ in range(threads)]
        for thread in self.threads:
            thread.start()

    def begin(self, batch: _Batch) -> None:
        with self._opened:
            self._batches.append(batch)
            self._opened.notify(len(batch.results) - _here.is_worker)

    def complete(self, batch: _Batch) -> list[Any]:
        if _here.is_worker:
            batch.drain()
        with self._helped:
            while batch.has_work or batch.helpers:
                self._helped.wait(0.1)  # an endless wait misses a Ctrl-C that comes just before it
            self._batches.remove(batch)
        if batch.errors:
            raise batch.errors[min(batch.errors)]
        return batch.results

    def close(self) -> None:
        with self._opened:
            self.cancelled = True
            self._opened.notify_all()
        for thread in self.threads:
            thread.join()

    def _serve(self) -> None:
        _here.pool, _here.is_worker = self, True
        while self._help():
            pass

    def _help(self) -> bool:
        with self._opened:
            while not (batch := next((b for b in self._batches if b.has_work), None)):
                if self.cancelled:
                    return False
                self._opened.wait()
            batch.helpers += 1
        batch.drain()
        with self._helped:
            batch.helpers -= 1
            self._helped.notify_all()
        return True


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


def control_group_values(*files: str) -> Iterator[list[int]]:
    """The numbers in these files, for each Linux control group that holds this process and has any.

    Name the files of both layouts: a group has those of only one.
    """
    for line in _text(_OWN_GROUPS).splitlines():
        _, controllers, group = line.split(":", 2)
        for level in (Path(group), *Path(group).parents):
            folder = _CONTROL_GROUPS / controllers / level.relative_to("/")
            words = [word for file in files for word in _text(folder / file).split()]
            if words and all(map(str.isdigit, words)):  # "max" and -1 mean no limit
                yield [*map(int, words)]


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text()
    return ""


@cache
def _cores_by_quota() -> list[int]:
    quotas = control_group_values("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
    return [math.ceil(numbers[0] / numbers[-1]) for numbers in quotas]


def available_cores() -> int:
    """The cores that this process may use: the machine's, its container's or its SLURM job's."""
    own = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    slurm = os.environ.get("SLURM_CPUS_PER_TASK", "")
    return max(1, min(own, int(slurm) if slurm.isdecimal() else own, *_cores_by_quota()))


@contextmanager
def thread_pool(threads: int | None = None) -> Iterator[None]:
    """Serve `parallel_map` with this many threads (default: all cores), unless a pool is open."""
    if _here.pool is not None:
        yield
        return
    with _pin:
        pool = _here.pool = _Pool(threads or available_cores())
        try:
            yield
        finally:
            _here.pool = None
            pool.close()


def checkpoint() -> None:
    """Leave now if the job was interrupted. Call it between bounded steps of long work."""
    if _here.pool is not None and _here.pool.cancelled:
        raise Cancelled


def parallel_map(function: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
    """Apply `function` to each item on the open pool, or serially without one, keeping the order.

    A worker that calls this takes the items itself, and idle workers join in, so nesting cannot
    deadlock. Any other thread only waits, which leaves it free to answer Ctrl-C. A lone item is
    done on the spot, since handing it over gains nothing.
    """
    items = list(items)
    if _here.pool is None or len(items) < 2:
        checkpoint()
        return [function(item) for item in items]
    batch = _Batch(function, items)
    _here.pool.begin(batch)
    return _here.pool.complete(batch)


def in_advance(work: Callable[[], _R]) -> Callable[[], _R]:
    """Begin `work` now, if the open pool has several threads. Call the result once, to finish."""
    if (pool := _here.pool) is None or len(pool.threads) < 2:
        return work
    batch = _Batch(lambda _: work(), [None])
    pool.begin(batch)
    return lambda: pool.complete(batch)[0]

"""The same tasks on several machines. Workers need coexa, but none of the client's files."""

import pickle
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from coexa._parallel import thread_pool
from coexa.model import CoexaError
from coexa.sweep.tasks import Outcome, Task, Workspace, grouped

try:
    import distributed
except ImportError:
    raise CoexaError("--scheduler needs Dask. Install coexa with its extra: '.[dask]'.") from None

_CONNECT_SECONDS = 10
_LOST = "Lost the Dask scheduler. Finished work is kept; give the same command to resume."


@contextmanager
def connected(scheduler: Any) -> Iterator[distributed.Client]:
    """The user's own client, left open, or a new one for an address."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CoexaError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield client


def worker_memory(client: distributed.Client) -> int | None:
    """The smallest worker's limit, once there is a worker."""
    client.wait_for_workers(1)
    limits = client.run(
        lambda dask_worker: dask_worker.memory_manager.memory_limit, on_error="ignore"
    )
    return min(filter(None, limits.values()), default=None)


def on_dask(
    client: distributed.Client,
    tasks: list[Task],
    workspace: Workspace,
    record: Callable[[Task, Outcome], None],
) -> None:
    """Send the data once, and record each outcome as it arrives."""
    with warnings.catch_warnings():
        # Scattered data would die with its worker. The scheduler can hand out a task's again.
        warnings.filterwarnings("ignore", "Sending large graph")
        remote = client.submit(pickle.loads, pickle.dumps(workspace), pure=False)
    futures = client.map(_attempt, tasks, workspace=remote, pure=False)
    task_of = dict(zip(futures, tasks, strict=True))
    unfinished = {name: len(group) for name, group in grouped(tasks).items()}
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            task = task_of.pop(future)
            record(task, _outcome(future))
            unfinished[task.group] -= 1
            if not unfinished[task.group]:
                _release_everywhere(client, task, remote)
    finally:
        for future in task_of:
            future.release()


def _attempt(task: Task, workspace: Workspace) -> Outcome:
    with thread_pool(1):  # Dask gives each task one of the worker's threads
        return workspace.attempt(task)


def _outcome(future: distributed.Future) -> Outcome:
    try:
        return future.result()
    except distributed.KilledWorker as error:
        return Outcome.of_error(error)
    except (OSError, distributed.CancelledError):
        raise CoexaError(_LOST) from None


def _release_everywhere(client: distributed.Client, task: Task, remote: distributed.Future) -> None:
    for worker in client.who_has([remote])[remote.key]:
        placement = {"workers": [worker], "allow_other_workers": True, "pure": False}
        freed = client.submit(lambda w: task.release(w.data), remote, priority=1, **placement)
        distributed.fire_and_forget(freed)

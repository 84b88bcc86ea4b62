"""Independent pieces of work, and what becomes of them."""

import time
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from coexa._version import __version__
from coexa.model import CoexaError, Status
from coexa.sweep.memory import Gate


@dataclass(frozen=True, kw_only=True, eq=False)
class Task(ABC):
    """Work that a thread or another machine can do, and whose result can be stored.

    Attributes
    ----------
    key
        A `digest` of all that the result depends on.
    label
        What the progress display calls it.
    group
        Tasks of one group share products, so they are run one after another where possible.
    memory
        The estimate of its peak bytes.
    reusable
        Whether a stored result may stand in for it; not so for code that coexa cannot version.
    """

    key: str
    label: str
    group: str
    memory: int
    reusable: bool = True

    @abstractmethod
    def run(self, data: Any) -> Any:
        """Compute a storable result from the data that all tasks share."""

    def release(self, data: Any) -> None:  # noqa: B027
        """Free what the group shared; called once its last task has ended."""


@dataclass(frozen=True)
class Outcome:
    """A task's result, or why there is none."""

    value: Any = None
    seconds: float = 0.0
    status: Status = Status.COMPLETE
    reason: str = ""

    @classmethod
    def of_error(cls, error: BaseException, seconds: float = 0.0) -> "Outcome":
        """The outcome of a task that raised."""
        reason = str(error) if isinstance(error, CoexaError) else f"{type(error).__name__}: {error}"
        return cls(None, seconds, Status.FAILED, reason)


@dataclass(frozen=True, eq=False)
class Workspace:
    """What one process needs to run tasks: the shared data and its memory gate."""

    data: Any
    gate: Gate
    version: str = __version__

    def attempt(self, task: Task) -> Outcome:
        """Run a task. Its failure is an outcome like any other, so that the rest go on."""
        if self.version != __version__:
            raise CoexaError(f"A worker has coexa {__version__}; install {self.version} there.")
        with self.gate.admit(task.memory):
            start = time.perf_counter()
            try:
                return Outcome(task.run(self.data), time.perf_counter() - start)
            except Exception as error:
                return Outcome.of_error(error, time.perf_counter() - start)


def grouped(tasks: list[Task]) -> dict[str, list[Task]]:
    """The tasks by group, in their order."""
    groups: dict[str, list[Task]] = {}
    for task in tasks:
        groups.setdefault(task.group, []).append(task)
    return groups

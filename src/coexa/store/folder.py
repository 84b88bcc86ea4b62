"""An output folder, which one analysis owns and one process writes at a time."""

import json
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from coexa.model import CoexaError, FilePath, some
from coexa.store.archive import read_archive, write_archive
from coexa.store.digest import digest
from coexa.store.files import PARTIAL, as_json, atomic, cannot_write, write_bytes

STORE = "store"


class Folder:
    """Outputs at the top, and under ``store/`` what resuming and reloading need."""

    def __init__(self, path: FilePath) -> None:
        self.path = Path(path)
        self.store = self.path / STORE
        self._claim = self.store / "claim.json"
        self._tasks = self.store / "runs"

    @contextmanager
    def claimed(self, identity: str, outputs: Collection[str], force: bool) -> Iterator["Folder"]:
        """Hold the folder for the analysis with this digest, which will write `outputs`.

        Anything else of those names is refused, or with `force` replaced.
        """
        self._check(identity, outputs, force)  # a refusal leaves not even a lock file
        lock = FileLock(self.store / "lock", blocking=False)
        try:
            self.store.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except Timeout:
            message = (
                f"Another coexa run is writing to {self.path}. Wait, or choose another folder."
            )
            raise CoexaError(message) from None
        except OSError as error:
            raise cannot_write(self.path, error) from None
        try:
            self._check(identity, outputs, force)
            self._take_over(identity, outputs)
            yield self
        finally:
            lock.release()

    def _earlier_claim(self) -> dict[str, Any]:
        try:
            return json.loads(self._claim.read_text("utf-8"))
        except (OSError, ValueError):
            return {"identity": None, "outputs": []}

    def _check(self, identity: str, outputs: Collection[str], force: bool) -> None:
        if self.path.is_file():
            raise CoexaError(f"{self.path} is a file. Name a folder for the results.")
        earlier = self._earlier_claim()["identity"]
        if force or earlier == identity:
            return
        remedy = "Choose another folder, or add --force to replace"
        if earlier:
            raise CoexaError(f"{self.path} holds a different analysis. {remedy} it.")
        if taken := [name for name in outputs if (self.path / name).exists()]:
            raise CoexaError(f"{self.path} already has {some(taken)}. {remedy} those.")

    def _take_over(self, identity: str, outputs: Collection[str]) -> None:
        earlier = self._earlier_claim()
        replaced = {*earlier["outputs"], *outputs} if earlier["identity"] != identity else set()
        # Only files met inside the folder go, whatever paths a damaged claim may list.
        for parent in {self.path, self.store, self._tasks, self.path / "figures"}:
            for file in filter(Path.is_file, parent.glob("*")):
                if file.suffix == PARTIAL or file.relative_to(self.path).as_posix() in replaced:
                    file.unlink()
        write_bytes(self._claim, as_json({"identity": identity, "outputs": sorted(outputs)}))

    def _task_file(self, key: str) -> Path:
        return self._tasks / f"{key}.npz"

    def keep(self, key: str, value: Any, seconds: float) -> None:
        """Store a finished task's result."""
        with atomic(self._task_file(key)) as file:
            write_archive(file, {"value": value, "seconds": seconds})

    def recall(self, key: str) -> tuple[Any, float]:
        """A task's stored result and its seconds; `CoexaError` if it is absent or damaged."""
        stored = read_archive(self._task_file(key))
        return stored["value"], stored["seconds"]

    def forget_all_but(self, keys: Collection[str]) -> None:
        """Remove the results of tasks that belong to a replaced analysis."""
        for file in self._tasks.glob(f"{'[0-9a-f]' * len(digest())}.npz"):
            if file.stem not in keys:
                file.unlink()


def claiming(
    output: FilePath | None, identity: str, outputs: Collection[str], force: bool
) -> AbstractContextManager[Folder | None]:
    """`Folder.claimed`, if there is to be a folder."""
    return nullcontext() if output is None else Folder(output).claimed(identity, outputs, force)

"""What a benchmark case is made of."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

R_BRIDGE = Path(__file__).with_name("bridge.R")


class Clock:
    """Times the ``with clock:`` blocks of one call of a contender."""

    def __init__(self) -> None:
        self.seconds = 0.0

    def __enter__(self) -> None:
        self._start = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self.seconds += time.perf_counter() - self._start

    def r(self, code: str, **inputs: Any) -> dict[str, Any]:
        """Run R code that wraps its work in ``timed(...)`` and ends in a named list, the result.

        Each keyword becomes an R variable: 2-D arrays as matrices, the rest through JSON.
        """
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            matrices = {key: value for key, value in inputs.items() if np.ndim(value) == 2}
            for key, matrix in matrices.items():
                np.asarray(matrix, "<f8").T.tofile(folder / key)
            request = {
                "matrices": {key: np.shape(matrix) for key, matrix in matrices.items()},
                "values": {
                    k: np.asarray(v).tolist() for k, v in inputs.items() if k not in matrices
                },
            }
            (folder / "request.json").write_text(json.dumps(request))
            (folder / "code.R").write_text(code)
            done = subprocess.run(["Rscript", R_BRIDGE], cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise RuntimeError(f"R failed:\n{done.stderr}")
            answer = json.loads((folder / "answer.json").read_text())
        self.seconds += answer["seconds"]
        return answer["result"]


Contender = Callable[[Clock], Mapping[str, float] | None]
"""Loads its input, does the work inside the clock, and returns measures of its answer's quality."""


@dataclass(frozen=True, kw_only=True)
class Case:
    """One row of the table.

    Attributes
    ----------
    name
        Its identifier on the command line.
    task
        The work and the data, in words.
    ours
        coexa. It runs inside a thread pool on all cores.
    peers
        The others, by name. Cases that name the same function share one measurement of it.
    target
        The least acceptable ratio of the fastest eligible peer's time to ours.
    eligible
        Whether a peer's answer is good enough to count, from its quality and everyone's.
    """

    name: str
    task: str
    ours: Contender
    peers: Mapping[str, Contender] = field(default_factory=dict)
    target: float = 2
    eligible: Callable[[Mapping[str, float], list[Mapping[str, float]]], bool] = lambda *_: True

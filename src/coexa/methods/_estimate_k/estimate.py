"""What every criterion tries, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa.model import CoexaError

_EVERY_COUNT_TO = 20
_GROWTH = 1.2


def candidates(n_genes: int) -> list[int]:
    """The counts to try: all from 1 to 20, then in steps of a fifth, to 35 or √genes if more."""
    if n_genes < 6:
        raise CoexaError(
            "k cannot be estimated from under six different genes. Give it as a number."
        )
    most = min(max(35, n_genes**0.5), n_genes // 3)
    counts = list(range(1, _EVERY_COUNT_TO + 1))
    while counts[-1] < most:
        counts.append(round(counts[-1] * _GROWTH))
    return [k for k in counts if k <= most]


@dataclass(frozen=True)
class Estimate:
    """A chosen `k`, with the criterion's score at each count tried, and other such curves."""

    criterion: str
    k: int
    counts: list[int]
    scores: Array
    beside: Mapping[str, Array] = field(default_factory=dict)

    @property
    def details(self) -> dict[str, Any]:
        """The estimate as entries of `Clustering.details`."""
        curves = {"values": np.array(self.counts), "scores": self.scores, **self.beside}
        return {"k": self.k, "k_criterion": self.criterion} | {
            f"k_{n}": c for n, c in curves.items()
        }

    @property
    def note(self) -> str:
        """What the user should be told of the choice."""
        chosen = f"The {self.criterion} criterion chose k = {self.k}"
        if self.k == self.counts[-1]:
            return f"{chosen}, the most that it tried; there may be more modules."
        if self.k <= 2:
            return f"{chosen}. For finer modules, give k as a number."
        return f"{chosen}."

"""Hold-outs for samples that are not independent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from coexa._arrays import Array


@dataclass(frozen=True, eq=False)
class Split:
    """Some samples to build modules on, and others to test them in."""

    used: Array
    held: Array

    @classmethod
    def joined(cls, splits: Sequence["Split"]) -> Self:
        """The splits of data sets that lie side by side."""
        starts = np.cumsum([0] + [len(split.used) + len(split.held) for split in splits])
        return cls(
            np.concatenate([split.used + starts[index] for index, split in enumerate(splits)]),
            np.concatenate([split.held + starts[index] for index, split in enumerate(splits)]),
        )

    def training(self, values: Array) -> Array:
        """The columns to build on, from a genes × samples matrix."""
        return values.take(self.used, axis=1)

    def evidence(self, values: Array) -> Array:
        """The columns to test in, from a genes × samples matrix. NaN is a gap.

        For unrelated genes these are independent of `training`, and exchangeable.
        """
        return values.take(self.held, axis=1)


@dataclass(frozen=True, eq=False)
class Dependence:
    """What the samples share in every gene. By default, nothing."""

    groupings: tuple[Array, ...] = ()
    design_effect: float = 1.0

    def split(self, samples: int, wanted: int, rng: np.random.Generator) -> Split:
        """Hold out about `wanted` of the samples."""
        held, used = np.split(rng.permutation(samples), [wanted])
        return Split(used, held)

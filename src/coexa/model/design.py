"""Which samples belong together, and the one place where samples are split."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from coexa._arrays import Array


@dataclass(frozen=True, eq=False)
class Split:
    """Some samples to build modules on, and others to test them in."""

    used: Array
    held: Array

    def training(self, values: Array) -> Array:
        """The columns to build on, from a genes × samples matrix."""
        return values.take(self.used, axis=1)

    def evidence(self, values: Array) -> Array:
        """The columns to test in, from a genes × samples matrix. NaN is a gap.

        For unrelated genes these are independent of `training`, and exchangeable.
        """
        return values.take(self.held, axis=1)


@dataclass(frozen=True, eq=False)
class Design:
    """How the samples relate. Each array has one entry per sample.

    Attributes
    ----------
    conditions
        Samples with one number are replicates of one condition.
    subjects
        Samples with one number are repeated measures of one subject.
    datasets
        The data set that each sample came from.
    factors
        The traits that define the conditions.
    subject, time
        The traits that name the subjects and order a series, or "".
    description
        All this in one sentence.
    """

    conditions: Array
    subjects: Array
    datasets: Array
    factors: tuple[str, ...] = ()
    subject: str = ""
    time: str = ""
    description: str = ""

    @classmethod
    def independent(cls, samples: int) -> Self:
        """A cohort of unrelated samples."""
        return cls(np.arange(samples), np.arange(samples), np.zeros(samples, int))

    def split(self, rng: np.random.Generator, share: float, least: int = 2) -> Split:
        """Hold out about this share of the samples, and at `least` so many."""
        count = len(self.conditions)
        held, used = np.split(rng.permutation(count), [max(least, round(share * count))])
        return Split(used, held)

"""What one test says of every row."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coexa._arrays import Array


class Rows:
    """The genes or eigengenes to test: complete values, (rows, samples).

    Attributes
    ----------
    values
        Each row less its mean.
    moderate
        Whether the rows are genes that may share information about their variances.
    describe
        Whether directions and contrasts are wanted, beside effects and p-values.
    """

    def __init__(self, values: Array, moderate: bool = False, describe: bool = True) -> None:
        self.means = values.mean(axis=1)
        self.values = values - self.means[:, None]
        self.moderate, self.describe = moderate, describe

    def of_samples(self, samples: Array) -> "Rows":
        """The same rows in the samples that a mask marks."""
        if samples.all():
            return self
        return Rows(self.values[:, samples] + self.means[:, None], self.moderate, self.describe)

    @cached_property
    def squares(self) -> Array:
        """The squares of `values`."""
        return self.values**2

    @cached_property
    def rounding(self) -> Array:
        """For each row, a sum of squares so small that it is only rounding error."""
        return 1e-13 * self.squares.sum(axis=1) + 1e-28 * self.means**2 + np.finfo(float).tiny


class Contrast(NamedTuple):
    """One level less the reference, for each row."""

    difference: Array
    p: Array


@dataclass(frozen=True, eq=False, kw_only=True)
class Result:
    """One term's test. Each array has one entry per row.

    Attributes
    ----------
    test
        A key of `TESTS`.
    effect
        From −1 to 1. It is negative only if the term has a direction.
    axis
        For a test with one degree of freedom, what a positive effect means; tests with the same
        axis can be combined by their signs. Otherwise "".
    samples, units, unit
        How many samples had the trait, and how many of what the test counted.
    contrasts
        By level and reference.
    """

    test: str
    statistic: Array
    p: Array
    effect: Array
    axis: str
    samples: int
    units: int
    unit: str
    highest: Array | str = ""
    direction: Array | str = ""
    contrasts: Mapping[tuple[str, str], Contrast] = field(default_factory=dict)

"""A set of genes that may become a module, and the tests that speak for it."""

from typing import NamedTuple

from coexa._arrays import Array
from coexa.methods.stable.held_out import HeldOut


class Witness(NamedTuple):
    """A node of a subsample's forest, the samples that it never saw, and its p-value in them."""

    genes: Array
    held_out: HeldOut
    p: float


class Candidate:
    """A set of genes, which all the samples may have helped to choose, and who takes its tests.

    Attributes
    ----------
    p
        The best witness's p-value. The false discovery rate allows for every node's test.
    """

    __slots__ = "_profiles", "genes", "p", "size", "witnesses"

    def __init__(self, genes: Array, witnesses: tuple[Witness, ...]) -> None:
        self.genes, self.witnesses, self.size = genes, witnesses, len(genes)
        self.p = min(witness.p for witness in witnesses)
        self._profiles: dict[HeldOut, Array] = {}

    def having(self, genes: Array) -> "Candidate":
        """Other genes, with the same witnesses."""
        return Candidate(genes, self.witnesses)

    def stands_out(self, among: "Candidate", max_p: float) -> bool:
        """Whether it is more than an arbitrary part of that other."""
        tests = (held.beyond(genes, among._profile(held)) for genes, held, _ in self.witnesses)
        return any(p <= max_p for p in tests)

    def _profile(self, held_out: HeldOut) -> Array:
        if held_out not in self._profiles:
            self._profiles[held_out] = held_out.profile(self.genes)
        return self._profiles[held_out]

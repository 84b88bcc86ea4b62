"""Coiled coils as pairs of residues in their heptad register (Mahrenholz et al. 2011)."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from coexa._arrays import Array, offsets_of
from coexa.model import CoexaError, Integer

__all__ = ["Alignment", "Pattern", "align", "kernel"]

HEPTAD = "abcdefg"
_MAX_GAP = Integer("max_gap", low=0, help="The most residues between the two of a pattern.")


class Pattern(NamedTuple):
    """Two residues with `gap` others between them, the first at the heptad `position`."""

    first: str
    position: str
    gap: int
    second: str

    def __str__(self) -> str:
        return f"{self.first}{'.' * self.gap}{self.second} at {self.position}"


class _Coil(NamedTuple):
    sequence: str
    register: str

    def patterns(self, max_gap: int) -> Iterator[tuple[int, Pattern]]:
        """Every pattern, and where it starts."""
        for start, (first, position) in enumerate(zip(self.sequence, self.register, strict=True)):
            for gap, second in enumerate(self.sequence[start + 1 : start + max_gap + 2]):
                yield start, Pattern(first, position, gap, second)


@dataclass(frozen=True)
class Alignment:
    """Coiled coils shifted so that their heptad positions line up.

    Attributes
    ----------
    rows
        The sequences, padded with "-" to one length. Residues in one of `patterns` are capitals.
    register
        Each column's commonest heptad letter.
    patterns
        The commonest patterns, and how many sequences have each.
    """

    rows: tuple[str, ...]
    register: str
    patterns: tuple[tuple[Pattern, int], ...]


def kernel(
    sequences: Iterable[str], registers: Iterable[str], *, max_gap: int = 7, normalise: bool = True
) -> Array:
    """The dot products of the sequences' pattern counts, or their cosines: float64, square.

    A register has one heptad letter, a to g, for each residue of its sequence.

    Examples
    --------
    >>> coexa.coiled_coils.kernel(["LKEL", "LKQL"], ["abcd", "abcd"]).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    coils, max_gap = _checked(sequences, registers), _MAX_GAP.check(max_gap)
    index: dict[Pattern, int] = {}
    found = [[index.setdefault(p, len(index)) for _, p in coil.patterns(max_gap)] for coil in coils]
    offsets = offsets_of([len(patterns) for patterns in found])
    counts = sparse.csr_array((np.ones(offsets[-1]), np.concatenate(found), offsets))
    products = (counts @ counts.T).toarray()
    own = products.diagonal()
    return products / np.sqrt(np.outer(own, own)) if normalise else products


def align(
    sequences: Iterable[str],
    registers: Iterable[str],
    exemplar: int = 0,
    *,
    max_gap: int = 7,
    patterns: int = 5,
) -> Alignment:
    """Slide each sequence, in register, to where it best matches the one at index `exemplar`.

    The `patterns` that most sequences have are marked.

    Examples
    --------
    >>> coexa.coiled_coils.align(["LKEL", "ELKQL"], ["abcd", "gabcd"]).register
    'gabcd'
    """
    coils, max_gap = _checked(sequences, registers), _MAX_GAP.check(max_gap)
    target = coils[Integer("exemplar", low=0, high=len(coils) - 1, help="").check(exemplar)]
    # A dictionary, not a set: equally common patterns must come in a repeatable order.
    distinct = (dict.fromkeys(p for _, p in coil.patterns(max_gap)) for coil in coils)
    commonest = Counter(p for found in distinct for p in found).most_common(patterns)
    shifts = [_best_shift(coil, target) for coil in coils]
    rows = _padded([_marked(coil, dict(commonest), max_gap) for coil in coils], shifts)
    columns = zip(*_padded([coil.register for coil in coils], shifts), strict=True)
    register = "".join(max(HEPTAD, key=column.count) for column in columns)
    return Alignment(rows, register, tuple(commonest))


def _best_shift(coil: _Coil, target: _Coil) -> int:
    """Where the coil starts on the target: most equal residues in register, then most overlap."""
    in_register = np.equal.outer(list(coil.register), list(target.register))
    equal = np.equal.outer(list(coil.sequence), list(target.sequence)) & in_register
    shifts = range(1 - len(coil.sequence), len(target.sequence))
    return max(shifts, key=lambda shift: (equal.trace(shift), in_register.trace(shift)))


def _marked(coil: _Coil, patterns: dict[Pattern, int], max_gap: int) -> str:
    residues = list(coil.sequence.lower())
    for start, pattern in coil.patterns(max_gap):
        if pattern in patterns:
            residues[start], residues[start + pattern.gap + 1] = pattern.first, pattern.second
    return "".join(residues)


def _padded(texts: Sequence[str], shifts: Sequence[int]) -> tuple[str, ...]:
    left = min(shifts)
    rows = ["-" * (shift - left) + text for text, shift in zip(texts, shifts, strict=True)]
    width = max(map(len, rows))
    return tuple(row.ljust(width, "-") for row in rows)


def _checked(sequences: Iterable[str], registers: Iterable[str]) -> list[_Coil]:
    sequences, registers = list(sequences), list(registers)
    if not sequences or len(sequences) != len(registers):
        raise CoexaError(
            f"There are {len(sequences):,} sequences and {len(registers):,} registers; "
            "give one register for each sequence."
        )
    coils = []
    for number, (sequence, register) in enumerate(zip(sequences, registers, strict=True), 1):
        if not (isinstance(sequence, str) and sequence.isalpha() and len(sequence) > 1):
            raise CoexaError(f"Sequence {number} must be two or more letters, not {sequence!r}.")
        letters = str(register).lower()
        if len(letters) != len(sequence) or not set(letters) <= set(HEPTAD):
            raise CoexaError(
                f"The register of sequence {number} must be {len(sequence)} letters from a to g, "
                f"one for each residue, not {register!r}."
            )
        coils.append(_Coil(sequence.upper(), letters))
    return coils

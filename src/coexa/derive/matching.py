"""Match the ids of gene sets to those of a matrix."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from scipy import sparse

from coexa._arrays import offsets_of
from coexa.model import CoexaError, Expression, GeneSets, Note

IdMap = Mapping[str, Sequence[str]]


def match_gene_sets(
    sets: GeneSets, expression: Expression, id_map: IdMap | None = None
) -> GeneSets:
    """Restate `sets` over the genes of `expression`."""
    index = {gene: i for i, gene in enumerate(expression.genes)}
    positions = np.array([index.get(gene, len(index)) for gene in sets.genes], np.int32)
    data = np.ones(len(sets.members), bool), positions[sets.members], sets.offsets
    matrix = sparse.csr_array(data, shape=(len(sets), len(index) + 1))[:, :-1].sorted_indices()
    sizes = np.diff(matrix.indptr)
    note = Note("match", f"{sets.name} covers {(positions < len(index)).sum():,} genes.")
    return replace(
        sets,
        terms=tuple(compress(sets.terms, sizes)),
        descriptions=tuple(compress(sets.descriptions, sizes)),
        genes=expression.genes,
        offsets=offsets_of(sizes[sizes > 0]),
        members=matrix.indices.astype(np.int32),
        notes=(*sets.notes, note),
    )


def match_all(
    sources: Iterable[GeneSets], expression: Expression, id_map: IdMap | None = None
) -> list[GeneSets]:
    """Match every source; refuse if none matches."""
    matched = [match_gene_sets(sets, expression, id_map) for sets in sources]
    if matched and not any(map(len, matched)):
        raise CoexaError("No gene id matches the gene sets.")
    return matched


def symbols(
    expression: Expression, sources: Iterable[GeneSets], id_map: IdMap | None = None
) -> tuple[str, ...]:
    """A readable symbol for each gene, or ""."""
    return expression.labels.get("symbol", ("",) * len(expression.genes))

"""Readers of users' files: one module per format, over one table reader."""

from coexa.io.expression import read_expression
from coexa.io.genesets import read_gene_sets
from coexa.io.idmap import read_id_map
from coexa.io.modules import read_modules
from coexa.io.similarity import read_similarity
from coexa.io.traits import read_traits, traits_of

__all__ = [
    "read_expression",
    "read_gene_sets",
    "read_id_map",
    "read_modules",
    "read_similarity",
    "read_traits",
    "traits_of",
]

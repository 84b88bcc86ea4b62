"""The readers, as Python callers see them."""

from coexa import io
from coexa.api.caller import public
from coexa.io import fetch as downloads

fetch = public(downloads.fetch)
read_expression = public(io.read_expression)
read_gene_sets = public(io.read_gene_sets)
read_modules = public(io.read_modules)
read_similarity = public(io.read_similarity)
read_traits = public(io.read_traits)

"""Similarity matrices."""

from typing import Any

from coexa.io.expression import read_expression
from coexa.model import Similarity


def read_similarity(path: Any) -> Similarity:
    """Read a square matrix."""
    matrix = read_expression(path)
    return Similarity(matrix.values, matrix.genes, matrix.source)

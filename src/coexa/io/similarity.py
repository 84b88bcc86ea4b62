"""Similarities, as a square matrix or as a list of edges."""

import math
from dataclasses import replace
from itertools import chain

import numpy as np

from coexa._arrays import Array
from coexa.io.files import naming
from coexa.io.headings import Heading
from coexa.io.matrices.matrix import Matrix
from coexa.io.matrices.plain import plain_plan
from coexa.io.matrices.plan import Plan
from coexa.io.names import sample_key
from coexa.io.numbers import is_text, numeral_share
from coexa.io.table import Table, read_table
from coexa.model import CoexaError, FilePath, Similarity, some
from coexa.model.layout import Layout

_END = Heading("(from|to|source|target|node|gene|protein|item|id)+[12ab]?")
_WEIGHT = Heading(".*(weight|score|similarity|correlation|value)|cor|r")


def read_similarity(path: FilePath) -> Similarity:
    r"""Read a square matrix, or an undirected edge list with two names and an optional weight.

    A matrix may leave one triangle empty. Any other empty cell means "no link".

    Examples
    --------
    >>> from pathlib import Path
    >>> _ = Path("edges.csv").write_text("from,to,weight\na,b,0.5\nb,c,1\n")
    >>> coexa.read_similarity("edges.csv").source.reading.format
    'a list of edges'
    """
    whole = read_table(path)
    header, table = whole.headed(_names_edges)
    if header[0] and numeral_share(header) == 1 and len(table) == len(header) > 2:
        plan = Plan(header, table.described(header_line=0), None, (), range(len(header)))
    elif _is_edge_list(header, table):
        return _from_edges(header, table.described(format="a list of edges"))
    else:
        plan = plain_plan(whole, Layout())
    matrix = plan.read(Layout()).described(format="a square matrix", samples=())
    values, headed = _aligned(matrix, table.name), matrix.source.reading.header_line
    items = matrix.rows or (matrix.columns if headed else ())
    gaps = np.isnan(values)
    if not np.triu(~gaps, 1).any() or not np.tril(~gaps, -1).any():
        values = np.where(gaps, values.T, values)
    with naming(table.name):
        return Similarity(values, tuple(items), matrix.source)


def _is_edge_list(header: list[str], table: Table) -> bool:
    if len(header) <= 2 or _names_edges(header):
        return len(header) > 1
    if sorted(header[1:]) == sorted(table[1:].columns([0])[0]):
        return False
    (second,) = table.spread(100).columns([1])
    numbered_nodes = len(header) == 3 and (len(table) > 4 or all(map(str.isalnum, second)))
    return numbered_nodes or is_text(second)


def _names_edges(header: list[str]) -> bool:
    return sum(name in _END for name in header) == 2 and _WEIGHT.find(header) is not None


def _aligned(matrix: Matrix, name: str) -> Array:
    """The values, with the columns in the order of the rows."""
    rows, columns = matrix.values.shape
    if rows != columns:
        raise CoexaError(
            f"{name} has {rows:,} rows and {columns:,} columns of numbers. A similarity file is a "
            "square matrix, or an edge list with two names and a weight on each row."
        )
    if not matrix.rows or not matrix.source.reading.header_line:
        return matrix.values
    for spell in (str, sample_key):
        places = {spell(column): place for place, column in enumerate(matrix.columns)}
        missing = [row for row in matrix.rows if spell(row) not in places]
        if not missing and len(places) == columns:
            return matrix.values[:, [places[spell(row)] for row in matrix.rows]]
    raise CoexaError(
        f"{name} must name each item once in its header and once in its first column. "
        f"Check {some(missing or matrix.columns)}."
    )


def _from_edges(header: list[str], table: Table) -> Similarity:
    weighted = len(header) > 2
    start = 0 if _names_edges(header) else 2
    column = start + (_WEIGHT.find(header[start:]) or 0)
    ends = [end for end in range(3) if end != column][:2]
    if weighted:
        headed = numeral_share([header[column]]) == 0
    else:  # "gene1 gene2" is an edge if either gene has another
        others = chain.from_iterable(table[1:])
        headed = all(name in _END for name in header) and set(header).isdisjoint(others)
    body = table[1:] if headed else table
    body.check_width(len(header))
    heading = header[column] if headed and weighted else ""
    weights = body.numbers(column, heading) if weighted else [1.0] * len(body)
    edges = list(zip(*body.columns(ends), weights, strict=True))
    for row, (first, second, weight) in enumerate(edges):
        if weight == math.inf or (math.isfinite(weight) and not (first and second)):
            raise body.error(row, "an edge needs two names and a finite weight. Mend or delete it.")
    with naming(table.name):
        graph = Similarity.from_edges(edge for edge in edges if math.isfinite(edge[2]))
    return replace(graph, source=table.source)

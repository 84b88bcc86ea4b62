"""Matrices whose layout is not declared: plain tables, featureCounts, HTSeq and MeV among them."""

import re
from collections.abc import Container, Sequence
from itertools import pairwise

from coexa.io.headings import ANY_ID, GENE_ID, Heading
from coexa.io.matrix import Layout, Matrix
from coexa.io.numbers import is_gap, is_numeral, numeral_share
from coexa.io.table import Table

_ANNOTATION = Heading(
    "(gene|transcript|effective|eff|exon)?(length|start|end|stop|width|strand)(position|bp)?|"
    "chr|chrom|chromosome(name)?|seqnames?|gc(content)?|taxid|description|g(weight|order)|"
    "total|sum|mean|average|basemean|aveexpr|logcpm|log2?(fc|foldchange)|lfcse|"
    "p(val|value|adj)|adjpval|qvalue|fdr|unnamed0"
)

_TRAIT = Heading("batch|group|condition|treatment|time(point)?|dose|replicate|age|sex")
_DIGIT = re.compile(r"\d")
_PRIMARY_ID = Heading("gene|.*id")

AS_LABELS = "read as labels, not as values ({count}): {some}."

MIN_NUMERALS = 0.1
"""A column with this share of numbers is a sample, so that its stray words are refused."""


class GeneAnnotation:
    """The names of columns that describe genes, even where they hold numbers."""

    def __contains__(self, name: object) -> bool:
        return str(name) in _ANNOTATION or str(name) in GENE_ID


def read_delimited(table: Table, annotation: Container[str] = ()) -> Matrix:
    """Tell ids, labels and values apart. Columns named in `annotation` are never values."""
    header, table = table.headed()
    examples = _examples(table[1:] or table, len(header))
    text = [c for c, cells in enumerate(examples) if numeral_share(cells) < MIN_NUMERALS]
    headless = _is_data(header, examples[0], text)
    if headless:
        header = [f"column {column + 1}" for column in range(len(header))]
    body = table if headless else table[1:]
    ids = _id_column(header, body, examples[0], text)
    described = set(text).union(c for c, name in enumerate(header) if name in annotation)
    numeric = [c for c in range(len(header)) if c not in described and c != ids]
    if ids and (not header[0] or header[0] in annotation):  # the first column numbers the rows
        described, numeric = described - {0}, [column for column in numeric if column]
    labels = sorted(described - {ids})
    matrix = Layout(header, body, ids, labels, numeric, _annotation_rows(body, numeric)).read()
    message = "The first row holds numbers, so it was read as data. Add a header to name samples."
    return (
        matrix.noting("no-header", message, table.row(0)[:1] if headless else [], warning=True)
        .noting("label-columns", f"Columns {AS_LABELS}", list(matrix.row_labels))
        .noting("label-rows", f"Rows {AS_LABELS}", list(matrix.column_labels))
    )


def _examples(body: Table, width: int) -> list[tuple[str, ...]]:
    """Some cells of each column: all of them, where the first few are only gaps."""
    examples = body.spread(max(10, 4_000 // width)).columns(range(width))
    empty = [column for column, cells in enumerate(examples) if all(map(is_gap, cells))]
    for column, cells in zip(empty, body.columns(empty) if empty else (), strict=True):
        examples[column] = cells
    return examples


def _is_data(header: list[str], ids: Sequence[str], text: list[int]) -> bool:
    """Whether the first row is numbers that do not name samples, as time points would."""
    cells = [cell for column, cell in enumerate(header) if column and column not in text]
    if not header[0] or header[0] in ANY_ID or numeral_share(cells) != 1:
        return False
    if is_numeral(header[0]):
        return True
    unlike_ids = not _DIGIT.search(header[0]) and all(map(_DIGIT.search, ids))
    rising = all(map(str.isdecimal, cells)) and all(float(a) < float(b) for a, b in pairwise(cells))
    return not (unlike_ids or (rising and len(cells) > 3))


def _id_column(header: list[str], body: Table, first: Sequence[str], text: list[int]) -> int | None:
    """The first column, unless it holds measurements or merely numbers the rows."""
    if numeral_share(first) != 1 or header[0] in ANY_ID:
        return 0
    if header[0] and header[0] != "Unnamed: 0":
        fractional = 2 * sum(not cell.isalnum() for cell in first) > len(first)
        in_series = len({_DIGIT.sub("", name) for name in header}) == 1  # s1, s2, s3
        if not (fractional or in_series) and len(set(first)) > 0.9 * len(first):
            return 0
        distinct = dict(zip(text, map(len, map(set, body.columns(text))), strict=True))
        return max(text, key=lambda c: (header[c] in _PRIMARY_ID, distinct[c]), default=None)
    counted = [row[0] for row in body[:3]] in (["0", "1", "2"], ["1", "2", "3"])
    return 1 if 1 in text and (counted or header[1] in GENE_ID) else 0


def _annotation_rows(body: Table, numeric: list[int]) -> int:
    """How many rows under the header describe the samples, as MeV's do."""
    count = 0
    for row, cells in enumerate(body[:-1]):
        values = [cells[column] for column in numeric if column < len(cells)]
        if numeral_share(values) == 0 or cells[0] in _TRAIT or (not values and cells[0] in ANY_ID):
            count = row + 1
        elif cells[0]:
            break
    return count

"""Matrices whose layout is not declared: plain tables, featureCounts, HTSeq and MeV among them."""

import re
from collections.abc import Sequence
from itertools import pairwise

from coexa.io.columns import ANNOTATION, Rows, sort_columns
from coexa.io.files import naming
from coexa.io.headings import ANY_ID, GENE_ID, TRAIT, Heading
from coexa.io.matrix import Layout, Matrix
from coexa.io.numbers import is_gap, is_numeral, is_text, numeral_share
from coexa.io.table import Table
from coexa.model import CoexaError

_DIGIT = re.compile(r"\d")
_SAMPLE = Heading("sample(id|name)?|variable")


def read_delimited(table: Table, rows: Rows) -> Matrix:
    """Tell ids, labels and values apart."""
    header, table = table.headed()
    examples = _examples(table[1:] or table, len(header))
    text = [column for column, cells in enumerate(examples) if is_text(cells)]
    headless = _is_data(header, examples[0], text)
    if headless:
        header = [f"column {column + 1}" for column in range(len(header))]
    body = table if headless else table[1:]
    numeric = sorted(set(range(len(header))).difference(text))
    ids = _id_column(header, body[_annotation_rows(body, [c for c in numeric if c]) :], text)
    if ids is not None:  # the values are on one side of the ids; row numbers may be on the other
        numeric = max([c for c in numeric if c > ids], [c for c in numeric if c < ids], key=len)
    with naming(table.name):
        columns = sort_columns(header, numeric, rows)
    labels = [column for column in columns.labels if column != ids and (column or header[0])]
    layout = Layout(
        header, body, ids, labels, columns.values, _annotation_rows(body, columns.values)
    )
    matrix = layout.read()
    _check_rows(layout, matrix.rows)
    message = "The first row holds numbers, so it was read as data. Add a header to name samples."
    return columns.noted(matrix.warning("no-header", message) if headless else matrix)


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


def _id_column(header: list[str], body: Table, text: list[int]) -> int | None:
    """The leftmost column that could name the rows; one with blanks or row numbers comes last."""
    columns = sorted({0, *text, *(c for c, name in enumerate(header) if name in GENE_ID)})
    in_series = len({_DIGIT.sub("", name) for name in header}) == 1  # s1, s2, s3
    faults = {}
    for column, cells in zip(columns, body.spread(1000).columns(columns), strict=True):
        heading = header[column].removeprefix("Unnamed: 0")  # as pandas saves a blank one
        filled = [cell for cell in cells if not is_gap(cell)]
        headed = heading in GENE_ID or (not column and heading in ANY_ID)
        varied = len(set(filled)) > 0.9 * len(filled) and heading not in ANNOTATION
        if column in text:
            fits, doubtful = varied, 2 * sum(" " in cell for cell in filled) > len(filled)
        else:
            whole = 2 * sum(map(str.isalnum, filled)) > len(filled)
            listed = len(filled) >= 50 and filled == sorted(filled)  # as HTSeq lists Entrez ids
            fits, doubtful = varied and whole and (listed or not in_series), True
        if filled and (headed or fits or not (column or heading)):
            faults[column] = len(filled) < 0.98 * len(cells), doubtful and not headed
    return min(faults, key=faults.__getitem__, default=0 if 0 in text else None)


def _check_rows(layout: Layout, ids: Sequence[str]) -> None:
    """Refuse a table in which a row is not one gene in all samples."""
    header, data = layout.header, layout.body[layout.annotation_rows :]
    if layout.ids is None:
        return
    if len(layout.numeric) < 5 and _SAMPLE.find(header) is not None and len(ids) >= 2 * len({*ids}):
        raise CoexaError(
            f"{data.name} has a row for each gene in each sample. Pivot it, so that each gene "
            "has one row and each sample one column."
        )
    if ids[0] == "N_unmapped" and header[1:] == ["column 2", "column 3", "column 4"]:
        raise CoexaError(
            f"{data.name} holds STAR's counts of one sample, in three ways. Pass a table that has "
            "a column for each sample."
        )
    heading = header[layout.ids]
    for column in (c for c in layout.labels if heading and header[c] == heading):
        for row, (name, other) in enumerate(zip(ids, *data.columns([column]), strict=True)):
            if name != other:
                problem = (
                    f"{name!r} and {other!r} share a row. Join the pasted tables by their ids."
                )
                raise data.error(row, problem, heading)


def _annotation_rows(body: Table, numeric: list[int]) -> int:
    """How many rows under the header describe the samples, as MeV's do."""
    count = 0
    for row, cells in enumerate(body[:-1]):
        values = [cells[column] for column in numeric if column < len(cells)]
        if numeral_share(values) == 0 or cells[0] in TRAIT or (not values and cells[0] in ANY_ID):
            count = row + 1
        elif cells[0]:
            break
    return count

"""GEO series matrix files."""

from dataclasses import replace

from coexa.io.matrix import Layout, Matrix
from coexa.io.table import Table
from coexa.model import CoexaError

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def is_series_matrix(table: Table) -> bool:
    """Whether it opens with GEO's description of a series or its samples."""
    return bool(table) and table.lines[0].startswith(("!Series_", "!Sample_", _BEGIN))


def read_series_matrix(table: Table) -> Matrix:
    """Read the values, with each sample's title, source and characteristics as its labels."""
    marks = {table.row(row)[0]: row for row, line in enumerate(table.lines) if line[0] == "!"}
    if _BEGIN not in marks or _END not in marks:
        raise CoexaError(f"{table.name} ends before {_END}. Download it again.")
    data = table[marks[_BEGIN] + 1 : marks[_END]]
    if len(data) < 2:
        raise CoexaError(
            f"{table.name} describes the samples but holds no values, as is usual for sequencing. "
            "Use the counts among the series' supplementary files."
        )
    header = data.row(0)
    matrix = Layout(header, data[1:], 0, (), range(1, len(header))).read()
    return replace(matrix, column_labels=_sample_labels(table[: marks[_BEGIN]], len(header) - 1))


def _sample_labels(description: Table, count: int) -> dict[str, tuple[str, ...]]:
    labels: dict[str, list[str]] = {}
    for key, *cells in description:
        if not key.startswith(("!Sample_title", "!Sample_source_name", "!Sample_characteristics")):
            continue
        field = key.removeprefix("!Sample_").removesuffix("_ch1")
        channel = " (channel 2)" if key.endswith("_ch2") else ""
        for sample, cell in enumerate(cells[:count]):
            # GEO does not align characteristics in rows, so each cell's own tag decides.
            tag, colon, value = cell.partition(":")
            tagged = colon and field.startswith("characteristics")
            name, text = (tag.strip() + channel, value.strip()) if tagged else (field, cell)
            if text:
                labels.setdefault(name, [""] * count)[sample] = text
    return {name: tuple(texts) for name, texts in labels.items()}

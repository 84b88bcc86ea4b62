"""Tables of the other names that genes go by."""

from typing import Any

from coexa.io.table import read_rows


def read_id_map(source: Any) -> dict[str, tuple[str, ...]]:
    """Read a table of names: column name to one text per row."""
    (header, *rows), _ = read_rows(source)
    return dict(zip(header, zip(*rows, strict=True), strict=True))

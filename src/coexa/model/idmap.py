"""The other names that genes go by."""

from collections.abc import Mapping
from dataclasses import dataclass

from coexa.model.provenance import Source


@dataclass(frozen=True, eq=False)
class IdMap:
    """A table whose rows each give names of one gene.

    Attributes
    ----------
    columns
        The kind of name, such as "symbol", to one text per row; "" where there is none.
    source
        The file that it was read from.
    """

    columns: Mapping[str, tuple[str, ...]]
    source: Source | None = None

"""An Excel workbook in which text stays text."""

from collections.abc import Mapping
from io import BytesIO

import pandas as pd
import xlsxwriter

from coexa.model import CoexaError

_ROWS, _COLUMNS = 1_048_576, 16_384


def xlsx(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """A sheet for each table, with a frozen header and filters."""
    content = BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        for name, table in tables.items():
            if len(table) >= _ROWS or table.shape[1] > _COLUMNS:
                raise CoexaError(f"The table {name} is too large for Excel; export gmt instead.")
            sheet = book.add_worksheet(name)
            for column, (title, values) in enumerate(table.items()):
                sheet.write_string(0, column, str(title), bold)
                known = values.reset_index(drop=True).dropna()
                # `write` would take "=1+1" or "{=1+1}" for a formula and an address for a link.
                other = sheet.write_number if known.dtype.kind in "fi" else sheet.write
                for row, value in zip((known.index + 1).tolist(), known.tolist(), strict=True):
                    (sheet.write_string if isinstance(value, str) else other)(row, column, value)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            sheet.set_column(0, table.shape[1] - 1, 16)
    return content.getvalue()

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
                for row, value in enumerate(values.tolist(), 1):
                    # `write` would take "=1+1" or "{=1+1}" for a formula and an address for a link.
                    if isinstance(value, str):
                        sheet.write_string(row, column, value)
                    elif not pd.isna(value):
                        sheet.write(row, column, value)
            sheet.freeze_panes(1, 0)
            sheet.autofilter(0, 0, len(table), table.shape[1] - 1)
            sheet.set_column(0, table.shape[1] - 1, 16)
    return content.getvalue()

"""Write one small workbook as workbooks.xls (xlwt 1.3.0) and as workbooks.ods (odfpy 1.4.1)."""

from datetime import date
from pathlib import Path

import pandas as pd
import xlwt

SHEETS = {
    "Counts": [
        ["Table 1"],
        [],
        ["gene", "a", "b", "µ"],
        ["007", 1.5, -2, 1234.567],
        [60, None, 0.1, 1e-12],
        [date(2024, 3, 1), 7, 7, "7"],
    ],
    "Samples": [
        ["sample", "diet", "weight"],
        ["b", "low", 2.5],
        ["a", "low", 3],
        ["µ", "high", None],
    ],
}

book = xlwt.Workbook()
for name, rows in SHEETS.items():
    sheet = book.add_sheet(name)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            style = xlwt.easyxf(num_format_str="D-MMM" if isinstance(cell, date) else "General")
            sheet.write(row, column, cell, style)
book.save(Path(__file__).with_suffix(".xls"))

with pd.ExcelWriter(Path(__file__).with_suffix(".ods"), engine="odf") as writer:
    for name, rows in SHEETS.items():
        frame = pd.DataFrame(rows, dtype=object)
        frame.to_excel(writer, sheet_name=name, header=False, index=False)

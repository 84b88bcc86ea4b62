"""Excel and OpenDocument workbooks."""

import datetime
from types import SimpleNamespace

import numpy as np
import pytest
import xlsxwriter

from coexa.io import read_expression, read_traits
from coexa.model import CoexaError
from tests.support import ROOT, note

RECORDED = [ROOT / "tests" / "recorded" / f"workbooks.{suffix}" for suffix in ("xls", "ods")]


@pytest.mark.parametrize("path", RECORDED, ids=lambda path: path.suffix)
def test_old_excel_and_opendocument(path):
    x = read_expression(path)
    assert (x.genes, x.samples) == (("007", "60", "2024-03-01"), ("a", "b", "µ"))
    np.testing.assert_array_equal(x.values, [[1.5, -2, 1234.567], [np.nan, 0.1, 1e-12], [7, 7, 7]])
    traits = read_traits(path, x.samples).columns
    assert traits["diet"].tolist() == ["low", "low", "high"]
    np.testing.assert_array_equal(traits["weight"], [3, 2.5, np.nan])


def test_a_panic_of_the_library_is_a_refusal(monkeypatch):
    def panic(_):
        raise type("PanicException", (BaseException,), {})("index out of range")

    monkeypatch.setattr("python_calamine.CalamineWorkbook", SimpleNamespace(from_filelike=panic))
    with pytest.raises(CoexaError, match="cannot be read as a workbook"):
        read_expression(RECORDED[0])


def write(sheet, rows, top=0, left=0):
    for number, row in enumerate(rows, top):
        sheet.write_row(number, left, row)


def test_the_first_visible_table_is_read(tmp_path):
    path = tmp_path / "book.xlsx"
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm"}) as book:
        about, old, counts = map(book.add_worksheet, ("About", "Old", "Counts"))
        write(about, [["Our study"], ["See the next sheet"]])
        write(old, [["id", 1], [60, 2], [datetime.date(2024, 3, 1), 3]])
        old.hide()
        write(counts, [["Table 1"], [], ["gene", "a", "b"], ["G1", 1.234, 2], ["G2", 150, 5]], 1, 1)
    x = read_expression(path)
    assert (x.genes, x.samples, x.values.tolist()) == (
        ("G1", "G2"),
        ("a", "b"),
        [[1.234, 2], [150, 5]],
    )
    assert note(x, "sheet").items == ("About", "Old")
    dated = read_expression(path, sheet="Old")
    assert (dated.genes[0], note(dated, "date-ids").items) == ("60", ("2024-03-01",))
    with pytest.raises(CoexaError, match="Did you mean 'Counts'"):
        read_expression(path, sheet="counts")


def test_a_merged_cell_holds_for_each_of_its_samples(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B2:C2", "Our mice")
        write(sheet, [["sample", "diet"], ["a"], ["b"], ["c"], ["d"]], 2, 1)
        sheet.merge_range("C4:C5", "low")
        sheet.merge_range("C6:C7", "high")
    traits = read_traits(tmp_path / "book.xlsx", "abcd")
    assert traits.columns["diet"].tolist() == ["low", "low", "high", "high"]

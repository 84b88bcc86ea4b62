"""Numbers as people write them: with gaps, decimal commas and marks between thousands."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

_BLANK = re.compile(r"|(?!Na$)(?i:n/?a|n\.a\.?|nan|<na>|null|\?|#n/?[abdv]|#\S+[!?])")
_DASHES = frozenset({"-", "--", "–", "—", "."})
_TO_PLAIN = str.maketrans("−–", "--", "'’ \xa0\u202f")
_NUMERAL = re.compile(r"[-+−–(<>]?([.,]?\d[\d.,'’ \xa0\u202f]*(e[-+]?\d+)?|inf)[-)%]?", re.I)
_SPACED = re.compile(r"[-+−–]?\d{1,3}(['’ \xa0\u202f]\d{3})+([.,]\d+)?")
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_ENOUGH_MARKS = 50
_MIN_ROWS = 5
_OTHER_MARK = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\{mark}\d*)?")
    for mark, other in _OTHER_MARK.items()
}


def is_blank(cell: str) -> bool:
    """Whether a cell says "not known", or is a spreadsheet's error in any language."""
    return bool(_BLANK.fullmatch(cell))


def is_gap(cell: str) -> bool:
    """Whether a cell has no value, in a column where a dash cannot mean "untreated"."""
    return cell in _DASHES or cell == "Na" or is_blank(cell)


def is_numeral(cell: str) -> bool:
    """Whether a cell is meant as a number, even if `Notation.parse` would refuse it."""
    return bool(_NUMERAL.fullmatch(cell))


def numeral_share(cells: Iterable[str]) -> float:
    """The share of numerals among the cells that are not gaps; NaN if all are gaps."""
    kinds = [is_numeral(cell) for cell in cells if not is_gap(cell)]
    return sum(kinds) / len(kinds) if kinds else math.nan


def is_text(cells: Sequence[str]) -> bool:
    """Whether a column is words. A tenth of numbers makes it values, whose words are refused."""
    return (
        not all(map(is_numeral, cells[:: 5 if len(cells) > 9 else 1]))
        and numeral_share(cells) < 0.1
    )


@dataclass(frozen=True)
class Notation:
    """How one table writes its numbers.

    Attributes
    ----------
    decimal
        The decimal mark, or "" if the table does not show which it is.
    grouped
        Whether the other mark is known to stand between thousands.
    """

    decimal: str = "."
    grouped: bool = False

    @classmethod
    def of(cls, columns: Iterable[Sequence[str]], separator: str) -> "Notation":
        """Work it out from some cells of the numeric columns, and the separator between them."""
        columns = list(columns)
        marked = [cell for cells in columns for cell in cells if "." in cell or "," in cell]
        numerals = (
            c for c in marked if is_numeral(c) and not _AMBIGUOUS.fullmatch(c.translate(_TO_PLAIN))
        )
        if telling := list(islice(numerals, _ENOUGH_MARKS)):
            decimal = max(".,", key=[_decimal_mark(cell) for cell in telling].count)
            return cls(decimal, any(_OTHER_MARK[decimal] in cell for cell in telling))
        # Every mark, if there is any, has three digits after it.
        marks = {cell[-4] for cell in filter(_AMBIGUOUS.fullmatch, marked)}
        if len(marks) != 1:
            return cls("" if marks else ".")
        (mark,) = marks
        thousands = _marks_thousands(columns, mark, separator)
        if thousands is None:
            return cls("")
        return cls(_OTHER_MARK[mark], grouped=True) if thousands else cls(mark)

    def parse(self, cell: str) -> float:
        """A cell's value, NaN for a gap. A ValueError says what is wrong and how to mend it."""
        if self.decimal == "." and cell[-1:].isdecimal() and "_" not in cell:
            with suppress(ValueError):  # the usual case, quickly
                return float(cell)
        if is_gap(cell):
            return math.nan
        text = cell.translate(_TO_PLAIN) if _SPACED.fullmatch(cell) else cell.replace("−", "-")
        decimal = self.decimal or "."
        either = _AMBIGUOUS.fullmatch(text)
        if either and not self.decimal:
            raise ValueError(
                f"{cell!r} may have a decimal mark or a mark between thousands. "
                "Save the numbers without thousands marks, as xlsx or separated by commas."
            )
        if _GROUPED[decimal].fullmatch(text) and (self.grouped or not either):
            text = text.replace(_OTHER_MARK[decimal], "")
        if _OTHER_MARK[decimal] in text and is_numeral(text):
            raise ValueError(
                f"{cell!r} does not fit the decimal mark {decimal!r} of the other numbers. "
                "Use one decimal mark throughout, and none between thousands."
            )
        try:
            return float(text.replace(decimal, ".").replace("_", "?"))  # Python allows 1_000
        except ValueError:
            raise ValueError(
                f"{cell[:40]!r} is not a number. Correct it, or leave the cell empty."
            ) from None


def _marks_thousands(columns: list[Sequence[str]], mark: str, separator: str) -> bool | None:
    """Whether the mark in 1.234 stands between thousands; None if the values do not show it.

    Beside 950 in one row, 1.020 is a thousand; beside 100, 160.042 has decimals.
    """
    if any(cell.isdecimal() and len(cell) > 3 for cells in columns for cell in cells):
        return False
    wholes: list[float] = []
    ratios, marked = [], 0
    mixed = (cells for cells in columns if any(map(_AMBIGUOUS.fullmatch, cells)))
    for row in zip_longest(*mixed, fillvalue=""):
        plain = [float(cell) for cell in row if cell.isdecimal() and cell.strip("0")]
        either = [abs(float(cell.replace(",", "."))) for cell in row if _AMBIGUOUS.fullmatch(cell)]
        wholes += plain
        marked += len(either)
        if plain and either:
            ratios.append(sorted(plain)[len(plain) // 2] / sorted(either)[len(either) // 2])
    # No whole numbers, or only a floor or a cell that someone typed.
    floor = len(set(wholes)) <= 2 and len(set(wholes)) < max(len(wholes), marked / 4)
    far, near = sum(ratio > 30 for ratio in ratios), sum(ratio < 5 for ratio in ratios)
    if far >= max(_MIN_ROWS, 0.8 * len(ratios)) and not floor:
        return True
    if near >= max(_MIN_ROWS, 0.8 * len(ratios)):
        return False
    if mark == ("," if separator == ";" else "."):
        return False if not separator or floor or max(wholes) < 100 else None
    # A program that separates cells by commas has decimal points.
    return True if mark == separator and not floor and far == len(ratios) else None


def _decimal_mark(numeral: str) -> str:
    last = max(".,", key=numeral.rfind)
    return last if numeral.count(last) == 1 else _OTHER_MARK[last]

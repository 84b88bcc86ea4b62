"""Numbers as people write them: with gaps, decimal commas and marks between thousands."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass

BLANKS = frozenset({"", "na", "n/a", "nan", "<na>", "null", "#n/a", "?"})
"""What stands for "not known" in any column, in lower case."""

_GAPS = BLANKS | {"-", "--", "–", "—", ".", "#div/0!", "#num!", "#value!", "#ref!", "#null!"}
_TIDY = str.maketrans("−–", "--", "'’ \xa0\u202f")
_NUMERAL = re.compile(r"[-+−–(<>]?([.,]?\d[\d.,'’ \xa0\u202f]*(e[-+]?\d+)?|inf)[-)%]?", re.I)
_SPACED = re.compile(r"[-+−–]?\d{1,3}(['’ \xa0\u202f]\d{3})+([.,]\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\{mark}\d*)?")
    for mark, other in _OTHER.items()
}


def is_gap(cell: str) -> bool:
    """Whether a cell of a numeric column says that there is no value."""
    return cell.lower() in _GAPS


def is_numeral(cell: str) -> bool:
    """Whether a cell is meant as a number, even if `Notation.parse` would refuse it."""
    return bool(_NUMERAL.fullmatch(cell))


def numeral_share(cells: Iterable[str]) -> float:
    """The share of numerals among the cells that are not gaps; NaN if all are gaps."""
    kinds = [is_numeral(cell) for cell in cells if not is_gap(cell)]
    return sum(kinds) / len(kinds) if kinds else math.nan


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
    def of(cls, cells: Iterable[str], separator: str = "\t") -> "Notation":
        """Work it out from some numeric cells and the separator between them."""
        numerals = [cell.translate(_TIDY) for cell in cells if is_numeral(cell)]
        marked = [cell for cell in numerals if "." in cell or "," in cell]
        plain = [cell for cell in marked if not _EITHER.fullmatch(cell)]
        if plain:
            marks = [_decimal_mark(cell) for cell in plain]
            decimal = max(".,", key=marks.count)
            return cls(decimal, any(_OTHER[decimal] in cell for cell in plain))
        # Every mark has three digits after it. Beside whole numbers it may mark thousands.
        whole = any(cell.isdigit() and cell != "0" for cell in numerals)
        if {cell[-4] for cell in marked} != {","}:
            return cls("" if marked and whole and separator == ";" else ".")
        if not whole:
            return cls(",")
        return cls(".", grouped=True) if separator == "," else cls("")

    def parse(self, cell: str) -> float:
        """A cell's value, NaN for a gap. A ValueError says what is wrong and how to mend it."""
        if is_gap(cell):
            return math.nan
        text = cell.translate(_TIDY) if _SPACED.fullmatch(cell) else cell.replace("−", "-")
        decimal = self.decimal or "."
        either = _EITHER.fullmatch(text)
        if either and not self.decimal:
            raise ValueError(
                f"{cell!r} may have a decimal mark or a mark between thousands. "
                "Save the numbers without thousands marks, with decimal points and tabs."
            )
        if _GROUPED[decimal].fullmatch(text) and (self.grouped or not either):
            text = text.replace(_OTHER[decimal], "")
        if _OTHER[decimal] in text and is_numeral(text):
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


def _decimal_mark(numeral: str) -> str:
    last = max(".,", key=numeral.rfind)
    return last if numeral.count(last) == 1 else _OTHER[last]

"""Numbers as people write them: with gaps, decimal commas and marks between thousands."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_BLANK = re.compile(r"|(?!Na$)(?i:n/?a|n\.a\.?|nan|<na>|null|\?|#n/?[abdv]|#\S+[!?])")
_DASHES = frozenset({"-", "--", "–", "—", "."})
_TIDY = str.maketrans("−–", "--", "'’ \xa0\u202f")
_NUMERAL = re.compile(r"[-+−–(<>]?([.,]?\d[\d.,'’ \xa0\u202f]*(e[-+]?\d+)?|inf)[-)%]?", re.I)
_SPACED = re.compile(r"[-+−–]?\d{1,3}(['’ \xa0\u202f]\d{3})+([.,]\d+)?")
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_MANY = 50
_OTHER = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(\{other}\d{{3}})+(\{mark}\d*)?")
    for mark, other in _OTHER.items()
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


def is_text(cells: Iterable[str]) -> bool:
    """Whether a column is words. A tenth of numbers makes it values, whose words are refused."""
    return numeral_share(cells) < 0.1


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
        numerals = [[c.translate(_TIDY) for c in cells if is_numeral(c)] for cells in columns]
        marked = [cell for cells in numerals for cell in cells if "." in cell or "," in cell]
        plain = [cell for cell in marked if not _EITHER.fullmatch(cell)]
        if plain:
            decimal = max(".,", key=[_decimal_mark(cell) for cell in plain].count)
            return cls(decimal, any(_OTHER[decimal] in cell for cell in plain))
        # Every mark has three digits after it. Beside whole numbers it may mark thousands, and
        # it surely does if, in many cells, it takes over just where they reach 1000.
        mixed = (cells for cells in numerals if any(map(_EITHER.fullmatch, cells)))
        hundreds = max((len(c) for cells in mixed for c in cells if c.isdigit()), default=0) == 3
        whole = any(cell.isdigit() and cell != "0" for cells in numerals for cell in cells)
        marks = {cell[-4] for cell in marked}
        if marks == {","}:
            if whole and (separator == "," or (hundreds and len(marked) >= _MANY)):
                return cls(".", grouped=True)
            return cls("" if whole else ",")
        if marks == {"."} and hundreds and separator in ("\t", ";"):
            return cls(",", grouped=True) if len(marked) >= _MANY else cls("")
        return cls("" if marked and whole and separator == ";" else ".")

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
                "Save the numbers without thousands marks, as xlsx or separated by commas."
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

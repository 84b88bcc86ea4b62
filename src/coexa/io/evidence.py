"""Which GO annotations count."""

from collections import Counter
from collections.abc import Callable, Sequence

from coexa.io.table import Table
from coexa.model import Note

_CODES = frozenset(
    "EXP IDA IPI IMP IGI IEP HTP HDA HMP HGI HEP IBA IBD IKR IRD ISS ISO ISA ISM IGC RCA TAS NAS "  # noqa: SIM905
    "IC ND IEA".split()
)


class Evidence:
    """Rejects annotations, and counts them.

    Left out are NOT annotations, ND ("nothing is known") and, unless `from_expression`, those
    inferred from expression, which would make co-expression confirm itself.
    """

    def __init__(self, from_expression: bool) -> None:
        self._codes = {"ND"} if from_expression else {"ND", "IEP", "HEP"}
        self._left_out = Counter[str]()

    def admits(self, qualifier: str, code: str) -> bool:
        """Whether an annotation with this qualifier and evidence code counts."""
        negated = "NOT" in (words := qualifier.upper()) and "NOT" in words.replace("|", " ").split()
        if negated or code in self._codes:
            self._left_out["NOT" if negated else code] += 1
            return False
        return True

    def admitted(self, header: list[str], body: Table, examples: Sequence[Sequence[str]]) -> Table:
        """The rows of a table that count, by whichever columns hold GO's codes and qualifiers."""
        codes = (c for c, cells in enumerate(examples) if _mostly(cells, _CODES.__contains__))
        qualifiers = (
            column
            for column, cells in enumerate(examples)
            if header[column].casefold().startswith("qualifier") or _mostly(cells, _is_qualifier)
        )
        blank = len(header)
        judged = next(qualifiers, blank), next(codes, blank)
        if judged == (blank, blank):
            return body
        rows = enumerate(zip(*body.columns(judged), strict=True))
        return body.take([row for row, cells in rows if self.admits(*cells)])

    def notes(self, file: str) -> tuple[Note, ...]:
        """What was left out of a file, if anything."""
        counts = ", ".join(f"{count:,} {why}" for why, count in sorted(self._left_out.items()))
        message = (
            f"Left out annotations of {file} that are negated (NOT), empty (ND) or inferred from "
            f"expression (IEP, HEP): {counts}."
        )
        return (Note("evidence", message),) if counts else ()


def _is_qualifier(cell: str) -> bool:
    return cell.startswith(("NOT|", "enables", "involved_in", "located_in", "part_of", "acts_up"))


def _mostly(cells: Sequence[str], test: Callable[[str], bool]) -> bool:
    filled = [cell for cell in cells if cell not in ("", "-")]
    return 2 * sum(map(test, filled)) > len(filled)

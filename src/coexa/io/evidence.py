"""Which GO annotations count."""

from collections import Counter

from coexa.model import Note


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
        negated = qualifier and "NOT" in qualifier.upper().replace("|", " ").split()
        if negated or code in self._codes:
            self._left_out["NOT" if negated else code] += 1
            return False
        return True

    def notes(self, file: str) -> tuple[Note, ...]:
        """What was left out of a file, if anything."""
        counts = ", ".join(f"{count:,} {why}" for why, count in sorted(self._left_out.items()))
        message = (
            f"Left out annotations of {file} that are negated (NOT), empty (ND) or inferred from "
            f"expression (IEP, HEP): {counts}."
        )
        return (Note("evidence", message),) if counts else ()

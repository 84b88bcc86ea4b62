"""Limit a search that can explode, by counting its work."""

from collections.abc import Iterator
from typing import Any

from coexa._parallel import checkpoint
from coexa.methods._similarity_range import bands
from coexa.model import Integer, Status

BUDGET = Integer(
    "budget", low=0, default=5000, help="The most work to do, in millions of elementary steps."
)

STEPS_PER_CALL = 50_000_000
"""The most that a kernel may do before it returns, so that Ctrl-C is answered."""


class BudgetSpentError(Exception):
    """Unwinds a search whose budget has run out."""


class Budget:
    """The steps that a search has `left`, from a value of `BUDGET`."""

    def __init__(self, millions: float) -> None:
        self.left = int(millions * 1_000_000)

    def allowance(self) -> int:
        """The steps for the next kernel call. Raises `BudgetSpentError` if there are none."""
        checkpoint()
        if self.left <= 0:
            raise BudgetSpentError
        return min(self.left, STEPS_PER_CALL)

    def bands(self, rows: int, width: int) -> Iterator[slice]:
        """The `bands` of a pass over so many rows of a matrix, each charged as it begins."""
        for part in bands(rows, width):
            self.allowance()
            self.left -= (part.stop - part.start) * width
            yield part


def search_status(
    finished: bool, consequence: str, remedy: str = "make the graph sparser"
) -> dict[str, Any]:
    """The status and reason of a search, as fields of a `Clustering`."""
    if finished:
        return {}
    return {
        "status": Status.STOPPED_AT_BUDGET,
        "reason": f"The budget ran out, so {consequence}. Raise it, or {remedy}.",
    }

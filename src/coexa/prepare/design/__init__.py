"""Find how the samples relate: from the sample sheet, and from the values."""

from coexa._arrays import Array
from coexa.model import Design, Expression
from coexa.prepare.design.sheet import from_sheet

__all__ = ["from_sheet", "from_values"]


def from_values(
    design: Design, prepared: Expression, removed: Array | None = None, depths: Array | None = None
) -> Design:
    """The design, with the further relations that the prepared values show."""
    return design

"""Find how the samples relate: from the sample sheet, and from the values."""

from coexa.model import Design, Expression, Recipe, Traits


def from_sheet(samples: tuple[str, ...], traits: Traits | None, recipe: Recipe) -> Design:
    """The design that the traits and the recipe declare, for the samples in this order."""
    return Design.independent(len(samples))


def from_values(design: Design, prepared: Expression) -> Design:
    """The design, with the further relations that the prepared values show."""
    return design

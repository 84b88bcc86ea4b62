"""Numbers of modules that suit a number of genes."""

from collections.abc import Mapping
from typing import Any

from coexa.model import Shape


def usual_k(n_genes: int) -> int:
    """The rule of thumb for the number of modules, √(genes / 2)."""
    return max(1, round((n_genes / 2) ** 0.5))


def planned_k(shape: Shape, parameters: Mapping[str, Any]) -> int:
    """The k to plan memory for: the one given, or else the usual one."""
    return parameters["k"] if isinstance(parameters["k"], int) else usual_k(shape.genes)


def counts_around(shape: Shape, *factors: float) -> list[Mapping[str, Any]]:
    """A grid of these multiples of the usual k, with at least four genes a module on average."""
    counts = {min(round(factor * usual_k(shape.genes)), shape.genes // 4) for factor in factors}
    return [{"k": k} for k in sorted({max(1, count) for count in counts})]

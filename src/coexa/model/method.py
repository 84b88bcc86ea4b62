"""The declaration of a clustering method."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from coexa.model.clustering import Clustering
from coexa.model.errors import unknown
from coexa.model.parameters import Parameter


class Shape(NamedTuple):
    """The size of the data, and whether its similarity is signed. A supplied one has no samples.

    The samples may come from several data sets.
    """

    genes: int
    samples: int
    signed: bool = True
    datasets: int = 1

    @property
    def profile_bytes(self) -> int:
        """The memory of one float64 genes × samples matrix."""
        return 8 * self.genes * self.samples

    @property
    def square_bytes(self) -> int:
        """The memory of one float32 genes × genes matrix."""
        return 4 * self.genes**2


class Needs(StrEnum):
    """The least that a method can work from."""

    PROFILES = "expression values"
    SYMMETRIC = "a symmetric similarity"
    SIMILARITY = "any similarity"


@dataclass(frozen=True, kw_only=True)
class Method:
    """Everything that coexa knows of a method. The CLI, sweep, docs and report derive from it.

    Attributes
    ----------
    name
        Its public name. A built-in method lives in the file of that name, as ``METHOD``.
    summary
        One sentence: what it finds.
    run
        ``run(derived, **parameters)``, with ``rng`` too if it is `random`.
    parameters
        Its options; it must run with the defaults alone. By convention ``budget`` limits the
        work of a search and ``max_iterations`` a loop, and reaching either sets the status.
    grid
        The settings worth comparing on data of a given shape.
    memory
        Its peak bytes for a shape and resolved parameters, the shared products it needs included.
    core_seconds
        A rough time for its grid on one core, from the shape alone, if a preset must weigh it.
    needs
        The least input that it can work from.
    family
        Its kind, for the overview: hierarchical, partitioning, graph, and so on.
    overlaps
        Whether a gene can be in several modules.
    leaves_out
        Whether a gene can be in none.
    random
        Whether it draws random numbers.
    k_criterion
        What ``k="auto"`` means for it, if not the usual. With "bic", its `details` hold a ``bic``.
    cost
        Time and memory in words, for n genes, d samples and k modules.
    notes
        Markdown for its page: when to choose it, and every departure from the paper.
    citation
        Authors, year and journal.
    """

    name: str
    summary: str
    run: Callable[..., Clustering]
    parameters: tuple[Parameter, ...] = ()
    grid: Callable[[Shape], Sequence[Mapping[str, Any]]] = lambda shape: [{}]
    memory: Callable[[Shape, Mapping[str, Any]], int] = lambda shape, _: 4 * shape.profile_bytes
    core_seconds: Callable[[Shape], float] | None = None
    needs: Needs = Needs.PROFILES
    family: str = "other"
    overlaps: bool = False
    leaves_out: bool = False
    random: bool = False
    k_criterion: str = ""
    cost: str = ""
    notes: str = ""
    citation: str = ""

    def resolve(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Check the `given` parameters and fill in the defaults."""
        names = [parameter.name for parameter in self.parameters]
        for name in given:
            if name not in names:
                raise unknown(f"{self.name} parameter", name, names)
        return {p.name: p.check(given.get(p.name)) for p in self.parameters}

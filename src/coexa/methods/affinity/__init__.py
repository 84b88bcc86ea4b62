"""Affinity propagation (Frey and Dueck 2007), with the forms of R's apcluster."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from coexa._arrays import Array
from coexa.derive import Derived
from coexa.methods.affinity._leveraged import leveraged, sample_size
from coexa.methods.affinity._links import MAX_GENES_IN_MEMORY, head_depth, links_of
from coexa.methods.affinity._preference import preference_range, quantile_of, with_k_clusters
from coexa.methods.affinity._propagate import Propagation
from coexa.model import Clustering, CoexaError, Flag, Integer, Method, Needs, Parameter, Real, Shape
from coexa.model.results import positions_of

__all__ = ["METHOD", "preference_range"]

_SURELY_SPARSE = 50_000
"""A supplied similarity of more items than this would take over 10 GB if it were dense."""


class Preference(Parameter):
    """One number for all items, or one for each."""

    @property
    def accepts(self) -> str:
        """The valid values in words."""
        return "a finite number, or one for each item in the input's order"

    def _convert(self, value: Any) -> Any:
        values = np.array(value.split(",") if isinstance(value, str) else value, np.float64)
        if values.ndim > 1 or not np.isfinite(values).all():
            raise ValueError
        return values.item() if values.size == 1 else values

    def align(self, value: Any, given: Sequence[str], wanted: Sequence[str]) -> Any:
        """Reorder a vector."""
        if not isinstance(value, np.ndarray):
            return value
        _check_length(value, len(given))
        return value[positions_of(tuple(wanted), tuple(given))]


def _check_length(preferences: Array, n_items: int) -> None:
    if len(preferences) != n_items:
        raise CoexaError(
            f"preference has {len(preferences):,} values for {n_items:,} items. "
            "Give one number, or one for each."
        )


def _run(
    derived: Derived,
    *,
    preference: float | Array | None,
    quantile: float,
    k: int | None,
    k_tolerance: float,
    fraction: float,
    sweeps: int,
    rng: np.random.Generator,
    **passing: Any,
) -> Clustering:
    propagate = Propagation(**passing)
    if isinstance(preference, np.ndarray):
        _check_length(preference, derived.n_genes)
    if k is not None:
        if preference is not None or fraction < 1:
            raise CoexaError("k searches for the preference; leave out preference and fraction.")
        return with_k_clusters(derived, propagate, k, k_tolerance)
    if fraction < 1:
        return leveraged(derived, propagate, preference, quantile, fraction, sweeps, rng)
    if preference is None:
        preference = quantile_of(derived, quantile)
    return propagate(links_of(derived), preference)


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    n, columns = shape.genes, sample_size(shape.genes, parameters["fraction"])
    if not shape.samples and n > _SURELY_SPARSE:
        return 4096 * n
    links = 2 * head_depth(columns)  # per row; the fewer the modules, the more
    if parameters["k"]:
        links += 10 * n // parameters["k"]
    if shape.samples and parameters["preference"] is not None:  # on the scale of correlations
        links += int(0.04 * n * max(-np.min(parameters["preference"]), 0) ** 0.5)
    held = columns < n or (shape.samples > 0 and n <= MAX_GENES_IN_MEMORY)
    bands = 8192 * n
    return n * (42 * min(links, columns) + 4 * columns * held) + bands + 8 * shape.profile_bytes


METHOD = Method(
    name="affinity",
    summary="Chooses exemplar genes by passing messages, and gathers each module around one.",
    run=_run,
    parameters=(
        Preference(
            "preference",
            help="How readily an item becomes an exemplar; higher gives more modules. "
            "Default: see quantile.",
        ),
        Real(
            "quantile",
            low=0,
            high=1,
            default=0.5,
            help="Without a preference, use this quantile of the similarities.",
        ),
        Integer("k", low=2, help="Search for the preference that gives this many modules."),
        Real(
            "k_tolerance",
            low=0,
            high=1,
            default=0.1,
            help="Accept a number of modules within this share of k.",
        ),
        Real(
            "damping",
            low=0.5,
            high=0.9999,
            help="The share of each message that is kept. Default: 0.9, and an exemplar that "
            "oscillates is made to stay.",
        ),
        Integer("max_iterations", low=1, default=1000, help="Give up after this many iterations."),
        Integer(
            "stable_iterations",
            low=1,
            default=100,
            help="Stop once the exemplars have stayed the same for this many iterations.",
        ),
        Real(
            "fraction",
            low=0,
            high=1,
            default=1.0,
            help="Below 1, the leveraged form: only this share of the items can be exemplars.",
        ),
        Integer("sweeps", low=1, default=5, help="How many samples the leveraged form draws."),
        Flag(
            "traces",
            help="Record the scores and the number of exemplars at every iteration.",
            changes_result=False,
        ),
    ),
    grid=lambda shape: [{"quantile": share} for share in (0.5, 0.0, 0.1, 0.9, 0.99)],
    memory=_memory,
    needs=Needs.SIMILARITY,
    family="partitioning",
    random=True,
    cost="Time n²·d once, then about n²/k an iteration; memory n²/k, and n² up to 10,000 genes.",
    citation="Frey and Dueck 2007, Science 315:972; Bodenhofer et al. 2011, Bioinformatics 27:2463",
    notes="""\
Choose it when each module should be represented by a real gene, or when all you have is a
similarity, which may be asymmetric or sparse. Modules are in the order of their exemplars.

The messages are those of R's `apcluster(nonoise = TRUE)`, though most are never stored. A low
preference or a small `k` makes more of them matter, which takes more time and memory.

- Among thousands of genes, a few exemplars often come and go for ever, and more damping only slows
  them. So unless `damping` is given, an item that becomes an exemplar twice after iteration 200 has
  its preference raised to its greatest similarity, which keeps it one. Scores use the preferences
  as given. `damping=0.9` is exactly R's default.
- No noise is added. Ties are broken by lowering each preference by a fixed amount, below 1e-10 of
  its scale, and then go to the first item.
- An item with no link to any exemplar becomes one.
- With `k`, every trial uses the iteration options, and a failed search returns its closest trial.
- The leveraged form keeps its first sweep's preference, so that sweeps can be compared, and only
  sampled items can choose themselves. It alone uses the seed.
""",
)

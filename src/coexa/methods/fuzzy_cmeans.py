"""Fuzzy c-means."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from coexa._arrays import Array, blocks
from coexa._parallel import parallel_map
from coexa.derive import Derived
from coexa.methods._counts import counts_around, usual_k
from coexa.methods._kmeans import kmeans, points_of, require_distinct
from coexa.model import Clustering, Integer, Method, ModuleCount, Real, Shape, Status

_FUZZINESS = (1.25, 1.12, 1.06, 1.03, 1.01)
_BLOCK = 1024
_TOUCHING = 0.05  # of the typical distance from a gene to its centre


class Fit(NamedTuple):
    """Centres (k, d), and the objective Σ uᵐ·distance² of the last step."""

    centres: Array
    objective: float
    iterations: int
    converged: bool


class CMeans:
    """The two alternating steps, on points (n, d) and with a fuzziness m above 1."""

    def __init__(self, points: Array, fuzziness: float) -> None:
        # With two more columns, one product gives the squared distances, and one the sums.
        terms = np.column_stack([points, np.ones(len(points)), (points**2).sum(axis=1)])
        self._blocks = [terms[block] for block in blocks(len(points), _BLOCK)]
        self._floor = 1e-14 * terms[:, -1].mean() or 1.0  # closer than this is on the centre
        self.fuzziness = fuzziness

    def memberships(self, centres: Array) -> Array:
        """Each point's shares in the centres, (k, n), summing to 1."""
        shares = np.hstack([self._shares(terms, centres)[0] for terms in self._blocks])
        return shares / shares.sum(axis=0)

    def fit(self, centres: Array, tolerance: float, max_iterations: int) -> Fit:
        """Alternate from `centres`, with momentum that restarts whenever it overshoots."""
        ahead, objective, streak = centres, np.inf, 0
        for iteration in range(1, max_iterations + 1):
            moved, reached = self._step(ahead)
            if reached > objective and streak:
                ahead, streak = centres, 0
                continue
            if objective - reached <= tolerance * reached:
                return Fit(moved, reached, iteration, True)
            ahead = moved + streak / (streak + 3) * (moved - centres)
            centres, objective, streak = moved, reached, streak + 1
        return Fit(centres, objective, max_iterations, False)

    def _shares(self, terms: Array, centres: Array) -> tuple[Array, Array, Array]:
        """Unscaled memberships, the ratios of least to squared distance, and those least ones."""
        factors = np.column_stack([-2 * centres, (centres**2).sum(axis=1), np.ones(len(centres))])
        squares = factors @ terms.T
        least = np.maximum(squares, self._floor, out=squares).min(axis=0)
        ratios = np.divide(least, squares, out=squares)
        logs = np.log(ratios)
        logs /= self.fuzziness - 1
        return np.exp(np.maximum(logs, -300, out=logs), out=logs), ratios, least

    def _step(self, centres: Array) -> tuple[Array, float]:
        """The next centres, and the objective at these."""

        def sums_over(terms: Array) -> tuple[Array, float]:
            shares, weights, least = self._shares(terms, centres)
            totals = shares.sum(axis=0)
            scales = totals**-self.fuzziness
            weights *= shares  # this is shares ** m, without a second power
            weights *= scales
            return weights @ terms, float(least @ (totals * scales))

        parts, objectives = zip(*parallel_map(sums_over, self._blocks), strict=True)
        sums = np.sum(parts, axis=0)
        return sums[:, :-2] / sums[:, -2:-1], sum(objectives)


def _run(
    derived: Derived,
    *,
    k: int,
    fuzziness: float | None,
    min_membership: float,
    tolerance: float,
    max_iterations: int,
    rng: np.random.Generator,
) -> Clustering:
    require_distinct(points_of(derived), k)
    points = derived.profiles() - derived.profiles().mean(axis=0)
    start = Clustering.from_labels(kmeans(points_of(derived), k, rng, starts=2).labels)
    centres = np.array([points[genes].mean(axis=0) for genes in start])
    for tried in _FUZZINESS if fuzziness is None else (fuzziness,):
        cmeans = CMeans(points, tried)
        fit = cmeans.fit(centres, tolerance, max_iterations)
        memberships = cmeans.memberships(fit.centres)
        labels, strengths = memberships.argmax(axis=0), memberships.max(axis=0)
        if not (merged := _coinciding(fit.centres, points - fit.centres[labels])):
            break
    details: dict[str, Any] = {
        "fuzziness": tried,
        "objective": fit.objective,
        "iterations": fit.iterations,
    }
    if merged:
        details["note"] = f"{merged} of the {k} centres coincide; lower the fuzziness or k."
    labels[strengths < min_membership] = -1
    modules = Clustering.from_labels(labels, strengths, details=details).by_size()
    if fit.converged:
        return modules
    reason = f"The centres still moved after {fit.iterations} iterations; raise max_iterations."
    return replace(modules, status=Status.NOT_CONVERGED, reason=reason)


def _coinciding(centres: Array, residuals: Array) -> int:
    """How many centres all but lie on another, which makes the border between them arbitrary."""
    lengths = (centres**2).sum(axis=1)
    squares = lengths[:, None] + lengths - 2 * centres @ centres.T
    np.fill_diagonal(squares, np.inf)
    limit = _TOUCHING**2 * np.vdot(residuals, residuals) / len(residuals)
    return int(np.count_nonzero(squares.min(axis=1) < limit))


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    k = parameters["k"] if isinstance(parameters["k"], int) else usual_k(shape.genes)
    return 7 * shape.profile_bytes + 24 * k * shape.genes


METHOD = Method(
    name="fuzzy-cmeans",
    summary="Shares each gene among k centres, and puts it with the one that has most of it.",
    run=_run,
    parameters=(
        ModuleCount(),
        Real(
            "fuzziness",
            low=1.001,
            high=10,
            help="The exponent m; near 1 is k-means. Default: 1.25, or lower if centres coincide.",
        ),
        Real(
            "min_membership",
            low=0,
            high=1,
            default=0.0,
            help="Leave out genes whose largest membership is below this.",
        ),
        Real("tolerance", low=0, default=1e-8, help="Stop at this relative fall of the objective."),
        Integer("max_iterations", low=1, default=300, help="Most updates of the centres."),
    ),
    grid=lambda shape: [
        {**count, "min_membership": floor}
        for count in counts_around(shape, 0.25, 0.5, 1)
        for floor in (0.0, 0.5)
    ],
    memory=_memory,
    family="partitioning",
    leaves_out=True,
    random=True,
    cost="Time n·k·d per iteration; memory n·(d + k).",
    notes="""\
Choose it for a k-means that says how firmly each gene belongs. `membership` is the gene's share in
its module, and `min_membership` leaves out the genes that no module holds firmly.

- With many samples, the customary fuzziness of 2, and often 1.25, draws centres onto one another.
  The default is the first of 1.25, 1.12, 1.06, 1.03 and 1.01 at which no two centres lie within 5%
  of the typical distance from a gene to its centre. A note says if some still do.
- The centres start from k-means, not from random genes.
- The updates are those of `e1071::cmeans`, with momentum (Nesterov's, restarted whenever the
  objective rises). The fixed points are the same, and are reached in fewer iterations.
""",
    citation="Dembélé and Kastner 2003, Bioinformatics 19:973",
)

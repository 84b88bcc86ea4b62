"""One run of affinity propagation, from preferences to scored clusters."""

from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import numpy as np

from coexa._arrays import Array, blocks
from coexa.methods.affinity._links import Links
from coexa.model import Clustering, Status

SCORES = ("net_similarity", "similarity_to_exemplars", "exemplar_preferences")

_USUAL_DAMPING = 0.9
_SETS_PER_PASS = 64


@dataclass(frozen=True)
class Propagation:
    """How messages are passed, whatever the links and the preference."""

    damping: float | None
    max_iterations: int
    stable_iterations: int
    traces: bool

    def __call__(self, links: Links, preference: float | Array) -> Clustering:
        """Cluster; the modules are in the order of their exemplars."""
        preferences = np.broadcast_to(preference, links.n_items).astype(np.float64)
        history, converged = self._history(links, preferences)
        modules = _refined(links, preferences, history[-1])
        details = {"iterations": len(history), **modules.details}
        if np.ndim(preference) == 0:
            details["preference"] = float(preference)
        if self.traces:
            details |= _traces(links, preferences, [*history[:-1], modules.exemplars])
        if converged:
            return replace(modules, details=details)
        ending = "had not settled" if len(modules) else "had not appeared"
        remedy = ", or leave out damping if they oscillate" if self.damping else ""
        reason = (
            f"The exemplars {ending} after {len(history):,} iterations. "
            f"Raise max_iterations{remedy}."
        )
        return replace(modules, details=details, status=Status.NOT_CONVERGED, reason=reason)

    def _history(self, links: Links, preferences: Array) -> tuple[list[Array], bool]:
        """The exemplars after each iteration, and whether they settled."""
        from coexa.methods.affinity._messages import exemplar_sets

        history: list[Array] = []
        unchanged = 0
        damping, pin = self.damping or _USUAL_DAMPING, self.damping is None
        for exemplars in islice(
            exemplar_sets(links, preferences, damping, pin), self.max_iterations
        ):
            unchanged = unchanged + 1 if history and exemplars is history[-1] else 1
            history.append(exemplars)
            if unchanged >= self.stable_iterations and len(exemplars):
                return history, True
        return history, False


def _assigned(links: Links, preferences: Array, choices: list[Array]) -> list[Clustering]:
    """For each set of exemplars, every item with its nearest; one that has none stands alone."""
    results = []
    for exemplars, (nearest, similarities) in zip(choices, links.nearest(choices), strict=True):
        alone = similarities == -np.inf
        alone[exemplars] = True
        exemplars = np.flatnonzero(alone)
        nearest[exemplars] = exemplars
        fit, cost = float(similarities[~alone].sum()), float(preferences[exemplars].sum())
        details = dict(zip(SCORES, (fit + cost, fit, cost), strict=True))
        results.append(Clustering.from_labels(nearest, exemplars=exemplars, details=details))
    return results


def _refined(links: Links, preferences: Array, exemplars: Array) -> Clustering:
    """Assign the items, let each cluster choose its best exemplar, and assign them again."""
    if not len(exemplars):
        scores = dict.fromkeys(SCORES, np.nan)
        return Clustering.from_sets([], links.n_items, exemplars=exemplars, details=scores)
    [clusters] = _assigned(links, preferences, [exemplars])
    merits = (links.received_within(clusters) + preferences)[clusters.members]
    best = np.repeat(np.maximum.reduceat(merits, clusters.offsets[:-1]), clusters.sizes)
    # Equal sums that were added in different orders must still tie, and go to the lowest item.
    tied = np.flatnonzero(merits >= best - 1e-13 * np.abs(best))
    exemplars = clusters.members[tied[np.searchsorted(tied, clusters.offsets[:-1])]]
    return _assigned(links, preferences, [exemplars[exemplars < links.n_columns]])[0]


def _traces(links: Links, preferences: Array, history: list[Any]) -> dict[str, Array]:
    """Each score and the number of exemplars, by iteration; NaN while there are no exemplars."""
    distinct = list({id(exemplars): exemplars for exemplars in history if len(exemplars)}.values())
    scores: dict[int, Any] = {}
    for batch in blocks(len(distinct), _SETS_PER_PASS):
        results = _assigned(links, preferences, distinct[batch])
        scores |= {
            id(e): result.details for e, result in zip(distinct[batch], results, strict=True)
        }
    return {"exemplars_trace": np.array([len(exemplars) for exemplars in history])} | {
        f"{name}_trace": np.array([scores[id(e)][name] if len(e) else np.nan for e in history])
        for name in SCORES
    }

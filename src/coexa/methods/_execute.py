"""Run one method with one setting: the checks and the randomness that all methods share."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from coexa._parallel import checkpoint
from coexa.derive import Derived
from coexa.methods._counts import usual_k
from coexa.methods._registry import get_method, method_names
from coexa.methods._symmetry import asymmetric_pairs
from coexa.model import Clustering, CoexaError, Method, ModuleCount, Needs

_LIMITS = ("budget", "max_iterations")


def execute(
    derived: Derived, method: Method, parameters: Mapping[str, Any] | None = None, seed: int = 0
) -> Clustering:
    """Cluster with `method`. The result depends on the data, the parameters and the seed alone."""
    arguments = method.resolve(parameters or {})
    _check_input(derived, method)
    if not any(isinstance(parameter, ModuleCount) for parameter in method.parameters):
        return _run(derived, method, arguments, seed)
    if isinstance(arguments["k"], str):
        return _run_at_estimate(derived, method, arguments, seed)
    k = arguments["k"] or usual_k(derived.n_genes)
    if k > derived.n_genes:
        raise CoexaError(
            f"k is {k:,}, but there are only {derived.n_genes:,} genes to cluster. Lower it."
        )
    return _run(derived, method, {**arguments, "k": k}, seed)


def _run(derived: Derived, method: Method, arguments: Mapping[str, Any], seed: int) -> Clustering:
    checkpoint()
    if method.random:
        return method.run(derived, **arguments, rng=_generator(seed, method, arguments))
    return method.run(derived, **arguments)


def _run_at_estimate(
    derived: Derived, method: Method, arguments: Mapping[str, Any], seed: int
) -> Clustering:
    """Estimate k by the criterion named in its place. The modules are those that this k gives."""
    from coexa.methods._estimate_k import estimate_k

    @cache
    def at(k: int) -> Clustering:
        return _run(derived, method, {**arguments, "k": k}, seed)

    # A tree of |r| joins opposite profiles, which are far apart to a Euclidean criterion.
    unsigned = (
        not derived.recipe.signed
        and method.needs is not Needs.PROFILES
        and arguments.get("distance") in (None, "correlation")
    )
    criterion = arguments["k"]
    if criterion == "auto":
        usual = "silhouette" if unsigned or derived.supplied is not None else "gap"
        criterion = method.k_criterion or usual
    fit: Callable[[int], Clustering] = at
    if criterion == "bic" and method.k_criterion != criterion:
        fit = partial(_run_with_bic, derived, seed)
    estimate = estimate_k(derived, criterion, fit, seed, unsigned)
    modules = at(estimate.k)
    note = f"{estimate.note} {modules.details.get('note', '')}".strip()
    return replace(modules, details={**modules.details, **estimate.details, "note": note})


def _run_with_bic(derived: Derived, seed: int, k: int) -> Clustering:
    """For a method that has no likelihood, the first that has one judges k."""
    judge = next(m for m in map(get_method, method_names()) if m.k_criterion == "bic")
    return execute(derived, judge, {"k": k}, seed)


def _generator(seed: int, method: Method, arguments: Mapping[str, Any]) -> np.random.Generator:
    """Seeded by the parameters that were changed from their defaults and that shape the result.

    Limits on work are left out, so that a longer run extends the shorter one.
    """
    plain = sorted(
        (p.name, value)
        for p in method.parameters
        if p.changes_result
        and p.name not in _LIMITS
        and isinstance(value := arguments[p.name], int | float | str)
        and value != p.default
    )
    digest = hashlib.sha256(repr((int(seed), method.name, plain)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _check_input(derived: Derived, method: Method) -> None:
    if derived.supplied is None:
        return
    if method.needs is Needs.PROFILES:
        raise CoexaError(f"{method.name} needs {method.needs}; a similarity is not enough.")
    if method.needs is Needs.SYMMETRIC and (pairs := asymmetric_pairs(derived)):
        first, second = (derived.genes[gene] for gene in pairs[0])
        raise CoexaError(
            f"{method.name} needs {method.needs}, but that of {first} to {second} differs from "
            "its reverse. Average the matrix with its transpose."
        )

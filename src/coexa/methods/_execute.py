"""Run one method with one setting: the checks and the randomness that all methods share."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from coexa._parallel import checkpoint
from coexa.derive import Derived
from coexa.methods._counts import usual_k
from coexa.methods._registry import get_method
from coexa.methods._symmetry import asymmetric_pairs
from coexa.model import Clustering, CoexaError, Method, ModuleCount, Needs

_MIXTURE = "model-based"  # the method whose details hold a BIC
_NOT_IN_SEED = ("budget", "max_iterations", "traces")  # so a longer run extends the shorter one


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

    def mixture_at(k: int) -> Clustering:
        if method.name == _MIXTURE:
            return at(k)
        return execute(derived, get_method(_MIXTURE), {"k": k}, seed)

    # A tree of |r| joins opposite profiles, which are far apart to a Euclidean criterion.
    unsigned = (
        not derived.recipe.signed
        and method.needs is not Needs.PROFILES
        and arguments.get("distance") in (None, "correlation")
    )
    criterion = arguments["k"]
    if criterion == "auto" and method.name == _MIXTURE:
        criterion = "bic"
    elif criterion == "auto":
        criterion = "silhouette" if unsigned or derived.supplied is not None else "gap"
    fit = mixture_at if criterion == "bic" else at
    estimate = estimate_k(derived, criterion, fit, seed, unsigned)
    modules = at(estimate.k)
    note = f"{estimate.note} {modules.details.get('note', '')}".strip()
    return replace(modules, details={**modules.details, **estimate.details, "note": note})


def _generator(seed: int, method: Method, arguments: Mapping[str, Any]) -> np.random.Generator:
    values = {
        **arguments,
        **{p.name: p.default for p in method.parameters if p.name in _NOT_IN_SEED},
    }
    plain = sorted((k, v) for k, v in values.items() if isinstance(v, int | float | str))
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

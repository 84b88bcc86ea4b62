"""Run one method with one setting: the checks and the randomness that all methods share."""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from coexa._parallel import checkpoint, parallel_map
from coexa.derive import Derived, shared
from coexa.methods._counts import usual_k
from coexa.methods._registry import get_method
from coexa.model import Clustering, CoexaError, Method, ModuleCount, Needs

_MIXTURE = "model-based"  # the method whose details hold a BIC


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
        return method.run(derived, **arguments, rng=_generator(seed, method.name, arguments))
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

    criterion = arguments["k"]
    if criterion == "auto":
        criterion = (
            "bic"
            if method.name == _MIXTURE
            else "gap"
            if derived.supplied is None
            else "silhouette"
        )
    estimate = estimate_k(derived, criterion, mixture_at if criterion == "bic" else at, seed)
    modules = at(estimate.k)
    note = f"{estimate.note} {modules.details.get('note', '')}".strip()
    return replace(modules, details={**modules.details, **estimate.details, "note": note})


def _generator(seed: int, name: str, arguments: Mapping[str, Any]) -> np.random.Generator:
    plain = sorted((k, v) for k, v in arguments.items() if isinstance(v, int | float | str))
    digest = hashlib.sha256(repr((int(seed), name, plain)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _check_input(derived: Derived, method: Method) -> None:
    if derived.supplied is None:
        return
    if method.needs is Needs.PROFILES:
        raise CoexaError(f"{method.name} needs {method.needs}; a similarity is not enough.")
    if method.needs is Needs.SYMMETRIC and (pairs := _asymmetric_pairs(derived)):
        first, second = (derived.genes[gene] for gene in pairs[0])
        raise CoexaError(
            f"{method.name} needs {method.needs}, but that of {first} to {second} differs from "
            "its reverse. Average the matrix with its transpose."
        )


@shared
def _asymmetric_pairs(derived: Derived) -> list[tuple[int, int]]:
    """The first asymmetric pair in each block of rows that has one."""

    def first_in(rows: slice) -> list[tuple[int, int]]:
        for columns in derived.blocks[derived.blocks.index(rows) :]:
            tile = derived.similarity_tile(rows, columns)
            mirror = derived.similarity_tile(columns, rows).T
            if not np.array_equal(tile, mirror):
                for i, j in np.argwhere(~np.isclose(tile, mirror, rtol=1e-5, atol=1e-7)):
                    return [(rows.start + i, columns.start + j)]
        return []

    return [pair for pairs in parallel_map(first_in, derived.blocks) for pair in pairs]

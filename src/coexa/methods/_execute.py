"""Run one method with one setting: the checks and the randomness that all methods share."""

import hashlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from coexa._parallel import parallel_map
from coexa.derive import Derived, shared
from coexa.model import Clustering, CoexaError, Method, ModuleCount, Needs


def execute(
    derived: Derived, method: Method, parameters: Mapping[str, Any] | None = None, seed: int = 0
) -> Clustering:
    """Cluster with `method`. The result depends on the data, the parameters and the seed alone."""
    arguments = method.resolve(parameters or {})
    _check_input(derived, method)
    if any(isinstance(parameter, ModuleCount) for parameter in method.parameters):
        arguments["k"] = _module_count(arguments["k"], derived.n_genes)
    if method.random:
        arguments["rng"] = _generator(seed, method.name, arguments)
    return method.run(derived, **arguments)


def _generator(seed: int, name: str, arguments: Mapping[str, Any]) -> np.random.Generator:
    plain = sorted((k, v) for k, v in arguments.items() if isinstance(v, int | float | str))
    digest = hashlib.sha256(repr((int(seed), name, plain)).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def _module_count(k: int | None, n_genes: int) -> int:
    if k is None:
        return max(1, round((n_genes / 2) ** 0.5))
    if k > n_genes:
        raise CoexaError(f"k is {k:,}, but there are only {n_genes:,} genes to cluster. Lower it.")
    return k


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

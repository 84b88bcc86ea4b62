"""Affinity propagation, its preference range, and exemplar trees."""

import warnings
from functools import cache, partial

import numpy as np

from benchmarks import inputs
from benchmarks.case import Case
from coexa.derive import Derived
from coexa.methods import execute, get_method
from coexa.model import Similarity
from coexa.similarities import preference_range


@cache
def _matrix(data, genes=None):
    """The signed correlation of a data set's first genes, in the float64 that the peers need."""
    return Derived.of_profiles(inputs.expression(data).values[:genes]).similarity().astype(float)


def _scores(modules):
    return {
        "clusters": len(modules),
        "iterations": modules.details["iterations"],
        "net similarity": modules.details["net_similarity"],
    }


def from_matrix(data, genes, clock, **parameters):
    matrix = _matrix(data, genes)
    parameters["damping"] = 0.9  # given, so that the messages are exactly the peers'
    with clock:
        modules = execute(Derived(Similarity(matrix)), get_method("affinity"), parameters)
    return _scores(modules)


def from_expression(data, clock):
    derived = inputs.derived(data)
    with clock:
        modules = execute(derived, get_method("affinity"))
    return _scores(modules)


def with_scikit_learn(data, genes, clock):
    from sklearn.cluster import affinity_propagation

    matrix = _matrix(data, genes)
    preference = np.median(matrix[~np.eye(len(matrix), dtype=bool)])
    options = {"damping": 0.9, "convergence_iter": 100, "max_iter": 1000, "random_state": 0}
    with clock, warnings.catch_warnings(action="ignore"):
        exemplars, labels, iterations = affinity_propagation(
            matrix, preference=preference, return_n_iter=True, **options
        )
    fit = matrix[np.arange(len(matrix)), exemplars[labels]]
    fit[exemplars] = preference
    return {"clusters": len(exemplars), "iterations": iterations, "net similarity": fit.sum()}


def with_r(call, data, genes, clock):
    code = f"""
    suppressMessages(library(apcluster))
    a <- timed({call})
    list(clusters = length(a), iterations = a@it, "net similarity" = a@netsim)
    """
    return clock.r(code, s=_matrix(data, genes))


def exact_range(clock):
    matrix = _matrix("gasch2001", 1800)
    with clock:
        low, high = preference_range(matrix, exact=True)
    return {"lowest": low, "highest": high}


def exact_range_in_r(clock):
    code = """
    range <- timed(apcluster::preferenceRange(s, exact = TRUE))
    list(lowest = range[1], highest = range[2])
    """
    return clock.r(code, s=_matrix("gasch2001", 1800))


def tree(clock):
    matrix = _matrix("gasch2001", 800)
    with clock:
        modules = execute(Derived(Similarity(matrix)), get_method("exemplar-tree"))
    return {"sum of heights": modules.details["objectives"].sum()}


def tree_in_r(clock):
    code = """
    suppressMessages(library(apcluster))
    list("sum of heights" = sum(timed(aggExCluster(s))@height))
    """
    return clock.r(code, s=_matrix("gasch2001", 800))


_PLAIN = "apcluster(s, nonoise = TRUE)"
_SCIKIT_LEARN_ON_GASCH = partial(with_scikit_learn, "gasch2001", None)

CASES = [
    Case(
        name="gasch2001",
        task="Affinity propagation, gasch2001's correlation matrix",
        ours=partial(from_matrix, "gasch2001", None),
        peers={"scikit-learn": _SCIKIT_LEARN_ON_GASCH},
        target=30,
    ),
    Case(
        name="20000-genes",
        task="Affinity propagation from 20,000 simulated genes; the peer has gasch2001's 6,167",
        ours=partial(from_expression, "20000x50"),
        peers={"scikit-learn": _SCIKIT_LEARN_ON_GASCH},
        target=1,
    ),
    *(
        Case(
            name=f"{genes}-genes",
            task=f"Affinity propagation, {genes:,} mouse liver genes",
            ours=partial(from_matrix, "liver", genes),
            peers={
                "scikit-learn": partial(with_scikit_learn, "liver", genes),
                "R apcluster": partial(with_r, _PLAIN, "liver", genes),
            },
        )
        for genes in (500, 1500)
    ),
    Case(
        name="fixed-k",
        task="Affinity propagation for 20 clusters, 800 genes of gasch2001",
        ours=partial(from_matrix, "gasch2001", 800, k=20),
        peers={
            "R apclusterK": partial(
                with_r, "apclusterK(s, K = 20, nonoise = TRUE, verbose = FALSE)", "gasch2001", 800
            )
        },
    ),
    Case(
        name="exact-range",
        task="Exact preference range, 1,800 genes of gasch2001",
        ours=exact_range,
        peers={"R preferenceRange": exact_range_in_r},
        target=5,
    ),
    Case(
        name="exemplar-tree",
        task="Exemplar tree, 800 genes of gasch2001",
        ours=tree,
        peers={"R aggExCluster": tree_in_r},
        target=5,
    ),
]

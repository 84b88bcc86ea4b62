"""Paracliques: maximum cliques, each with the genes that nearly belong to it."""

import math
from dataclasses import replace

import numpy as np

from coexa._arrays import Array
from coexa._parallel import checkpoint
from coexa.derive import Derived
from coexa.derive.graph import graph
from coexa.methods._budget import BUDGET, Budget, BudgetSpentError, search_status
from coexa.methods._graphs.sources import (
    DEGREE,
    THRESHOLD,
    chosen_threshold,
    threshold_details,
    threshold_memory,
)
from coexa.methods.paraclique.search import greedy_cliques, maximum_cliques
from coexa.methods.paraclique.shrinking import ShrinkingGraph
from coexa.model import Clustering, CoexaError, Flag, Integer, Method, Needs, Real


def _run(
    derived: Derived,
    *,
    threshold: float | None,
    degree: float | None,
    glom: float,
    layered: bool,
    overlap: bool,
    min_clique: int,
    min_size: int,
    budget: int,
) -> Clustering:
    if glom > 1 and not float(glom).is_integer():
        raise CoexaError(f"glom must be a whole number, or a fraction below 1, not {glom:g}.")
    threshold = chosen_threshold(derived, threshold, degree)
    remaining = ShrinkingGraph(graph(derived, threshold))
    modules: list[Array] = []

    def keep(clique: Array) -> bool:
        genes = _glommed(remaining, clique, glom, layered)
        if len(genes) < min_size:
            return False
        modules.append(genes)
        (remaining.delete_edges if overlap else remaining.delete_genes)(genes)
        return True

    finished = True
    try:
        for clique in maximum_cliques(remaining, min_clique, Budget(budget)):
            if not keep(clique):
                break
    except BudgetSpentError:
        finished = False
    n_exact = len(modules)
    if not finished:
        for clique in greedy_cliques(remaining, min_clique):
            keep(clique)
    consequence = (
        f"only {n_exact:,} modules grew from maximum cliques, and the rest from greedy ones"
    )
    return Clustering.from_sets(
        modules,
        derived.n_genes,
        details=threshold_details(derived, threshold),
        **search_status(finished, consequence),
    ).by_size()


def _glommed(remaining: ShrinkingGraph, genes: Array, glom: float, layered: bool) -> Array:
    """Add, all at once, the genes that lack few enough edges to `genes`."""
    while True:
        checkpoint()
        # Rounding keeps 0.28 × 25 from asking for an eighth edge.
        needed = math.ceil(round(glom * len(genes), 9)) if 0 < glom < 1 else len(genes) - glom
        linked, edges = np.unique(remaining.neighbours(genes), return_counts=True)
        grown = np.union1d(genes, linked[edges >= needed])
        if not layered or len(grown) == len(genes):
            return grown
        genes = grown


METHOD = Method(
    name="paraclique",
    summary="Repeatedly takes a maximum clique, with the genes that lack only a few edges to it.",
    run=_run,
    parameters=(
        THRESHOLD,
        DEGREE,
        Real(
            "glom",
            low=0,
            default=1,
            help="How many edges to the clique a gene may lack; "
            "or, between 0 and 1, the fraction that it must have.",
        ),
        Flag("layered", help="Go on adding genes, each time against the enlarged set."),
        Flag("overlap", help="Delete a module's edges, not its genes, so that genes can recur."),
        Integer("min_clique", low=3, default=5, help="Stop when the maximum clique is smaller."),
        Integer("min_size", low=3, default=5, help="Stop when the paraclique is smaller."),
        replace(BUDGET, default=10_000),
    ),
    grid=lambda shape: [
        {"degree": degree, "glom": glom} for degree in (10, 30, 100) for glom in (1, 3, 0.7)
    ],
    memory=threshold_memory,
    needs=Needs.SYMMETRIC,
    family="graph",
    overlaps=True,
    leaves_out=True,
    cost="n²d time for the graph, and memory linear in its edges. A maximum clique can take "
    "exponential time, but seldom does in a co-expression graph.",
    notes="""\
Choose it for a few hundred tight, disjoint modules that tolerate noise in single correlations.

Each clique is an exact maximum clique, found by branch and bound with matching bounds. Where
several tie, the paper leaves the choice open; this takes the first in the order of gene names. A
gene needs at least one edge to the clique, however large `glom` is.

The budget counts millions of word operations. If it runs out, the remaining modules grow from
cliques that are found greedily.
""",
    citation="Chesler and Langston 2006, RECOMB Systems Biology and Regulatory Genomics, 150",
)

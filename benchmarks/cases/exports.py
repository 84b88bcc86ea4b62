"""Exports of many large modules."""

import tempfile
from functools import cache

import numpy as np

import coexa
from benchmarks.case import Case


@cache
def _large_modules():
    """1,000 overlapping modules of 1,000 genes, as a clique search gives."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(4000, 60)) + np.repeat(rng.normal(size=(2, 60)), 2000, axis=0)
    sets = [2000 * (n % 2) + rng.choice(2000, 1000, replace=False) for n in range(1000)]
    genes = [f"g{gene}" for gene in range(len(values))]
    modules = coexa.Clustering.from_sets(sets, len(values), genes=tuple(genes))
    return coexa.score(modules, expression=coexa.Expression(values, genes))


def cytoscape(clock):
    results = _large_modules()
    with tempfile.TemporaryDirectory() as folder:
        with clock:
            edges, _ = results.export("cytoscape", folder)
        return {"edges": edges.read_bytes().count(b"\n") - 1}


CASES = [
    Case(
        name="cytoscape",
        task="The Cytoscape export of 1,000 overlapping modules of 1,000 genes",
        ours=cytoscape,
    )
]

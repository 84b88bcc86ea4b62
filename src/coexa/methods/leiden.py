"""Leiden communities of the neighbour graph."""

import numpy as np
from scipy import sparse

from coexa.derive import Derived
from coexa.derive.graph import graph
from coexa.methods._graphs.communities import communities
from coexa.methods._graphs.sources import neighbour_graph, neighbour_memory
from coexa.model import Clustering, Integer, Method, Needs, Real

_DEFAULT_NEIGHBOURS = 15


def _run(
    derived: Derived, *, neighbours: int | None, resolution: float, rng: np.random.Generator
) -> Clustering:
    weights = _weights(derived, neighbours)
    labels, modularity = np.full(derived.n_genes, -1), 0.0
    if weights.nnz:
        labels, modularity = communities(weights, resolution, rng)
        labels[np.diff(weights.indptr) == 0] = -1
    details = {"edges": weights.nnz // 2, "modularity": modularity}
    return Clustering.from_labels(labels, details=details).by_size()


def _weights(derived: Derived, neighbours: int | None) -> sparse.csr_array:
    if neighbours is None and derived.supplied is not None and derived.supplied.is_sparse:
        whole = graph(derived, float(np.finfo(np.float32).tiny))
        if whole.nnz:
            return whole
    nearest = neighbour_graph(derived, neighbours or _DEFAULT_NEIGHBOURS)
    return nearest + nearest.T


METHOD = Method(
    name="leiden",
    summary="Divides the graph of nearest neighbours into well-connected communities.",
    run=_run,
    parameters=(
        Integer(
            "neighbours",
            low=1,
            help=f"Join each gene to this many nearest. Default: {_DEFAULT_NEIGHBOURS}, "
            "or every edge of an edge list.",
        ),
        Real("resolution", low=1e-6, default=1.0, help="Higher gives more, smaller modules."),
    ),
    grid=lambda shape: [{"resolution": resolution} for resolution in (0.5, 1, 2, 4, 8, 16, 32)],
    memory=lambda shape, parameters: neighbour_memory(
        shape, parameters["neighbours"] or _DEFAULT_NEIGHBOURS
    ),
    needs=Needs.SYMMETRIC,
    family="graph",
    leaves_out=True,
    random=True,
    cost="n²d time for the neighbours, then linear in n; memory linear in n.",
    notes="""\
Choose it to divide very many genes quickly without naming a number of modules. A resolution of 1
gives a few broad programmes; pathways and complexes need 8 or more. It divides noise too.

An edge weighs the similarity of its genes, doubled if each is a neighbour of the other. A
similarity of 0 or less makes no edge, and a gene without edges is left out; if a supplied matrix
has nothing positive, each neighbour weighs 1. Among over 20,000 genes with up to 10% of gaps,
neighbours are chosen from a shortlist, which can miss a few of the weakest.

Modularity is optimised for three iterations, the first on small groups of genes. In the refinement
a gene joins the group that gains most, as in leidenalg, where the paper draws among the groups;
every module is still connected.
""",
    citation="Traag, Waltman and van Eck 2019, Scientific Reports 9:5233",
)

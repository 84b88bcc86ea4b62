"""HOPACH: a hierarchical ordered partitioning and collapsing hybrid."""

import numpy as np

from coexa.derive import Derived
from coexa.methods._distances import distance_matrix
from coexa.methods.hopach.levels import Levels, median_split_silhouette
from coexa.model import Choice, Clustering, Integer, Method, Needs


def _run(derived: Derived, *, distance: str, levels: int) -> Clustering:
    builder = Levels(distance_matrix(derived, distance))
    tree = [builder.first()]
    while len(tree) < levels:
        level = builder.below(tree[-1])
        if [c.genes.tobytes() for c in level] == [c.genes.tobytes() for c in tree[-1]]:
            break
        tree.append(level)
    scores = [median_split_silhouette(level) for level in tree]
    best = int(np.argmin(scores))
    return Clustering.from_sets(
        (cluster.genes for cluster in tree[best]),
        derived.n_genes,
        exemplars=np.array([cluster.medoid for cluster in tree[best]], np.int32),
        details={
            "level": best + 1,
            "modules_by_level": [len(level) for level in tree],
            "mss_by_level": [score if np.isfinite(score) else None for score in scores],
        },
    )


METHOD = Method(
    name="hopach",
    summary="Splits and merges modules level by level, and keeps the level that is most uniform.",
    run=_run,
    parameters=(
        Choice(
            "distance",
            choices=("cosine", "euclidean", "correlation"),
            default="cosine",
            help="1 − cosine, Euclidean, or 1 − similarity, which a supplied one always uses.",
        ),
        Integer("levels", low=1, default=15, help="Most levels of the tree; fewer are coarser."),
    ),
    grid=lambda _: [{"levels": levels} for levels in (1, 2, 3, 15)],
    memory=lambda shape, _: 3 * shape.square_bytes + 6 * shape.profile_bytes,
    needs=Needs.SYMMETRIC,
    family="hierarchical",
    cost="Time n²·d for the distances, then a few hundred n²; memory up to 12n² bytes.",
    notes="""\
It chooses the number of modules itself, and numbers them so that neighbours are alike. It tends to
cut real modules into many small, pure ones; `levels=1` or `2` gives the coarse structure.

A module's *split silhouette* is the median silhouette after PAM splits it into the 2 to 9 parts
with the best mean silhouette: low means uniform. Each level splits every module into the 1 to 9
parts with the least median split silhouette (MSS), then merges the two modules with the closest
medoids for as long as MSS does not rise. The level of least MSS is returned.

- It is tested against a plain restatement of this definition and on planted modules. It has not
  been compared with the Bioconductor package `hopach`.
- A merged module's medoid minimises the summed distance, and it takes the earlier module's place.
- The first level has the exact order in which the gap in rank correlates best with the distance
  between medoids. Below it, children are ordered by their medoids' distance to the next module's.
- Identical genes are never split, and count as perfectly uniform.
""",
    citation="van der Laan and Pollard 2003, Journal of Statistical Planning and Inference 117:275",
)

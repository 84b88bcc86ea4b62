"""Weighted gene co-expression network analysis."""

from collections.abc import Mapping
from typing import Any

from coexa.methods.wgcna.network import BAND, KINDS
from coexa.methods.wgcna.pipeline import MAX_GENES_TO_KEEP_CORRELATIONS, run
from coexa.model import Choice, Flag, Integer, Method, Real, Shape

_PARAMETERS = (
    Real(
        "power",
        low=1,
        high=50,
        help="The soft threshold. Default: the lowest that gives a scale-free network.",
    ),
    Choice(
        "network",
        choices=KINDS,
        help="Links are (1 + r) / 2, |r| or max(r, 0). Default: signed or unsigned, as the recipe.",
    ),
    Choice(
        "tom",
        choices=("signed", "unsigned"),
        help="Whether paths of opposite sign cancel in the overlap of an unsigned network. "
        "Default: signed, or unsigned for several data sets.",
    ),
    Choice("cut", choices=("hybrid", "tree"), default="hybrid", help="Which dynamic cut to use."),
    Integer(
        "deep_split",
        low=0,
        high=4,
        help="Higher gives more, smaller modules. Default: 2, or 0 (off) for the tree cut.",
    ),
    Real(
        "cut_height",
        low=0,
        high=1,
        default=0.995,
        help="Branches that join above this stay apart; 0 chooses it from the tree.",
    ),
    Integer("min_size", low=2, help="Fewest genes in a module. Default: 20, or half of the genes."),
    Choice(
        "assign",
        choices=("branch", "any", "none"),
        default="branch",
        help="Which modules the hybrid cut may give a leftover gene to.",
    ),
    Flag("prune", default=True, help="Release and reassign genes by their kME."),
    Real(
        "min_core_kme",
        low=0,
        high=1,
        default=0.5,
        help="A module needs min_size / 3 genes with a kME above this.",
    ),
    Real(
        "min_kme",
        low=0,
        high=1,
        help="Genes with a lower kME leave their module. Default: 0.3, or 0.2 for a consensus.",
    ),
    Real(
        "reassign",
        low=0,
        high=1,
        default=1e-6,
        help="A gene moves where its kME has a p-value this many times its own; 0 for never.",
    ),
    Real(
        "merge_height",
        low=0,
        high=1,
        default=0.15,
        help="Merge modules whose eigengenes are this close, as 1 − r; 0 for never.",
    ),
)


def _grid(_: Shape) -> list[Mapping[str, Any]]:
    heights = (0.15, 0.05)
    return [{"deep_split": split, "merge_height": h} for h in heights for split in (2, 0, 4)]


def _memory(shape: Shape, _: Mapping[str, Any]) -> int:
    """The overlap, the correlations or a second overlap, the tree's rows and a band of products."""
    matrices = 1 + (shape.datasets > 1 or shape.genes <= MAX_GENES_TO_KEEP_CORRELATIONS)
    working = shape.square_bytes // 8 + 8 * BAND * shape.genes + 8 * shape.profile_bytes
    return matrices * shape.square_bytes + working


def _core_seconds(shape: Shape) -> float:
    """For each data set, a matrix product of n³ operations, and passes over the n² pairs."""
    return shape.datasets * shape.genes**2 * (shape.genes + 4000) / 1.3e11


METHOD = Method(
    name="wgcna",
    summary="Finds branches of genes that share their neighbours in a weighted network.",
    run=run,
    parameters=_PARAMETERS,
    grid=_grid,
    memory=_memory,
    core_seconds=_core_seconds,
    family="hierarchical",
    leaves_out=True,
    cost="Time n³; memory n².",
    notes="""\
Choose it for a few large modules, or to continue work begun with the R package. It follows
`blockwiseModules` in one block, whatever the number of genes. These things differ:

- The network is signed by default, and the power is chosen from the data: the lowest whose
  scale-free fit has R² above 0.85 and a falling slope. If there is none, it is 9, 8, 7 or 6 for
  under 20, under 30, under 40 or more samples, doubled for a signed network.
- A reassigned gene goes to its best module even after other modules have been dissolved.
- The overlap is held in single precision.

With several data sets it gives the consensus modules of `blockwiseConsensusModules`, among the
genes that all of them have: each pair's overlap, each gene's kME and each correlation of eigengenes
is the lowest in any data set. As in R, the first data set is the one that the others' overlaps are
scaled to, and no gene is reassigned. The power is the highest that any data set asks for.

`details` holds the power and, if it was chosen, the table of fits. "Coming from WGCNA" lists R's
arguments beside these.
""",
    citation="Langfelder and Horvath 2008, BMC Bioinformatics 9:559",
)

"""Ward's linkage."""

from collections.abc import Mapping
from typing import Any

from coexa.derive import Derived
from coexa.methods._linkage import DISTANCE_HELP, DISTANCES, cut, declare, square_memory
from coexa.model import Choice, Clustering, ModuleCount, Shape


def _run(derived: Derived, *, k: int, distance: str | None, variant: str) -> Clustering:
    return cut(derived, linkage=variant, k=k, distance=distance or _default_distance(derived.shape))


def _default_distance(shape: Shape) -> str:
    return "euclidean" if shape.samples and shape.signed else "correlation"


def _memory(shape: Shape, parameters: Mapping[str, Any]) -> int:
    distance = parameters["distance"] or _default_distance(shape)
    if (distance, parameters["variant"]) == ("euclidean", "ward.D2"):
        return 4 * shape.profile_bytes + 1024 * shape.genes
    return square_memory(shape, parameters)


METHOD = declare(
    "ward",
    summary="Joins the two groups whose union adds least to the spread within modules.",
    run=_run,
    parameters=(
        ModuleCount(),
        Choice(
            "distance",
            choices=DISTANCES,
            help=f"{DISTANCE_HELP} Default: euclidean, unless similarity is unsigned or supplied.",
        ),
        Choice(
            "variant",
            choices=("ward.D2", "ward.D"),
            default="ward.D2",
            help="As in R: ward.D2 squares the distances first, and ward.D takes them as given.",
        ),
    ),
    memory=_memory,
    cost="Time n²·d. Memory n·d for Euclidean ward.D2, and n² otherwise.",
    notes="""\
The best of the linkages for expression data: its modules are compact and of comparable size.
Euclidean `ward.D2` is Ward's own criterion, and needs no matrix of distances, so it suits any
number of genes. Jay et al. (2012) used `ward.D` on 1 − |r|.
""",
    citation="Ward 1963, Journal of the American Statistical Association 58:236",
)

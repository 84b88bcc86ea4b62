"""Figures. Each function returns a `matplotlib.figure.Figure`."""

from coexa.report.affinity_plots import (
    dendrogram,
    exemplar_scatter,
    sequence_logo,
    similarity_heatmap,
    traces,
)
from coexa.report.k_plots import k_criterion
from coexa.report.method_plots import (
    accuracy,
    bat5,
    module_counts,
    module_sizes,
    prominent,
    ranking,
    variation,
)
from coexa.report.module_plots import heatmap, module, module_traits

__all__ = [
    "accuracy",
    "bat5",
    "dendrogram",
    "exemplar_scatter",
    "heatmap",
    "k_criterion",
    "module",
    "module_counts",
    "module_sizes",
    "module_traits",
    "prominent",
    "ranking",
    "sequence_logo",
    "similarity_heatmap",
    "traces",
    "variation",
]

"""Figures. Each function returns a `matplotlib.figure.Figure`."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec

from coexa._parallel import thread_pool
from coexa.api.caller import public
from coexa.model import Results
from coexa.report import cell_plots, grid_plots, method_plots, module_plots, sample_plots
from coexa.report.affinity_plots import (
    dendrogram,
    exemplar_scatter,
    sequence_logo,
    similarity_heatmap,
    traces,
)
from coexa.report.drawing import Drawing, as_figure
from coexa.report.k_plots import k_criterion
from coexa.report.view import ModuleView

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_P = ParamSpec("_P")


def _of_results(
    draw: Callable[Concatenate[ModuleView, _P], Drawing],
) -> Callable[Concatenate[Results, _P], "Figure"]:
    """Turn a drawing of a view into a matplotlib figure of an analysis."""

    def plot(results: Results, *args: _P.args, **kwargs: _P.kwargs) -> "Figure":
        with thread_pool():
            return as_figure(draw(ModuleView(results), *args, **kwargs))

    own, options = inspect.signature(plot), [*inspect.signature(draw).parameters.values()][1:]
    wraps(draw, ("__name__", "__qualname__", "__doc__"))(plot)
    vars(plot)["__signature__"] = own.replace(parameters=[own.parameters["results"], *options])
    return public(plot)


heatmap = _of_results(module_plots.heatmap)
module = _of_results(module_plots.module)
profile = _of_results(module_plots.profile)
profiles = _of_results(module_plots.profiles)
significance = _of_results(module_plots.significance)
hub_network = _of_results(module_plots.hub_network)
module_traits = _of_results(grid_plots.module_traits)
eigengene_network = _of_results(grid_plots.eigengene_network)
datasets = _of_results(grid_plots.datasets)
cell_types = _of_results(cell_plots.cell_types)
embedding = _of_results(cell_plots.embedding)
samples = _of_results(sample_plots.samples)
preservation = _of_results(sample_plots.preservation)
ranking = _of_results(method_plots.ranking)
bat5 = _of_results(method_plots.bat5)
prominent = _of_results(method_plots.prominent)
module_counts = _of_results(method_plots.module_counts)
module_sizes = _of_results(method_plots.module_sizes)
variation = _of_results(method_plots.variation)
accuracy = _of_results(method_plots.accuracy)

__all__ = [
    "accuracy",
    "bat5",
    "cell_types",
    "datasets",
    "dendrogram",
    "eigengene_network",
    "embedding",
    "exemplar_scatter",
    "heatmap",
    "hub_network",
    "k_criterion",
    "module",
    "module_counts",
    "module_sizes",
    "module_traits",
    "preservation",
    "profile",
    "profiles",
    "prominent",
    "ranking",
    "samples",
    "sequence_logo",
    "significance",
    "similarity_heatmap",
    "traces",
    "variation",
]

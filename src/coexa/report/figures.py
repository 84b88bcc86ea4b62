"""Which figures an analysis has, and their files."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO
from typing import TYPE_CHECKING, Any

from coexa.model import CoexaError, Results
from coexa.model.errors import unknown
from coexa.report import method_plots, module_plots

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FIGURES: dict[str, Callable[..., "Figure"]] = {
    figure.__name__: figure
    for figure in (
        *(module_plots.heatmap, module_plots.module_traits, method_plots.ranking),
        *(method_plots.bat5, method_plots.prominent, method_plots.module_counts),
        *(method_plots.module_sizes, method_plots.variation, method_plots.accuracy),
    )
}
_ALWAYS = ("heatmap", "module_traits", "ranking")
"""A figure takes longer than most methods, so the default run draws only these."""

LIBRARIES = tuple(f"matplotlib.{name}" for name in ("figure", "backends.backend_pdf"))
"""The slow imports of drawing."""

_NO_DATES = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
FILES = tuple(f"figures/{name}.{kind}" for name in FIGURES for kind in _NO_DATES)


def draw(results: Results, name: str, /, **options: Any) -> "Figure":
    """The figure of this name."""
    known = {**FIGURES, "module": module_plots.module}
    if name not in known:
        raise unknown("figure", name, known)
    return known[name](results, **options)


def figure_files(name: str, figure: "Figure") -> dict[str, bytes]:
    """A figure as SVG and as PDF, by path within an output folder."""
    files = {}
    for kind, metadata in _NO_DATES.items():
        content = BytesIO()
        figure.savefig(content, format=kind, metadata=metadata)
        figure.set_layout_engine(None)  # laid out once is enough
        files[f"figures/{name}.{kind}"] = content.getvalue()
    return files


def render(results: Results, names: Iterable[str] | None = None) -> dict[str, bytes]:
    """The files of those figures, by default the preset's, that the results have data for."""
    if names is None:
        names = _ALWAYS if results.provenance.preset in ("quick", "custom", None) else FIGURES
    files: dict[str, bytes] = {}
    for name in names:
        with suppress(CoexaError):
            files |= figure_files(name, draw(results, name))
    return files

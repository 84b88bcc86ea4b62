"""Gene co-expression modules that can be trusted, with the evidence.

Names are imported on first use, so that ``import coexa`` and ``coexa --help`` stay instant.
"""

from importlib import import_module
from typing import Any

from coexa._version import __version__

_HOMES = {
    "api.analysis": ("Analysis", "load"),
    "api.cluster": ("cluster",),
    "api.compare": ("compare",),
    "api.demo": ("demo",),
    "api.preserve": ("preserve",),
    "api.run": ("run",),
    "api.score": ("score",),
    "api.study": ("Study", "study"),
    "derive": ("Derived", "shared"),
    "io": ("read_expression", "read_gene_sets", "read_modules", "read_similarity"),
    "io.fetch": ("fetch",),
    "methods": ("get_method", "method_names"),
    "model": (
        *("Clustering", "CoexaError", "Expression", "GeneSets", "Recipe", "Results", "Similarity"),
        *("Choice", "Flag", "Integer", "Method", "ModuleCount", "Needs", "Real", "Status"),
    ),
    "simulation.lognormal": ("simulate",),
    "sweep.progress": ("Progress",),
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names}
_SUBMODULES = ("coiled_coils", "estimators", "plots", "similarities")

__all__ = ["__version__", *_HOME_OF]


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"coexa.{name}")
    if name in _HOME_OF:
        return getattr(import_module(f"coexa.{_HOME_OF[name]}"), name)
    raise AttributeError(f"module 'coexa' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES]

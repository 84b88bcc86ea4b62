"""Find methods by name: the files beside this one, and other packages' entry points."""

import pkgutil
from functools import cache
from importlib import import_module, metadata
from pathlib import Path

from coexa.model import CoexaError, Method
from coexa.model.errors import unknown

ENTRY_POINT_GROUP = "coexa.methods"


@cache
def _built_in() -> dict[str, str]:
    modules = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    return {name.replace("_", "-"): name for name in modules if not name.startswith("_")}


def method_names() -> list[str]:
    """The names of all methods, other packages' included.

    Examples
    --------
    >>> "wgcna" in coexa.method_names()
    True
    """
    return sorted({*_built_in(), *metadata.entry_points(group=ENTRY_POINT_GROUP).names})


def is_built_in(method: Method) -> bool:
    """Whether this is coexa's own code, and so is covered by coexa's version."""
    return method.name in _built_in() and get_method(method.name) is method


def home_of(method: Method) -> str:
    """The module or package that holds a method's code, and so its shared products."""
    if is_built_in(method):
        return f"{__package__}.{_built_in()[method.name]}"
    run = getattr(method.run, "func", method.run)  # through a `functools.partial`
    package = run.__module__.partition(".")[0]
    return run.__module__ if package == "coexa" else package


def get_method(name: str) -> Method:
    """The method of this name.

    Examples
    --------
    >>> coexa.get_method("kmeans").family
    'partitioning'
    """
    if name in _built_in():
        return import_module(f"{__package__}.{_built_in()[name]}").METHOD
    for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP, name=name):
        method = entry_point.load()
        if not isinstance(method, Method):
            raise CoexaError(f"The entry point {entry_point.value} is not a coexa.Method.")
        return method
    raise unknown("method", name, method_names())

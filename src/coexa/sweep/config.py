"""A user's own sweep, from Python or from a TOML file."""

import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

from coexa.io.files import decode, read_bytes
from coexa.methods import as_method, get_method
from coexa.model import CoexaError, FilePath, Recipe, Shape
from coexa.model.errors import unknown
from coexa.sweep.presets import get_preset
from coexa.sweep.settings import Setting, Sweep, grid, grid_size, own_grid, refuse_too_many

_SECTIONS = {"preset": str, "seed": int, "recipe": dict, "methods": dict}
_Part = Callable[[Shape], Iterable[Setting]]


def read_config(path: FilePath) -> dict[str, Any]:
    """The checked entries of a TOML file: preset, seed, recipe and methods, each optional."""
    text = decode(*read_bytes(path))
    try:
        config = tomllib.loads(text)
        for name, entry in config.items():
            if name not in _SECTIONS:
                raise unknown("entry", name, _SECTIONS)
            if not isinstance(entry, _SECTIONS[name]):
                raise CoexaError(f"{name} must be of the type {_SECTIONS[name].__name__}.")
        Recipe.of(config.get("recipe", {}))
        choose_sweep(config.get("preset"), config.get("methods"))
    except ValueError as error:
        raise CoexaError(f"{path}: {error}") from None
    return config


def choose_sweep(preset: str | None, methods: Any = None) -> Sweep:
    """A preset, the given methods, or with both, the preset and then the methods.

    `methods` lists what `as_method` takes, each to run over its own grid. Or it maps a name to a
    grid ``{parameter: value or list}``, to a list of grids, or to a function or an estimator.
    """
    if not methods:
        return get_preset(preset or "quick")
    base = get_preset(preset) if preset else Sweep(name="custom", settings=lambda shape: ())
    if isinstance(methods, Mapping):
        refuse_too_many(sum(map(_size, methods.values())))
        added = [part for name, entry in methods.items() for part in _parts(name, entry)]
    else:
        listed = methods if isinstance(methods, list | tuple) else [methods]
        added = [_over_own_grid(method) for method in listed]
    parts = [base.settings, *added]
    return replace(base, settings=lambda shape: [s for part in parts for s in part(shape)])


def _size(entry: Any) -> int:
    if isinstance(entry, list | tuple):
        return sum(map(_size, entry))
    return grid_size(entry) if isinstance(entry, Mapping) else 1


def _parts(name: str, entry: Any) -> list[_Part]:
    if isinstance(entry, list | tuple):
        return [part for item in entry for part in _parts(name, item)]
    if not isinstance(entry, Mapping):
        return [_over_own_grid(entry, name)]
    if not entry:
        return [_over_own_grid(name)]
    settings = grid(get_method(name), **entry)
    if not settings:
        raise CoexaError(f"A list of {name}'s parameter values is empty.")
    return [lambda shape: settings]


def _over_own_grid(method: Any, name: str | None = None) -> _Part:
    declared = as_method(method, name)
    return lambda shape: own_grid(declared, shape)

"""What the current format stores: each kind of record, and the names of its fields.

These names are the format. If a class or an attribute is renamed, its stored name stays, as in
``"stored_name:attribute"``. Any other change needs a new `FORMAT` and a step in `upgrades`.
"""

import pkgutil
from dataclasses import fields, is_dataclass
from importlib import import_module
from typing import Any, NamedTuple

from coexa import model

FORMAT = 2

_SCHEMA: dict[str, tuple[type, str]] = {
    name: (kind, " ".join(f.name for f in fields(kind)))
    for module in pkgutil.iter_modules(model.__path__)
    for name, kind in vars(import_module(f"coexa.model.{module.name}")).items()
    if isinstance(kind, type) and is_dataclass(kind)
}
_KIND_OF = {kind: name for name, (kind, _) in _SCHEMA.items()}


class Record(NamedTuple):
    """One of coexa's objects as it is stored: the name of its kind, and its fields by name."""

    kind: str
    fields: dict[str, Any]


def attributes(kind: str) -> dict[str, str]:
    """The attribute that each stored field of this kind of record stands for."""
    entries = (entry.partition(":") for entry in _SCHEMA[kind][1].split())
    return {stored: attribute or stored for stored, _, attribute in entries}


def as_record(value: Any) -> Record | None:
    """An object as a record, whose fields may be further objects; None if it is of no kind."""
    if (kind := _KIND_OF.get(type(value))) is None:
        return None
    return Record(kind, {name: getattr(value, own) for name, own in attributes(kind).items()})


def restored(value: Any) -> Any:
    """A value with each record in it, at any depth, made into its object."""
    match value:
        case Record(kind, stored):
            own = attributes(kind)
            return _SCHEMA[kind][0](**{own[name]: restored(item) for name, item in stored.items()})
        case tuple():
            return tuple([item if type(item) is str else restored(item) for item in value])
        case dict():
            return {key: restored(item) for key, item in value.items()}
    return value

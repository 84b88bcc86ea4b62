"""What the current format stores."""

import pkgutil
from dataclasses import is_dataclass
from importlib import import_module

from coexa import model

FORMAT = 2
TYPES = {
    name: kind
    for module in pkgutil.iter_modules(model.__path__)
    for name, kind in vars(import_module(f"coexa.model.{module.name}")).items()
    if isinstance(kind, type) and is_dataclass(kind)
}

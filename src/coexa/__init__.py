"""Gene co-expression modules that can be trusted, with the evidence.

The public names are listed in ``__init__.pyi``, where editors and type checkers see them. Each is
imported on first use, so that ``import coexa`` and ``coexa --help`` stay instant.
"""

from importlib.util import find_spec

import lazy_loader

__getattr__, _, __all__ = lazy_loader.attach_stub(__name__, __file__)

if find_spec("sklearn") is None:  # or else ``help(coexa)`` and ``from coexa import *`` would fail
    __all__.remove("estimators")


def __dir__() -> list[str]:
    return list(__all__)

"""Gene co-expression modules that can be trusted, with the evidence.

The public names are listed in ``__init__.pyi``, where editors and type checkers see them. Each is
imported on first use, so that ``import coexa`` and ``coexa --help`` stay instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

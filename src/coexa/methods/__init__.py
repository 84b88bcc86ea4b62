"""The clustering methods: `Derived` in, `Clustering` out.

Each module or package here whose name has no leading underscore declares one method, as
``METHOD``, and is imported only when that method is asked for.
"""

from coexa.methods._adapter import as_method
from coexa.methods._execute import execute
from coexa.methods._registry import get_method, home_of, is_built_in, method_names

__all__ = ["as_method", "execute", "get_method", "home_of", "is_built_in", "method_names"]

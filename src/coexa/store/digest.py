"""Keys that tell one piece of work from another."""

import hashlib
import json
from typing import Any

import numpy as np

from coexa._version import __version__


def digest(*parts: Any) -> str:
    """A key for these arrays and JSON-like values under this version of coexa."""

    def describe(value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return repr(value)
        if value.dtype.kind in "OUT":
            return value.tolist()
        return (
            value.shape,
            value.dtype.str,
            hashlib.sha256(np.ascontiguousarray(value).data).hexdigest(),
        )

    text = json.dumps([__version__, parts], sort_keys=True, default=describe)
    return hashlib.sha256(text.encode()).hexdigest()[:24]

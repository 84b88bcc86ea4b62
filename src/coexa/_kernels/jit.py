"""The decorators of all compiled code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

_F = TypeVar("_F", bound=Callable[..., Any])

# NumPy's error model drops the zero-division checks that would keep loops from vectorising.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


def _compile(function: _F, **options: Any) -> _F:
    try:
        return cast(_F, njit(nogil=True, cache=True, **_OPTIONS, **options)(function))
    except RuntimeError:  # nowhere to write a cache, as in a read-only container
        return cast(_F, njit(nogil=True, **_OPTIONS, **options)(function))


def kernel(function: _F) -> _F:
    """Compile on first call, release the GIL, and cache the machine code where possible."""
    return _compile(function)


def reordering_kernel(function: _F) -> _F:
    """A `kernel` whose sums may be reordered and fused, which lets reductions vectorise."""
    return _compile(function, fastmath={"reassoc", "contract"})


def helper(function: _F) -> _F:
    """Compile a function that only kernels of the same file call; Python cannot call it."""
    options: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
    return cast(_F, njit(**options)(function))

"""The decorators of all compiled code."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_F = TypeVar("_F", bound=Callable[..., Any])

# NumPy's error model drops the zero-division checks that would keep loops from vectorising.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


class _ForgivingCache(FunctionCache):
    """Numba's cache, but a damaged entry or a full disk costs only a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # Numba would first import all of its compiler, but machine code needs only its runtime.
            rtsys.initialize(target_context)
            return self._load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            return self._forget()

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except Exception:
            self._forget()  # or the index could name an older file of machine code

    def _forget(self) -> None:
        with suppress(OSError):
            self.flush()


def _compile(function: _F, **options: Any) -> _F:
    compiled: Any = njit(nogil=True, **_OPTIONS, **options)(function)
    with suppress(RuntimeError):  # nowhere to write a cache, as in a read-only container
        compiled._cache = _ForgivingCache(function)  # what cache=True does with Numba's own
    return cast(_F, compiled)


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

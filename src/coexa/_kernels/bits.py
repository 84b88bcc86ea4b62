"""Sets as rows of uint64 words. Inside a kernel, each function here is one machine instruction."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

_F = TypeVar("_F", bound=Callable[..., Any])

EMPTY = np.uint64(0)


def _instruction(takes: Any, gives: Any, emit: Callable[[Any, Any], Any]) -> Callable[[_F], _F]:
    """Compile calls to ``emit(builder, value)``; the Python body serves when the JIT is off."""

    def register(function: _F) -> _F:
        type_callable(function)(lambda context: lambda value: gives(takes))
        lower_builtin(function, takes)(lambda context, builder, _, args: emit(builder, *args))
        return function

    return register


@_instruction(types.uint64, types.int64, lambda builder, word: builder.ctpop(word))
def popcount(word: Any) -> int:
    """The number of bits that are set."""
    return int(word).bit_count()


@_instruction(types.uint64, types.int64, lambda builder, word: builder.cttz(word, cgutils.true_bit))
def lowest(word: Any) -> int:
    """The position of the lowest bit that is set, in a word that has one."""
    return (int(word) & -int(word)).bit_length() - 1


@_instruction(
    types.int64,
    types.uint64,
    lambda builder, index: builder.shl(index.type(1), builder.and_(index, index.type(63))),
)
def bit(index: Any) -> np.uint64:
    """The mask of element `index` within its word, which is word ``index >> 6``."""
    return np.uint64(1 << (int(index) & 63))

"""Sixteen float32 numbers that a kernel keeps in vector registers.

The compiler vectorises only innermost loops, and keeps their sums in memory from one to the next.
These let an outer loop be the vector one. When the JIT is off they are NumPy arrays.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

from coexa._arrays import Array

WIDTH = 16

_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")
register_model(_Lanes)(partial(models.PrimitiveModel, be_type=_VECTOR))


def load(values: Array, start: int) -> Any:
    """The numbers of a C-ordered float32 array, from this flat position on."""
    return values.ravel()[start : start + WIDTH].copy()


def store(values: Array, start: int, lanes: Any) -> None:
    """The reverse of `load`."""
    values.ravel()[start : start + WIDTH] = lanes


def repeated(value: np.float32) -> Any:
    """One number in every lane."""
    return np.full(WIDTH, value, np.float32)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


type_callable(load)(lambda _: lambda values, start: _LANES)
type_callable(store)(lambda _: lambda values, start, lanes: types.none)
type_callable(repeated)(lambda _: lambda value: _LANES)


@lower_builtin(load, types.Array, types.Integer)
def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.load(_address(context, builder, signature, arguments), align=4)


@lower_builtin(store, types.Array, types.Integer, _LANES)
def _store(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)
    return context.get_dummy_value()


@lower_builtin(repeated, types.float32)
def _repeated(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), arguments[0], ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _LANES if a == b == _LANES else None)
    lower_builtin(operation, _LANES, _LANES)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=["contract"])
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")

"""A numba number that is several numbers at once, one for each curve being solved.

It is an LLVM vector, so each operation is one instruction with AVX-512, and a few narrower ones
with AVX2, SSE2 or NEON. Lanes never mix: a curve does not depend on its neighbours.

numba's cache watches only the file of a compiled function: after a change here, touch kernel.py.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from slgui.api import Floats

WIDTH = 8
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INDEX = ir.IntType(32)


class _Lanes(types.Type):
    pass


class _LaneArray(types.Type):
    """Borrowed memory, indexed with no bounds check, wrap-around or reference count."""

    def __init__(self, ndim: int) -> None:
        self.ndim = ndim
        super().__init__(f"LaneArray{ndim}")


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))
register_model(_LaneArray)(
    lambda manager, kind: models.StructModel(
        manager,
        kind,
        [("data", types.CPointer(_LANES)), ("shape", types.UniTuple(types.intp, kind.ndim))],
    )
)


def aligned(*shape: int) -> Floats:
    """Zeros of shape (*shape, WIDTH), with no vector straddling two cache lines."""
    size = int(np.prod(shape)) * WIDTH
    memory = np.zeros(size + 8)
    skip = -memory.ctypes.data % 64 // 8
    return memory[skip : skip + size].reshape(*shape, WIDTH)


@intrinsic
def view(_: Any, array: Any, shape: Any) -> Any:
    """A contiguous array whose last axis is WIDTH long, as an array of lanes of this shape."""
    kind = _LaneArray(len(shape))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = cgutils.create_struct_proxy(kind)(context, builder)
        data = context.make_array(array)(context, builder, args[0]).data
        lanes.data, lanes.shape = builder.bitcast(data, _VECTOR.as_pointer()), args[1]
        return lanes._getvalue()

    return kind(array, types.UniTuple(types.intp, len(shape))), build


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lanes = cgutils.create_struct_proxy(signature.args[0])(context, builder, args[0])
    shape = cgutils.unpack_tuple(builder, lanes.shape)
    index = cgutils.unpack_tuple(builder, args[1]) if len(shape) > 1 else [args[1]]
    offset = index[0]
    for size, position in zip(shape[1:], index[1:], strict=True):
        offset = builder.add(builder.mul(offset, size), position)
    return builder.gep(lanes.data, [offset], inbounds=True)


def _index_type(array: Any) -> Any:
    return types.UniTuple(types.intp, array.ndim) if array.ndim > 1 else types.intp


def _vectors(context: Any, builder: Any, kinds: Any, values: Any) -> list[Any]:
    """The values as vectors: a plain number goes into every lane."""
    vectors = []
    for kind, value in zip(kinds, values, strict=True):
        if kind != _LANES:
            number = context.cast(builder, value, kind, types.float64)
            first = builder.insert_element(_VECTOR(None), number, _INDEX(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(_INDEX, WIDTH)(None))
        vectors.append(value)
    return vectors


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _LANES(array, _index_type(array)), build


@intrinsic
def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        (vector,) = _vectors(context, builder, [value], args[2:])
        builder.store(vector, _address(context, builder, signature, args), align=8)

    return types.void(array, _index_type(array), value), build


@overload(operator.getitem)
def _getitem(array, index):  # type: ignore[no-untyped-def]
    return (lambda array, index: _load(array, index)) if isinstance(array, _LaneArray) else None


@overload(operator.setitem)
def _setitem(array, index, value):  # type: ignore[no-untyped-def]
    if isinstance(array, _LaneArray):
        return lambda array, index, value: _store(array, index, value)
    return None


def _lanewise(result: Any, emit: Callable[..., Any], *kinds: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_vectors(context, builder, signature.args, args))

    return result(*kinds), build


def _define(operations: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    compute = intrinsic(lambda _, a, b: _lanewise(_LANES, emit, a, b))
    for operation in operations:
        overload(operation)(lambda a, b: (lambda a, b: compute(a, b)) if _LANES in (a, b) else None)


_FUSED = ("contract",)
_define((operator.add, operator.iadd), lambda ir, a, b: ir.fadd(a, b, flags=_FUSED))
_define((operator.sub, operator.isub), lambda ir, a, b: ir.fsub(a, b, flags=_FUSED))
_define((operator.mul, operator.imul), lambda ir, a, b: ir.fmul(a, b, flags=_FUSED))
_define((operator.truediv,), lambda ir, a, b: ir.fdiv(a, b))


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """A number in every lane."""
    return _lanewise(_LANES, lambda ir, a: a, number)


@intrinsic
def if_above(_: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if a > b else otherwise`."""

    def emit(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), then, otherwise)

    return _lanewise(_LANES, emit, a, b, then, otherwise)


@intrinsic
def any_above(_: Any, a: Any, b: Any) -> Any:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return _lanewise(types.boolean, emit, a, b)

"""A numba number that is several numbers at once, one for each curve being solved.

It is an LLVM vector, so each operation is one instruction with AVX-512, and a few narrower ones
with AVX2, SSE2 or NEON. Lanes never mix: a curve does not depend on its neighbours.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from slgui_plugins.voltammetry.compiled import WIDTH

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


def _array(shape: Any, first: Callable[..., Any], *kinds: Any) -> Any:
    kind = _LaneArray(len(shape))

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lanes = cgutils.create_struct_proxy(kind)(context, builder)
        lanes.data, lanes.shape = first(builder, args[0]), args[-1]
        return lanes._getvalue()

    return kind(*kinds, types.UniTuple(types.intp, len(shape))), build


@intrinsic
def view(_: Any, address: Any, shape: Any) -> Any:
    """The array of lanes at an address. Of its shape, the first length is not used."""
    return _array(shape, lambda code, at: code.inttoptr(at, _VECTOR.as_pointer()), types.intp)


@intrinsic
def small(_: Any, shape: Any) -> Any:
    """Room for nine vectors on the stack, from where the compiler can move them to registers."""
    room = ir.ArrayType(_VECTOR, 9)
    return _array(
        shape, lambda code, _: cgutils.gep_inbounds(code, cgutils.alloca_once(code, room), 0, 0)
    )


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    lanes = cgutils.create_struct_proxy(signature.args[0])(context, builder, args[0])
    shape = cgutils.unpack_tuple(builder, lanes.shape)
    index = cgutils.unpack_tuple(builder, args[1]) if len(shape) > 1 else [args[1]]
    offset = index[0]
    for size, position in zip(shape[1:], index[1:], strict=True):
        offset = builder.add(builder.mul(offset, size), position)
    return builder.gep(lanes.data, [offset], inbounds=True)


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


def _index(array: Any) -> Any:
    return types.UniTuple(types.intp, array.ndim) if array.ndim > 1 else types.intp


def _operator(operation: Any, typer: Callable[..., Any], build: Any, *patterns: Any) -> None:
    """Teach numba an operator. Its `overload` would compile a function for each use."""
    type_callable(operation)(lambda context: typer)
    for pattern in patterns:
        lower_builtin(operation, *pattern)(build)


def _load(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.load(_address(context, builder, signature, args), align=8)


def _store(context: Any, builder: Any, signature: Any, args: Any) -> None:
    (vector,) = _vectors(context, builder, signature.args[2:], args[2:])
    builder.store(vector, _address(context, builder, signature, args), align=8)


_operator(
    operator.getitem,
    lambda a, i: _LANES(a, _index(a)) if isinstance(a, _LaneArray) else None,
    _load,
    (_LaneArray, types.Any),
)
_operator(
    operator.setitem,
    lambda a, i, value: types.void(a, _index(a), value) if isinstance(a, _LaneArray) else None,
    _store,
    (_LaneArray, types.Any, types.Any),
)


def _lanewise(result: Any, emit: Callable[..., Any], *kinds: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *_vectors(context, builder, signature.args, args))

    return result(*kinds), build


def _define(operations: tuple[Any, ...], emit: Callable[..., Any]) -> None:
    patterns = (_LANES, _LANES), (_LANES, types.Number), (types.Number, _LANES)
    build = _lanewise(_LANES, emit)[1]
    for operation in operations:
        _operator(operation, lambda a, b: _LANES if _LANES in (a, b) else None, build, *patterns)


_FUSED = ("contract",)
_define((operator.add, operator.iadd), lambda code, a, b: code.fadd(a, b, flags=_FUSED))
_define((operator.sub, operator.isub), lambda code, a, b: code.fsub(a, b, flags=_FUSED))
_define((operator.mul, operator.imul), lambda code, a, b: code.fmul(a, b, flags=_FUSED))
_define((operator.truediv,), lambda code, a, b: code.fdiv(a, b))


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """A number in every lane."""
    return _lanewise(_LANES, lambda code, a: a, number)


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

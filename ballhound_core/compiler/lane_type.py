"""The numba type and intrinsics behind `lanes`."""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16


class _LanesType(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Lanes{width}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), lanes)
    return builder.shuffle_vector(vector, vector, mask)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, width: int) -> Any:
    if not isinstance(kind, _LanesType):
        number = context.cast(builder, value, kind, types.float32)
        single = ir.Constant(ir.VectorType(ir.FloatType(), 1), None)
        value = builder.insert_element(single, number, ir.IntType(32)(0))
    return _pick(builder, value, [lane % value.type.count for lane in range(width)])


def _widest(*kinds: Any) -> Any:
    widths = [kind.width for kind in kinds if isinstance(kind, _LanesType)]
    return _LanesType(max(widths)) if widths else None


def _lanewise(emit: Callable[..., Any]) -> Callable[..., Any]:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        width = signature.return_type.width
        operands = zip(args, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, *each, width) for each in operands))

    return generate


def _call(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *args: Any) -> Any:
        vector = args[0].type
        kind = ir.FunctionType(vector, [vector] * len(args))
        full_name = f"llvm.{name}.v{vector.count}f32"
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, full_name), args)

    return emit


def _choose(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


for _function, _emit in (
    (operator.add, ir.IRBuilder.fadd),
    (operator.sub, ir.IRBuilder.fsub),
    (operator.mul, ir.IRBuilder.fmul),
    (operator.truediv, ir.IRBuilder.fdiv),
):
    type_callable(_function)(lambda _: lambda a, b: _widest(a, b))
    for _kinds in ((_LanesType, _LanesType), (_LanesType, types.Float), (types.Float, _LanesType)):
        lower_builtin(_function, *_kinds)(_lanewise(_emit))


@intrinsic
def fma(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, rounded once."""
    return _widest(a, b, c)(a, b, c), _lanewise(_call("fma"))


@intrinsic
def sqrt(_: Any, value: Any) -> Any:
    return value(value), _lanewise(_call("sqrt"))


@intrinsic
def clamp(_: Any, value: Any, low: Any, high: Any) -> Any:
    def emit(builder: Any, value: Any, low: Any, high: Any) -> Any:
        return _choose("<")(builder, _choose(">")(builder, value, low), high)

    return value(value, low, high), _lanewise(emit)


@intrinsic
def splat(_: Any, number: Any) -> Any:
    """A number in every lane."""
    return _LanesType(LANES)(number), _lanewise(lambda _, vector: vector)


@intrinsic
def zero_like(_: Any, value: Any) -> Any:
    return value(value), _lanewise(lambda _, vector: ir.Constant(vector.type, None))


@intrinsic
def fold(_: Any, value: Any) -> Any:
    """The sum of a twin's two vectors. A vector stays as it is."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if value.width == LANES:
            return args[0]
        halves = (_pick(builder, args[0], list(range(at, at + LANES))) for at in (0, LANES))
        return builder.fadd(*halves)

    return _LanesType(LANES)(value), generate


def _item(array: Any, index: Any) -> _LanesType:
    given = len(index) if isinstance(index, types.BaseTuple) else 1
    return _LanesType(2 * LANES if array.ndim - given == 2 else LANES)


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    several = isinstance(index_type, types.BaseTuple)
    indices = cgutils.unpack_tuple(builder, args[1]) if several else [args[1]]
    # Constant trailing axes give constant strides, which fold into the addressing.
    trailing = [2, LANES][3 - array_type.ndim :]
    offset = ir.IntType(64)(0)
    for axis, index in enumerate(indices):
        offset = builder.add(offset, builder.mul(index, index.type(math.prod(trailing[axis:]))))
    vector = context.get_value_type(_item(array_type, index_type))
    return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """`array[index]`, of shape (n, LANES) or (n, 2, LANES). Of a flat array, from there on."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=4)

    return _item(array, index)(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        vector = _broadcast(context, builder, args[2], value, _item(array, index).width)
        builder.store(vector, _address(context, builder, signature, args), align=4)

    return types.void(array, index, value), generate

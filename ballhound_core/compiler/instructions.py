"""Single instructions of the processor, for which numba has no function."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ballhound_core.compiler import INTERPRETED

BITS = 64


@intrinsic
def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]`, which need not exist."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        data = context.make_array(array)(context, builder, args[0]).data
        byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        address = builder.bitcast(builder.gep(data, [args[1]]), byte)
        builder.call(hint, [address, flag(0), flag(3), flag(1)])  # read, keep close, data

    return types.void(array, types.intp), build


@intrinsic
def _bits(typing_context: Any, flags: Any, first: Any) -> Any:
    """So many bytes as the bits of one word. The array's memory must reach that far."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(flags)(context, builder, args[0]).data
        vector = ir.VectorType(ir.IntType(8), BITS)
        address = builder.bitcast(builder.gep(data, [args[1]]), vector.as_pointer())
        raised = builder.icmp_unsigned("!=", builder.load(address, align=1), vector(None))
        return builder.bitcast(raised, ir.IntType(BITS))

    return types.int64(flags, types.intp), build


def _plain_bits(flags: np.ndarray, first: int) -> int:
    return sum(1 << int(i) for i in np.flatnonzero(flags[first : first + BITS]))


prefetch = (lambda array, index: None) if INTERPRETED else _prefetch
bits = _plain_bits if INTERPRETED else _bits
lowest_bit = (lambda word: (word & -word).bit_length() - 1) if INTERPRETED else trailing_zeros

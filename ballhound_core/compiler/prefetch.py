"""A hint to the processor, for kernels that jump about in arrays larger than its caches."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ballhound_core.compiler import INTERPRETED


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


prefetch = (lambda array, index: None) if INTERPRETED else _prefetch

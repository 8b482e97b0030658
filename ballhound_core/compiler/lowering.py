"""Short cuts from numba's IR to LLVM's, for arithmetic and for an array's elements.

They mean what numba's general ways do, in a fifth of the instructions and with no second typing.
"""

import operator
from typing import Any

from numba import types
from numba.core import cgutils, lowering
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering

from ballhound_core.compiler.record_type import DATA, SHAPE


class _Lower(lowering.Lower):
    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        numbers = all(isinstance(kind, types.Number) for kind in signature.args)
        if not numbers or function in (operator.pow, operator.ipow):  # a constant power is special
            return super().lower_binop(result, expression, function)
        sides = expression.lhs, expression.rhs
        operands = [*map(self._cast_var, sides, signature.args, strict=True)]
        value = self.context.get_function(function, signature)(self.builder, operands)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def lower_getitem(self, result: Any, whole: Any, array: Any, index: Any, signature: Any) -> Any:
        if not (element := self._element(array, index, signature)):
            return super().lower_getitem(result, whole, array, index, signature)
        return self.context.cast(
            self.builder, self.builder.load(element), signature.return_type, result
        )

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if not (element := self._element(array, index, signature)):
            return super().lower_setitem(array, index, value, signature)
        return self.builder.store(self._cast_var(value, signature.args[0].dtype), element)

    def _element(self, array: Any, index: Any, signature: Any) -> Any:
        """Its address, if the index picks one number of a contiguous array."""
        builder, (kind, indexed) = self.builder, signature.args[:2]
        several = isinstance(indexed, types.BaseTuple)
        axes = indexed.types if several else [indexed]
        if not (
            isinstance(kind, types.Array)
            and isinstance(kind.dtype, types.Number)
            and (kind.layout, kind.ndim) == ("C", len(axes))
            and all(axis in (types.intp, types.uintp) for axis in axes)
        ):
            return None
        fields, given, offset = self._cast_var(array, kind), self._cast_var(index, indexed), None
        for axis, at in enumerate(cgutils.unpack_tuple(builder, given) if several else [given]):
            length = builder.extract_value(fields, [SHAPE, axis])
            if axes[axis].signed:
                at = builder.select(cgutils.is_neg_int(builder, at), builder.add(length, at), at)
            offset = builder.add(builder.mul(offset, length), at) if axis else at
        return builder.gep(builder.extract_value(fields, DATA), [offset])


@register_pass(mutates_CFG=True, analysis_only=False)
class Lowering(NativeLowering):
    _name = "ballhound_lowering"
    lowering_class = _Lower

"""The numba extension through which kernels read and write a record's fields."""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    models,
    register_model,
    typeof_impl,
    unbox,
)

from ballhound_core.arrays import Array

WORD, REAL = ir.IntType(64), ir.DoubleType()
COUNT, ITEM_SIZE, DATA, SHAPE, STRIDES = range(2, 7)  # in numba's structure for an array
SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}


class Field(NamedTuple):
    word: int
    kind: Any  # the numba type
    signal: bool  # a number is then a float64 elsewhere, and the word is its address
    writable: bool


def field(word: int, kind: Any, signal: bool, writable: bool) -> Field:
    """`kind` is float, int, bool, an `Array` or a `RecordType`."""
    if isinstance(kind, Array):
        kind = types.Array(from_dtype(np.dtype(kind.dtype)), kind.ndim, "C", readonly=not writable)
    return Field(word, SCALARS.get(kind, kind), signal, writable)


class RecordType(types.Type):
    """The address of a block of words. It holds plain data only, since the cache pickles it."""

    def __init__(self, name: str, fields: dict[str, Field], frozen: bool) -> None:
        self.fields, self.frozen = fields, frozen
        described = [(n, *f, getattr(f.kind, "digest", None)) for n, f in fields.items()]
        self.digest = hashlib.sha256(repr((name, frozen, described)).encode()).hexdigest()
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.digest


register_model(RecordType)(models.OpaqueModel)


@infer_getattr
class _Fields(AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return record.fields[name].kind if name in record.fields else None


def _pointer(builder: Any, block: Any, word: int, kind: Any) -> Any:
    return builder.bitcast(builder.gep(block, [WORD(8 * word)]), kind.as_pointer())


@lower_getattr_generic(RecordType)
def _get(context: Any, builder: Any, record: RecordType, block: Any, name: str) -> Any:
    word, kind, signal, _ = record.fields[name]

    def load(offset: int, llvm_type: Any, constant: bool = True) -> Any:
        value = builder.load(_pointer(builder, block, word + offset, llvm_type))
        if constant:  # lets LLVM lift the load out of a loop, and so vectorise it
            value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if signal and not isinstance(kind, types.Array):
        return context.cast(builder, builder.load(load(0, REAL.as_pointer())), types.float64, kind)
    if isinstance(kind, types.Boolean):
        return builder.icmp_signed("!=", load(0, WORD, record.frozen), WORD(0))
    if not isinstance(kind, types.Array):
        return load(0, context.get_value_type(kind), record.frozen or isinstance(kind, RecordType))
    item = context.get_data_type(kind.dtype)
    shape = [load(1 + axis, WORD) for axis in range(kind.ndim)]
    count, size = WORD(1), WORD(np.dtype(kind.dtype.name).itemsize)
    array = context.get_value_type(kind)(None)
    for axis, length in reversed([*enumerate(shape)]):
        array = builder.insert_value(array, length, [SHAPE, axis])
        array = builder.insert_value(array, builder.mul(count, size), [STRIDES, axis])
        count = builder.mul(count, length)
    for place, value in ((COUNT, count), (ITEM_SIZE, size), (DATA, load(0, item.as_pointer()))):
        array = builder.insert_value(array, value, place)
    return array


@lower_setattr_generic(RecordType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    record, given = signature.args
    word, kind, signal, writable = record.fields[name]
    if not writable or isinstance(kind, types.Array | RecordType):
        reason = "assign its elements instead" if writable else "it is only read"
        raise TypingError(f"a kernel cannot assign {name!r}: {reason}")
    value = context.cast(builder, args[1], given, kind)
    if signal:
        address = builder.load(_pointer(builder, args[0], word, REAL.as_pointer()))
        builder.store(context.cast(builder, value, kind, types.float64), address)
        return
    if isinstance(kind, types.Boolean):
        value = builder.zext(value, WORD)
    builder.store(value, _pointer(builder, args[0], word, value.type))


def register(base: type, type_of: Callable[[type], Any], address_of: Callable[[Any], int]) -> None:
    """Let instances of a class that has no room for an address be passed to kernels too."""
    typeof_impl.register(base)(lambda value, _: type_of(type(value)))

    @unbox(RecordType)
    def _unbox(record: RecordType, value: Any, c: Any) -> NativeValue:
        if record.frozen:
            function = c.pyapi.unserialize(c.pyapi.serialize_object(address_of))
            address = c.pyapi.call_function_objargs(function, [value])
            c.pyapi.decref(function)
        else:
            address = c.pyapi.object_getattr_string(value, "_address")
        block = c.pyapi.long_as_voidptr(address)
        c.pyapi.decref(address)
        return NativeValue(block, is_error=cgutils.is_null(c.builder, block))

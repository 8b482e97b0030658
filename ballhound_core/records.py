"""Records: named state that Python and kernels share, with no copying or reference counting.

A record is a block of 8-byte words: a number takes one, a nested record its address, and an
array its address and shape. A kernel receives the block's address, so a call costs the same
however much state there is, and one compilation serves every size of network.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import (
    Annotated,
    Any,
    ClassVar,
    dataclass_transform,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
from numba import from_dtype, types

from ballhound_core.errors import InputError
from ballhound_core.record_type import RecordType, register
from ballhound_core.settings import Settings

SCALARS = {float: types.float64, int: types.int64, bool: types.boolean}


@dataclass(frozen=True)
class Slot:
    word: int
    kind: Any  # the numba type
    saved: bool


@dataclass_transform(kw_only_default=True, eq_default=False)
class Record:
    """Declare fields by annotation, as in a dataclass: numbers, arrays, records and settings.

    Kernels may assign numbers and array elements. Only Python may replace an array.
    """

    _numba_type_: ClassVar[RecordType]
    _slots: ClassVar[dict[str, Slot]]
    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        cls._slots = _layout(cls)
        cls._numba_type_ = _numba_type(cls)
        cls._defaults = {name: getattr(cls, name) for name in cls._slots if hasattr(cls, name)}
        for name, slot in cls._slots.items():
            setattr(cls, name, _accessor(name, slot))

    def __init__(self, **values: Any) -> None:
        self._block = _Block(self._slots)
        self._address = self._block.address
        values = self._defaults | values
        if odd := values.keys() ^ self._slots.keys():
            raise TypeError(f"{type(self).__name__}: missing or unknown fields {sorted(odd)}")
        for name, value in values.items():
            setattr(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._slots}

    def __setstate__(self, values: dict[str, Any]) -> None:
        Record.__init__(self, **values)

    def export(self) -> dict[str, np.ndarray]:
        """A copy of the saved fields, by dotted name. Override it to hide a layout for speed."""
        saved: dict[str, np.ndarray] = {}
        for name, value in self._saved_fields():
            if isinstance(value, Record):
                saved |= nest(name, value.export())
            else:
                saved[name] = np.array(value)
        return saved

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Take back what `export` gave."""
        for name, value in self._saved_fields():
            if isinstance(value, Record):
                value.restore(section(name, saved))
            elif name not in saved or saved[name].shape != np.shape(value):
                raise InputError(f"the saved {name!r} is missing or not of shape {np.shape(value)}")
            elif isinstance(value, np.ndarray):
                value[...] = saved[name]
            else:
                setattr(self, name, saved[name].item())

    def _saved_fields(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name, slot in self._slots.items() if slot.saved]


def nest(prefix: str, saved: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    return {f"{prefix}.{name}": value for name, value in saved.items()}


def section(prefix: str, saved: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of `nest`."""
    start = f"{prefix}."
    return {name.removeprefix(start): saved[name] for name in saved if name.startswith(start)}


class _Block:
    """The memory that kernels see, and the objects that its addresses point into."""

    def __init__(self, slots: dict[str, Slot]) -> None:
        words = np.zeros(sum(_width(slot.kind) for slot in slots.values()), np.int64)
        self.address = words.ctypes.data
        self.ints = words.data
        self.floats: Any = words.view(np.float64).data
        self.held: dict[str, Any] = {}

    def put(self, name: str, slot: Slot, value: Any) -> None:
        if isinstance(slot.kind, types.Float):
            self.floats[slot.word] = value
        elif isinstance(slot.kind, types.Array):
            fits = (from_dtype(value.dtype), value.ndim) == (slot.kind.dtype, slot.kind.ndim)
            if not (fits and value.flags.c_contiguous):
                raise TypeError(f"{name} must be {slot.kind}, not {value.ndim}d {value.dtype}")
            for offset, word in enumerate((value.ctypes.data, *value.shape)):
                self.ints[slot.word + offset] = word
            self.held[name] = value
        elif isinstance(slot.kind, RecordType):
            if _numba_type(type(value)) != slot.kind:
                raise TypeError(f"{name} must be {slot.kind}, not {type(value).__name__}")
            self.ints[slot.word] = _address(value)
            self.held[name] = value
        else:
            self.ints[slot.word] = int(value)


def _accessor(name: str, slot: Slot) -> property:
    word = slot.word
    read = {
        types.float64: lambda record: record._block.floats[word],
        types.int64: lambda record: record._block.ints[word],
        types.boolean: lambda record: record._block.ints[word] != 0,
    }.get(slot.kind, lambda record: record._block.held[name])
    return property(read, lambda record, value: record._block.put(name, slot, value))


def _width(kind: Any) -> int:
    return 1 + getattr(kind, "ndim", 0)


def _kind(hint: Any) -> Any:
    """The numba type for an annotation, or None where kernels cannot read such a value."""
    base, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    if get_origin(base) is np.ndarray:
        (scalar,) = get_args(get_args(base)[1])
        return types.Array(from_dtype(np.dtype(scalar)), marks[0], "C")
    if isinstance(base, type) and issubclass(base, Record | Settings):
        return _numba_type(base)
    return SCALARS.get(base)


def _layout(cls: type) -> dict[str, Slot]:
    if issubclass(cls, Settings):
        hints = {name: field.annotation for name, field in cls.model_fields.items()}
        for name, member in vars(cls).items():
            if isinstance(member, property):
                hints[name] = get_type_hints(member.fget, include_extras=True)["return"]
    else:
        hints = get_type_hints(cls, include_extras=True)
    slots, word = {}, 0
    for name, hint in hints.items():
        if (kind := _kind(hint)) is not None:
            saved = "unsaved" not in get_args(hint) and not getattr(kind, "frozen", False)
            slots[name] = Slot(word, kind, saved)
            word += _width(kind)
    return slots


def _numba_type(cls: type) -> RecordType:
    if "_numba_type_" in vars(cls):
        return vars(cls)["_numba_type_"]
    fields = tuple((name, slot.word, slot.kind) for name, slot in _layout(cls).items())
    return RecordType(f"{cls.__module__}.{cls.__qualname__}", fields, issubclass(cls, Settings))


@cache
def _packed(settings: Settings) -> _Block:
    slots = _layout(type(settings))
    block = _Block(slots)
    for name, slot in slots.items():
        block.put(name, slot, getattr(settings, name))
    return block


def _address(value: Record | Settings) -> int:
    return value._address if isinstance(value, Record) else _packed(value).address


register(Settings, _numba_type, _address)

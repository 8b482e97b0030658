"""Where the fields of a record or of settings lie in the block of words that kernels see.

A number takes one 8-byte word, a nested record or a signal its address, and an array its address
and shape. A kernel receives the block's address, so a call costs the same however much state there
is, and one compilation serves every size of network.
"""

import linecache
import weakref
from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple, get_args, get_origin, get_type_hints

import numpy as np

from ballhound_core.arrays import Array
from ballhound_core.compiler.record_type import RecordType, field, register
from ballhound_core.errors import PartError, caller
from ballhound_core.settings import Settings
from ballhound_core.signals import Port

NUMBERS = (float, int, bool)


class Slot(NamedTuple):
    word: int
    kind: Any  # one of NUMBERS, an `Array`, or a class of records or settings
    marks: tuple[object, ...]
    port: Port | None

    @property
    def width(self) -> int:
        return 1 + getattr(self.kind, "ndim", 0)


@cache
def layout(cls: type) -> dict[str, Slot]:
    """A subclass's layout begins with its base's. Settings leave out what kernels cannot read."""
    slots, word = {}, 0
    for name, hint in _hints(cls).items():
        kind, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
        kind = next((mark for mark in marks if isinstance(mark, Array)), kind)
        nested = isinstance(kind, type) and (issubclass(kind, Settings) or hasattr(kind, "_slots"))
        if nested or isinstance(kind, Array) or kind in NUMBERS:
            default = getattr(cls, "_defaults", {}).get(name)
            slots[name] = Slot(
                word, kind, (*marks,), default if isinstance(default, Port) else None
            )
            word += slots[name].width
        elif not issubclass(cls, Settings):
            raise PartError(
                f"{_line_of(name)}: {cls.__name__}.{name} cannot be saved as {kind!r}. A field is "
                "a float, int or bool, an array from ballhound_core.arrays like F32, or a Record"
            )
    return slots


def _hints(cls: type) -> dict[str, Any]:
    if not issubclass(cls, Settings):
        hints = get_type_hints(cls, include_extras=True).items()
        return {n: h for n, h in hints if n[0] != "_" and get_origin(h) is not ClassVar}
    found = {name: entry.annotation for name, entry in cls.model_fields.items()}
    for base in cls.__mro__[: cls.__mro__.index(Settings)]:
        for name, member in vars(base).items():
            if isinstance(member, property):
                found.setdefault(
                    name, get_type_hints(member.fget, include_extras=True).get("return")
                )
    return found


def _line_of(name: str) -> str:
    """Of a field of the class that is being defined."""
    file, _, start = caller().rpartition(":")
    lines = enumerate(linecache.getlines(file)[int(start) :], int(start) + 1)
    return f"{file}:{next((n for n, text in lines if text.strip().startswith(f'{name}:')), start)}"


@cache
def numba_type(cls: type) -> RecordType:
    frozen, fields = issubclass(cls, Settings), {}
    for name, (word, kind, _, port) in layout(cls).items():
        kind = kind if isinstance(kind, Array) or kind in NUMBERS else numba_type(kind)
        fields[name] = field(word, kind, bool(port), port.written if port else not frozen)
    return RecordType(cls.__qualname__, fields, frozen)


class Block:
    """The memory that kernels see, and the objects that its addresses point into."""

    def __init__(self, slots: dict[str, Slot]) -> None:
        words = np.zeros(sum(slot.width for slot in slots.values()), np.int64)
        self._address = words.ctypes.data
        self.ints = words.data
        self.floats: Any = words.view(np.float64).data
        self.held: dict[str, Any] = {}
        self._packed: dict[str, Block] = {}

    def put(self, name: str, slot: Slot, value: Any) -> None:
        kind = slot.kind
        if kind is float:
            self.floats[slot.word] = value
        elif kind in NUMBERS:
            self.ints[slot.word] = int(value)
        elif isinstance(kind, Array):
            if not isinstance(value, np.ndarray) or (value.dtype, value.ndim) != kind:
                given = f"{np.ndim(value)}d {getattr(value, 'dtype', type(value).__name__)}"
                raise TypeError(f"{name} must be {kind.ndim}d {kind.dtype.__name__}, not {given}")
            if not value.flags.c_contiguous:
                raise TypeError(f"{name} must be a C-contiguous array")
            self.point(name, slot, value)
        elif not isinstance(value, kind):
            raise TypeError(f"{name} must be {kind.__name__}, not {type(value).__name__}")
        else:
            if isinstance(value, Settings):
                self._packed[name] = _pack(value, kind)
            self.ints[slot.word] = self._packed.get(name, value)._address
            self.held[name] = value

    def point(self, name: str, slot: Slot, array: np.ndarray) -> None:
        for offset, word in enumerate((array.ctypes.data, *array.shape)[: slot.width]):
            self.ints[slot.word + offset] = word
        self.held[name] = array


def _pack(settings: Settings, cls: type) -> Block:
    block = Block(slots := layout(cls))
    for name, slot in slots.items():
        block.put(name, slot, getattr(settings, name))
    return block


_arguments: dict[int, Block] = {}


def _argument_address(settings: Settings) -> int:
    """For settings that Python passes straight to a kernel."""
    if (key := id(settings)) not in _arguments:
        _arguments[key] = _pack(settings, type(settings))
        weakref.finalize(settings, _arguments.pop, key)
    return _arguments[key]._address


register(Settings, numba_type, _argument_address)

"""Records: named state that Python and kernels share, with no copying or reference counting."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, dataclass_transform

import numpy as np

from ballhound_core.compiler.layout import NUMBERS, Block, Slot, layout, numba_type
from ballhound_core.errors import InputError, unknown
from ballhound_core.settings import Settings

State = dict[str, np.ndarray]


@dataclass_transform(kw_only_default=True, eq_default=False)
class Record:
    """Declare fields by annotation, as in a dataclass: numbers, arrays, records and settings.

    Kernels may assign numbers and array elements. Only Python may replace an array. An attribute
    whose name starts with `_` is for Python alone, and is not saved.
    """

    _numba_type_: ClassVar[Any]
    _slots: ClassVar[dict[str, Slot]] = {}
    _defaults: ClassVar[dict[str, Any]] = {}
    _saved_by_others = False

    def __init_subclass__(cls) -> None:
        kind: type = cls
        cls._defaults = cls._defaults | vars(cls)
        cls._slots = layout(kind)
        cls._defaults = {name: v for name, v in cls._defaults.items() if name in cls._slots}
        cls._numba_type_ = numba_type(kind)
        for name, slot in cls._slots.items():
            setattr(cls, name, _accessor(name, slot))

    def __init__(self, **values: Any) -> None:
        if odd := (self._defaults | values).keys() ^ self._slots.keys():
            raise TypeError(f"{type(self).__name__}: missing or unknown fields {sorted(odd)}")
        self._fill(values)

    def _fill(self, values: dict[str, Any]) -> None:
        self._block = Block(self._slots)
        self._address = self._block._address
        for name, value in self._defaults.items():
            if name not in values and not self._slots[name].port:
                setattr(self, name, value.copy() if isinstance(value, np.ndarray) else value)
        for name, value in values.items():
            setattr(self, name, value)

    def __setattr__(self, name: str, value: Any) -> None:
        if name[0] != "_" and name not in self._slots:  # or it would be lost on saving
            raise AttributeError(unknown(f"field of {type(self).__name__}", name, self._slots))
        object.__setattr__(self, name, value)

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._slots}

    def __setstate__(self, values: dict[str, Any]) -> None:
        self._fill(values)

    def export(self) -> State:
        """A copy of the saved fields, by dotted name. Override it to hide a layout for speed."""
        saved: State = {}
        for name, value in self._saved_fields():
            saved |= (
                nest(name, value.export()) if isinstance(value, Record) else {name: np.array(value)}
            )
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

    def learned(self) -> Iterator[str]:
        """The dotted names of the fields that are marked `Learned`."""
        for name, value in self._saved_fields():
            if "learned" in self._slots[name].marks:
                yield name
            elif isinstance(value, Record):
                yield from (f"{name}.{inner}" for inner in value.learned())

    def _saved_fields(self) -> Iterator[tuple[str, Any]]:
        for name, slot in self._slots.items():
            if not (slot.port or "unsaved" in slot.marks):
                value = getattr(self, name)
                if not (isinstance(value, Settings) or getattr(value, "_saved_by_others", False)):
                    yield name, value


def nest(prefix: str, saved: Mapping[str, np.ndarray]) -> State:
    return {f"{prefix}.{name}": value for name, value in saved.items()}


def section(prefix: str, saved: Mapping[str, np.ndarray]) -> State:
    """The inverse of `nest`."""
    start = f"{prefix}."
    return {name.removeprefix(start): saved[name] for name in saved if name.startswith(start)}


def _accessor(name: str, slot: Slot) -> property:
    word, kind = slot.word, slot.kind
    if slot.port and kind in NUMBERS:
        return property(
            lambda record: kind(record._block.held[name][0]),
            lambda record, value: record._block.held[name].fill(value),
        )
    read = {
        float: lambda record: record._block.floats[word],
        int: lambda record: record._block.ints[word],
        bool: lambda record: record._block.ints[word] != 0,
    }.get(kind, lambda record: record._block.held[name])
    return property(read, lambda record, value: record._block.put(name, slot, value))

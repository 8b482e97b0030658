"""Signals: named slices of one array, through which parts hear of each other."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ballhound_core.errors import InputError, PartError, caller, is_ours, unknown

MAX_VALUES = 2**18
TRUTH = "truth."  # signals that the world's parts and the log may see, and the brain may not

Shape = int | str | Sequence[int | str]


@dataclass(frozen=True)
class Port:
    """A part's declaration of a signal that it reads or writes."""

    name: str
    written: bool
    shape: tuple[Any, ...] = ()  # an axis may be a word, such as a brain's "channels"
    optional: bool = False
    unit: str = ""
    about: str = ""
    log: bool = True
    where: str = field(default_factory=caller)


def reads(
    name: str,
    shape: Shape = (),
    *,
    optional: bool = False,
    log: bool = True,
    where: str = "",
) -> Any:
    """A field that shows another part's signal. An optional one is NaN if nothing writes it."""
    return Port(name, False, as_shape(shape), optional, log=log, where=where or caller())


def writes(name: str, about: str = "", unit: str = "", shape: Shape = (), log: bool = True) -> Any:
    """A field that is a new signal. An array needs its `shape`."""
    return Port(name, True, as_shape(shape), unit=unit, about=about, log=log)


def as_shape(shape: Shape) -> tuple[Any, ...]:
    if isinstance(shape, str):
        return (shape,)
    return tuple(shape) if isinstance(shape, Sequence) else (int(shape),)


@dataclass(frozen=True)
class Signal:
    port: Port
    kind: type  # float, int or bool
    writer: str
    start: int

    @property
    def span(self) -> range:
        return range(self.start, self.start + math.prod(self.port.shape))


class Signals(dict[str, Signal]):
    def __init__(self) -> None:
        self.array = np.zeros(MAX_VALUES)
        self._used = 0

    def __missing__(self, name: str) -> Signal:
        raise InputError(unknown("signal", name, sorted(self)))

    def add(self, port: Port, kind: type, writer: str, start: int | None = None) -> np.ndarray:
        """A new signal, or with `start` another name for values that are already there."""
        if not re.fullmatch(r"(truth\.)?[a-z][a-z0-9_]*", port.name):
            raise InputError(f"{port.name!r} is no name for a signal: use a-z, digits and _")
        for name in (bare := port.name.removeprefix(TRUTH), TRUTH + bare):  # one column of the log
            if name in self:
                first, second = sorted((port.where, self[name].port.where), key=is_ours)
                raise PartError(f"{first}: {name!r} is already written at {second}")
        signal = Signal(port, kind, writer, self._used if start is None else start)
        if min(port.shape, default=1) < 1 or signal.span.stop >= MAX_VALUES:
            raise InputError(
                f"{port.name!r} is empty, or passes the limit of {MAX_VALUES:,} values"
            )
        self[port.name], self._used = signal, max(self._used, signal.span.stop)
        return self.view(port.name)

    def name_one(self, name: str, within: str, place: int, about: str, unit: str = "") -> None:
        """Give one value of an array a name of its own."""
        whole = self[within]
        self.add(writes(name, about, unit), float, whole.writer, whole.start + place)

    def view(self, name: str) -> np.ndarray:
        """A number is an array of one."""
        span, shape = self[name].span, self[name].port.shape
        return self.array[span.start : span.stop].reshape(shape or 1)

    def value(self, name: str) -> Any:
        signal = self[name]
        return self.view(name).copy() if signal.port.shape else signal.kind(self.view(name)[0])

    def public(self) -> list[str]:
        return [name for name in self if not name.startswith(TRUTH)]

    def indices(self, names: Sequence[str]) -> np.ndarray:
        return np.array([i for name in names for i in self[name].span], np.uint32)

    def export(self) -> dict[str, np.ndarray]:
        return {name: self.view(name).copy() for name in self}

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        for name in saved.keys() & self.keys():
            if saved[name].size != len(self[name].span):
                raise InputError(f"the saved signal {name!r} has another size")
            self.view(name).reshape(-1)[:] = saved[name].ravel()

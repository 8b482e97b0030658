"""Parts, and the assembly that joins a list of them by their signals."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, ClassVar, NoReturn

import numpy as np

from ballhound_core.arrays import Array, Unsaved
from ballhound_core.code.choice import Choice
from ballhound_core.compiler.calls import is_kernel, place
from ballhound_core.compiler.layout import NUMBERS, Slot
from ballhound_core.errors import InputError, PartError, blaming, caller, unknown
from ballhound_core.records import Record, State, nest, section
from ballhound_core.rng import Rng, seeded
from ballhound_core.schedule import Schedule
from ballhound_core.settings import Settings
from ballhound_core.signals import Port, Signals, writes

Listed = tuple[type["Part"], Settings | None]  # a class, and its own settings if it has any
Entries = Mapping[str, Listed | type["Part"] | None]  # None stands for a part that is switched off


class Part(Record):
    """A record with a `build` in Python, and kernels for hooks such as `step` and `reset`.

    Fields of these kinds are filled in for it: settings, an `Rng`, another part, and signals.
    """

    every: Unsaved[int] = 1  # steps between calls of its `step`, from an episode's start

    _saved_by_others = True
    _where: ClassVar[str] = ""

    def __init_subclass__(cls) -> None:
        cls._where = caller()
        with blaming(cls._where):
            super().__init_subclass__()

    def __init__(self, **values: Any) -> None:
        self._fill(values)

    def __getstate__(self) -> NoReturn:
        raise TypeError("a part is tied to others: copy its brain or environment instead")

    def build(self, context: Any) -> None:
        """Give a value to each field that has none yet."""


def chosen(choice: Choice, kind: type[Part] = Part, built_in: Mapping[str, Any] = {}) -> Listed:
    """The class that settings name, which must be of that kind."""
    cls = choice.load(built_in)
    if not issubclass(cls, kind):
        raise InputError(f"{choice.part} must be a {kind.__module__}.{kind.__name__}")
    return cls, choice.settings(cls)


def in_order(*groups: Entries) -> dict[str, Listed]:
    """One list from several."""
    listed: dict[str, Listed] = {}
    for name, entry in (item for group in groups for item in group.items()):
        if name in listed or not name.isidentifier():
            raise InputError(f"{name!r} is taken, or is not one word: give your part another name")
        if entry:
            listed[name] = entry if isinstance(entry, tuple) else (entry, None)
    return listed


class Assembly:
    """Parts in the order in which they run. It is the `context` that their `build` gets."""

    def __init__(self, listed: Mapping[str, Listed], settings: Settings, seed: int) -> None:
        self.signals, self.life_seed = Signals(), seed
        self.parts = {name: cls() for name, (cls, _) in listed.items()}
        self._shared: list[Record] = []
        self._records: dict[str, Record] = {}
        self.axes: dict[str, int] = {}  # lengths that a signal's shape may give by a word
        self._schedules: list[tuple[Schedule, str, list[Part]]] = []
        self._unbuilt = {id(part): name for name, part in self.parts.items()}
        self._building = "the assembly"
        for part, (_, own) in zip(self.parts.values(), listed.values(), strict=True):
            for field, kind in _fields_of(part, Settings):
                fitting = (s for s in (own, *settings.sections()) if isinstance(s, kind))
                with blaming(part._where):
                    setattr(part, field, next(fitting, None) or kind())

    def share(self, *unsaved: Record, **saved: Record) -> None:
        """Records that go to every part with a field of their class."""
        self._records |= saved
        for record in (*unsaved, *saved.values()):
            record._saved_by_others = True
            self._shared.append(record)

    def assemble(self, wire: Callable[[Any], None] = lambda _: None) -> None:
        """`wire` may join parts to each other, and build some, before the rest are built."""
        for name in self.parts.keys() & {"signals", "physics", *self._records}:
            raise InputError(f"{name!r} is taken: give your part another name")
        for name, part in self.parts.items():
            self._prepare(name, part)
        wire(self)
        for part in self.parts.values():
            self.build_now(part)
        for part in self.parts.values():
            self._complete(part)
        for schedule, hook, parts in self._schedules:
            schedule.fill(hook, parts)

    def build_now(self, part: Part) -> None:
        if name := self._unbuilt.pop(id(part), None):
            outer, self._building = self._building, name
            with blaming(part._where):
                part.build(self)
            self._building = outer

    def part[Kind: Part](self, kind: type[Kind]) -> Kind:
        for part in self.parts.values():
            if isinstance(part, kind):
                return part
        raise InputError(f"no part here is a {kind.__name__}")

    def write(self, name: str, about: str = "", unit: str = "", **options: Any) -> np.ndarray:
        """A new signal, for an `Unsaved[F64]` field, where `writes` cannot know its shape."""
        return self.signals.add(writes(name, about, unit, **options), float, self._building)

    def read(self, port: Port) -> np.ndarray:
        """The signal that `reads` describes, where its name comes from settings."""
        if port.name not in self.signals:
            return self._unwritten(port)
        require_shape(port, self.signals[port.name].port)
        return self.signals.view(port.name)

    def schedule(self, hook: str, of: Any = Part) -> Schedule:
        """That hook of a list of parts, or of all those of some classes, for a kernel to `run`."""
        if not isinstance(of, list):
            of = [part for part in self.parts.values() if isinstance(part, of)]
        self._schedules.append((made := Schedule.empty(), hook, of))
        return made

    def rng(self, stream: str) -> Rng:
        return seeded(self.life_seed, stream)

    def fail(self, error: Exception) -> NoReturn:
        """Raise a kernel's error again, with the user's file and line if it is theirs."""
        blamed = [schedule.blame(error) for schedule, _, _ in self._schedules]
        raise next(filter(None, blamed), error) from None

    @contextmanager
    def explaining(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.fail(error)

    def export(self) -> State:
        state = nest("signals", self.signals.export())
        for name, part in self.records.items():
            state |= nest(name, part.export())
        return state

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """A part or field that the saved state lacks stays as it was built."""
        self.signals.restore(section("signals", saved))
        for name, part in self.records.items():
            try:
                part.restore(part.export() | section(name, saved))
            except InputError as error:
                raise InputError(f"{name}: {error}") from None

    def learned(self, saved: Mapping[str, np.ndarray]) -> State:
        """What of a saved state the parts mark as `Learned`."""
        marked = [f"{name}.{field}." for name, p in self.records.items() for field in p.learned()]
        slots = (slot for part in self.parts.values() for slot in part._slots.values())
        marked += [f"signals.{s.port.name}." for s in slots if s.port and "learned" in s.marks]
        return {key: value for key, value in saved.items() if f"{key}.".startswith((*marked,))}

    @property
    def records(self) -> dict[str, Record]:
        """All that is saved, by name."""
        return {**self._records, **self.parts}

    def _unwritten(self, port: Port) -> np.ndarray:
        if not port.optional:
            raise PartError(f"{port.where}: {unknown('signal', port.name, sorted(self.signals))}")
        return np.full(port.shape or 1, np.nan)

    def _sized(self, port: Port) -> Port:
        for word in {axis for axis in port.shape if isinstance(axis, str)} - self.axes.keys():
            raise PartError(f"{port.where}: {unknown('axis', word, self.axes)}")
        return replace(port, shape=tuple(self.axes.get(axis, axis) for axis in port.shape))

    def _prepare(self, name: str, part: Part) -> None:
        for field, slot in part._slots.items():
            if slot.port:
                with blaming(slot.port.where):
                    _check_port(field, slot)
                    if slot.port.written:
                        kind = slot.kind if slot.kind in NUMBERS else float
                        port = self._sized(slot.port)
                        part._block.point(field, slot, self.signals.add(port, kind, name))
        for field, kind in _fields_of(part, Record):
            with blaming(part._where):
                if shared := [record for record in self._shared if type(record) is kind]:
                    setattr(part, field, shared[0])
                elif issubclass(kind, Part):
                    setattr(part, field, self.part(kind))
                elif kind is Rng:
                    setattr(part, field, self.rng(f"{name}.{field}"))

    def _complete(self, part: Part) -> None:
        for field, slot in part._slots.items():
            if slot.port and not slot.port.written:
                part._block.point(field, slot, self.read(self._sized(slot.port)))
            elif slot.kind not in NUMBERS and field not in part._block.held:
                raise PartError(f"{part._where}: build gives no value to {field!r}")
        if part.every < 1:
            raise PartError(f"{part._where}: `every` must be at least 1")
        hooks = {hook for _, hook, parts in self._schedules if part in parts}
        for name, member in _members(type(part)):
            if name in hooks and not is_kernel(member):
                raise PartError(f"{place(member)}: {name} needs the @kernel decorator")
            if name not in hooks and is_kernel(member):
                raise PartError(f"{place(member)}: {unknown('hook', name, sorted(hooks))}")


def require_shape(wanted: Port, found: Port) -> None:
    if wanted.shape != found.shape:
        raise PartError(
            f"{wanted.where}: the signal {wanted.name!r} has shape {found.shape} "
            f"(at {found.where}), not {wanted.shape}"
        )


def _check_port(field: str, slot: Slot) -> None:
    axes = len(slot.port.shape if slot.port else ())
    if not (slot.kind == Array(np.float64, axes) if axes else slot.kind in NUMBERS):
        raise InputError(
            f"{field}: a signal is a float, int or bool with no shape, or an F64, F64x2 or F64x3 "
            "with a `shape` of as many axes"
        )


def _fields_of(part: Part, base: type) -> Iterator[tuple[str, Any]]:
    kinds = ((field, slot.kind) for field, slot in part._slots.items())
    return ((f, kind) for f, kind in kinds if isinstance(kind, type) and issubclass(kind, base))


def _members(cls: type) -> Iterator[tuple[str, Any]]:
    return ((name, m) for name in dir(cls) if name[0] != "_" and callable(m := getattr(cls, name)))

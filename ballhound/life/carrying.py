"""What passes to parts that are built anew under a stage's settings: all that those leave alone."""

import zlib
from collections.abc import Mapping
from typing import NamedTuple, Self

from ballhound_core.parts import Assembly
from ballhound_core.records import State


class Built(NamedTuple):
    """A saved field, as settings have made it."""

    part: str
    kind: str  # the part's class
    shape: tuple[int, ...]
    checksum: int
    learned: bool


class Birth(dict[str, Built]):
    @classmethod
    def of(cls, assembly: Assembly) -> Self:
        state, birth = assembly.export(), cls()
        learned = assembly.learned(state)
        for name, value in state.items():
            part, _, signal = name.partition(".")
            part = assembly.signals[signal].writer if part == "signals" else part
            kind = type(assembly.parts.get(part)).__name__
            birth[name] = Built(
                part, kind, value.shape, zlib.crc32(value.tobytes()), name in learned
            )
        for name in getattr(assembly, "inputs", ()):  # the world tells them again, if it still can
            del birth[f"signals.{name}"]
        return birth

    def unlike(self, other: Mapping[str, Built]) -> list[str]:
        return [name for name, built in self.items() if other.get(name, built) != built]

    def kept(self, before: Birth, lived: State) -> State:
        """A part of another class or shape keeps only what it learned, lest an index stray."""
        unlike = self.unlike(before)
        remade = {self[name].part for name in unlike if self[name][:3] != before[name][:3]}
        return {
            name: lived[name]
            for name, built in self.items()
            if name in lived and name not in unlike and (built.learned or built.part not in remade)
        }

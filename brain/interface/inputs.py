"""What a Python caller tells a brain on each step: checked whole before any of it is believed."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import numpy as np

from ballhound_core.arrays import F64, U8, Unsaved
from ballhound_core.compiler.calls import bound
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.schedule import Wire, carry, run
from ballhound_core.support.checks import copy_checked
from brain.assembly import BrainAssembly, Hooks
from brain.settings import SIGHTING

HUGE = np.finfo(float).max
RANGES = {"ball_distance": (0.0, HUGE), "ball_heading": (-1.0, 1.0)}


class Inbox(Record):
    """The observation, the reward, and then the named signals."""

    hooks: Hooks
    values: Unsaved[F64]
    given: Unsaved[U8]
    low: Unsaved[F64]
    high: Unsaved[F64]
    wire: Wire
    steps: Unsaved[int]  # that the brain takes on them


@kernel
def think(inbox: Inbox) -> int:
    """Returns the place of a value that is out of range, or takes a step and returns −1."""
    for i in range(len(inbox.values)):
        if inbox.given[i] and not inbox.low[i] <= inbox.values[i] <= inbox.high[i]:
            return i
    carry(inbox.wire)
    for _ in range(inbox.steps):
        run(inbox.hooks.step)
    return -1


class Inputs:
    def __init__(
        self, assembly: BrainAssembly, observed: int, in_obs: Mapping[str, range], steps: int = 1
    ) -> None:
        """`in_obs` has the signals that are stretches of the observation."""
        self._mind, end = assembly, observed + 1
        places = {**in_obs, "reward": range(observed, end)}
        self._named = {
            name: range(end, end := end + len(assembly.signals[name].span))
            for name in assembly.inputs
            if name not in places
        }
        places = {
            name: span for name, span in (places | self._named).items() if name in assembly.inputs
        }
        values, taken = np.zeros(end), [i for span in places.values() for i in span]
        wire = Wire.between(
            values, taken, assembly.signals.array, assembly.signals.indices([*places])
        )
        low, high = np.full(end, -HUGE), np.full(end, HUGE)
        for name in RANGES.keys() & self._named.keys():
            low[self._named[name]], high[self._named[name]] = RANGES[name]
        given = np.ones(end, np.uint8)
        self._inbox = Inbox(
            hooks=assembly.hooks,
            values=values,
            given=given,
            low=low,
            high=high,
            wire=wire,
            steps=steps,
        )
        self._think = bound(think, self._inbox)
        self.obs, self._reward = values[:observed], observed
        self._values: Any = values.data
        self._keys: tuple[str, ...] | None = None

    def tell(self, reward: float, data: Mapping[str, Any]) -> None:
        """Take one step, on what is in `obs` and these."""
        if (keys := tuple(data)) != self._keys:
            self._expect(keys)
        values, name = self._values, "reward"
        try:
            values[self._reward] = reward
            for name, place in self._numbers:
                values[place] = data[name]
        except TypeError, ValueError:
            raise InputError(f"{name} must be a finite number") from None
        for name, array in self._arrays:
            copy_checked(name, data[name], array)
        try:
            refused = self._think()
        except Exception as error:
            self._mind.fail(error)
        if refused >= 0:
            raise InputError(self._complaint(refused))

    def _expect(self, keys: tuple[str, ...]) -> None:
        missing = [name for name in self._named if name not in keys]
        others = {str(key).lower(): key for key in keys if key not in self._named}
        for name in missing:
            for near in get_close_matches(name, others, n=1, cutoff=0.8):
                raise InputError(f"extra_sensor_data has {others[near]!r}. Did you mean {name!r}?")
        half_a_sighting = len({*SIGHTING} & {*missing}) == 1
        for name in missing:
            if not self._mind.inputs[name].optional or (half_a_sighting and name in SIGHTING):
                raise InputError(f"extra_sensor_data lacks {name!r}, which this brain needs")
        inbox, self._numbers, self._arrays = self._inbox, [], []
        for name, span in self._named.items():
            inbox.given[span], inbox.values[span] = name in keys, np.nan
            if name in keys and (shape := self._mind.inputs[name].shape):
                self._arrays.append((name, inbox.values[span.start : span.stop].reshape(shape)))
            elif name in keys:
                self._numbers.append((name, span.start))
        self._keys = keys

    def _complaint(self, place: int) -> str:
        names = [name for name, span in self._named.items() if place in span]
        name = names[0] if names else "reward" if place == self._reward else "the observation"
        within = {"ball_distance": " and not negative", "ball_heading": " and in [-1, 1]"}
        return f"{name} must be finite{within.get(name, '')}, not {self._values[place]}"

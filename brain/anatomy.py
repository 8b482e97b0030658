"""What a brain senses and commands, and which neurons serve each."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ballhound_core.errors import InputError
from brain.network.settings import CHANNELS, INPUT, MOTOR
from brain.settings import BrainSettings, InputSettings


class Channel(NamedTuple):
    """One sensed number."""

    signal: str
    place: int  # within the signal
    coded: InputSettings
    bodily: bool  # the body's own motion, which comes first
    neurons: range


class Command(NamedTuple):
    """One number in [low, 1], read from two opposed pools of motor neurons."""

    name: str
    pools: tuple[str, str]
    exploration: float  # mV
    rest: float = 0.0
    low: float = -1.0
    effort: float = 0.0  # the share of a gain that its square costs


class Anatomy:
    """`layers` has each spiking population's neurons, and `populations` each motor pool's too.

    A choice is a stretch of the commands, of which one wins.
    With `stepped`, the senses stand still through a tick, as an agent's do for one step of its
    environment. Then it is the last commands that act, and the next tick that brings the reward.
    """

    def __init__(
        self,
        settings: BrainSettings,
        inputs: Mapping[str, InputSettings],
        commands: Sequence[Command],
        bodily: Collection[str] = (),
        choices: Sequence[tuple[int, int]] = (),
        stepped: bool = False,
    ) -> None:
        self.commands, self.choices, self.stepped = commands, choices, stepped
        self.pools = [pool for command in commands for pool in command.pools]
        self.channels: list[Channel] = []
        end, network = 0, settings.network
        for name, coded in inputs.items():
            for place in range(coded.size):
                neurons = range(end, end := end + coded.neurons * network.uses(INPUT))
                self.channels.append(Channel(name, place, coded, name in bodily, neurons))
        self.heard = [c for c in self.channels if settings.snn.proprioception or not c.bodily]
        sizes = {name: population.size for name, population in network.populations.items()}
        for name in sizes.keys() & self.pools:
            raise InputError(f"{name!r} is a motor pool: give the population another name")
        graded = 2 * len(self.heard) * network.uses(CHANNELS)
        motor = len(self.pools) * settings.snn.motor_pool
        sizes = {INPUT: end, CHANNELS: graded, **sizes, MOTOR: motor}
        spans = pairwise(accumulate(sizes.values(), initial=0))
        self.cells = {name: range(*span) for name, span in zip(sizes, spans, strict=True)}
        self.layers = {n: np.array(c) for n, c in self.cells.items() if c and n != CHANNELS}
        pools = np.split(self.layers[MOTOR], len(self.pools))
        self.populations = self.layers | dict(zip(self.pools, pools, strict=True))
        self.size = sum(sizes.values())

    def reach(self, population: str) -> range:
        """Those of its neurons that projections join."""
        cells = self.cells[population]
        return cells[self.heard[0].neurons.start :] if population == INPUT else cells

"""A brain's parts, assembled. Whatever they read and none of them writes, it must be told."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ballhound_core.arrays import F64, Unsaved
from ballhound_core.errors import BallhoundError, InputError, PartError
from ballhound_core.jit import kernel
from ballhound_core.parts import Assembly, Listed
from ballhound_core.records import Record
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import TRUTH, Port
from brain.anatomy import Anatomy
from brain.settings import BrainSettings
from brain.wiring import build_network


class Thought(Record):
    step: Schedule
    end_episode: Schedule
    reset: Schedule
    terminal: Unsaved[F64]  # a view of the signal


@kernel
def new_episode(thought: Thought, terminated: bool = False) -> None:
    thought.terminal[0] = terminated
    run(thought.end_episode)
    run(thought.reset)
    thought.terminal[0] = False
    thought.step.ticks = 0


class Mind(Assembly):
    """A part's `build` finds `anatomy`, `net`, `settings` and `life_seed` here."""

    def __init__(
        self, settings: BrainSettings, anatomy: Anatomy, listed: Mapping[str, Listed], seed: int
    ) -> None:
        self.settings, self.anatomy = settings, anatomy
        self.net = build_network(settings.snn, anatomy, seed)
        super().__init__(listed, settings, seed)
        self.inputs: dict[str, Port] = {}
        self.thought = Thought(
            **{hook: self.schedule(hook) for hook in ("step", "end_episode", "reset")},
            terminal=self.write("terminal", "The episode has ended for good", log=False),
        )
        self.share(network=self.net, thought=self.thought)
        self._frozen = self.write("frozen", "Learning and exploration are off", log=False)
        self.write("asleep", "The network is dreaming", log=False)
        self.commands = self.write("commands", shape=len(anatomy.commands), log=False)
        self.assemble()

    def fired(self, population: str) -> np.ndarray:
        """A view of whether each of its neurons has just fired."""
        neurons = self.anatomy.populations[population]
        return self.net.neurons.fired[neurons[0] : neurons[-1] + 1]

    def freeze(self) -> None:
        self._frozen[:] = True
        self.signals.view("plastic")[:] = False

    def adopt(self, saved: Mapping[str, np.ndarray]) -> None:
        """Take over what a saved mind has learned, and nothing of its moment."""
        try:
            self.restore(self.learned(saved))
        except InputError as error:
            raise InputError(f"the saved brain does not fit these settings: {error}") from None
        self.require_finite()

    def require_finite(self) -> None:
        """A network with a NaN weight falls silent, and would pass for one that learned little."""
        critic: Any = self.parts["critic"]
        if not (np.isfinite(critic.weights).all() and np.isfinite(critic.power)):
            cause = "a reward or task error was too large to learn from"
        elif not all(np.isfinite(each.weight).all() for each in (self.net.plastic, self.net.fixed)):
            writers = [self.settings.snn.rule, *self.settings.parts.values()]
            cause = f"{' or '.join(each.part for each in writers)} wrote NaN or infinity to them"
        else:
            return
        raise BallhoundError(f"the brain's weights are not finite: {cause}")

    def read(self, port: Port) -> np.ndarray:
        if port.name.startswith(TRUTH):
            raise PartError(f"{port.where}: a brain may not read {port.name!r}: add a sense")
        if port.name not in self.signals:
            self.signals.add(port, float, "the world")[:] = np.nan
            self.inputs[port.name] = port
        elif port.name in self.inputs and not port.optional:
            self.inputs[port.name] = port
        return super().read(port)

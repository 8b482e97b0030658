"""A brain's parts, assembled. Whatever they read and none of them writes, comes from outside."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ballhound_core.arrays import F64, Unsaved
from ballhound_core.errors import BallhoundError, InputError, PartError
from ballhound_core.jit import kernel
from ballhound_core.parts import Assembly, Listed
from ballhound_core.records import Record
from ballhound_core.rng import generator
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import TRUTH, Port
from brain.anatomy import Anatomy
from brain.network.snn import Network
from brain.perception.memory import Event, Recollection
from brain.perception.model import DreamModel
from brain.settings import BrainSettings


class Hooks(Record):
    step: Schedule
    end_episode: Schedule
    reset: Schedule
    sleep_now: Unsaved[Schedule]
    terminated: Unsaved[F64]  # a view of the signal


@kernel
def new_episode(hooks: Hooks, terminated: bool = False) -> None:
    hooks.terminated[0] = terminated
    run(hooks.end_episode)
    run(hooks.reset)
    hooks.terminated[0] = False
    hooks.step.ticks = 0


@kernel
def sleep_now(hooks: Hooks) -> None:
    run(hooks.sleep_now)


class BrainAssembly(Assembly):
    """The `context` of a brain part's `build`. `policy` names the parts that also run in dreams."""

    def __init__(
        self,
        settings: BrainSettings,
        anatomy: Anatomy,
        listed: Mapping[str, Listed],
        policy: list[str],
        seed: int,
        wire: Callable[[BrainAssembly], None],
    ) -> None:
        super().__init__(listed, settings, seed)
        self.settings, self.anatomy = settings, anatomy
        self.net, self.wiring_rng = self.part(Network), generator(seed, "wiring")
        self.policy = [self.parts[name] for name in policy]
        self.projections: dict[str, Any] = {}  # by name, as are their rules
        self.rules: dict[str, Any] = {}
        self.inputs: dict[str, Port] = {}
        self.axes = {"channels": len(anatomy.channels), "commands": len(anatomy.commands)}
        waking = [part for part in self.parts.values() if not isinstance(part, DreamModel)]
        self.hooks = Hooks(
            step=self.schedule("step", waking),
            end_episode=self.schedule("end_episode"),
            reset=self.schedule("reset"),
            sleep_now=self.schedule("sleep_now"),
            terminated=self.write("terminated", "The episode has ended for good", log=False),
        )
        memory = Recollection.of(settings, anatomy, self.rng("event head"))
        self.share(Event.of(**self.axes), hooks=self.hooks, memory=memory)
        self._frozen = self.write("frozen", "Learning and exploration are off", log=False)
        self.assemble(wire)

    def name_commands(self) -> None:
        """Give each command a signal of its own."""
        for i, command in enumerate(self.anatomy.commands):
            self.signals.name_one(command.name, "commands", i, "The network's, in [−1, 1]")

    def view(self, signal: str) -> np.ndarray:
        """For an `Unsaved[F64]` field: a signal that only some brains have, or else 0.

        An optional `reads` would ask the world for it.
        """
        return self.signals.view(signal) if signal in self.signals else np.zeros(1)

    def freeze(self) -> None:
        self._frozen[:] = True
        self.signals.view("plastic")[:] = False

    def adopt(self, saved: Mapping[str, np.ndarray]) -> None:
        """Take over what a saved brain has learned, and nothing of its moment."""
        try:
            self.restore(self.learned(saved))
        except InputError as error:
            raise InputError(f"the saved brain does not fit these settings: {error}") from None
        self.require_finite()

    def grown(self) -> np.ndarray:
        """Whether each cell exists yet. A growing population holds room for more."""
        exists, end = np.ones(self.anatomy.size, bool), self.net.growing_end
        exists[end - self.net.unborn : end] = False
        return exists

    def weight_shares(self) -> np.ndarray:
        """Of the plastic synapses between neurons that have grown: each weight over its bound."""
        exists, shares = self.grown(), [np.zeros(0)]
        for projection in (self.projections[name] for name in self.rules):
            synapses = projection.synapses
            real = exists[synapses.sources()] & exists[synapses.target]
            shares.append(synapses.weight[real] / projection.bound)
        return np.concatenate(shares)

    def require_finite(self) -> None:
        """A network with a NaN weight falls silent, and would pass for one that learned little."""
        parts: Any = self.parts
        if not (np.isfinite(parts["broadcast"].power) and parts["critic"].is_finite()):
            raise BallhoundError(
                "the brain's weights are not finite: a reward or task error was too large to "
                f"learn from, for the critic {self.settings.signal.critic}"
            )
        for name, projection in self.projections.items():
            if not np.isfinite(projection.synapses.weight).all():
                writers = [projection.settings.rule, *self.settings.parts.values()]
                raise BallhoundError(
                    f"the brain's weights are not finite: "
                    f"{' or '.join(each.part for each in writers if each) or 'something'} "
                    f"wrote NaN or infinity to those of {name}"
                )

    def read(self, port: Port) -> np.ndarray:
        if port.name.startswith(TRUTH):
            raise PartError(f"{port.where}: a brain may not read {port.name!r}: add a sense")
        if port.name not in self.signals:
            self.signals.add(port, float, "the world")[:] = np.nan
            self.inputs[port.name] = port
        elif port.name in self.inputs and not port.optional:
            self.inputs[port.name] = port
        return super().read(port)

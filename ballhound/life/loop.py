"""A life: one brain in one simulation, and the compiled loop that runs it."""

import math
from collections.abc import Mapping

import numpy as np

from ballhound.config import Config
from ballhound.instruments.probes import Tap
from ballhound.life.episodes import Ledger, add_rewards, log_episode
from ballhound.life.logger import Logger, log_frame
from ballhound.life.metrics import FRAME_STEPS, Tally, count, end_episode
from ballhound_core.errors import InputError, PartError, is_ours, unknown
from ballhound_core.jit import kernel
from ballhound_core.parts import require_shape
from ballhound_core.records import Record, State, nest, section
from ballhound_core.schedule import Schedule, Wire, carry, run
from brain.assembly import BrainAssembly, Hooks, new_episode
from brain.plan import robot_brain
from brain.settings import SIGHTING
from sim.episode import Episode, Judge, advance, has_ended, start
from sim.simulation import Simulation
from worlds.task import Task


class Loop(Record):
    hooks: Hooks
    episode: Episode
    task: Task
    judge: Judge
    senses: Wire  # all that passes from the world to the brain
    action: Wire
    tally: Tally
    logger: Logger
    ledger: Ledger
    probes: Schedule  # a recorder's


@kernel
def live(loop: Loop, steps: int, one_episode: bool) -> None:
    """`brain/plan.py` and `sim/plan.py` list the parts that `run` and `advance` call."""
    for _ in range(steps):
        carry(loop.senses)
        run(loop.hooks.step)
        carry(loop.action)
        advance(loop.episode)
        count(loop.tally, loop.task, loop.judge)
        add_rewards(loop.ledger, loop.judge)
        log_frame(loop.logger, loop.tally)
        run(loop.probes)
        if has_ended(loop.episode):
            if one_episode:
                return
            next_episode(loop, math.nan)


@kernel
def next_episode(loop: Loop, bearing: float) -> None:
    log_episode(loop.ledger, loop.tally, loop.judge)
    end_episode(loop.tally)
    carry(loop.senses)
    new_episode(loop.hooks, loop.episode.terminated)
    start(loop.episode, bearing)


class Life:
    def __init__(self, config: Config, tapped: bool = False) -> None:
        """A recorder can hear the spikes of a life that is `tapped`."""
        self.config = config
        self.simulation = Simulation(config.task)
        self.simulation.seed(config.seed)
        self.simulation.reset()
        self.assembly = robot_brain(config.brain, config.seed, {"tap": Tap} if tapped else {})
        self._connect()

    def _connect(self) -> None:
        world, brain, run_settings = self.simulation.signals, self.assembly.signals, self.config.run
        told = _told(self.simulation, self.assembly)
        targets, motors = brain.indices(["targets"]), world.indices(["truth.targets"])
        every = FRAME_STEPS * run_settings.log_every
        self.loop = Loop(
            hooks=self.assembly.hooks,
            episode=self.simulation.episode,
            task=self.simulation.task,
            judge=self.simulation.part(Judge),
            senses=Wire.between(world.array, world.indices(told), brain.array, brain.indices(told)),
            action=Wire.between(brain.array, targets, world.array, motors),
            tally=Tally(),
            logger=Logger.of(self.simulation, every, run_settings.checkpoint_every, brain),
            ledger=Ledger.of(self.simulation, run_settings.checkpoint_every),
            probes=Schedule.empty(),
        )

    @property
    def tally(self) -> Tally:
        return self.loop.tally

    def advance(self, steps: int, one_episode: bool = False) -> None:
        """Live that many steps. Frames are kept for `run.checkpoint_every` steps, until taken."""
        with self.simulation.explaining(), self.assembly.explaining():
            live(self.loop, steps, one_episode)

    def take_frames(self) -> dict[str, np.ndarray]:
        return self.loop.logger.take()

    def take_episodes(self) -> dict[str, np.ndarray]:
        return self.loop.ledger.take()

    def export(self) -> State:
        return (
            nest("world", self.simulation.export())
            | nest("brain", self.assembly.export())
            | nest("tally", self.tally.export())
            | nest("ledger", self.loop.ledger.export())
        )

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self.simulation.restore(section("world", state))
        self.assembly.restore(section("brain", state))
        self.tally.restore(Tally.of(state).export())
        self.loop.ledger.restore(self.loop.ledger.export() | section("ledger", state))

    def adopt_brain(self, state: Mapping[str, np.ndarray]) -> None:
        """Take what another life's brain has learned, keeping this one's exploration noise."""
        self.assembly.adopt(section("brain", state))

    def __getstate__(self) -> tuple[Config, State, State]:
        return self.config, self.export(), self.simulation.newborn

    def __setstate__(self, saved: tuple[Config, State, State]) -> None:
        Life.__init__(self, saved[0])
        self.restore(saved[1])
        self.simulation.newborn = saved[2]


def _told(simulation: Simulation, assembly: BrainAssembly) -> list[str]:
    """The brain's inputs that this world gives. It must give all that are needed."""
    offered, config = simulation.signals.public(), simulation.settings
    for name, port in assembly.inputs.items():
        if name in offered:
            require_shape(port, simulation.signals[name].port)
        elif not port.optional and is_ours(port.where):
            raise InputError(f"this brain needs {name!r}, which none of world.senses gives")
        elif not port.optional:
            raise PartError(f"{port.where}: {unknown('signal', name, offered)}")
        elif name in SIGHTING and name in assembly.settings.inputs and config.world.ball:
            raise InputError(f"brain.inputs has {name}, which needs the sense `sighting`")
    return [name for name in assembly.inputs if name in offered]

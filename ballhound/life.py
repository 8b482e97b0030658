"""A life: one brain in one simulation, and the compiled loop that runs it."""

import math
from collections.abc import Mapping

import numpy as np

from ballhound.config import Config
from ballhound.error_history import ErrorHistory, new_history, note_errors
from ballhound.frames import Frames, new_frames, record, take
from ballhound.metrics import FRAME_STEPS, Tally, count, end_episode
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record, nest, section
from brain import mind as minds
from brain.mind import Mind, new_episode, think
from sim.simulation import Simulation
from sim.task import Task, reset, step


class Loop(Record):
    task: Task
    mind: Mind
    tally: Tally
    errors: ErrorHistory
    frames: Frames


@kernel
def live(loop: Loop, steps: int, one_episode: bool) -> None:
    task, mind, outcome = loop.task, loop.mind, loop.task.outcome
    for _ in range(steps):
        think(mind, task.obs, outcome.reward, task.sighting)
        step(task, mind.gait.targets)
        count(loop.tally, outcome)
        note_errors(loop.errors, loop.tally.steps, mind.fore.error, mind.fore.copy_error)
        record(loop.frames, task, mind, loop.tally)
        if outcome.terminated or outcome.truncated:
            if one_episode:
                return
            end_episode(loop.tally)
            new_episode(mind, outcome.reward)
            reset(task, math.nan)


class Life:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.simulation = Simulation(config.task)
        self.simulation.seed(config.seed)
        self.simulation.reset()
        self.mind = minds.new_mind(config.brain, config.seed)
        frames = new_frames(
            self.simulation.model, FRAME_STEPS * config.run.log_every, config.run.checkpoint_every
        )
        self.loop = Loop(
            task=self.simulation.task,
            mind=self.mind,
            tally=Tally(),
            errors=new_history(),
            frames=frames,
        )

    @property
    def tally(self) -> Tally:
        return self.loop.tally

    def advance(self, steps: int) -> None:
        """Live that many steps. Frames are kept for `run.checkpoint_every` steps, until taken."""
        live(self.loop, steps, False)

    def take_frames(self) -> dict[str, np.ndarray]:
        return take(self.loop.frames, self.simulation.model)

    def export(self) -> dict[str, np.ndarray]:
        return (
            nest("task", self.simulation.export())
            | nest("brain", self.mind.export())
            | nest("tally", self.tally.export())
            | nest("errors", self.loop.errors.export())
        )

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self.simulation.restore(section("task", state))
        self.mind.restore(section("brain", state))
        self.tally.restore(section("tally", state))
        self.loop.errors.restore(section("errors", state))

    def adopt_brain(self, state: Mapping[str, np.ndarray]) -> None:
        """Take what another life's brain has learned, keeping this one's exploration noise."""
        try:
            minds.adopt(self.mind, section("brain", state))
        except InputError as error:
            raise InputError(f"the saved brain does not fit these settings: {error}") from None

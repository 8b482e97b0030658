"""Spikes and footfalls of the few seconds that follow a checkpoint."""

from dataclasses import dataclass

import numpy as np

from ballhound.evaluation.walking import grounded
from ballhound.life.rerun import rerun
from ballhound.runs.folder import Run
from ballhound_core.settings import STEP_SECONDS
from brain.robot.anatomy import robot_anatomy
from sim.robot.joints import feet

STRETCH_STEPS = 600
STRETCH_SECONDS = STRETCH_STEPS * STEP_SECONDS
SHOWN = 256  # neurons of a layer, at most


@dataclass(frozen=True)
class Stretch:
    spikes: dict[str, np.ndarray]  # by layer, then step: whether each of its shown neurons fired
    rates: np.ndarray  # of every neuron, Hz
    pools: np.ndarray  # by step: the mean rate in each motor pool, Hz
    stance: np.ndarray  # by step: whether each foot touched the ground
    restarts: np.ndarray  # the times at which a new episode began, s


def record_stretch(run: Run, checkpoint: int) -> Stretch:
    anatomy = robot_anatomy(run.config.brain)
    fired = np.zeros((STRETCH_STEPS, anatomy.size), bool)
    touching, episodes = [], []
    for step, life, spiked in rerun(run, checkpoint + 1, checkpoint + STRETCH_STEPS):
        fired[step - checkpoint - 1, spiked] = True
        touching.append(grounded(life.simulation.model, life.simulation.data))
        episodes.append(life.tally.episodes)
    foot_geoms = feet(life.simulation.model)
    return Stretch(
        spikes={
            name: fired[:, group[:: len(group) // (SHOWN + 1) + 1]]
            for name, group in anatomy.layers.items()
        },
        rates=fired.mean(axis=0) / STEP_SECONDS,
        pools=fired[:, [anatomy.populations[pool] for pool in anatomy.pools]].mean(axis=2)
        / STEP_SECONDS,
        stance=np.array([[foot in geoms for foot in foot_geoms] for geoms in touching]),
        restarts=(np.flatnonzero(np.diff(episodes)) + 1) * STEP_SECONDS,
    )

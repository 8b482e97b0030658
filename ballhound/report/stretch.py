"""Spikes and footfalls of the few seconds that follow a checkpoint."""

from dataclasses import dataclass

import numpy as np

from ballhound.evaluation.walking import grounded
from ballhound.life.rerun import rerun
from ballhound.runs.folder import Run
from ballhound_core.settings import STEP_SECONDS
from sim.robot.joints import feet

STRETCH_STEPS = 600
STRETCH_SECONDS = STRETCH_STEPS * STEP_SECONDS
SHOWN = 256  # neurons of a layer, at most


@dataclass(frozen=True)
class Stretch:
    spikes: dict[str, np.ndarray]  # by layer, then step: whether each of its shown neurons fired
    rates: np.ndarray  # of every spiking neuron that has grown, Hz
    pools: np.ndarray  # by step: the mean rate in each motor pool, Hz
    stance: np.ndarray  # by step: whether each foot touched the ground
    restarts: np.ndarray  # the times at which a new episode began, s


def record_stretch(run: Run, checkpoint: int) -> Stretch:
    spikes, touching, episodes = [], [], []
    for _, life, spiked in rerun(run, checkpoint + 1, checkpoint + STRETCH_STEPS):
        spikes.append(spiked)
        touching.append(grounded(life.simulation.model, life.simulation.data))
        episodes.append(life.tally.episodes)
    anatomy, exists, foot_geoms = (
        life.assembly.anatomy,
        life.assembly.grown(),
        feet(life.simulation.model),
    )
    fired = np.zeros((STRETCH_STEPS, anatomy.size), bool)
    for row, spiked in zip(fired, spikes, strict=True):
        row[spiked] = True
    layers = {name: group[exists[group]] for name, group in anatomy.layers.items()}
    return Stretch(
        spikes={name: fired[:, g[:: len(g) // (SHOWN + 1) + 1]] for name, g in layers.items()},
        rates=fired.mean(axis=0)[np.concatenate([*layers.values()])] / STEP_SECONDS,
        pools=fired[:, [anatomy.populations[pool] for pool in anatomy.pools]].mean(axis=2)
        / STEP_SECONDS,
        stance=np.array([[foot in geoms for foot in foot_geoms] for geoms in touching]),
        restarts=(np.flatnonzero(np.diff(episodes)) + 1) * STEP_SECONDS,
    )

"""What a frozen spiking network commands, for a ball held at each bearing and distance."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from ballhound.life.loop import RobotLife
from ballhound_core.schedule import carry, run
from brain.assembly import new_episode

BEARING_EDGES = np.linspace(-180, 180, 25)  # degrees, left positive
DISTANCE_EDGES = np.geomspace(0.35, 6, 11)  # m
BEARINGS = (BEARING_EDGES[:-1] + BEARING_EDGES[1:]) / 2
DISTANCES = np.sqrt(DISTANCE_EDGES[:-1] * DISTANCE_EDGES[1:])
SETTLE_STEPS, MEASURE_STEPS = 40, 100


@dataclass(frozen=True)
class Policy:
    """A row for each distance and a column for each bearing."""

    speed: np.ndarray  # m/s, before the brake
    turn: np.ndarray  # rad/s, left positive


def measure_policy(life: RobotLife) -> Policy:
    """Show the brain of a frozen life each sighting in turn, while its body stands still."""
    life.simulation.reset()
    carry(life.loop.senses)
    hooks, signals = life.assembly.hooks, life.assembly.signals
    wanted, commands = signals.view("commands"), []
    for distance, bearing in product(DISTANCES, BEARINGS):
        signals.view("ball_distance")[0], signals.view("ball_heading")[0] = distance, bearing / 180
        new_episode(hooks)
        given = []
        for _ in range(SETTLE_STEPS + MEASURE_STEPS):
            run(hooks.step)
            given.append(wanted.tolist())
        commands.append(np.mean(given[SETTLE_STEPS:], axis=0))
    turn, speed = np.transpose(commands).reshape(2, len(DISTANCES), len(BEARINGS))
    cpg = life.config.brain.cpg
    return Policy(speed * np.where(speed > 0, cpg.top_speed, cpg.max_reverse), turn * cpg.max_turn)

"""A frozen robot's path beside the one that its model dreams, from the same commands."""

import math
from dataclasses import dataclass

import numpy as np

from ballhound.life.loop import RobotLife
from ballhound_core.schedule import run
from ballhound_core.settings import STEP_SECONDS
from brain.assembly import new_episode
from brain.perception.experience import Experience
from brain.perception.statistics import moved

BEARINGS = np.radians([30, 120, 210, 300])
SECONDS = 4.0
DRAWN = ("turn_rate", "ball_distance", "ball_heading")


@dataclass(frozen=True)
class Dream:
    """The robot's x and y at each tick, m, with the ball at the origin."""

    real: np.ndarray
    dreamt: np.ndarray


def dream_beside_life(life: RobotLife) -> list[Dream]:
    """None unless the brain has a model that hears the sighting."""
    names = [channel.signal for channel in life.assembly.anatomy.channels]
    if not (
        life.config.world.ball and "experience" in life.assembly.parts and {*DRAWN} <= {*names}
    ):
        return []
    experience, drawn = life.assembly.part(Experience), [names.index(name) for name in DRAWN]
    rested, dreams = life.assembly.export(), []
    seconds = life.config.brain.world_model.tick_steps * STEP_SECONDS
    for bearing in BEARINGS:
        real, commands = _lived(life, experience, bearing, round(SECONDS / seconds))
        with life.assembly.explaining():
            dreamt = _dreamt(experience, real[0], commands[1:])
        dreams.append(Dream(*(_path(rows[:, drawn], seconds) for rows in (real, dreamt))))
        life.assembly.restore(rested)
    return dreams


def _lived(life: RobotLife, part: Experience, bearing: float, ticks: int) -> tuple[np.ndarray, ...]:
    """The channels at each tick's start, and the commands that led there."""
    new_episode(life.assembly.hooks)
    life.simulation.seed(life.config.seed)
    life.simulation.reset(bearing)
    rows: list[tuple[np.ndarray, np.ndarray]] = []
    while len(rows) <= ticks and not life.simulation.episode.terminated:
        life.advance(part.brain.world_model.tick_steps if rows else 1, one_episode=True)
        rows.append((part.memory.latest.channels.copy(), part.memory.latest.commands.copy()))
    life.take_frames()
    return tuple(map(np.array, zip(*rows, strict=True)))


def _dreamt(part: Experience, start: np.ndarray, commands: np.ndarray) -> np.ndarray:
    event, rows = part.guess, [start]
    event.channels[:], event.drift[:] = start, 0
    for event.commands[:] in commands:
        run(part.predicting)
        for c, change in enumerate(event.change):
            event.channels[c] = moved(part.memory.statistics, c, event.channels[c], change)
        rows.append(event.channels.copy())
    return np.array(rows)


def _path(drawn: np.ndarray, tick: float) -> np.ndarray:
    turn, distance, heading = drawn.T
    towards = np.cumsum(turn) * tick + math.pi * heading
    return -distance[:, None] * np.c_[np.cos(towards), np.sin(towards)]

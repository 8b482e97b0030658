"""A frozen robot's path beside the one that its event head dreams, from the same commands."""

import math
from dataclasses import dataclass

import numpy as np

from ballhound.life.loop import Life
from ballhound_core.settings import STEP_SECONDS
from brain.events import Events
from brain.mind import new_episode
from brain.pra.head.model import go_on, predict

BEARINGS = np.radians([30, 120, 210, 300])
SECONDS = 4.0
DRAWN = ("turn_rate", "ball_distance", "ball_heading")


@dataclass(frozen=True)
class Dream:
    """The robot's x and y at each tick, m, with the ball at the origin."""

    real: np.ndarray
    dreamt: np.ndarray


def dream_beside_life(life: Life) -> list[Dream]:
    """None unless the brain has an event head that hears the sighting."""
    names = [channel.signal for channel in life.mind.anatomy.channels]
    if not (life.config.world.ball and "events" in life.mind.parts and {*DRAWN} <= {*names}):
        return []
    events, drawn = life.mind.part(Events), [names.index(name) for name in DRAWN]
    rested, dreams = life.mind.export(), []
    seconds = events.model.tick_steps * STEP_SECONDS
    for bearing in BEARINGS:
        real = _lived(life, events, bearing, round(SECONDS / seconds))
        dreamt = _dreamt(events, real)
        dreams.append(Dream(*(_path(rows[:, drawn], seconds) for rows in (real, dreamt))))
        life.mind.restore(rested)
    return dreams


def _lived(life: Life, events: Events, bearing: float, ticks: int) -> np.ndarray:
    """Each row has the channels at a tick's start, and the commands that led there."""
    new_episode(life.mind.thought)
    life.simulation.seed(life.config.seed)
    life.simulation.reset(bearing)
    rows: list[np.ndarray] = []
    while len(rows) <= ticks and not life.simulation.episode.terminated:
        life.advance(events.model.tick_steps if rows else 1, one_episode=True)
        rows.append(events.event.copy())
    life.take_frames()
    return np.array(rows)


def _dreamt(events: Events, real: np.ndarray) -> np.ndarray:
    channels, event, rows = len(events.now), real[0].copy(), [real[0]]
    commands = slice(channels, events.head.drift_at)
    for row in real[1:]:
        event[commands] = row[commands]
        predict(events.head, event)
        for channel in range(channels):
            go_on(events.head, event, channel)
        rows.append(event.copy())
    return np.array(rows)


def _path(drawn: np.ndarray, tick: float) -> np.ndarray:
    turn, distance, heading = drawn.T
    towards = np.cumsum(turn) * tick + math.pi * heading
    return -distance[:, None] * np.c_[np.cos(towards), np.sin(towards)]

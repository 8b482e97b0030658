"""Time the world model beside poseres, the reference implementation, on the validation world.

Both run a default life of 13,000 events on one thread, and the best of three counts. The
poseres figures include its world's steps, since it runs only as a whole; ours do not.
"""

import os
import subprocess
import time
from pathlib import Path

from brain.pra import WorldModel
from worlds.validation import ValidationWorld

SIZES = ((10, 4), (48, 9))  # channels, actions
EVENTS = 13_000
REPEATS = 3
SEED = 1

POSERES = """
import sys, time
from pra.config import Config
from pra.core.engine import Engine

channels, actions, seed = map(int, sys.argv[1:])
engine = Engine(Config(obs_dim=channels, n_actions=actions))
began = time.process_time()
life = engine.run(seed)
print(life.observation_steps / (time.process_time() - began), life.mean_population)
"""


def poseres_rates(python: Path, channels: int, actions: int) -> tuple[float, float]:
    """Frame-events and events per second."""
    command = [str(python), "-c", POSERES, str(channels), str(actions), str(SEED)]
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    rate, population = map(float, subprocess.check_output(command, env=one_thread).split())
    return rate * population, rate


def our_rates(channels: int, actions: int) -> tuple[float, float]:
    """Frame-events per second in compiled code, and calls of `observe` per second."""
    events = ValidationWorld(SEED, obs_dim=channels, n_actions=actions).random_events(EVENTS)
    batched, stepped = (WorldModel(channels, actions, SEED) for _ in range(2))
    began = time.process_time()
    history = batched.observe_many(*events)
    between = time.process_time()
    for event in zip(*events, strict=True):
        stepped.observe(*event)
    # The events that are still in the pool have met no frame.
    met = history["population"].mean() * (EVENTS - batched.state.pool.waiting)
    return met / (between - began), EVENTS / (time.process_time() - between)


def measure(poseres_python: Path) -> list[tuple[str, float, float]]:
    """Rows of a label, our rate and the peer's."""
    rows = []
    for channels, actions in SIZES:
        rounds = [
            (*our_rates(channels, actions), *poseres_rates(poseres_python, channels, actions))
            for _ in range(REPEATS)
        ]
        frame_events, calls, peer_frame_events, peer_events = map(max, zip(*rounds, strict=True))
        rows += [
            (f"PRA frame-events/s, {channels} channels", frame_events, peer_frame_events),
            (f"WorldModel.observe() calls/s, {channels} channels", calls, peer_events),
        ]
    return rows

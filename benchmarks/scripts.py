"""Short scripts on the benchmark's tasks: what the frozen figures are with no learning at all.

python -m benchmarks.scripts
"""

import numpy as np

from ballhound import evaluate_policy
from ballhound_core import eye
from ballhound_core import observation as at
from examples.stable_baselines import headline, task_config
from worlds.settings import BALL_RGB

HOLD = 0.1  # s
RAYS = eye.rays()[0] + 1j * eye.rays()[1]


def sighted(obs):
    """A place is a complex number in the robot's frame: ahead, and to the left."""
    return obs[at.BALL_DISTANCE] * complex(obs[at.BALL_COS], obs[at.BALL_SIN])


def approach(place, stop=0.55):
    speed = 2 * (abs(place) - stop) * max(np.cos(np.angle(place)), 0)
    return np.clip([speed, 2 * np.angle(place)], -1, 1)


def proportional(obs):
    return approach(sighted(obs))


def chase_only(obs):
    return approach(sighted(obs), stop=0)


class DeadReckoning:
    def __call__(self, obs):
        if obs[at.BALL_VISIBLE]:
            self.place = sighted(obs)
        else:
            self.place = (self.place - obs[at.SPEED] * HOLD) / np.exp(1j * obs[at.TURN_RATE] * HOLD)
        return approach(self.place)


def dribbler(obs):
    """Go round to behind the ball, and then through it."""
    ball, goal = sighted(obs), obs[at.SIZE] * np.exp(1j * np.pi * obs[at.SIZE + 1])
    way = (goal - ball) / abs(goal - ball)
    off = np.angle(ball / way)  # 0 from right behind it
    if abs(off) < 0.45:
        return approach(ball - 0.25 * way, stop=-1) * (0.8, 1)
    return approach(ball - 0.8 * way * np.exp(1j * np.sign(off) * max(abs(off) - 1, 0)), stop=-1)


def colour_filter(obs):
    """It is told the ball's colour, and turns on the spot until it sees that."""
    pixels = obs[at.SIZE :].reshape(-1, eye.DEPTH + 1)
    ball = np.linalg.norm(pixels[:, : eye.DEPTH] - BALL_RGB, axis=1) < 0.35
    if not ball.any():
        return [0, 1]
    return approach(eye.EYE[0] + np.mean(pixels[ball, eye.DEPTH] * RAYS[ball]), stop=0.65)


SCRIPTS = [
    *((task, proportional) for task in ("ball", "chase", "rough", "injury")),
    ("blink", DeadReckoning()),
    ("dribble", dribbler),
    ("dribble", chase_only),
    *((task, colour_filter) for task in ("sight", "obstacles", "two-balls", "clutter")),
]

if __name__ == "__main__":
    for task, script in SCRIPTS:
        figures = evaluate_policy(script, task_config(task))
        name = getattr(script, "__name__", type(script).__name__)
        print(f"| {task} | {name} | {figures[headline(task)]:.1%} |", flush=True)

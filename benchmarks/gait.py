"""How well the gait follows commands, how far it drifts at rest, and whether it falls."""

from itertools import product

import gymnasium
import numpy as np

import ballhound
from ballhound_core import observation as at

config = ballhound.load_config("explore", ["world.episode_steps=0"])
env = gymnasium.make("Ballhound/Go2BallCommand-v0", config=config)
rng = np.random.default_rng(1)

env.reset(seed=1)
errors = []
for speed, turn in rng.permutation(
    [*product([-1, -0.5, 0, 0.25, 0.5, 0.75, 1], [-1, -0.5, 0, 0.5, 1])]
):
    seen = np.array([env.step([speed, turn])[0] for _ in range(50)])[20:]
    wanted = speed * (1.5 if speed > 0 else 0.5), 2 * turn
    errors.append(abs(seen[:, [at.SPEED, at.TURN_RATE]].mean(axis=0) - wanted) / (1.5, 2))
print("worst error, of full scale: speed {:.1%}, turn {:.1%}".format(*np.max(errors, axis=0)))

falls = 0
for command in rng.uniform(-1, 1, (3600, 2)):
    if any(env.step(command)[2] for _ in range(10)):
        falls += 1
        env.reset()
print(f"falls in an hour of random commands: {falls}")

path = [(env.step([0, 0]), env.unwrapped.data.qpos[:2].copy())[1] for _ in range(120)]
print(f"drift at zero: {np.linalg.norm(path[-1] - path[19]) / 10:.4f} m/s")

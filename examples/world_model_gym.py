"""Learn CartPole's dynamics from curious play, and compare with predicting no change."""

import gymnasium
import numpy as np

from brain.pra import WorldModel

env = gymnasium.make("CartPole-v1")
model = WorldModel(obs_dim=4, n_actions=2, seed=0)

obs, _ = env.reset(seed=0)
for _ in range(5):
    errors = []
    for _ in range(4000):
        action = model.choose_action(obs)
        next_obs, _, terminated, truncated, _ = env.step(action)
        model.observe(obs, action, next_obs)
        errors.append((model.error, model.copy_error))
        # A reset is no effect of an action, so the model is not shown one.
        obs = env.reset()[0] if terminated or truncated else next_obs
    error, copy_error = np.mean(errors, axis=0)
    print(f"error {error:.3f}, copying {copy_error:.3f}, best dim {model.best_dim}")

print("From rest, a push to the right gives", model.predict([0, 0, 0, 0], 1).round(3))

"""The life that `ballhound train --seed 0` lives, one step at a time from Python."""

import gymnasium

import ballhound
from brain import CognitiveBrain

config = ballhound.load_config("ball")
env = gymnasium.make("Ballhound/Go2Ball-v0", config=config)
brain = CognitiveBrain(config.brain, seed=0)

obs, info = env.reset(seed=0)
reward = 0.0
for step in range(1, 50_001):
    action = brain.process(obs, reward, extra_sensor_data=info)
    obs, reward, terminated, truncated, info = env.step(action)
    if terminated or truncated:
        print(f"step {step:6}: the episode ended {info['ball_distance']:.1f} m from the ball")
        brain.new_episode(final_reward=reward, terminated=terminated)
        obs, info = env.reset()
        reward = 0.0

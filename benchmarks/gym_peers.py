"""Stable-Baselines3's learners on the benchmark's Gymnasium tasks, with its zoo's tuned settings.

    pip install stable-baselines3 && pip install --no-deps rl_zoo3
    python -m benchmarks.gym_peers ppo|off-policy TASK --seed 1001

Prints a JSON line at each check, until the frozen return over 20 episodes reaches the target.
"""

import argparse
import json
import time
from importlib.util import find_spec
from pathlib import Path

import gymnasium
import numpy as np
import stable_baselines3
import torch
import yaml
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecNormalize

from ballhound.sweep.suite import SUITE

TASKS = {task: entry for task, entry in SUITE.items() if entry.preset.startswith("gym:")}


def zoo_settings(learner, env_id):
    """Those of any version of the task, or else the defaults."""
    file = Path(find_spec("rl_zoo3").origin).parent / f"hyperparams/{learner.lower()}.yml"
    zoo = {
        name.partition("-")[0]: given for name, given in yaml.safe_load(file.read_text()).items()
    }
    options = dict(zoo.get(env_id.partition("-")[0], zoo["default"]))
    for name, value in options.items():
        if name == "policy_kwargs":
            options[name] = eval(value, {"nn": torch.nn})
        elif str(value).startswith("lin_"):
            options[name] = lambda left, first=value[4:]: left * float(first)
    return options


def mean_return(env_id, policy):
    env, total = gymnasium.make(env_id), 0.0
    for episode in range(20):
        (obs, _), ended = env.reset(seed=10**6 + episode), [False]
        while not any(ended):
            obs, reward, *ended, _ = env.step(policy(obs))
            total += float(reward)
    return total / 20


def live(kind, env_id, seed, check):
    torch.set_num_threads(1)
    discrete = isinstance(gymnasium.make(env_id).action_space, gymnasium.spaces.Discrete)
    learner = "PPO" if kind == "ppo" else "DQN" if discrete else "SAC"
    options = zoo_settings(learner, env_id)
    env, scaled = make_vec_env(env_id, options.pop("n_envs", 1), seed), np.asarray
    if options.pop("normalize", False):
        env = VecNormalize(env, gamma=options["gamma"])
        scaled = env.normalize_obs
    steps = int(options.pop("n_timesteps"))
    model = getattr(stable_baselines3, learner)(env=env, seed=seed, **options)

    def policy(obs):
        return model.predict(scaled(obs), deterministic=True)[0][()]

    model.learn(steps, lambda *_: check(model.num_timesteps, lambda: mean_return(env_id, policy)))


class Check:
    """Counts CPU time from the first step, less scoring. The last check is at the limit."""

    def __init__(self, target, seconds):
        self.target, self.limit, self.due, self.spent, self.since = target, seconds, 2000, 0.0, None

    def __call__(self, steps, score):
        self.since = self.since or time.process_time()
        spent = self.spent + time.process_time() - self.since
        if steps < self.due and spent < self.limit:
            return True
        found = score()
        print(json.dumps({"steps": steps, "cpu_seconds": round(spent, 2), "return": found}))
        self.due, self.spent, self.since = 2 * self.due, spent, None
        return found < self.target and spent < self.limit


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("learner", choices=["ppo", "off-policy"])
    parser.add_argument("task", choices=TASKS)
    parser.add_argument("--seed", type=int, default=1001)
    parser.add_argument("--seconds", type=float, default=120, help="CPU time at which to give up")
    args = parser.parse_args()
    preset, target, _ = TASKS[args.task]
    live(args.learner, preset.removeprefix("gym:"), args.seed, Check(target, args.seconds))

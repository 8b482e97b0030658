"""A random search over PPO's or SAC's settings, on seeds that the results do not use.

    python -m benchmarks.rl_tuning sac

Prints each candidate with the steps that it needed to reach 80% frozen, then the best three again
on more seeds.
"""

import argparse
import random
from statistics import geometric_mean

from examples.stable_baselines import ordinary_learner, race

SHARED = {
    "task_pe": [True, True, False],
    "gamma": [0.8, 0.9, 0.95],
    "learning_rate": [1e-3, 3e-3, 3e-4],
}
SPACES = {
    "ppo": SHARED
    | {
        "n_steps": [128, 256, 512],
        "batch_size": [32, 64, 128],
        "gae_lambda": [0.7, 0.9],
        "n_epochs": [10, 20],
        "policy_kwargs": [{}, {"log_std_init": -0.5}],
    },
    "sac": SHARED
    | {
        "batch_size": [64, 128],
        "learning_starts": [100, 300],
        "gradient_steps": [1, 2],
        "tau": [0.005, 0.02, 0.05],
        "ent_coef": ["auto", "auto_0.1", 0.02],
        "policy_kwargs": [{"net_arch": [64, 64]}],
    },
}
LIMITS = {"ppo": 150_000, "sac": 60_000}


def steps_needed(name, options, seed):
    learner = ordinary_learner(name, seed, options)
    *_, last = race(*learner, every=10_000, limit=LIMITS[name], trials=4)
    return last["steps"] * (1 if last["frozen_near"] >= 0.8 else 2 - last["frozen_near"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("learner", choices=SPACES)
    parser.add_argument("--candidates", type=int, default=14)
    args, rng, tried = parser.parse_args(), random.Random(0), []
    for _ in range(args.candidates):
        options = {key: rng.choice(values) for key, values in SPACES[args.learner].items()}
        tried.append((steps_needed(args.learner, options, 100), options))
        print(f"{tried[-1][0]:9,.0f}", options, flush=True)
    for first, options in sorted(tried, key=lambda pair: pair[0])[:3]:
        more = [steps_needed(args.learner, options, seed) for seed in (101, 102, 103)]
        print(f"again: {geometric_mean([first, *more]):9,.0f}", options, flush=True)

"""Train Stable-Baselines3's PPO or SAC on the command environment, scored like the spiking brain.

    pip install torch stable-baselines3
    python examples/stable_baselines.py sac --task dribble --seed 1

Prints a JSON line at each evaluation, until the task's frozen figure reaches its target. Steps are
5 ms physics steps, and CPU time leaves evaluation out. `spiking` measures Ballhound's own brain.
The others get its senses, its teaching signal and its designed gait.
"""

import argparse
import json
import time

import gymnasium
import numpy as np

import ballhound
from ballhound.evaluation.trials import frozen_life, frozen_trials, summarise
from ballhound.life.loop import Life
from ballhound.sweep.suite import SUITE
from ballhound_core import eye
from ballhound_core import observation as at
from ballhound_core.task_pe import new_task_pe, update
from brain.robot.teacher import combine
from sim.envs.controls import HOLD_STEPS

# The best of a random search on `ball`: benchmarks/rl_tuning.py.
TUNED = {
    "ppo": {
        **{"gamma": 0.9, "learning_rate": 3e-4, "gae_lambda": 0.7},
        **{"n_steps": 128, "batch_size": 128, "n_epochs": 20},
    },
    "sac": {
        **{"gamma": 0.95, "learning_rate": 1e-3, "tau": 0.05, "ent_coef": 0.02},
        **{"batch_size": 128, "learning_starts": 300, "gradient_steps": 2},
        "policy_kwargs": {"net_arch": [64, 64]},
    },
}
FOR_DRIBBLE = {
    "ppo": {"gamma": 0.97, "gae_lambda": 0.9, "n_steps": 512, "learning_rate": 1e-3},
    "sac": {"gamma": 0.97, "gradient_steps": 1, "policy_kwargs": {"net_arch": [128, 128]}},
}
TASKS = ["ball", "chase", "blink", "rough", "injury", "dribble"]
TASKS += ["sight", "obstacles", "two-balls", "clutter", "dribble-sight"]
PIXELS, KEYPOINTS = int(np.prod(eye.SHAPE)), 8


def task_config(task):
    return ballhound.load_config(SUITE[task].preset).changed(SUITE[task].changes)


def headline(task):
    return Life(task_config(task)).headline.name


def features(obs):
    """What the spiking network is given too. The joint angles would only distract."""
    motion, more = [obs[at.SPEED], obs[at.TURN_RATE] / 2], obs[at.SIZE :]
    if len(more) == PIXELS:
        image = more.reshape(eye.SHAPE).copy()
        image[..., eye.DEPTH] = np.log(image[..., eye.DEPTH]) / 4 + 0.5
        return np.float32(np.r_[4 * (image.ravel() - 0.5), motion])
    seen = [obs[at.BALL_COS], obs[at.BALL_SIN], np.log(max(obs[at.BALL_DISTANCE], 0.1))]
    if len(more):  # the goal's distance and heading
        seen += [np.cos(np.pi * more[1]), np.sin(np.pi * more[1]), np.log(max(more[0], 0.1))]
    return np.float32([*seen, *motion])


class Taught(gymnasium.Wrapper):
    """The brain's own teaching signal, which is denser than the environment's reward."""

    def __init__(self, env, config):
        super().__init__(env)
        self.settings = config.merged({"brain.task_pe.departure_steps": 2}).brain  # of 0.1 s

    def reset(self, **options):
        self.pe = new_task_pe(self.settings.task_pe)
        return self.env.reset(**options)

    def step(self, action):
        obs, reward, *ended, info = self.env.step(action)
        update(self.settings.task_pe, self.pe, info.get("ball_distance", 0.0))
        error = info.get("task_error", self.pe.value)
        return obs, combine(self.settings.signal, reward / HOLD_STEPS, error), *ended, info


def keypoint_encoder():
    """The usual one for such images: convolutions, and a spatial softmax that finds keypoints."""
    import torch
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from torch import nn

    class Keypoints(BaseFeaturesExtractor):
        def __init__(self, space):
            super().__init__(space, 3 * KEYPOINTS + 2)
            self.maps = nn.Sequential(nn.Linear(4, 8), nn.ReLU(), nn.Linear(8, KEYPOINTS))  # 1 × 1
            axes = (torch.linspace(-1, 1, size) for size in eye.SHAPE[:2])
            self.places = torch.cartesian_prod(*axes)

        def forward(self, batch):
            maps = self.maps(batch[:, :PIXELS].reshape(len(batch), -1, 4)).transpose(1, 2)
            places = (8 * maps).softmax(dim=2) @ self.places
            return torch.cat([places.flatten(1), maps.amax(dim=2), batch[:, PIXELS:]], dim=1)

    return Keypoints


def ordinary_learner(name, seed, options, task="ball"):
    import stable_baselines3
    import torch

    torch.set_num_threads(1)
    options, config = dict(options), task_config(task)
    env = gymnasium.make("Ballhound/Go2BallCommand-v0", config=config)
    if options.pop(
        "task_pe", config.world.task != "dribble" and task != "clutter"
    ):  # there the reward is that signal
        env = Taught(env, config)
    else:
        env = gymnasium.wrappers.TransformReward(env, lambda reward: reward / HOLD_STEPS)
    space = gymnasium.spaces.Box(-10, 10, features(env.reset()[0]).shape, np.float32)
    env = gymnasium.wrappers.TransformObservation(env, features, space)
    if config.world.has("retina"):
        encoder = {"features_extractor_class": keypoint_encoder()}
        options["policy_kwargs"] = options.get("policy_kwargs", {}) | encoder
        options |= {"buffer_size": 20_000, "batch_size": 32} if name == "sac" else {}
    model = getattr(stable_baselines3, name.upper())("MlpPolicy", env, seed=seed, **options)

    def learn(steps):
        model.learn(max(steps // HOLD_STEPS - model.num_timesteps, 0), reset_num_timesteps=False)
        return model.num_timesteps * HOLD_STEPS

    def policy(obs):
        return model.predict(features(obs), deterministic=True)[0]

    return learn, lambda trials: ballhound.evaluate_policy(policy, config, trials=trials)


def spiking_learner(seed, task="ball"):
    life = Life(task_config(task).changed({"seed": seed}))
    life.advance(0)

    def learn(steps):
        life.advance(steps - life.tally.steps)
        return steps

    def score(trials):
        frozen = frozen_life(life.config, life.export())
        return summarise(frozen.config, frozen_trials(frozen, trials, 0))

    return learn, score


def race(learn, score, *, every, limit, task="ball", trials=20):
    steps, cpu, figure = 0, 0.0, 0.0
    while figure < SUITE[task].target and steps < limit:
        start = time.process_time()
        steps = learn(min(steps + max(every, steps // 5 // every * every), limit))
        cpu += time.process_time() - start
        frozen = score(trials)
        figure, near = frozen[headline(task)], frozen["near_fraction"]
        yield {"steps": steps, "cpu_seconds": round(cpu, 2), "frozen_near": near, "figure": figure}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("learner", choices=[*TUNED, "spiking"])
    parser.add_argument("--task", choices=TASKS, default="ball")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=int, default=5000, help="least steps between evaluations")
    parser.add_argument("--limit", type=int, default=600_000, help="steps at which to give up")
    parser.add_argument("--trials", type=int, default=20)
    args = parser.parse_args()
    if args.learner == "spiking":
        learner = spiking_learner(args.seed, args.task)
    else:
        own = FOR_DRIBBLE[args.learner] if args.task.startswith("dribble") else {}
        learner = ordinary_learner(args.learner, args.seed, TUNED[args.learner] | own, args.task)
    lengths = {"every": args.every, "limit": args.limit, "trials": args.trials}
    for line in race(*learner, task=args.task, **lengths):
        print(json.dumps(line), flush=True)

"""Vector environments that step their robots on threads, outside the GIL."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ballhound_core.checks import copy_checked
from ballhound_core.errors import InputError
from sim.controls import FLAGS, NUMBERS, Fleet, act_many
from sim.env import Go2BallCommandEnv, Go2BallEnv, HasTask

MAX_ROBOTS = 4096


class Go2BallVectorEnv(VectorEnv):
    """Gives what `SyncVectorEnv` gives: an episode that ends is reset on the next step."""

    single = Go2BallEnv

    def __init__(
        self,
        num_envs: int = 1,
        config: HasTask | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
    ) -> None:
        if not 1 <= num_envs <= MAX_ROBOTS:
            raise InputError(f"num_envs must be from 1 to the limit of {MAX_ROBOTS}")
        if render_mode not in (None, "rgb_array"):
            raise InputError("a vector environment renders only to 'rgb_array'")
        self.envs = [self.single(config, render_mode) for _ in range(num_envs)]
        first = self.envs[0]
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = first.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(first.observation_space, num_envs)
        self.action_space = batch_space(first.action_space, num_envs)
        self._fleet = Fleet(
            first=first.controls,
            addresses=np.array([env.controls._address for env in self.envs], np.int64),
            actions=np.zeros((num_envs, len(first.controls.action))),
            obs=np.zeros((num_envs, len(first.simulation.task.obs))),
            reports=np.zeros((len(NUMBERS) + len(FLAGS), num_envs)),
        )
        threads = min(threads or os.cpu_count() or 1, num_envs)
        self._shares = list(pairwise(num_envs * i // threads for i in range(threads + 1)))
        self._pool = ThreadPoolExecutor(threads)
        self._info_keys: list[str] = []

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[np.ndarray, dict[str, Any]]:
        robots = range(self.num_envs)
        if not isinstance(seed, Sequence):
            seed = [None if seed is None else seed + i for i in robots]
        if len(seed) != self.num_envs:
            raise InputError(f"expected {self.num_envs} seeds, not {len(seed)}")
        infos: dict[str, Any] = {}
        for i in np.flatnonzero((options or {}).get("reset_mask", [True] * self.num_envs)).tolist():
            self._fleet.obs[i], info = self.envs[i].reset(seed=seed[i], options=options)
            infos = self._add_info(infos, info, i)
            self._info_keys = list(info)
        return self._fleet.obs.copy(), infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if not self._info_keys:
            raise InputError("call reset() before step()")
        fleet = self._fleet
        copy_checked("actions", actions, fleet.actions)
        if not np.isfinite(fleet.actions).all():
            raise InputError("the actions must be finite")
        others = [self._pool.submit(act_many, fleet, *share) for share in self._shares[1:]]
        act_many(fleet, *self._shares[0])
        for other in others:
            other.result()
        numbers, flags = fleet.reports[: len(NUMBERS)].copy(), fleet.reports[len(NUMBERS) :] != 0
        told = dict(zip(NUMBERS + FLAGS, [*numbers, *flags], strict=True))
        masks = np.ones((len(self._info_keys), self.num_envs), bool)
        infos = {}
        for key, mask in zip(self._info_keys, masks, strict=True):
            infos[key], infos[f"_{key}"] = told[key], mask
        rewards = told["reward_closeness"] + told["reward_effort"] + told["reward_fall"]
        return fleet.obs.copy(), rewards, told["terminated"], told["truncated"], infos

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)

    def close_extras(self, **_: Any) -> None:
        self._pool.shutdown()
        for env in self.envs:
            env.close()


class Go2BallCommandVectorEnv(Go2BallVectorEnv):
    single = Go2BallCommandEnv

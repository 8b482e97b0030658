"""Vector environments that step their robots on threads, outside the GIL."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
from gymnasium.vector import SyncVectorEnv

from ballhound_core.errors import InputError
from ballhound_core.schedule import IDLE, Schedule, run
from ballhound_core.support.checks import copy_checked
from ballhound_core.support.threads import usable_cores
from sim.envs.env import Go2BallCommandEnv, Go2BallEnv, HasTask

MAX_ROBOTS = 4096  # each has a model and a state of its own in memory


class Go2BallVectorEnv(SyncVectorEnv):
    """An episode that ends is reset on the next step."""

    envs: list[Go2BallEnv]  # type: ignore[assignment]
    single = Go2BallEnv

    def __init__(
        self,
        num_envs: int = 1,
        config: HasTask | None = None,
        render_mode: str | None = None,
        threads: int | None = None,
        max_episode_steps: int | None = None,
    ) -> None:
        """`max_episode_steps` counts actions, as Gymnasium's `TimeLimit` does."""
        if max_episode_steps is not None and max_episode_steps < 1 and max_episode_steps != -1:
            raise InputError(f"max_episode_steps must be positive, not {max_episode_steps}")
        if threads is not None and threads < 1:
            raise InputError(f"threads must be positive, not {threads}")
        if not 1 <= num_envs <= MAX_ROBOTS:
            raise InputError(f"num_envs must be from 1 to the limit of {MAX_ROBOTS}")
        if render_mode not in (None, "rgb_array"):
            raise InputError("a vector environment renders only to 'rgb_array'")
        super().__init__([partial(self.single, config, render_mode)] * num_envs)
        self._limit = max(max_episode_steps or 0, 0)
        self._threads = min(threads or usable_cores(), num_envs)
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process: a fork takes no threads
        self._started = False
        self._connect()

    def _connect(self) -> None:
        controls = [env.controls for env in self.envs]
        self._actions = np.zeros((self.num_envs, len(controls[0].action)))
        self._results = np.zeros((self.num_envs, len(controls[0].result.target)))
        for env, action, result in zip(self.envs, self._actions, self._results, strict=True):
            env.use(action, result)
            env.controls.limit = self._limit
        # Neighbours share cache lines, so they share a thread.
        self._robots = np.array_split(range(self.num_envs), self._threads)
        self._shares = [Schedule.empty() for _ in self._robots]
        for robots, share in zip(self._robots, self._shares, strict=True):
            share.fill("step", [controls[i] for i in robots])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pools": {}, "_shares": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._connect()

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
        mask = np.asarray((options or {}).get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != bool or not mask.any():
            raise InputError(f"reset_mask must be {self.num_envs} booleans, at least one true")
        if not (self._started or mask.all()):
            raise InputError("the first reset must be of every environment: drop reset_mask")
        infos: dict[str, Any] = {}
        for i in np.flatnonzero(mask).tolist():
            infos = self._add_info(infos, self.envs[i].reset(seed=seed[i], options=options)[1], i)
        self._started = True
        return self.envs[0].layout.unpack_many(self._results)[0], infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if not self._started:
            raise InputError("call reset() before step()")
        copy_checked("actions", actions, self._actions)
        if not np.isfinite(self._actions).all():
            raise InputError("the actions must be finite")
        try:
            self._act()
        except Exception as error:
            for robots, share in zip(self._robots, self._shares, strict=True):
                if share.running != IDLE:
                    self.envs[robots[share.running]].simulation.fail(error)
            raise
        obs, rewards, terminated, truncated, infos = self.envs[0].layout.unpack_many(self._results)
        if self._limit:
            truncated |= [env.controls.elapsed == self._limit for env in self.envs]
        return obs, rewards, terminated, truncated, infos

    def _act(self) -> None:
        if (process := os.getpid()) not in self._pools:
            self._pools = {process: ThreadPoolExecutor(len(self._shares))}
        pool, (own, *shares) = self._pools[process], self._shares
        others = [pool.submit(run, share) for share in shares]
        try:
            run(own)
        finally:
            errors = [other.exception() for other in others]  # so no thread outlives an error
        for error in filter(None, errors):
            raise error

    def close_extras(self, **_: Any) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()
        super().close_extras()


class Go2BallCommandVectorEnv(Go2BallVectorEnv):
    single = Go2BallCommandEnv

"""Vector environments that step their robots on threads, outside the GIL."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ballhound_core.errors import InputError
from ballhound_core.schedule import IDLE, Schedule, run
from ballhound_core.support.checks import copy_checked
from ballhound_core.support.threads import usable_cores
from sim.envs.env import Go2BallCommandEnv, Go2BallEnv, HasTask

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
        self.envs = [self.single(config, render_mode) for _ in range(num_envs)]
        first = self.envs[0]
        self.num_envs, self.render_mode = num_envs, render_mode
        self.metadata = first.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self.single_observation_space = first.observation_space
        self.single_action_space = first.action_space
        self.observation_space = batch_space(first.observation_space, num_envs)
        self.action_space = batch_space(first.action_space, num_envs)
        self._limit = max(max_episode_steps or 0, 0)
        self._threads = min(threads or usable_cores(), num_envs)
        self._pools: dict[int, ThreadPoolExecutor] = {}  # by process: a fork takes no threads
        self._started = False
        self._connect()

    def _connect(self) -> None:
        controls = [env.controls for env in self.envs]
        self._actions = np.zeros((self.num_envs, len(controls[0].action)))
        self._answers = np.zeros((self.num_envs, len(controls[0].answer.target)))
        for env, action, answer in zip(self.envs, self._actions, self._answers, strict=True):
            env.use(action, answer)
            env.controls.limit = self._limit
        self._shares = [Schedule.empty() for _ in range(self._threads)]
        for first, share in enumerate(self._shares):
            share.fill("step", controls[first :: self._threads])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pools": {}, "_shares": []}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._connect()

    @property
    def np_random_seed(self) -> tuple[int, ...]:  # type: ignore[override]
        return self.get_attr("np_random_seed")

    @property  # type: ignore[misc]
    def np_random(self) -> tuple[np.random.Generator, ...]:  # type: ignore[override]
        return self.get_attr("np_random")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each environment's attribute, or its result if it is a method."""
        found = (getattr(env, name) for env in self.envs)
        return tuple(value(*args, **kwargs) if callable(value) else value for value in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """One value for all the environments, or a list or tuple with one for each."""
        values = values if isinstance(values, list | tuple) else [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"expected {self.num_envs} values, not {len(values)}")
        for env, value in zip(self.envs, values, strict=True):
            setattr(env, name, value)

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
        return self.envs[0].layout.unpack_many(self._answers)[0], infos

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if not self._started:
            raise InputError("call reset() before step()")
        copy_checked("actions", actions, self._actions)
        if not np.isfinite(self._actions).all():
            raise InputError("the actions must be finite")
        try:
            self._act()
        except Exception as error:
            for first, share in enumerate(self._shares):
                if share.running != IDLE:
                    self.envs[first + share.running * self._threads].simulation.fail(error)
            raise
        obs, rewards, terminated, truncated, infos = self.envs[0].layout.unpack_many(self._answers)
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
            for other in others:
                other.exception()  # waits, so that no thread outlives an error
        for other in others:
            other.result()

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)

    def close_extras(self, **_: Any) -> None:
        if pool := self._pools.pop(os.getpid(), None):
            pool.shutdown()
        for env in self.envs:
            env.close()


class Go2BallCommandVectorEnv(Go2BallVectorEnv):
    single = Go2BallCommandEnv

"""An agent in an environment, with what training needs of a life."""

import json
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np

from ballhound.config import Config
from ballhound.life.episodes import episode_columns
from ballhound.life.logger import logged_signals
from ballhound.life.metrics import FRAME_STEPS, Tally
from ballhound_core.errors import BallhoundError, InputError
from ballhound_core.records import State, nest, section
from brain import Agent


def make_env(name: str) -> gymnasium.Env:
    try:
        return gymnasium.make(name)
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(f"gym: {name}: {error}") from None


class GymLife:
    """An environment has no state to save, so a checkpoint holds how to play its episode again."""

    def __init__(self, config: Config) -> None:
        self.config, self.env, self.tally = config, make_env(config.gym), Tally(earned=0.0)
        spaces = self.env.observation_space, self.env.action_space
        self.agent = Agent(*spaces, config.seed, config.brain)
        self.mind = self.agent.mind
        self._columns = {name: place for name, place, _ in logged_signals(self.mind.signals, set())}
        self._rows: list[list[float]] = []
        self._episodes: list[list[float]] = []
        self._start_episode("")

    def _start_episode(self, generator: str) -> None:
        """From the state of the environment's generator, or for the first from the seed."""
        if generator:
            self.env.unwrapped.np_random.bit_generator.state = json.loads(generator)
        self._obs, _ = self.env.reset(seed=None if generator else self.config.seed)
        self._generator, self._reward, self._return = generator, 0.0, 0.0
        self._actions: list[Any] = []

    def _act(self, action: Any) -> tuple[bool, bool]:
        self._obs, reward, terminated, truncated, _ = self.env.step(action)
        self._actions.append(action)
        self._reward = float(reward)
        self._return += self._reward
        return terminated, truncated

    def advance(self, steps: int) -> None:
        tally, every = self.tally, FRAME_STEPS * self.config.run.log_every
        for _ in range(steps):
            terminated, truncated = self._act(self.agent.process(self._obs, self._reward))
            tally.steps += 1
            if terminated or truncated:
                self.agent.new_episode(self._reward, terminated)
                counts = tally.episodes, tally.steps, len(self._actions), terminated
                self._episodes.append([*counts, self._return])
                tally.episodes, tally.earned = tally.episodes + 1, tally.earned + self._return
                state = self.env.unwrapped.np_random.bit_generator.state
                self._start_episode(json.dumps(state))
            if tally.steps % every == 0:
                signals = self.mind.signals.array[[*self._columns.values()]]
                self._rows.append([tally.steps, tally.episodes, tally.earned, *signals])

    def take_frames(self) -> dict[str, np.ndarray]:
        kinds = {"step": np.int64, "episode": np.int64, "earned": np.float64}
        names = [*kinds, *self._columns]
        table, self._rows = np.reshape(self._rows, (-1, len(names))), []
        return {
            name: table[:, i].astype(kinds.get(name, np.float32)) for i, name in enumerate(names)
        }

    def take_episodes(self) -> dict[str, np.ndarray]:
        rows, self._episodes = self._episodes, []
        return episode_columns(rows)

    def export(self) -> State:
        episode = {"generator": self._generator, "actions": self._actions, "obs": self._obs}
        return (
            nest("world", {name: np.array(value) for name, value in episode.items()})
            | nest("brain", self.mind.export())
            | nest("tally", self.tally.export())
        )

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self._start_episode(str(state["world.generator"]))
        for action in state["world.actions"]:
            self._act(action)
        if not np.array_equal(self._obs, state["world.obs"]):
            raise BallhoundError(
                f"{self.config.gym} does not repeat an episode from its seed and actions, so this "
                "life cannot be resumed. Start a new one from its brain, by --brain."
            )
        self.mind.restore(section("brain", state))
        self.tally.restore(section("tally", state))

    def adopt_brain(self, state: Mapping[str, np.ndarray]) -> None:
        self.mind.adopt(section("brain", state))

"""An agent in an environment, with what training needs of a life."""

import json
import struct
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from ballhound.config import Config
from ballhound.gym.environment import Environment
from ballhound.life.episodes import episode_columns
from ballhound.life.logger import logged_signals
from ballhound.life.metrics import FRAME_STEPS, Tally
from ballhound_core.errors import BallhoundError, blaming
from ballhound_core.records import State, nest, section
from brain import Agent
from brain.agent.spaces import as_reward

# An early checkpoint holds only its own episode. A life that goes on from one starts there.
EPISODE = ("generator", "actions")


class GymLife:
    """No environment's state can be saved. So a checkpoint holds every command of the life, to
    play them again, and a checksum of all that the environment answered."""

    def __init__(self, config: Config) -> None:
        self.config, self.world, self.tally = config, Environment(config), Tally(earned=0.0)
        self.env, self._name = self.world.env, f"gym: {config.gym_id}"
        spaces = self.env.observation_space, self.world.action_space
        self.agent = Agent(*spaces, config.seed, config.brain)
        self.assembly = self.agent.assembly
        self._columns = {
            name: place for name, place, _ in logged_signals(self.assembly.signals, set())
        }
        self._rows: list[list[float]] = []
        self._episodes: list[list[float]] = []
        self._commands, self._checksum = bytearray(), 0
        self._origin: State = {}
        self._seen = np.zeros(self.agent.channels.size)
        with self.world.running():
            self.reset(config.seed)

    def reset(self, seed: int | None = None) -> None:
        with blaming(self._name):
            self.obs, _ = self.env.reset(seed=seed)
            self._hear(0.0, False, False)
        self.episode_steps, self.episode_return = 0, 0.0

    def step(self, action: Any) -> tuple[bool, bool]:
        with blaming(self._name):
            self.obs, reward, terminated, truncated, _ = self.env.step(action)
            self._hear(as_reward(reward), *(ends := (bool(terminated), bool(truncated))))
        self.episode_steps += 1
        self.episode_return += self.reward
        return ends

    def _hear(self, reward: float, *ends: bool) -> None:
        self.reward = reward
        self.agent.channels.write(self.obs, self._seen)
        answer = self._seen.tobytes() + struct.pack("<d??", reward, *ends)
        self._checksum = zlib.crc32(answer, self._checksum)

    def advance(self, steps: int) -> None:
        tally, every = self.tally, FRAME_STEPS * self.config.run.log_every
        with self.world.running():
            for _ in range(steps):
                action = self.agent.process(self.obs, self.reward)
                self._commands += self.agent.commands.tobytes()
                terminated, truncated = self.step(action)
                tally.steps += 1
                if terminated or truncated:
                    self.agent.new_episode(self.reward, terminated)
                    counts = tally.episodes, tally.steps, self.episode_steps, terminated
                    self._episodes.append([*counts, self.episode_return])
                    tally.episodes += 1
                    tally.earned += self.episode_return
                    self.reset()
                if tally.steps % every == 0:
                    signals = self.assembly.signals.array[[*self._columns.values()]]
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
        commands = np.frombuffer(zlib.compress(self._commands, 1), np.uint8)
        played = {"commands": commands, "checksum": np.array(self._checksum)}
        return (
            nest("world", self._origin | played)
            | nest("brain", self.assembly.export())
            | nest("tally", self.tally.export())
        )

    def replay(self, state: Mapping[str, np.ndarray]) -> bool:
        """Bring a new environment to where a checkpoint left it. False if it answers otherwise."""
        world, actions = section("world", state), self.agent.actions
        self._origin = {name: world[name] for name in EPISODE if name in world}
        with self.world.running():
            last_heard = self._replay_episode(**self._origin) if self._origin else None
            if "commands" not in world:
                paid_alike = last_heard in (None, state["brain.signals.reward"].item())
                return paid_alike and np.array_equal(self.obs, world["obs"])
            self._commands = bytearray(zlib.decompress(world["commands"].tobytes()))
            for commands in np.frombuffer(bytes(self._commands)).reshape(-1, actions.size):
                if any(self.step(actions.read(commands))):
                    self.reset()
        return self._checksum == world["checksum"].item()

    def _replay_episode(self, generator: np.ndarray, actions: np.ndarray) -> float | None:
        """Returns the last reward that the agent heard in it."""
        if state := str(generator):
            self.env.unwrapped.np_random.bit_generator.state = json.loads(state)
        self.reset(None if state else self.config.seed)
        heard = None
        for action in actions:
            heard = self.reward
            self.step(action)
        return heard

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        if not self.replay(state):
            raise BallhoundError(
                f"{self.config.gym_id} does not repeat this life from its seed and actions, so it "
                "cannot be resumed. Start a new one from its brain, by --brain."
            )
        self.assembly.restore(section("brain", state))
        self.tally.restore(section("tally", state))

    def adopt_brain(self, state: Mapping[str, np.ndarray]) -> None:
        self.assembly.adopt(section("brain", state))

"""The agent as a Python class."""

from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box, Discrete, Space
from numpy.typing import ArrayLike

from ballhound_core.checks import copy_checked
from ballhound_core.errors import InputError
from ballhound_core.parts import chosen, in_order
from brain.agent.parts import Decision, Ranges, Rewarder
from brain.agent.settings import AGENT
from brain.agent.spaces import check_spaces, count_commands, describe, from_description
from brain.anatomy import Anatomy, Command
from brain.base import Brain
from brain.belief import Belief
from brain.brain_file import BrainFile
from brain.critic import Critic
from brain.events import Events
from brain.mind import Mind
from brain.motor import Readout
from brain.plan import learning_parts
from brain.settings import BrainSettings, InputSettings
from brain.told import Teller

NO_SIGNALS: dict[str, Any] = {}


class Agent(Brain):
    """The robot's network, critic, world model and sleep, on any observations and actions."""

    _rebuilt = (*Brain._rebuilt, "_obs", "_readout", "_commands")

    def __init__(
        self,
        observation_space: Space,
        action_space: Space,
        seed: int = 0,
        settings: BrainSettings = AGENT,
    ) -> None:
        if not isinstance(settings, BrainSettings):
            raise InputError(f"expected `config.brain`, not a {type(settings).__name__}")
        check_spaces(observation_space, action_space)
        assert isinstance(observation_space, Box)
        self.observation_space, self.action_space = observation_space, action_space
        self.settings, size = settings, observation_space.low.size
        self.mind = _agent_mind(settings, size, action_space, seed)
        self._teller = Teller(self.mind, size, {"obs": range(size)}, settings.snn.window_steps)
        self._obs = self._teller.obs.reshape(observation_space.shape)
        self._readout: Any = self.mind.part(Readout)
        if isinstance(action_space, Box):
            self._commands = self.mind.commands.reshape(action_space.shape)
            self._reach = action_space.high / 2.0 - action_space.low.astype(float) / 2
            self._middle = action_space.low + self._reach

    def process(self, obs: ArrayLike, reward: float = 0.0) -> Any:
        """The action for this observation. `reward` is what the last action brought."""
        copy_checked("observation", obs, self._obs)
        self._teller.tell(reward, NO_SIGNALS)
        space: Any = self.action_space
        if type(self._readout) is Decision:
            return int(space.start) + self._readout.choice
        action = (self._middle + self._reach * self._commands).astype(space.dtype)
        return np.minimum(np.maximum(action, space.low), space.high)

    def _birth(self) -> dict[str, Any]:
        spaces = [describe(self.observation_space), describe(self.action_space)]
        return super()._birth() | {"spaces": spaces}

    @classmethod
    def _reborn(cls, saved: BrainFile) -> Self:
        observations, actions = map(from_description, saved.birth["spaces"])
        agent = object.__new__(cls)
        Agent.__init__(agent, observations, actions, saved.birth["seed"], saved.settings)
        return agent


def _agent_mind(settings: BrainSettings, channels: int, actions: Space, seed: int) -> Mind:
    _check_settings(settings)
    inputs = {"obs": settings.inputs["obs"].model_copy(update={"size": channels})}
    commands = [
        Command(f"command_{i}", (f"more_{i}", f"less_{i}"), settings.motor.exploration)
        for i in range(count_commands(actions))
    ]
    parts = in_order(
        {
            "belief": Belief,
            "teacher": Rewarder,
            "ranges": Ranges,
            "events": Events if settings.world_model.has_head else None,
        },
        learning_parts(settings, {})
        | {"readout": Decision if isinstance(actions, Discrete) else Readout},
        {name: chosen(choice) for name, choice in settings.parts.items()},
    )
    mind = Mind(settings, Anatomy(settings.snn, inputs, commands), parts, seed)
    mind.part(Critic).stepped = True
    if settings.world_model.has_head:
        mind.part(Events).stepped = True
    return mind


def _check_settings(settings: BrainSettings) -> None:
    """Its inputs' ranges are fitted to the observations, and one tick is one step of theirs."""
    plain = all(coded == InputSettings(neurons=coded.neurons) for coded in settings.inputs.values())
    in_step = settings.world_model.tick_steps == settings.snn.window_steps
    if [*settings.inputs] != ["obs"] or not (plain and in_step):
        raise InputError(
            "an Agent's one input is `obs`, with only `neurons` to set, and its "
            "world_model.tick_steps are its snn.window_steps: start from "
            'ballhound.load_config("gym:ID").brain'
        )

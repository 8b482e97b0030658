"""The agent as a Python class."""

from typing import Any, Self

import numpy as np
from gymnasium.spaces import Space

from ballhound_core.errors import InputError
from ballhound_core.parts import chosen, in_order
from brain.agent.parts import Decision, Ranges, Rewarder
from brain.agent.settings import AGENT
from brain.agent.spaces import Actions, Channels, as_reward, describe, from_description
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

    _rebuilt = (*Brain._rebuilt, "channels", "actions")

    def __init__(
        self,
        observation_space: Space,
        action_space: Space,
        seed: int = 0,
        settings: BrainSettings = AGENT,
    ) -> None:
        if not isinstance(settings, BrainSettings):
            raise InputError(f"expected `config.brain`, not a {type(settings).__name__}")
        self.observation_space, self.action_space = observation_space, action_space
        self.channels, self.actions = Channels(observation_space), Actions(action_space)
        self.settings, size = settings, self.channels.size
        self.mind = _agent_mind(settings, size, self.actions, seed)
        self._teller = Teller(self.mind, size, {"obs": range(size)}, settings.snn.window_steps)

    def process(self, obs: Any, reward: float = 0.0) -> Any:
        """The action for this observation. `reward` is what the last action brought."""
        self.channels.write(obs, self._teller.obs)
        self._teller.tell(as_reward(reward), NO_SIGNALS)
        return self.actions.read(self.mind.commands)

    def new_episode(self, final_reward: float = 0.0, terminated: bool = False) -> None:
        super().new_episode(as_reward(final_reward), terminated)

    def _birth(self) -> dict[str, Any]:
        spaces = [describe(self.observation_space), describe(self.action_space)]
        return super()._birth() | {"spaces": spaces}

    @classmethod
    def _reborn(cls, saved: BrainFile) -> Self:
        observations, actions = map(from_description, saved.birth["spaces"])
        agent = object.__new__(cls)
        Agent.__init__(agent, observations, actions, saved.birth["seed"], saved.settings)
        return agent


def _agent_mind(settings: BrainSettings, channels: int, actions: Actions, seed: int) -> Mind:
    _check_settings(settings)
    inputs = {"obs": settings.inputs["obs"].model_copy(update={"size": channels})}
    commands = [
        Command(f"command_{i}", (f"more_{i}", f"less_{i}"), settings.motor.exploration)
        for i in range(actions.size)
    ]
    parts = in_order(
        {
            "belief": Belief,
            "teacher": Rewarder,
            "ranges": Ranges,
            "events": Events if settings.world_model.has_head else None,
        },
        learning_parts(settings, {}) | {"readout": Decision if actions.groups else Readout},
        {name: chosen(choice) for name, choice in settings.parts.items()},
    )
    mind = Mind(settings, Anatomy(settings.snn, inputs, commands), parts, seed)
    mind.part(Critic).stepped = True
    if settings.world_model.has_head:
        mind.part(Events).stepped = True
    if actions.groups:
        mind.part(Decision).groups = np.array(actions.groups, np.int64)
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

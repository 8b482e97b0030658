"""The agent as a Python class."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from gymnasium.spaces import Space

from ballhound_core.errors import InputError
from ballhound_core.observation import N_JOINTS
from ballhound_core.parts import Part
from brain.agent.spaces import Actions, Channels, as_reward, describe, from_description
from brain.anatomy import Anatomy, Command
from brain.assembly import BrainAssembly
from brain.defaults import AGENT_DIFFERENCES
from brain.interface.base import Brain
from brain.interface.brain_file import BrainFile
from brain.interface.inputs import Inputs
from brain.plan import agent_brain
from brain.robot.joints import CHANNELS, Feeling, Joints
from brain.settings import BrainSettings, InputSettings

NO_SIGNALS: dict[str, Any] = {}
AGENT = BrainSettings.model_validate(AGENT_DIFFERENCES)


class Agent(Brain):
    """The robot's network, critic, world model and sleep, on any observations and actions."""

    _rebuilt = (*Brain._rebuilt, "channels", "actions", "commands")

    def __init__(
        self,
        observation_space: Space,
        action_space: Space,
        seed: int = 0,
        settings: BrainSettings = AGENT,
        probes: Mapping[str, type[Part]] = {},
    ) -> None:
        if not isinstance(settings, BrainSettings):
            raise InputError(f"expected `config.brain`, not a {type(settings).__name__}")
        self.observation_space, self.action_space = observation_space, action_space
        self.channels, self.actions = Channels(observation_space), Actions(action_space)
        self.settings, size = settings, self.channels.size
        anatomy = _anatomy(settings, size, self.actions.size, self.actions.groups)
        self.assembly = agent_brain(settings, anatomy, seed, probes)
        self._inputs = Inputs(self.assembly, size, {"obs": range(size)}, settings.snn.window_steps)
        self.commands = self.assembly.signals.view("commands")

    def process(self, obs: Any, reward: float = 0.0) -> Any:
        """The action for this observation. `reward` is what the last action brought."""
        self.channels.write(obs, self._inputs.obs)
        self._inputs.tell(as_reward(reward), NO_SIGNALS)
        return self.actions.read(self.commands)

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


def walking_brain(
    settings: BrainSettings, seed: int, probes: Mapping[str, type[Part]] = {}
) -> BrainAssembly:
    """An agent in the robot's body, for the task `walk`."""
    anatomy = _anatomy(settings, CHANNELS, N_JOINTS)
    return agent_brain(settings, anatomy, seed, probes, {"feeling": Feeling}, {"joints": Joints})


def _anatomy(
    settings: BrainSettings, channels: int, actions: int, choices: Sequence[tuple[int, int]] = ()
) -> Anatomy:
    _check_settings(settings)
    inputs = {"obs": settings.inputs["obs"].model_copy(update={"size": channels})}
    commands = [
        Command(f"command_{i}", (f"more_{i}", f"less_{i}"), settings.motor.exploration)
        for i in range(actions)
    ]
    return Anatomy(settings, inputs, commands, choices=choices, stepped=True)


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

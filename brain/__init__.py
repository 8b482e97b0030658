"""The brain: task prediction error, a spiking network, R-STDP and a world model."""

from typing import TYPE_CHECKING

from ballhound_core.support.lazy import exports

if TYPE_CHECKING:
    from brain.agent.agent import Agent as Agent
    from brain.robot.cognitive_brain import CognitiveBrain as CognitiveBrain
    from brain.settings import BrainSettings as BrainSettings

__getattr__ = exports(
    __name__, Agent="agent.agent", CognitiveBrain="robot.cognitive_brain", BrainSettings="settings"
)

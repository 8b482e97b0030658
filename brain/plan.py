"""The parts of a brain, in the order in which they run on each step.

    senses ─► perceive ─┐                                  ┌─► act ─► joints
                        ├─► sleep ─► policy ─► commands ───┤
    model ──► dream ────┘                                  └─► model

`sleep` alone feeds the policy. By day it passes on what was perceived. On the step of a night it
first runs the policy on dreams. On their way, the three things that it feeds change their names:

    sensed ─► belief ─► channels                                senses, belief, sleep
    combined ─► teaching ─► received ─► td_error ─► modulator   teacher, sleep, broadcast, critic
    terminated ─► terminal                                      the world, sleep

A part with no `step` of its own runs when another asks: `network` asks the populations, neurons,
projections and rules, `broadcast` the critic and the rules, and `experience` and `sleep` the model.
"""

from collections.abc import Mapping

from ballhound_core.parts import Entries, Part, chosen, in_order
from brain.agent.parts import Ranges, Rewarder
from brain.anatomy import Anatomy
from brain.assembly import BrainAssembly
from brain.learning.broadcast import Broadcast
from brain.learning.critic import Critic
from brain.learning.exploration import Exploration
from brain.learning.sleep import Sleep
from brain.network.coding import Standardiser
from brain.network.growth import Growth
from brain.network.health import Health
from brain.network.lesions import interventions
from brain.network.meter import Meter
from brain.network.settings import INPUT
from brain.network.wiring import network_parts, wire
from brain.perception.belief import Belief
from brain.perception.experience import Experience
from brain.perception.model import DreamModel
from brain.perception.senses import Senses
from brain.pra.error_history import ErrorHistory
from brain.robot.anatomy import robot_anatomy
from brain.robot.estimator import Estimator
from brain.robot.gait_learning import GaitLearning
from brain.robot.legs import Legs
from brain.robot.sighting import Sighting, VisionBoost
from brain.robot.teacher import Teacher
from brain.rules.feedback import feedback_parts
from brain.settings import CODERS, CRITICS, MODELS, READOUTS, BrainSettings
from brain.vision.nearest import Nearest
from brain.vision.settings import ENCODERS


def robot_brain(
    settings: BrainSettings, seed: int, probes: Mapping[str, type[Part]] = {}
) -> BrainAssembly:
    vision = settings.vision
    perceive: Entries = {
        "estimator": Estimator,
        "encoder": chosen(vision.encoder, Part, ENCODERS) if vision.enabled else None,
        "nearest": Nearest if vision.enabled and vision.nearest else None,
        "senses": Senses,
        **_believing(settings),
        "sighting": Sighting,
        "teacher": Teacher,
    }
    awake: Entries = {"boost": VisionBoost, **probes}
    act: Entries = {"gait": GaitLearning, "legs": Legs}
    return _assembled(settings, robot_anatomy(settings), seed, perceive, awake, act)


def agent_brain(
    settings: BrainSettings,
    anatomy: Anatomy,
    seed: int,
    probes: Mapping[str, type[Part]] = {},
    feel: Mapping[str, type[Part]] = {},
    act: Mapping[str, type[Part]] = {},
) -> BrainAssembly:
    perceive: Entries = {
        **feel,
        "senses": Senses,
        "teacher": Rewarder,
        "ranges": Ranges,
        **_believing(settings),
    }
    return _assembled(settings, anatomy, seed, perceive, probes, act)


def _believing(settings: BrainSettings) -> Entries:
    modelled = settings.world_model.enabled
    return {
        "experience": Experience if modelled else None,
        "model": chosen(settings.sleep.model, DreamModel, MODELS) if modelled else None,
        "errors": ErrorHistory if settings.has_frames else None,
        "belief": Belief,
    }


def _assembled(
    settings: BrainSettings,
    anatomy: Anatomy,
    seed: int,
    perceive: Entries,
    awake: Entries,
    act: Entries,
) -> BrainAssembly:
    """`awake` are parts that touch the network, but not in its dreams."""
    network = settings.network
    grows = any(population.grows for population in network.populations.values())
    policy = in_order(
        {
            "coder": chosen(settings.coding.coder, Part, CODERS) if network.uses(INPUT) else None,
            "standardiser": Standardiser,
            "exploration": Exploration,
            "operation_meter": Meter,
        },
        network_parts(network),
        {
            "critic": chosen(settings.signal.critic, Critic, CRITICS),
            "broadcast": Broadcast,
            "growth": Growth if grows else None,
            "readout": chosen(settings.motor.readout, Part, READOUTS),
        },
        feedback_parts(network),
    )
    parts = in_order(
        perceive,
        {"sleep": Sleep},
        awake,
        interventions(settings),
        policy,
        {"health": Health},
        {name: chosen(choice) for name, choice in settings.parts.items()},
        act,
    )
    return BrainAssembly(settings, anatomy, parts, [*policy], seed, wire)

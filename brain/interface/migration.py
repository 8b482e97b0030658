"""A brain of formats 1 and 2, whose network had one shape, as today's settings and state."""

from collections.abc import Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from ballhound_core.errors import InputError
from brain.defaults import SPIKE_TIMING
from brain.network.settings import NetworkSettings
from brain.pra.settings import FrameSettings, PraSettings
from cpg import shape

State = dict[str, np.ndarray]

POPULATIONS, PROJECTIONS = "brain.network.populations", "brain.network.projections"
MOVED_SETTINGS = {
    "brain.snn.hidden": f"{POPULATIONS}.hidden.size",
    "brain.snn.dale": f"{POPULATIONS}.hidden.dale",
    "brain.snn.noise": f"{POPULATIONS}.hidden.noise",
    "brain.snn.growth.enabled": f"{POPULATIONS}.hidden.grows",
    "brain.snn.inhibitory": f"{POPULATIONS}.inhibitory.size",
    "brain.snn.rule": f"{PROJECTIONS}.hidden-motor.rule",
}
REMOVED = (  # they shaped only learning, or chose the ways of format 1
    "sim.reward.while_unseen",
    *("brain.cpg.real_limits", "brain.snn.growth.answer", "brain.vision.learning_rate"),
    *("brain.signal.scale_free", "brain.signal.activity_tau"),
    *(f"brain.world_model.{name}" for name in ("steers", "horizon_ticks", "static_channels")),
    *(
        f"brain.world_model.event_head.{name}"
        for name in ("enabled", "training", "first_night", "turnover", "price", "learning_rate")
    ),
    "brain.world_model.event_head.ignore_static",
    *(
        f"brain.world_model.pra.{name}"
        for name in PraSettings.model_fields.keys() - FrameSettings.model_fields.keys()
    ),
)
INHIBITION = -0.077 / 4  # mV for each Hz, of one interneuron's synapse

# The first of these that a name starts with is replaced.
MOVED_STATE = {
    "network.plastic.": "hidden_to_motor.synapses.",
    "thought.": "hooks.",
    "exploration.noise": "signals.noise",
    "signals.teaching": "signals.combined",
    "sleep.upheavals": "sleep.known_upheavals",
    "events.static": "memory.statistics.static",
    "events.seen": "experience.sure",
    "events.head.doubt": "experience.doubt.shares",
    "events.head.memory.": "memory.events.",
    **{
        f"events.head.factors.{name}": f"memory.statistics.{name}"
        for name in ("events", "mean", "variance", "least", "most")
    },
    **{
        f"events.head.{name}": f"memory.{name}"
        for name in ("rng", "firsts", "lasts", "consolidated", "upheavals")
    },
    "events.head.": "model.head.",
    "events.": "experience.",
    **{
        f"critic.{name}": f"broadcast.{name}"
        for name in ("total", "steps", "age", "known_upheavals", "rng", "past", "windows")
    },
    "critic.": "linear_critic.",  # today's starts from nothing, as does its errors' usual size
}


def moved(name: str, table: Mapping[str, str]) -> str:
    return next(
        (new + name[len(old) :] for old, new in table.items() if name.startswith(old)), name
    )


def moved_settings(given: Mapping[str, Any]) -> dict[str, Any]:
    """Dotted keys, with those that gave the one network its shape as changes to a description."""
    old, new = dict(given), dict[str, Any]()

    def take(name: str, default: Any) -> Any:
        try:
            return TypeAdapter(type(default)).validate_python(old.pop(f"brain.{name}", default))
        except ValidationError as error:
            raise InputError(f"brain.{name}: {error.errors()[0]['msg']}") from None

    if "brain.snn.growth.enabled" in old and take("snn.growth.enabled", True):
        new[f"{POPULATIONS}.hidden.grows"] = True
        take("snn.inhibitory", 0), take("snn.inhibition", 0.0)
    elif "brain.snn.growth.enabled" in given:
        new[f"{POPULATIONS}.hidden"] = {"grows": False, "bias": -7, "bias_spread": 2}
        new[f"{PROJECTIONS}.input-hidden"] = {"fan_in": 2, "weight": 0.225}
        if size := take("snn.inhibitory", 16):
            new[f"{POPULATIONS}.inhibitory"] = {"size": size, "bias": 10}
            new[f"{PROJECTIONS}.hidden-inhibitory"] = {"fan_in": 64, "weight": 4 / 64}
            new[f"{PROJECTIONS}.inhibitory-hidden"] = {"fan_in": 4, "weight": INHIBITION}
        else:
            take("snn.inhibition", 0.0)
    if "brain.snn.inhibition" in old:
        new[f"{PROJECTIONS}.inhibitory-hidden.weight"] = INHIBITION * take("snn.inhibition", 1.0)
    if "brain.snn.fan_out" in old:
        new["brain.snn.motor_pool"] = pool = take("snn.motor_pool", 6)
        reach = take("snn.fan_out", 24) // 4
        new[f"{PROJECTIONS}.hidden-motor.density"] = reach / max(pool, reach, 1)
    if (critic := str(old.get("brain.signal.critic")).lower()) in ("true", "false"):
        old["brain.signal.critic"] = "value" if critic == "true" else "none"
    within = {f"{key}.": f"{to}." for key, to in MOVED_SETTINGS.items()}
    return {moved(f"{key}.", within)[:-1]: value for key, value in old.items()} | new


def upgraded_settings(stored: Mapping[str, Any]) -> dict[str, Any]:
    """All of a stored brain's settings."""
    whole = ("inputs", "parts", "lesions", "stimuli", "rule", "encoder")
    unsaid = SPIKE_TIMING | {"network": NetworkSettings(**SPIKE_TIMING["network"]).model_dump()}
    old = dict(_leaves(unsaid, "brain", whole)) | dict(_leaves(stored, "brain", whole))
    new: dict[str, Any] = {}
    for key, value in moved_settings(old).items():
        *sections, name = key.split(".")
        branch = reduce(lambda inner, section: inner.setdefault(section, {}), sections, new)
        if key not in REMOVED:
            branch[name] = branch[name] | value if isinstance(branch.get(name), dict) else value
    return new["brain"]


def _leaves(
    tree: Mapping[str, Any], path: str, whole: tuple[str, ...]
) -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, Mapping) and name not in whole:
            yield from _leaves(value, f"{path}.{name}", whole)
        else:
            yield f"{path}.{name}", value


def upgraded_state(old: Mapping[str, np.ndarray]) -> State:
    """Every array also keeps its old name, but for the critic's: today's starts from nothing."""
    new = {moved(name, MOVED_STATE): value for name, value in old.items()} | _projections(old)
    if "events.event" in old:
        channels = len(old["events.static"])
        for name in ("events", "firsts", "lasts"):
            new |= _event(f"memory.{name}", new[f"memory.{name}.rows"], channels)
        new |= _event("memory.latest", old["events.event"], channels)
        sums = np.split(old["events.sums"], [channels, -1])
        new["experience.channel_sums"], new["experience.command_sums"] = sums[:2]
        new["experience.teaching_sum"] = sums[2].reshape(())
    kept = {moved(name, {"critic.": "linear_critic."}): value for name, value in old.items()}
    return kept | new | _gait(old) | _relevance(old)


def _relevance(old: Mapping[str, np.ndarray]) -> State:
    """No one thing was chosen, but the first head's weights show which colours mattered."""
    if "encoder.relevance.sums" not in old:
        return {}
    weights = old["encoder.weights"][0] * (old["encoder.palette.usual"] > 0)
    return {
        "encoder.relevance.chosen": np.array(weights.argmax()),
        "encoder.relevance.kinship": np.sign(weights),
    }


def _gait(old: Mapping[str, np.ndarray]) -> State:
    """No leg could be tucked, and a lame one was always spared."""
    shapes = old.keys() & {"legs.gait.shape", "gait.practice.shape", "gait.practice.nudge"}
    new = {name: np.pad(old[name], (0, shape.SIZE - len(old[name]))) for name in shapes}
    if (disuse := old.get("gait.mending.disuse", np.zeros(4))).max() > 0.05:
        new["gait.coping.correction"] = np.array(shape.SPARE + disuse.argmax())
        new["gait.coping.strays"] = disuse
        new["gait.mending.practised"] = practised = new["gait.practice.shape"].copy()
        practised[shape.LIFT] += shape.FORE_LOWER * disuse[:2].sum()
    return new | {f"{name}_unpadded": old[name] for name in shapes}


def _event(name: str, rows: np.ndarray, channels: int) -> State:
    *blocks, teaching = np.split(rows, [channels, -2 * channels - 1, -channels - 1, -1], axis=-1)
    fields = zip(("channels", "commands", "drift", "change"), blocks, strict=True)
    return {f"{name}.{field}": block for field, block in fields} | {
        f"{name}.teaching": teaching[..., 0]
    }


def _projections(old: Mapping[str, np.ndarray]) -> State:
    """One table held all the fixed synapses, and the plastic ones began at the hidden neurons."""
    hidden = np.flatnonzero(np.diff(old["network.plastic.start"]))
    start, target, weight = (old[f"network.fixed.{name}"] for name in ("start", "target", "weight"))
    cuts = 0, start[hidden[0]], start[hidden[-1] + 1], len(target)
    names, found = ("input_to_hidden", "hidden_to_inhibitory", "inhibitory_to_hidden"), {}
    for name, first, end in zip(names, cuts, cuts[1:], strict=False):
        found[f"{name}.synapses.start"] = start.clip(first, end) - np.uint32(first)
        found[f"{name}.synapses.target"] = target[first:end]
        found[f"{name}.synapses.weight"] = weight[first:end]
    return found

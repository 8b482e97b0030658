"""Which defaults suit a life: the robot's or an agent's, and those of its network's rules."""

from collections.abc import Mapping
from typing import Any

from ballhound.config.lookup import differences, dotted, edited, within
from ballhound.config.schema import Schema
from ballhound_core.errors import InputError
from ballhound_core.settings import NOTHING
from brain.defaults import AGENT_DIFFERENCES, AGENT_SPIKE_TIMING, SPIKE_TIMING
from brain.interface.migration import POPULATIONS, PROJECTIONS

AGENT_STEPS = 25_000
OF_GROWN = (  # keys that the default network has no use for
    *(f"{POPULATIONS}.hidden.grows", f"{PROJECTIONS}.input-hidden", "brain.coding.coder"),
    *(f"brain.snn.{n}" for n in ("growth", "max_weight", "softness", "depression", "stdp_tau")),
)
NOT_IN_GROWN = [
    f"brain.network.{table}.{name}"
    for table, entries in Schema().brain.network
    for name in entries.keys() - SPIKE_TIMING["network"][table].keys()
]


def kind_of(config: Schema, changes: Mapping[str, Any]) -> tuple[bool, bool]:
    """After the changes: whether it is an agent, and whether it needs the constants of `grown`."""
    tree = edited(config, changes)
    entries = tree["brain"]["network"]["projections"].values()
    rules = {_part(entry.get("rule")) for entry in entries if isinstance(entry, Mapping)}
    grows = any(each.grows for each in config.brain.network.populations.values())
    stays_grown = grows and PROJECTIONS not in dotted(changes)
    timed = rules - {*NOTHING, "eprop"} or stays_grown or _asking_for_grown(config, changes)
    return bool(tree["gym"] or _part(tree["world"]["task"]) == "walk"), bool(timed)


def layers(agent: bool, timed: bool) -> list[dict[str, Any]]:
    """That kind's defaults, as changes to the robot's."""
    return (
        [{"steps": AGENT_STEPS, "brain": AGENT_DIFFERENCES}] * agent
        + [{"brain": SPIKE_TIMING}] * timed
        + [{"brain": AGENT_SPIKE_TIMING}] * (agent and timed)
    )


def own_keys(config: Schema, defaults: Schema, changes: Mapping[str, Any]) -> list[str]:
    """Those that outlast a change of kind. A network stays if `grown` lacks a changed entry."""
    own = differences(config, defaults)
    stays = any(within(key, NOT_IN_GROWN) for key in [*own, *dotted(changes)])
    return own + [POPULATIONS, PROJECTIONS] * stays


def require_heeded(config: Schema, changes: Mapping[str, Any], where: str) -> None:
    """Once it is born, no setting can bring another network."""
    for key in _asking_for_grown(config, changes):
        raise InputError(f"{key} cannot take effect in {where}: it needs the preset `grown`")


def _asking_for_grown(config: Schema, changes: Mapping[str, Any]) -> list[str]:
    """A network of the user's own stays."""
    asking = [key for key in dotted(changes) if within(key, OF_GROWN)]
    own = asking and PROJECTIONS in [*own_keys(config, Schema(), changes), *dotted(changes)]
    return [] if own else asking


def _part(choice: Any) -> str:
    return str(choice.get("part") if isinstance(choice, Mapping) else choice).strip().lower()

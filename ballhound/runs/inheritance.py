"""A new life that starts from another's brain: `--brain`."""

import logging
from typing import Any

from ballhound.config import Config
from ballhound.config.lookup import differences, marks, trial_mark, value_of, within
from ballhound.life.base import Life
from ballhound.runs.folder import Run
from ballhound_core.errors import InputError
from ballhound_core.records import section
from ballhound_core.scope import ROBOT, WIRING, WITH_WIRING
from brain.interface.transplant import common_senses, transplant
from brain.plan import robot_brain

SENSES = ("brain.inputs", "brain.vision")
BODY_SENSE = "brain.snn.proprioception"
CODING = {"scale", "low", "high", "neurons"}

log = logging.getLogger("ballhound")


def wired_like(parent: Run, config: Config) -> Config:
    """A brain keeps its wiring, so that is the default for a life that starts from it."""
    if Life.kind(parent.config) is not Life.kind(config):
        raise InputError(f"the brain of {parent.path} does not fit: only one of the two has legs")
    if parent.config.walks != config.walks:
        raise InputError(f"the brain of {parent.path} does not fit: only one of the two has a gait")
    theirs = {k: value_of(parent.config, k) for k in differences(config, parent.config)}
    theirs = {k: v for k, v in theirs.items() if not (config.gym and ROBOT in marks(k))}
    wiring = {key: value for key, value in theirs.items() if trial_mark(key) == WIRING}
    own = differences(config, config.defaults)
    suited = {k: v for k, v in theirs.items() if WITH_WIRING in marks(k) and k not in own}
    clashes = [k for k in own if within(k, wiring) or any(within(w, [k]) for w in wiring)]
    if _senses(config) != _senses(parent.config) and (
        any(within(key, [*SENSES, BODY_SENSE]) for key in clashes)
        or not _can_live(config, wiring | suited)
    ):
        if not config.brain.heard.keys() & parent.config.brain.heard.keys():
            return config  # its network is of no use here
        sizes = (key for key in own if key.endswith(".size") and key in wiring)
        larger = (key for key in sizes if value_of(config, key) > wiring[key])
        left = [*SENSES, *{BODY_SENSE} & {*own}, *larger]
        wiring = {k: v for k, v in wiring.items() if not within(k, left)} | _coded(parent, config)
        suited = {k: v for k, v in suited.items() if not within(k, left)}
    elif clashes:
        raise InputError(
            f"the brain of {parent.path} does not fit these settings: it has "
            f"{', '.join(_stated(*each) for each in wiring.items())}. "
            f"Leave {clashes[0]} as it is by default, or train without that brain."
        )
    brought = wiring | suited if wiring else {}
    for key, value in brought.items():
        log.warning(f"The brain of {parent.path} brings its own {_stated(key, value)}.")
    return config.restored(brought)


def inherit(parent: Run, life: Life) -> None:
    """With other senses, only what matches by name, and the user is told what that is."""
    if _senses(life.config) == _senses(parent.config):
        return life.adopt_brain(parent.state())
    old, new = robot_brain(parent.config_at().brain, parent.config.seed), life.assembly
    old.adopt(section("brain", parent.state()))
    common, parts = common_senses(old.anatomy, new.anatomy), transplant(old, new)
    inputs = {f"the input {name}": name in common for name in life.config.brain.heard}
    kept, fresh = (
        ", ".join(name for name, state in (inputs | parts).items() if state == wanted) or "nothing"
        for wanted in (True, False)
    )
    log.warning(f"The brain of {parent.path} had other senses. Kept: {kept}. New: {fresh}.")


def _senses(config: Config) -> Any:
    """An environment's observations have no names to go by."""
    sizes = [(name, coded.size) for name, coded in config.brain.heard.items()]
    return None if config.gym else (sizes, config.brain.snn.proprioception)


def _can_live(config: Config, changes: dict[str, Any]) -> bool:
    try:
        Life(config.restored(changes))
    except InputError:
        return False
    return True


def _coded(parent: Run, config: Config) -> dict[str, Any]:
    """The inputs that both have, coded as the brain has known them."""
    changes = {}
    for name, known in parent.config.brain.heard.items():
        if coded := config.brain.heard.get(name):
            wanted = known.model_dump(include=CODING)
            if coded.model_dump(include=CODING) != wanted:
                changes[f"brain.inputs.{name}"] = coded.model_dump() | wanted
    return changes


def _stated(key: str, value: object) -> str:
    """A table is too long to print, so its entries are only named."""
    if key.startswith("brain.inputs."):
        return f"coding of {key}"
    return f"{key}=[{', '.join(value)}]" if isinstance(value, dict) else f"{key}={value}"

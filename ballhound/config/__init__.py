"""An experiment's settings: presets, files and KEY=VALUE overrides."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from ballhound.config.defaults import kind_of, layers, own_keys
from ballhound.config.lookup import (
    differences,
    dotted,
    edited,
    flatten,
    marks,
    parse_overrides,
    require_body,
    require_settings,
    value_of,
)
from ballhound.config.lookup import fields as fields
from ballhound.config.schema import Schema
from ballhound.config.stages import check_change, check_keys
from ballhound.config.yaml_file import read_mapping, to_text
from ballhound_core.code.choice import choices, map_choices
from ballhound_core.code.sources import is_stored
from ballhound_core.code.stored_parts import digests
from ballhound_core.code.trust import require_trust, trusting
from ballhound_core.errors import InputError, PartError
from ballhound_core.scope import ROBOT
from ballhound_core.settings import MAX_STEPS, explain
from ballhound_core.storage.files import check_format
from brain.interface.migration import REMOVED

PRESETS = Path(__file__).parents[2] / "configs"
FORMAT = 3
# What the first format leaves unsaid of its network, and of the world that it lived in.
SINCE_FORMAT_1: dict[str, Any] = {
    "brain.snn.growth.enabled": False,
    "brain.snn.dale": False,
    "sim.reward.crowding": 0,
    "sim.adapt": False,
}

GYM = "gym:"


class Config(Schema):
    @property
    def defaults(self) -> Config:
        """Those of its kind of life."""
        return Config().merged({"world.task": "walk"} if self.walks else {"gym": self.gym})

    def changed(self, changes: Mapping[str, Any], folder: Path = Path()) -> Self:
        """A copy with other values, by nested or dotted keys. Paths are relative to `folder`."""
        require_settings(changes)
        return self.restored(changes, folder)

    def restored(self, changes: Mapping[str, Any], folder: Path = Path()) -> Self:
        """The same for a run's values, among which are its constants."""
        known, config = choices(self), self.merged(changes, folder)
        for key in ("gym_kwargs", "gym_wrappers"):
            if getattr(config, key) and not config.gym:
                raise InputError(f"{key} needs a Gymnasium environment: set gym")
        if config.gym:
            own = differences(_default_config(*kind_of(config, {})), config)
            new = differences(self, config) if self.gym else own
            require_body(config, (key for key in own if key in new))
        if config.stages != self.stages:
            config.staged()
            ends = config.stages and config.stages[-1].ends
            if "steps" not in dotted(changes) and (ends or self.steps == MAX_STEPS):
                steps = MAX_STEPS if ends else config.defaults.steps
                config = config.model_copy(update={"steps": steps})
        return map_choices(
            config, lambda c, words: c if c in known else c.found(folder).checked(words)
        )

    def staged(self) -> list[Self]:
        """The settings in force in each stage, or these alone. They have no stages themselves."""
        found = [self.model_copy(update={"stages": ()})]
        for number, stage in enumerate(self.stages):
            try:
                found.append(found[-1]._in_mid_life(stage.set) if stage.set else found[-1])
            except InputError as error:
                raise InputError(f"{stage.title(number)}: {error}") from None
        return found[1:] or found

    def at_stage(self, number: int) -> Self:
        return self.staged()[number if self.stages else 0]

    def _in_mid_life(self, changes: Mapping[str, Any]) -> Self:
        check_keys(self, changes)
        check_change(self, after := self.merged(changes))
        return after

    def merged(self, changes: Mapping[str, Any], folder: Path = Path()) -> Self:
        """As `restored`, but no part is imported, and so a part's own settings are not checked."""
        before, after = (_default_config(*kind_of(self, given)) for given in ({}, changes))
        if before is after:
            return self._applied(changes, folder)
        own = {key: value_of(self, key) for key in own_keys(self, before, changes)}
        return after._applied(own)._applied(changes, folder)

    def _applied(self, changes: Mapping[str, Any], folder: Path = Path()) -> Self:
        try:
            config = self.model_validate(edited(self, changes, folder))._with_followers()
            return map_choices(config, lambda choice, _: choice.located(folder))
        except ValidationError as error:
            raise InputError(explain(error)) from None

    def _with_followers(self) -> Self:
        """A brain is built from `brain` alone, and must know its motors and its step."""
        brain, sim = self.brain, self.sim
        gains = {"kp": sim.kp, "kd": sim.kd, "delay_steps": self.world.delay_steps}
        tick = {"tick_steps": brain.snn.window_steps} if self.gym or self.walks else {}
        sections = {
            "cpg": brain.cpg.model_copy(update=gains),
            "world_model": brain.world_model.model_copy(update=tick),
        }
        return self.model_copy(update={"brain": brain.model_copy(update=sections)})

    def to_yaml(self) -> str:
        return to_text({"format": FORMAT} | self.model_dump(mode="json"))


@cache
def _default_config(agent: bool, timed: bool) -> Any:
    return reduce(Config._applied, layers(agent, timed), Config())


def load_config(
    source: str | Path = "ball", overrides: Iterable[str] = (), trust: bool = False
) -> Config:
    """The settings of a preset, a YAML file or `gym:ID`, and then of `KEY=VALUE` overrides.

    `trust` lets them name code that came with someone else's run.
    """
    with trusting(trust):
        return config_named(source).changed(parse_overrides(overrides))


def config_named(source: str | Path, folder: Path = Path()) -> Config:
    if isinstance(source, str) and source.lower().startswith(GYM):
        if not (name := source[len(GYM) :].strip()):
            raise InputError("gym: needs an environment's id, as in gym:CartPole-v1")
        return Config().changed({"gym": name}, folder)
    path = find_config(source, folder)
    if is_stored(path.absolute()) or is_stored(path.resolve()):  # it may name anyone's code
        for digest, choice in digests(read_config(path, Config.merged)).items():
            require_trust(digest, choice)
    return read_config(path, Config.restored)


def read_config(path: Path, apply: Callable[[Config, Mapping[str, Any], Path], Config]) -> Config:
    content = read_mapping(path)
    of_a_run = "format" in content
    check_format(path, version := content.pop("format", FORMAT), FORMAT)
    try:
        require_settings({} if of_a_run else content)
        return apply(Config(), upgraded(content, int(version)), path.parent)
    except PartError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def upgraded(stored: Mapping[str, Any], format: int) -> Mapping[str, Any]:
    """Settings of an earlier format, less those that are gone."""
    if format >= FORMAT:
        return stored
    flat = (SINCE_FORMAT_1 if format == 1 else {}) | dict(flatten(stored))
    idle = [key for key in flat if ROBOT in marks(key)] if flat.get("gym") else []
    return {key: value for key, value in flat.items() if key not in (*REMOVED, *idle)}


def find_config(source: str | Path, folder: Path = Path()) -> Path:
    presets = {path.stem: path for path in sorted(PRESETS.glob("*.yaml"))}
    if isinstance(source, str) and source.lower() in presets:
        return presets[source.lower()]
    if not (path := folder / source).exists():
        raise InputError(f"{source}: no such file or preset. Presets: {', '.join(presets)}")
    return path


def as_config(source: Config | str | Path) -> Config:
    if not isinstance(source, Config | str | Path):
        raise InputError(f"expected settings, a preset's name or a file, not {source!r}")
    return source if isinstance(source, Config) else load_config(source)

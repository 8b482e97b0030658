"""A sweep file, and the runs that it asks for."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from itertools import combinations, product
from operator import attrgetter
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from ballhound.config import Config, config_named
from ballhound.config.lookup import fields, flatten, keys, normal_key, value_of
from ballhound.config.open_fields import is_open
from ballhound.config.protocol import trial_config
from ballhound.config.yaml_file import read_mapping
from ballhound.evaluation.results import TRIALS
from ballhound.runs import world
from ballhound.runs.provenance import code_identity
from ballhound_core.code.sources import WORLDS
from ballhound_core.code.stored_parts import digests, relocate_parts, store_parts
from ballhound_core.errors import InputError
from ballhound_core.settings import Settings, explain

MAX_RUNS = 20_000


class SweepFile(Settings):
    config: str = "ball"
    """A preset, `gym:ID`, or a settings file relative to the sweep file."""
    steps: int = Field(default=0, ge=1)
    """Length of each life, in place of the config's."""
    seeds: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(min_length=1)
    """Every arm lives once with each seed."""
    set: dict[str, Any] = Field(default={})
    """Settings that all arms share."""
    arms: dict[str, Any] = Field(default={})
    """Named arms, each with the settings that differ. The first is the baseline."""
    grid: dict[str, Annotated[list[Any], Field(min_length=1)]] = Field(default={})
    """Values for each of some settings. Every combination is crossed with every arm."""
    trials: int = Field(default=TRIALS, ge=1, le=10_000)
    """Frozen trials for each run."""
    frozen: dict[str, Any] = Field(default={})
    """Settings that change for the frozen trials only."""


@dataclass(frozen=True)
class Job:
    arm: str
    config: Config
    path: Path
    trials: int
    frozen: tuple[str, ...]
    code: str
    trusted: tuple[str, ...]  # the digests of the users' code that it was planned with
    target: float | None = None  # for the frozen headline


def read_sweep(file: Path, out: Path) -> list[Job]:
    """Every run's settings, all checked before any starts. Arms vary fastest."""
    content = read_mapping(file)
    try:
        return plan_jobs(_parse(content), file.parent, out)
    except InputError as error:
        raise InputError(f"{file}: {error}") from None


def _lowered(content: dict[str, Any]) -> dict[str, Any]:
    lowered = {normal_key(key): value for key, value in content.items()}
    if len(lowered) < len(content):
        raise InputError("duplicate keys that differ only in letter case")
    return lowered


def _parse(content: dict[str, Any]) -> SweepFile:
    lowered = _lowered(content)
    for key in lowered.keys() - SweepFile.model_fields.keys():
        nearest = get_close_matches(key, SweepFile.model_fields, n=1, cutoff=0)[0]
        raise InputError(f"unknown key {key!r}. Did you mean {nearest!r}?")
    try:
        sweep = SweepFile.model_validate({key: v for key, v in lowered.items() if v != ""})
    except ValidationError as error:
        raise InputError(explain(error)) from None
    if len(set(sweep.seeds)) < len(sweep.seeds):
        raise InputError("seeds: one is listed twice")
    places = {"steps": ["steps"] if sweep.steps else [], "set": keys(sweep.set)}
    for (one, these), (other, those) in combinations(
        [*places.items(), ("grid", keys(sweep.grid))], 2
    ):
        for key in sorted(set(these) & set(those)):
            raise InputError(f"`{one}` and `{other}` both set {key}")
    runs = len(sweep.seeds) * max(len(sweep.arms), 1) * math.prod(map(len, sweep.grid.values()))
    if runs > MAX_RUNS:
        raise InputError(f"{runs:,} runs are more than the limit of {MAX_RUNS:,}")
    return sweep


def plan_jobs(sweep: SweepFile, folder: Path, out: Path) -> list[Job]:
    arms, out = _arms(sweep, folder), out.resolve()
    tested = [_tested(sweep, arm, config, folder) for arm, config in arms.items()]
    _check_models([*arms.values(), *tested])
    folders = {arm: out / _folder_name(arm) for arm in arms}
    if len({str(path).lower() for path in folders.values()}) < len(arms):
        raise InputError("two arms' names differ only in punctuation or letter case")
    stored = _with_stored_worlds([*arms.values(), *tested], out / WORLDS)
    lived, tested = stored[: len(arms)], stored[len(arms) :]
    trusted = [(*digests(a), *digests(b)) for a, b in zip(lived, tested, strict=True)]
    return [
        Job(
            arm,
            config.model_copy(update={"seed": seed}),
            folders[arm] / f"seed-{seed}",
            sweep.trials,
            tuple(_override(trial, key) for key in keys(sweep.frozen)),
            code_identity(),
            own,
        )
        for seed in sweep.seeds
        for arm, config, trial, own in zip(arms, lived, tested, trusted, strict=True)
    ]


def _override(config: Config, key: str) -> str:
    value = value_of(config, key)
    return f"{key}={json.dumps(value) if isinstance(value, dict | list) else value}"


def _tested(sweep: SweepFile, arm: str, config: Config, folder: Path) -> Config:
    try:
        tested = config.changed(sweep.frozen, folder)
        changes = {key: value_of(tested, key) for key in keys(sweep.frozen)}
        trial_config(config, config.steps, changes)
    except InputError as error:
        raise InputError(f"frozen, in arm {arm!r}: {error}") from None
    return tested


def _with_stored_worlds(configs: list[Config], folder: Path) -> list[Config]:
    """Model files and parts are read once, so that an edit in mid-sweep reaches no run."""
    stored: dict[tuple, dict[str, Path]] = {}
    for config in configs:
        if (files := tuple(world.model_files(config).items())) not in stored:
            stored[files] = world.model_files(world.share(world.pack(config, folder), folder))
    configs = [c.changed(stored[tuple(world.model_files(c).items())]) for c in configs]
    return [store_parts(config, folder) for config in configs]


def _check_models(configs: list[Config]) -> None:
    """Build a life for each set of the user's own files, so that a mistake in one shows now."""
    own = [
        "gym",
        "stages",
        *world.MODEL_FILES,
        *(key for key, field in fields().items() if is_open(field)),
    ]
    kinds = {repr([attrgetter(key)(config) for key in own]): config for config in configs}
    for config in kinds.values():
        own_code = relocate_parts(config, Path()) != config
        if config.gym or config.stages or world.model_files(config) or own_code:
            from ballhound.life.training import Life, with_stored_code

            Life(config)
            with_stored_code(config)


def _layered(config: Config, layers: list[dict[str, Any]], folder: Path) -> Config:
    """Later layers win. One that needs a part or an environment of theirs is applied after them."""
    first, *later = layers
    try:
        config = config.changed(first, folder)
    except InputError:
        if not any(later):
            raise
        taken = {key for layer in later for key in _all_keys(layer)}
        left = {key: value for key, value in flatten(first) if key not in taken}
        return _layered(config, later, folder).changed(left, folder)
    return _layered(config, later, folder) if later else config


def _all_keys(tree: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in tree.items():
        yield normal_key(prefix + name)
        if isinstance(value, dict):
            yield from _all_keys(value, f"{prefix}{name}.")


def _arms(sweep: SweepFile, folder: Path) -> dict[str, Config]:
    arms, start = {}, cache(lambda source: config_named(source, folder))
    shared = sweep.set | ({"steps": sweep.steps} if sweep.steps else {})
    for (arm, changes), values in product(
        (sweep.arms or {"": {}}).items(), product(*sweep.grid.values())
    ):
        point = dict(zip(sweep.grid, values, strict=True))
        name = " ".join([arm, *(f"{key}={_plain(v)}" for key, v in point.items())]).strip()
        if not isinstance(changes, dict) and changes not in ("", "~", "null"):
            raise InputError(f"arm {arm!r}: expected settings, such as {{brain.learn: false}}")
        if (name := name or "default") in arms:
            raise InputError(f"arm {name!r} comes twice")
        try:
            own = _lowered(changes) if isinstance(changes, dict) else {}
            base = start(str(own.pop("config", sweep.config)))
            config = _layered(base, [shared, own, point], folder)
            limit = _lowered(shared) | own | _lowered(point)  # which an arm's stages would lift
            arms[name] = config.changed({key: limit[key] for key in limit.keys() & {"steps"}})
        except InputError as error:
            raise InputError(f"arm {name!r}: {error}") from None
        for key in sorted(set(keys(own)) & set(keys(point))):
            raise InputError(f"arm {arm!r} and `grid` both set {key}")
        if "seed" in (*keys(sweep.set), *keys(own), *keys(point)):
            raise InputError(f"arm {name!r}: the seed comes from `seeds`")
    return arms


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return ",".join(f"{key}={_plain(entry)}" for key, entry in value.items())
    return ",".join(map(_plain, value)) if isinstance(value, list) else str(value)


def _folder_name(arm: str) -> str:
    name = re.sub(r"[^\w=+.-]", "_", arm).lstrip(".") or "_"
    if len(name.encode()) > 200:
        raise InputError(f"arm {arm[:40]!r}…: the name is longer than the limit of 200 bytes")
    return name

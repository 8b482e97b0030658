"""An experiment's settings: presets, files and KEY=VALUE overrides."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache, reduce
from operator import attrgetter, getitem
from os.path import expanduser  # unlike pathlib's, it leaves an unknown user's ~ alone
from pathlib import Path
from typing import Annotated, Any, Self, get_args, get_origin

from pydantic import Field, ValidationError, model_validator
from pydantic.fields import FieldInfo

from ballhound.config.gym import Arguments, GymId, Wrappers
from ballhound.config.open_fields import DESCRIPTIONS, is_open, updated
from ballhound.config.run import RunSettings
from ballhound.config.stages import Stages
from ballhound.config.yaml_file import as_text, parse_value, read_mapping, to_text
from ballhound_core.code.choice import Names, choices, map_choices
from ballhound_core.code.sources import is_stored
from ballhound_core.code.stored_parts import digests
from ballhound_core.code.trust import require_trust, trusting
from ballhound_core.errors import InputError, PartError
from ballhound_core.scope import ROBOT, WIRING, NotInTrials, Robot
from ballhound_core.settings import MAX_STEPS, NOTHING, Settings, explain
from ballhound_core.storage.files import check_format
from brain.defaults import AGENT_DIFFERENCES, AGENT_SPIKE_TIMING, SPIKE_TIMING
from brain.interface.migration import POPULATIONS, PROJECTIONS, REMOVED, moved_settings
from brain.network.settings import NetworkSettings, by_name
from brain.settings import BrainSettings
from sim.settings import SimSettings, TaskSettings
from worlds.settings import TRIALS_LENGTH, WorldSettings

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
ONE_WORLD = NotInTrials("a run has one environment")
STAGED = ("world", "sim", "brain", "gym_kwargs", "gym_wrappers")
AGENT_STEPS = 25_000
OF_GROWN = (
    f"{POPULATIONS}.hidden.grows",
    f"{PROJECTIONS}.input-hidden",
    *(
        f"brain.snn.{name}"
        for name in ("growth", "max_weight", "softness", "depression", "stdp_tau")
    ),
    *(f"brain.coding.{name}" for name in ("coder", "peak", "width", "heading_width")),
)
RULE = ("rule", "rule.part")


class Config(Settings):
    steps: Annotated[int, TRIALS_LENGTH] = Field(default=150_000, ge=1, le=MAX_STEPS)
    """Length of the life, in steps of 5 ms, or in those of `gym`. Stages may end it sooner."""
    seed: Annotated[int, NotInTrials("their seed is --seed")] = Field(default=0, ge=0, lt=2**63)
    """Seed of the world and the brain."""
    gym: Annotated[str, ONE_WORLD, Names(GymId)] = ""
    """The id of a Gymnasium environment, in which an [agent](agent.md) lives with no robot."""
    gym_kwargs: Annotated[Arguments, ONE_WORLD] = {}
    """Its arguments, as for `gymnasium.make`."""
    gym_wrappers: Annotated[Wrappers, ONE_WORLD] = ()
    """Wrappers round it, innermost first: each a name, or `{name: {argument: value}}`."""
    stages: Annotated[Stages, NotInTrials("they are of the stage that the run has reached")] = ()
    """The life's [stages](runs.md#stages): each has `episodes` or `steps`, `set` and `name`."""
    world: Robot[WorldSettings] = WorldSettings()
    brain: BrainSettings = BrainSettings()
    sim: Robot[SimSettings] = SimSettings()
    run: Annotated[RunSettings, NotInTrials("they write no run")] = RunSettings()

    def require_robot(self, what: str) -> None:
        if self.gym:
            raise InputError(f"{what} needs the robot, and a life in {self.gym} has none")

    @property
    def defaults(self) -> "Config":
        """Those of its kind of life."""
        return Config().merged({"world.task": "walk"} if self.walks else {"gym": self.gym})

    @property
    def walks(self) -> bool:
        """An agent drives the robot's joints, with no gait."""
        return self.world.task == "walk"

    @property
    def task(self) -> TaskSettings:
        self.require_robot("this")
        return TaskSettings(
            sim=self.sim, world=self.world, cpg=self.brain.cpg, task_pe=self.brain.task_pe
        )

    @property
    def gym_id(self) -> str:
        """Without its module."""
        return self.gym.rpartition(":")[2]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.sim.adapt:  # or a stored run of the first format might not open
            self.world.check_curriculum()
        return self

    def changed(self, changes: Mapping[str, Any], folder: Path = Path()) -> Self:
        """A copy with other values, by nested or dotted keys. Paths are relative to `folder`."""
        known, config = choices(self), self.merged(changes, folder)
        for key in ("gym_kwargs", "gym_wrappers"):
            if getattr(config, key) and not config.gym:
                raise InputError(f"{key} needs a Gymnasium environment: set gym")
        if config.gym:
            own = differences(_defaults(config, {}), config)
            new = differences(self, config) if self.gym else own
            config._require_body(key for key in own if key in new)
        if config.stages != self.stages:
            config.staged()
            ends = config.stages and config.stages[-1].ends
            if "steps" not in dotted(changes) and (ends or self.steps == MAX_STEPS):
                steps = MAX_STEPS if ends else config.defaults.steps
                config = config.model_copy(update={"steps": steps})
        return map_choices(
            config, lambda c, words: c if c in known else c.found(folder).checked(words)
        )

    def _require_body(self, keys: Iterable[str]) -> None:
        for key in (key for key in keys if ROBOT in marks(key)):
            self.require_robot(key)

    def require_heeded(self, changes: Mapping[str, Any], where: str) -> None:
        """Once it is born, no setting can bring another network."""
        for key in _asking_for_grown(self, dotted(changes)):
            raise InputError(f"{key} cannot take effect in {where}: it needs the preset `grown`")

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
        """No file or code comes in this way, so a run holds all that its stages need."""
        for key in keys(changes):
            if not within(key, STAGED):
                raise InputError(f"{key} is of the whole life: a stage sets {', '.join(STAGED)}")
        self.require_heeded(changes, "a stage")
        after = self.merged(changes)
        self._require_body(changed := differences(self, after))
        for key in changed:
            if trial_mark(key) == WIRING or key in MODEL_FILES:
                raise InputError(f"{key} is fixed at birth. Start another life, by --brain.")
        for part in {c.part for c in choices(after) if c.home} - {c.part for c in choices(self)}:
            raise InputError(f"{part}: name your own parts from birth, and set only their settings")
        for table in ("lesions", "stimuli"):
            for name, entry in getattr(after.brain, table).items():
                if _timing(entry) != _timing(getattr(self.brain, table).get(name)):
                    raise InputError(f"brain.{table}.{name} is timed by its stage, not by steps")
        return after

    def merged(self, changes: Mapping[str, Any], folder: Path = Path()) -> Self:
        """The same, but no part is imported, and so a part's own settings are not checked."""
        before, after = (_defaults(self, _in_walk(self, given)) for given in ({}, dotted(changes)))
        if before is after:
            return self._applied(changes, folder)
        own = {key: value_of(self, key) for key in differences(self, before)}
        return after._applied(own)._applied(changes, folder)

    def _applied(self, changes: Mapping[str, Any], folder: Path = Path()) -> Self:
        tree = self.model_dump()
        for key, value in dotted(changes).items():
            if not (field := field_of(key)):
                _check_section(key, value)
                continue
            *sections, name = field.split(".")
            branch = reduce(getitem, sections, tree)
            if is_open(fields()[field]):
                inner = key.split(".")[len(sections) + 1 :]
                value = updated(fields()[field], branch[name], inner, value)
            elif fields()[field].annotation == Path | None and isinstance(value, str | Path):
                unset = str(value).lower() in NOTHING
                value = None if unset else (folder / expanduser(value)).resolve()  # noqa: PTH111
            branch[name] = value
        try:
            config = self.model_validate(tree)._with_motors_gains(self)
            return map_choices(config, lambda choice, _: choice.located(folder))
        except ValidationError as error:
            raise InputError(explain(error)) from None

    def _with_motors_gains(self, before: Self) -> Self:
        """The gait must know its motors, and a brain is built from `brain` alone."""
        homes = {"kp": "sim", "kd": "sim", "delay_steps": "world"}
        gains = {name: attrgetter(f"{home}.{name}")(self) for name, home in homes.items()}
        for name, gain in gains.items():
            if getattr(self.brain.cpg, name) not in (gain, getattr(before.brain.cpg, name)):
                raise InputError(
                    f"brain.cpg.{name} cannot take effect: it follows {homes[name]}.{name}"
                )
        brain = self.brain.model_copy(update={"cpg": self.brain.cpg.model_copy(update=gains)})
        return self.model_copy(update={"brain": brain})

    def to_yaml(self) -> str:
        return to_text({"format": FORMAT} | self.model_dump(mode="json"))


def _timing(lesion: Settings | None) -> tuple[int, int]:
    return getattr(lesion, "step", 0), getattr(lesion, "steps", MAX_STEPS)


def _in_walk(config: Config, changes: dict[str, Any]) -> dict[str, Any]:
    """The task `walk` has an agent's defaults, as if it were a Gymnasium environment."""
    task = changes.get("world.task", changes.get("world.task.part", config.world.task))
    named = task.get("part") if isinstance(task, Mapping) else getattr(task, "part", task)
    return changes | {"gym": "walk"} if str(named).strip().lower() == "walk" else changes


def _defaults(config: Config, changes: Mapping[str, Any]) -> Any:
    """The robot's or an agent's, and those that suit its network's rules, after the changes."""
    rules = {name: each.rule for name, each in config.brain.network.projections.items()}
    if isinstance(given := by_name(changes.get(PROJECTIONS)), Mapping):
        rules = {name: _rule_in(entry) for name, entry in given.items()}
    for key, value in changes.items():
        if within(key, [PROJECTIONS]) and key != PROJECTIONS:
            name, _, inner = key.removeprefix(f"{PROJECTIONS}.").partition(".")
            rules[name] = (value if inner in RULE else _rule_in(value)) or rules.get(name)
    timed = any(str(rule).lower() not in (*NOTHING, "eprop") for rule in rules.values())
    grows = not given and any(each.grows for each in config.brain.network.populations.values())
    timed = timed or grows or bool(_asking_for_grown(config, changes))
    return _default_config(bool(config.gym or changes.get("gym")), timed)


def _asking_for_grown(config: Config, changes: Mapping[str, Any]) -> list[str]:
    """Keys that the default network has no use for. A network of the user's own stays."""
    usual = config.brain.network.projections.keys() == NetworkSettings().projections.keys()
    asking = (key for key in changes if within(key, OF_GROWN))
    return [*asking] if usual and PROJECTIONS not in changes else []


def _rule_in(entry: Any) -> Any:
    named = entry.items() if isinstance(entry, Mapping) else ()
    return next((rule for name, rule in named if name.lower() == "rule"), None)


@cache
def _default_config(agent: bool, timed: bool) -> Config:
    config = Config()._applied({"steps": AGENT_STEPS, "brain": AGENT_DIFFERENCES} if agent else {})
    config = config._applied({"brain": SPIKE_TIMING} if timed else {})
    return config._applied({"brain": AGENT_SPIKE_TIMING} if timed and agent else {})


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
    return read_config(path, Config.changed)


def read_config(path: Path, apply: Callable[[Config, Mapping[str, Any], Path], Config]) -> Config:
    content = read_mapping(path)
    check_format(path, version := content.pop("format", FORMAT), FORMAT)
    try:
        return apply(Config(), upgraded(content, int(version)), path.parent)
    except PartError:
        raise
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def upgraded(stored: Mapping[str, Any], format: int) -> Mapping[str, Any]:
    """Settings of an earlier format, less those that chose between ways of which one is left."""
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


def parse_overrides(overrides: Iterable[str]) -> dict[str, Any]:
    changes = {}
    for override in [overrides] if isinstance(overrides, str) else overrides:
        key, equals, value = override.partition("=")
        if not equals:
            raise InputError(f"expected KEY=VALUE, not {override!r}")
        key, value = normal_key(key), value.strip()
        changes[key] = parse_value(key, value) if _is_compound(key) else value
    return changes


def normal_key(key: str) -> str:
    """In lower case, but for the name of an environment's argument."""
    first, dot, rest = key.strip().partition(".")
    return first.lower() + dot + (rest if first.lower() == "gym_kwargs" else rest.lower())


def _is_compound(key: str) -> bool:
    return (field := field_of(key)) is not None and (
        is_open(fields()[field]) or get_origin(fields()[field].annotation) is tuple
    )


def keys(changes: Mapping[str, Any]) -> list[str]:
    """The dotted keys of the settings that these changes name."""
    return [key for key in dotted(changes) if field_of(key)]


def field_of(key: str) -> str | None:
    """The setting that a key names, or the open one that it lies within."""
    if key in fields():
        return key
    return next((f for f in fields() if key.startswith(f"{f}.") and is_open(fields()[f])), None)


def within(key: str, groups: Iterable[str]) -> bool:
    return any(f"{key}.".startswith(f"{group}.") for group in groups)


def value_of(config: Config, key: str) -> Any:
    """As a settings file would have it."""
    value: Any = config.model_dump(mode="json")
    for name in key.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def differences(one: Config, other: Config) -> list[str]:
    """Dotted keys. Where two networks have the same names, those of the values that differ."""
    trees, found = (one.model_dump(mode="json"), other.model_dump(mode="json")), []
    for key, field in fields().items():
        a, b = (reduce(getitem, key.split("."), tree) for tree in trees)
        pairs = {key: (a, b)}
        if field.annotation in DESCRIPTIONS and [*a] == [*b]:
            pairs = {f"{key}.{n}.{own}": (v, b[n][own]) for n in a for own, v in a[n].items()}
        found += [key for key, (a, b) in pairs.items() if a != b and as_text(a) != as_text(b)]
    return found


def marks(key: str) -> list[Any]:
    """What a setting declares of itself, and then each section that it lies in."""
    found: list[Any] = []
    kind: Any = Config
    for name in key.split("."):
        if get_origin(kind) is dict:
            kind = get_args(kind)[1]
        elif field := getattr(kind, "model_fields", {}).get(name):
            found, kind = [*field.metadata, *found], field.annotation
    return found


def trial_mark(key: str) -> NotInTrials:
    return next((mark for mark in marks(key) if isinstance(mark, NotInTrials)), NotInTrials())


def as_config(source: Config | str | Path) -> Config:
    if not isinstance(source, Config | str | Path):
        raise InputError(f"expected settings, a preset's name or a file, not {source!r}")
    return source if isinstance(source, Config) else load_config(source)


@cache
def fields() -> dict[str, FieldInfo]:
    """Every setting, by dotted key."""
    return _fields(Config)


def _fields(settings: type[Settings]) -> dict[str, FieldInfo]:
    found: dict[str, FieldInfo] = {}
    for name, field in settings.model_fields.items():
        if isinstance(field.default, Settings):
            found |= {f"{name}.{key}": leaf for key, leaf in _fields(type(field.default)).items()}
        else:
            found[name] = field
    return found


def dotted(changes: Mapping[str, Any]) -> dict[str, Any]:
    """By today's dotted keys, with each whole before what lies within it."""
    flat: dict[str, Any] = {}
    for key, value in flatten(changes):
        if key in flat:
            raise InputError(f"duplicate key {key!r}")
        flat[key] = value
    flat = moved_settings(flat)
    return {
        key: flat[key] for key in sorted(flat, key=lambda k: k.removesuffix(".part").count("."))
    }


def flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        key = normal_key(prefix + name.strip())
        if isinstance(value, Mapping) and value and not field_of(key):
            yield from flatten(value, f"{key}.")
        else:
            yield key, value


def _check_section(key: str, value: Any) -> None:
    """A key that is no setting may only be a section left empty."""
    if key in REMOVED:
        raise InputError(f"{key} is no longer a setting: remove it")
    inside = [known for known in fields() if known.startswith(f"{key}.")]
    if not inside:
        name = key.rpartition(".")[2]
        elsewhere = [known for known in fields() if known.rpartition(".")[2] == name]
        nearest = get_close_matches(key, elsewhere or fields(), n=1, cutoff=0)[0]
        raise InputError(f"unknown setting {key!r}. Did you mean {nearest!r}?")
    if value and str(value).lower() not in NOTHING:
        raise InputError(f"{key!r} is a section, with settings such as {inside[0]!r}")


MODEL_FILES = [key for key, field in fields().items() if field.annotation == Path | None]

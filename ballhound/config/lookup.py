"""Settings by their dotted keys."""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import reduce
from operator import getitem
from os.path import expanduser  # unlike pathlib's, it leaves an unknown user's ~ alone
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic.fields import FieldInfo

from ballhound.config.open_fields import DESCRIPTIONS, is_open, updated
from ballhound.config.schema import Schema
from ballhound.config.yaml_file import as_text, parse_value
from ballhound_core.errors import InputError
from ballhound_core.scope import CONSTANT, ROBOT, NotInTrials
from ballhound_core.settings import NOTHING, Settings
from brain.interface.migration import REMOVED, moved_settings


def _fields(settings: type[Settings]) -> dict[str, FieldInfo]:
    found: dict[str, FieldInfo] = {}
    for name, field in settings.model_fields.items():
        if isinstance(field.default, Settings):
            found |= {f"{name}.{key}": leaf for key, leaf in _fields(type(field.default)).items()}
        else:
            found[name] = field
    return found


FIELDS = _fields(Schema)  # all that a run stores: its settings, and its constants
MODEL_FILES = [key for key, field in FIELDS.items() if field.annotation == Path | None]


def fields() -> dict[str, FieldInfo]:
    """Every setting."""
    return {key: field for key, field in FIELDS.items() if CONSTANT not in field.metadata}


def require_settings(changes: Mapping[str, Any]) -> None:
    gone = {*REMOVED, *FIELDS} - fields().keys()
    if named := [key for key in dotted(changes) if key in gone]:
        raise InputError(f"{', '.join(named)}: no longer a setting, so leave it out")


def require_body(config: Schema, keys: Iterable[str]) -> None:
    for key in (key for key in keys if ROBOT in marks(key)):
        config.require_robot(key)


def edited(config: Schema, changes: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """Its nested values with the changes, which are not checked yet."""
    tree = config.model_dump()
    for key, value in dotted(changes).items():
        if not (field := field_of(key)):
            _check_section(key, value)
            continue
        *sections, name = field.split(".")
        branch = reduce(getitem, sections, tree)
        if is_open(FIELDS[field]):
            value = updated(FIELDS[field], branch[name], key.split(".")[len(sections) + 1 :], value)
        elif field in MODEL_FILES and isinstance(value, str | Path):
            unset = str(value).lower() in NOTHING
            value = None if unset else (folder / expanduser(value)).resolve()  # noqa: PTH111
        branch[name] = value
    return tree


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
        is_open(FIELDS[field]) or get_origin(FIELDS[field].annotation) is tuple
    )


def keys(changes: Mapping[str, Any]) -> list[str]:
    """The dotted keys of the settings that these changes name."""
    return [key for key in dotted(changes) if field_of(key)]


def field_of(key: str) -> str | None:
    """The setting that a key names, or the open one that it lies within."""
    if key in FIELDS:
        return key
    return next((f for f in FIELDS if key.startswith(f"{f}.") and is_open(FIELDS[f])), None)


def within(key: str, groups: Iterable[str]) -> bool:
    return any(f"{key}.".startswith(f"{group}.") for group in groups)


def value_of(config: Schema, key: str) -> Any:
    """As a settings file would have it."""
    value: Any = config.model_dump(mode="json")
    for name in key.split("."):
        value = value.get(name) if isinstance(value, dict) else None
    return value


def differences(one: Schema, other: Schema) -> list[str]:
    """Dotted keys. Where two networks have the same names, those of the values that differ."""
    trees, found = (one.model_dump(mode="json"), other.model_dump(mode="json")), []
    for key, field in FIELDS.items():
        a, b = (reduce(getitem, key.split("."), tree) for tree in trees)
        pairs = {key: (a, b)}
        if field.annotation in DESCRIPTIONS and [*a] == [*b]:
            pairs = {f"{key}.{n}.{own}": (v, b[n][own]) for n in a for own, v in a[n].items()}
        found += [key for key, (a, b) in pairs.items() if a != b and as_text(a) != as_text(b)]
    return found


def marks(key: str) -> list[Any]:
    """What a setting declares of itself, and then each section that it lies in."""
    found: list[Any] = []
    kind: Any = Schema
    for name in key.split("."):
        if get_origin(kind) is dict:
            kind = get_args(kind)[1]
        elif field := getattr(kind, "model_fields", {}).get(name):
            found, kind = [*field.metadata, *found], field.annotation
    return found


def trial_mark(key: str) -> NotInTrials:
    return next((mark for mark in marks(key) if isinstance(mark, NotInTrials)), NotInTrials())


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
    require_settings({key: value})
    inside = [known for known in fields() if known.startswith(f"{key}.")]
    if not inside:
        name = key.rpartition(".")[2]
        elsewhere = [known for known in fields() if known.rpartition(".")[2] == name]
        nearest = get_close_matches(key, elsewhere or fields(), n=1, cutoff=0)[0]
        raise InputError(f"unknown setting {key!r}. Did you mean {nearest!r}?")
    if value and str(value).lower() not in NOTHING:
        raise InputError(f"{key!r} is a section, with settings such as {inside[0]!r}")

"""Settings whose keys are the user's own: a part's settings, and tables of parts or of inputs."""

from collections.abc import Mapping, Sequence
from typing import Any, get_origin

from pydantic.fields import FieldInfo

from ballhound.config.gym import Wrapper
from ballhound_core.code.choice import Choice
from ballhound_core.errors import InputError, unknown
from ballhound_core.settings import NOTHING
from brain.network.settings import PopulationSettings, ProjectionSettings, by_name

DESCRIPTIONS = (dict[str, PopulationSettings], dict[str, ProjectionSettings])


def is_open(field: FieldInfo) -> bool:
    kind = field.annotation
    return kind in (Choice, tuple[Wrapper, ...]) or get_origin(kind) is dict


def updated(field: FieldInfo, old: Any, inner: Sequence[str], value: Any) -> Any:
    """An open field, as dumped, with the value set at the key `inner` within it."""
    if field.annotation == dict[str, Any]:
        return _argument(old, inner, value)
    if field.annotation == tuple[Wrapper, ...]:
        if inner:
            raise InputError("gym_wrappers is a list: give it whole")
        return value
    if field.annotation is Choice:
        return _entry(old, inner, value)
    if not inner and field.annotation in DESCRIPTIONS:  # one stands alone, and inherits nothing
        table = by_name(value) if field.annotation == DESCRIPTIONS[1] else value
        old, value = {}, table
    if not inner:
        table = _table(value, of_parts=field.annotation == dict[str, Choice])
        return {name: _entry(old.get(name), (), entry) for name, entry in table.items()}
    name, *rest = inner
    if not rest and str(value).lower() in NOTHING:
        if name not in old:
            raise InputError(unknown("entry", name, old))
        return {other: entry for other, entry in old.items() if other != name}
    return old | {name: _entry(old.get(name), rest, value)}


def _argument(old: Any, inner: Sequence[str], value: Any) -> Any:
    """Names and values go to someone's own code, and so stay as they are written."""
    if not inner:
        return value
    old = old if isinstance(old, dict) else {}
    return old | {inner[0]: _argument(old.get(inner[0]), inner[1:], value)}


def _entry(old: Any, inner: Sequence[str], value: Any) -> Any:
    """Naming a part starts afresh. Anything else changes the settings of the one that is there."""
    for name in reversed(inner):
        value = {name: value}
    if not isinstance(value, Mapping):
        return value
    value = {str(name).strip().lower(): setting for name, setting in value.items()}
    if "part" in value or old is None:
        return value
    old = {"part": old} if isinstance(old, str) else old
    return old | {name: _entry(old.get(name), (), setting) for name, setting in value.items()}


def _table(value: Any, of_parts: bool) -> dict[str, Any]:
    """A list, or one word, is short for a table in which each entry is named after itself."""
    if isinstance(value, Mapping):
        return {
            name.strip().lower(): {} if entry in ("", None) else entry
            for name, entry in value.items()
        }
    entries = value if isinstance(value, list | tuple) else [value]
    entries = [entry for entry in entries if str(entry).lower() not in NOTHING]
    if of_parts:
        return {Choice.model_validate(entry).class_name.lower(): entry for entry in entries}
    return {str(entry).lower(): {} for entry in entries}

"""What a stage may change in mid-life."""

from collections.abc import Mapping
from typing import Any

from ballhound.config.defaults import require_heeded
from ballhound.config.lookup import (
    MODEL_FILES,
    differences,
    keys,
    require_body,
    require_settings,
    trial_mark,
    within,
)
from ballhound.config.schema import Schema
from ballhound_core.code.choice import choices
from ballhound_core.errors import InputError
from ballhound_core.scope import WIRING
from ballhound_core.settings import MAX_STEPS, Settings

STAGED = ("world", "sim", "brain", "gym_kwargs", "gym_wrappers")


def check_keys(before: Schema, changes: Mapping[str, Any]) -> None:
    require_settings(changes)
    for key in keys(changes):
        if not within(key, STAGED):
            raise InputError(f"{key} is of the whole life: a stage sets {', '.join(STAGED)}")
    require_heeded(before, changes, "a stage")


def check_change(before: Schema, after: Schema) -> None:
    """No file or code comes in this way, so a run holds all that its stages need."""
    require_body(before, changed := differences(before, after))
    for key in changed:
        if trial_mark(key) == WIRING or key in MODEL_FILES:
            raise InputError(f"{key} is fixed at birth. Start another life, by --brain.")
    for part in {c.part for c in choices(after) if c.home} - {c.part for c in choices(before)}:
        raise InputError(f"{part}: name your own parts from birth, and set only their settings")
    for table in ("lesions", "stimuli"):
        for name, entry in getattr(after.brain, table).items():
            if _timing(entry) != _timing(getattr(before.brain, table).get(name)):
                raise InputError(f"brain.{table}.{name} is timed by its stage, not by steps")


def _timing(lesion: Settings | None) -> tuple[int, int]:
    return getattr(lesion, "step", 0), getattr(lesion, "steps", MAX_STEPS)

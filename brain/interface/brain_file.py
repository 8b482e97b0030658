"""A saved brain: its settings, its whole state, and the source of any parts of the user's own."""

import json
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ballhound_core.code.stored_parts import open_parts, relocate_parts, store_parts
from ballhound_core.errors import InputError
from ballhound_core.records import State, nest, section
from ballhound_core.storage.archives import load_arrays, save_arrays
from ballhound_core.storage.files import scratch_folder
from brain.interface.migration import upgraded_settings, upgraded_state
from brain.settings import BrainSettings

FORMAT = 2


class BrainFile(NamedTuple):
    kind: str  # the class that it is
    settings: BrainSettings
    birth: dict[str, Any]
    state: State


def write_brain(path: Path, brain: BrainFile) -> None:
    with tempfile.TemporaryDirectory() as folder:
        store_parts(brain.settings, Path(folder))
        sources = {
            file.relative_to(folder).as_posix(): np.frombuffer(file.read_bytes(), np.uint8)
            for file in Path(folder).rglob("*")
            if file.is_file()
        }
    settings = relocate_parts(brain.settings, Path()).model_dump(mode="json")
    about = json.dumps({"kind": brain.kind, "settings": settings, "birth": brain.birth})
    save_arrays(
        path, FORMAT, {"brain": about} | nest("state", brain.state) | nest("source", sources)
    )


def read_brain(path: Path, trust: bool) -> BrainFile:
    """Runs none of its code."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    arrays = load_arrays(path, FORMAT)
    try:
        about = json.loads(str(arrays["brain"]))
        stored, state = about["settings"], section("state", arrays)
        if arrays["format"] < FORMAT:
            stored, state = upgraded_settings(stored), upgraded_state(state)
        settings = BrainSettings.model_validate(stored)
        kind, birth = str(about["kind"]), dict(about["birth"])
    except KeyError, TypeError, ValueError:
        raise InputError(f"{path} is not a saved brain") from None
    folder = scratch_folder()
    for name, text in section("source", arrays).items():
        if not (file := (folder / name).resolve()).is_relative_to(folder):
            raise InputError(f"{path} names a file outside itself")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.tobytes())
    return BrainFile(kind, open_parts(settings, folder, trust), birth, state)

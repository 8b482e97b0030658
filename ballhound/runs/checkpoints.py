"""Checkpoints: a life's whole state as named arrays, in `.npz` files named by their step."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ballhound.runs.migration import State, upgraded
from ballhound_core.errors import InputError
from ballhound_core.storage.archives import DamagedError, load_arrays, save_arrays

FORMAT = 3


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, step: int) -> Path:
        return self.folder / f"{step:013}.npz"

    def steps(self) -> list[int]:
        return sorted(int(path.stem) for path in self.folder.glob("[0-9]" * 13 + ".npz"))

    def newest_step(self) -> int:
        return max(self.steps(), default=0)

    def save(self, step: int, state: Mapping[str, Any], keep: int) -> None:
        save_arrays(self.path(step), FORMAT, state)
        for surplus in surplus_steps(self.steps(), keep):
            self.path(surplus).unlink()

    def load(self, at_most: float = np.inf) -> State:
        """The newest sound checkpoint up to a step. Says which ones it passes over."""
        tried: set[int] = set()
        # Listed anew each time, since a running trainer adds and removes them.
        while left := [step for step in self.steps() if step <= at_most and step not in tried]:
            tried.add(left[-1])
            path = self.path(left[-1])
            try:
                return _read(path)
            except FileNotFoundError:
                continue
            except DamagedError, OSError:
                logging.getLogger("ballhound").warning("%s is damaged: using the one before.", path)
        raise InputError(f"{self.folder} holds no readable checkpoint")

    def set_aside_after(self, step: int) -> None:
        """Checkpoints beyond the one that a life resumes from are the damaged ones."""
        for later in self.steps():
            if later > step:
                self.path(later).replace(self.path(later).with_suffix(".damaged"))


def _read(path: Path) -> State:
    state = load_arrays(path, FORMAT)
    if "tally.steps" not in state:
        raise DamagedError(f"{path} is not a checkpoint")
    return upgraded(state, state.pop("format").item())


def surplus_steps(steps: list[int], keep: int) -> list[int]:
    """Those to delete: each time the one that leaves the least gap, never the first or last two."""
    kept, surplus = list(steps), []
    while len(kept) > keep:
        crowded = min(range(1, len(kept) - 2), key=lambda i: kept[i + 1] - kept[i - 1])
        surplus.append(kept.pop(crowded))
    return surplus

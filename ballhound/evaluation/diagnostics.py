"""What a run's world model and sight encoder have learned."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np

from ballhound.runs.folder import Run
from ballhound_core.errors import InputError
from ballhound_core.eye import EYE, HALF_VIEW
from ballhound_core.records import section
from ballhound_core.storage.archives import DamagedError
from brain.assembly import BrainAssembly
from brain.latent.diagnostics import diagnose, split_by_episode
from brain.pra.error_history import ErrorHistory

CODE_ROWS = 10_000


def world_model_figures(state: Mapping[str, np.ndarray], assembly: BrainAssembly) -> dict[str, Any]:
    """Errors are means over the last third of the life."""
    if not assembly.settings.has_frames:
        return {}
    history, signals = assembly.part(ErrorHistory), section("brain.signals", state)
    history.restore(history.export() | section("brain.errors", state))
    counts = {n: int(signals[n].item()) for n in ("population", "best_dim") if n in signals}
    return counts | history.last_third()


def vision_figures(run: Run, assembly: BrainAssembly, lived: int) -> dict[str, float]:
    """They are judged on the end of the log."""
    try:
        if "code" in assembly.signals and all(c.world.ball for c in run.config.staged()):
            return _code_diagnostics(run, assembly, lived)
    except DamagedError as error:
        logging.getLogger("ballhound").warning(f"The code's diagnostics are left out: {error}")
    except InputError:  # the log is too short to split into episodes
        pass
    return {}


def _code_diagnostics(run: Run, assembly: BrainAssembly, lived: int) -> dict[str, float]:
    """The label is the target's place while it is in view, or else 0."""
    names = [f"code_{i}" for i in range(assembly.signals.view("code").size)]
    wanted = [*names, "episode", "distance", "bearing"]
    rows = run.frames(wanted, steps=(0, lived), last=CODE_ROWS)
    train, held_out = split_by_episode(rows["episode"])
    codes = np.column_stack([rows[name] for name in names])
    place = rows["distance"] * np.exp(1j * rows["bearing"])
    place *= abs(np.angle(place - complex(*EYE[:2]))) < HALF_VIEW
    labels = np.c_[place.real, place.imag]
    found = diagnose(codes[train], labels[train], codes[held_out], labels[held_out])
    return {
        "spread": max(found.spread),
        "variance_penalty": found.V,
        "covariance": found.C,
        "place_explained": found.explained,
    }

"""What an encoder's code holds, by the diagnostics of the latent model."""

import logging

import numpy as np

from ballhound.runs.folder import Run
from ballhound_core.errors import InputError
from ballhound_core.eye import EYE, HALF_VIEW
from ballhound_core.storage.archives import DamagedError
from brain.assembly import BrainAssembly
from brain.latent.diagnostics import diagnose, split_by_episode

ROWS = 10_000


def vision_figures(run: Run, assembly: BrainAssembly, lived: int) -> dict[str, float]:
    """Over the end of the log. The label is the target's place while it is in view, or else 0."""
    if "code" not in assembly.signals or not run.config.world.ball:
        return {}
    names = [f"code_{i}" for i in range(assembly.signals.view("code").size)]
    try:
        frames = run.frames([*names, "episode", "distance", "bearing"], steps=(0, lived), last=ROWS)
        train, held_out = split_by_episode(frames["episode"])
        codes = np.column_stack([frames[name] for name in names])
        place = frames["distance"] * np.exp(1j * frames["bearing"])
        place *= abs(np.angle(place - complex(*EYE[:2]))) < HALF_VIEW
        labels = np.c_[place.real, place.imag]
        found = diagnose(codes[train], labels[train], codes[held_out], labels[held_out])
    except DamagedError as error:
        logging.getLogger("ballhound").warning("The code's diagnostics are left out: %s", error)
        return {}
    except InputError:  # the log is too short to split into episodes
        return {}
    return {
        "spread": max(found.spread),
        "variance_penalty": found.V,
        "covariance": found.C,
        "place_explained": found.explained,
    }

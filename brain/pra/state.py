"""The whole state of a world model: how it starts, and how it changes shape."""

from collections.abc import Iterable, Mapping

import numpy as np

from ballhound_core.arrays import Unsaved
from ballhound_core.errors import InputError
from ballhound_core.records import Record
from ballhound_core.rng import Rng, seeded
from brain.pra.channels import Channels, new_channels
from brain.pra.drives import Drives, new_drives
from brain.pra.frames import Frames, new_frames
from brain.pra.learning import Event, new_event
from brain.pra.population import add_frame
from brain.pra.settings import PraSettings
from brain.pra.shuffle import Pool, new_pool

MAX_CHANNELS = 4096
MAX_ACTIONS = 1024


class PraState(Record):
    rng: Rng
    channels: Channels
    frames: Frames
    drives: Drives
    pool: Pool
    event: Unsaved[Event]

    events: int = 0
    cycles: int = 0
    best: int = 0  # the frame that predicts
    best_dim: int = 1
    error: float = 0.0  # the best frame's on the last event, before learning from it
    copy_error: float = 0.0  # that of predicting no change
    mapped: float = 0.0  # the share of the frames that mapped the last event shown to them

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """All or nothing. Kernels check no index, so the saved ones are checked here."""
        before = self.export()
        try:
            super().restore(saved)
            self._check_indices()
        except InputError:
            super().restore(before)
            raise

    def _check_indices(self) -> None:
        n_actions, pool = len(self.drives.uses), self.pool
        for name, index, size in (
            ("best", self.best, self.frames.count),
            ("best_dim", self.best_dim - 1, self.frames.encoder.output.outputs),
            ("drives.last_action", self.drives.last_action, n_actions),
            ("pool.actions", pool.actions, n_actions),
            ("pool.waiting", pool.waiting, len(pool.actions)),
            ("pool.vacant", pool.vacant, len(pool.actions)),
        ):
            if np.min(index) < 0 or np.max(index) >= size:
                raise InputError(f"the saved {name!r} is out of range")


def new_state(settings: PraSettings, obs_dim: int, n_actions: int, seed: int) -> PraState:
    state = _unpopulated(settings, obs_dim, n_actions, seeded(seed, "pra"))
    dims = min(settings.founder_dims, settings.max_dim, obs_dim)
    _populate(settings, state, (1 + founder % dims for founder in range(settings.founders)))
    return state


def resized(settings: PraSettings, state: PraState, obs_dim: int, n_actions: int) -> PraState:
    """A state with trailing channels and actions added or removed, and all else kept."""
    fresh = _unpopulated(settings, obs_dim, n_actions, Rng(counter=state.rng.counter))
    _populate(settings, fresh, state.frames.dim[: state.frames.count])
    merged = fresh.export()
    for name, old in state.export().items():
        if not name.startswith(("rng.", "pool.")):  # waiting events have the old shape
            shared = tuple(map(slice, map(min, old.shape, merged[name].shape, strict=True)))
            merged[name][shared] = old[shared]
    merged["drives.last_action"] = np.minimum(merged["drives.last_action"], n_actions - 1)
    fresh.restore(merged)
    return fresh


def _unpopulated(settings: PraSettings, obs_dim: int, n_actions: int, rng: Rng) -> PraState:
    _check_size("obs_dim", obs_dim, MAX_CHANNELS)
    _check_size("n_actions", n_actions, MAX_ACTIONS)
    return PraState(
        rng=rng,
        channels=new_channels(settings, obs_dim),
        frames=new_frames(settings, obs_dim, n_actions),
        drives=new_drives(settings, obs_dim, n_actions),
        pool=new_pool(settings, obs_dim),
        event=new_event(obs_dim),
    )


def _check_size(name: str, size: int, most: int) -> None:
    if isinstance(size, bool) or not isinstance(size, int | np.integer) or not 1 <= size <= most:
        raise InputError(f"{name} must be a whole number from 1 to {most}, not {size!r}")


def _populate(settings: PraSettings, state: PraState, dims: Iterable[int]) -> None:
    for dim in dims:
        add_frame(settings, state.frames, int(dim), state.rng)

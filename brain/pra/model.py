"""The world model for Python callers, who get every input checked."""

import operator
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core.arrays import F64, I64, F64x2
from ballhound_core.compiler.lanes import LANES
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.storage.archives import load_arrays, save_arrays
from ballhound_core.support.checks import copy_checked
from brain.pra.kernels import choose_action, drive, observe, predict
from brain.pra.settings import PraSettings
from brain.pra.state import PraState, new_state, resized

FORMAT = 1
MAX_MAGNITUDE = 1e100  # its square still fits a float64
REFUSED = -1  # in place of a count of events
OUT_OF_RANGE = f"observations must be finite, and no larger than {MAX_MAGNITUDE:g}"

HISTORY = ("error", "copy_error", "mapped", "best_dim", "population")


class _Bound(Record):
    """Settings reach a kernel much faster inside a record than as an argument from Python."""

    settings: PraSettings
    state: PraState


class _Batch(Record):
    obs: F64x2
    actions: I64
    next_obs: F64x2
    history: F64x2  # one row of HISTORY for each event


def _new_batch(events: int, obs_dim: int) -> _Batch:
    return _Batch(
        obs=np.zeros((events, obs_dim)),
        actions=np.zeros(events, np.int64),
        next_obs=np.zeros((events, obs_dim)),
        history=np.zeros((events, len(HISTORY))),
    )


class WorldModel:
    """Learns what discrete actions do to a vector of observations, one event at a time.

    With `snapshot`, every consolidation ends by saving the model to that file.
    """

    def __init__(
        self,
        obs_dim: int,
        n_actions: int,
        seed: int = 0,
        settings: PraSettings | None = None,
        snapshot: Path | str | None = None,
    ) -> None:
        self._settings = PraSettings() if settings is None else settings
        self.snapshot = snapshot
        self._adopt(new_state(self._settings, obs_dim, n_actions, seed))

    def _adopt(self, state: PraState) -> None:
        self.state = state
        self.obs_dim, self.n_actions = len(state.channels.mean), len(state.drives.uses)
        self._bound = _Bound(settings=self._settings, state=state)
        self._single = _new_batch(1, self.obs_dim)

    @property
    def settings(self) -> PraSettings:
        return self._settings

    @property
    def best_dim(self) -> int:
        return self.state.best_dim

    @property
    def population(self) -> int:
        return self.state.frames.count

    @property
    def error(self) -> float:
        """The best frame's relative error on the last event, before it learned from it."""
        return self.state.error

    @property
    def copy_error(self) -> float:
        """The same for predicting that nothing changes."""
        return self.state.copy_error

    @property
    def drive(self) -> float:
        return drive(self._settings, self.state)

    def observe(self, obs: ArrayLike, action: int, next_obs: ArrayLike) -> None:
        """Judge the frames on one event, learn from it, and consolidate when a cycle ends."""
        single = self._single
        copy_checked("observation", obs, single.obs[0])
        copy_checked("next observation", next_obs, single.next_obs[0])
        single.actions[0] = self._checked_action(action)
        self._observe(single, 1)

    def observe_many(self, obs: ArrayLike, actions: Any, next_obs: ArrayLike) -> np.ndarray:
        """`observe` for each row, at compiled speed. Returns a HISTORY record for each event."""
        if not np.iterable(actions):
            raise InputError(f"the actions must be a sequence, not {actions!r}")
        checked = [self._checked_action(action) for action in actions]
        batch = _new_batch(len(checked), self.obs_dim)
        batch.actions[:] = checked
        copy_checked("observations", obs, batch.obs)
        copy_checked("next observations", next_obs, batch.next_obs)
        self._observe(batch, len(checked))
        return batch.history.view([(name, float) for name in HISTORY])[:, 0]

    def predict(self, obs: ArrayLike, action: int) -> np.ndarray:
        """The next observation, in the caller's units. Nothing is learned."""
        guess = self._checked_obs(obs)
        _predict(self._bound, guess, self._checked_action(action))
        return guess

    def choose_action(self, obs: ArrayLike) -> int:
        """The action that the drive prefers, looking one step ahead."""
        return choose_action(self._settings, self.state, self._checked_obs(obs))

    def poses(self, observations: Any) -> np.ndarray:
        """The best frame's pose for each observation."""
        rows = [self._checked_obs(obs) for obs in observations]
        found = np.empty((len(rows), self.best_dim))
        for obs, pose in zip(rows, found, strict=True):
            self.predict(obs, 0)
            pose[:] = self.state.frames.encoder.y[: self.best_dim, self.state.best % LANES]
        return found

    def resize(self, obs_dim: int | None = None, n_actions: int | None = None) -> None:
        """Add or remove trailing channels and actions, keeping what was learned of the rest."""
        obs_dim = self.obs_dim if obs_dim is None else obs_dim
        n_actions = self.n_actions if n_actions is None else n_actions
        self._adopt(resized(self._settings, self.state, obs_dim, n_actions))

    def save(self, file: Path | str) -> None:
        """Write an `.npz` file. A kill while writing leaves the previous one whole."""
        save_arrays(Path(file), FORMAT, self._export())

    @classmethod
    def load(cls, file: Path | str) -> Self:
        """The saved model, which continues bit for bit."""
        try:
            return cls._from_arrays(load_arrays(Path(file), FORMAT), None)
        except (OSError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"{file} is not a saved world model: {error}") from None

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from_arrays, (self._export(), self.snapshot)

    def _export(self) -> dict[str, np.ndarray]:
        return {"settings": np.array(self._settings.model_dump_json()), **self.state.export()}

    @classmethod
    def _from_arrays(cls, saved: dict[str, np.ndarray], snapshot: Path | str | None) -> Self:
        settings = PraSettings.model_validate_json(str(saved["settings"]))
        model = cls(len(saved["channels.mean"]), len(saved["drives.uses"]), 0, settings, snapshot)
        model.state.restore(saved)
        return model

    def _observe(self, batch: _Batch, events: int) -> None:
        done = 0
        while done < events:
            cycles = self.state.cycles
            done = _observe_to_cycle_end(self._bound, batch, done)
            if done == REFUSED:
                raise InputError(OUT_OF_RANGE)
            if self.snapshot is not None and self.state.cycles > cycles:
                self.save(self.snapshot)

    def _checked_obs(self, obs: ArrayLike) -> np.ndarray:
        checked = np.empty(self.obs_dim)
        copy_checked("observation", obs, checked)
        if not _in_range(checked):
            raise InputError(OUT_OF_RANGE)
        return checked

    def _checked_action(self, action: int) -> int:
        try:
            if 0 <= (index := operator.index(action)) < self.n_actions:
                return index
        except TypeError:
            pass
        raise InputError(
            f"an action is a whole number from 0 to {self.n_actions - 1}, not {action!r}"
        )


@kernel
def _in_range(values: F64) -> bool:
    fine = True
    for i in range(len(values)):
        fine &= abs(values[i]) <= MAX_MAGNITUDE
    return fine


@kernel
def _observe_to_cycle_end(bound: _Bound, batch: _Batch, start: int) -> int:
    """Returns how many events are done. A batch with any bad row is refused before it starts."""
    state, cycles, events = bound.state, bound.state.cycles, len(batch.actions)
    for t in range(events if start == 0 else 0):
        if not (_in_range(batch.obs[t]) and _in_range(batch.next_obs[t])):
            return REFUSED
    for t in range(start, events):
        observe(bound.settings, state, batch.obs[t], batch.actions[t], batch.next_obs[t])
        row = batch.history[t]
        row[0], row[1], row[2] = state.error, state.copy_error, state.mapped
        row[3], row[4] = state.best_dim, state.frames.count
        if state.cycles > cycles:
            return t + 1
    return events


@kernel
def _predict(bound: _Bound, obs: F64, action: int) -> None:
    predict(bound.settings, bound.state, obs, action, obs)

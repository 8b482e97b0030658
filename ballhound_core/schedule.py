"""A schedule: one hook of each of several parts, for a compiled loop to call in order."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ballhound_core.arrays import F64, I64, U32, I64x2, Unsaved
from ballhound_core.compiler.calls import addresses, call, place, source
from ballhound_core.errors import PartError, describe, is_ours, users_line
from ballhound_core.jit import kernel
from ballhound_core.records import Record

IDLE = -1
LONG = 64  # neighbouring values that a wire copies as one block


class Schedule(Record):
    kernels: Unsaved[I64]  # addresses, which hold in this process only
    records: Unsaved[I64]
    periods: Unsaved[I64]
    running: Unsaved[int] = IDLE
    ticks: int = 0

    @classmethod
    def empty(cls) -> Schedule:
        none = np.zeros(0, np.int64)
        return cls(kernels=none, records=none, periods=none)

    def fill(self, hook: str, parts: Sequence[Any]) -> None:
        hooked = [part for part in parts if hasattr(part, hook) and hook not in part._slots]
        self._calls = [(getattr(type(part), hook), part) for part in hooked]
        found = np.array([addresses(*each) for each in self._calls], np.int64).reshape(-1, 2)
        self.kernels, self.records = found.T.copy()
        periods = [getattr(part, "every", 1) if hook == "step" else 1 for _, part in self._calls]
        self.periods = np.array(periods, np.int64)

    def blame(self, error: Exception) -> PartError | None:
        """One message, if it was a user's hook here that raised the error."""
        running, self.running = self.running, IDLE
        if running == IDLE:
            return None
        hook, part = self._calls[running]
        if is_ours(place(hook)):
            return None
        where = place(hook)
        try:  # machine code knows no lines, so let Python meet the same error
            with np.errstate(all="ignore"):
                source(hook)(part)
        except Exception as again:
            if type(again) is type(error):
                where, error = users_line(again) or where, again
        return PartError(f"{where}: {describe(error)}")


@kernel
def run(schedule: Schedule) -> None:
    for i in range(len(schedule.kernels)):
        period = schedule.periods[i]
        if period == 1 or schedule.ticks % period == 0:
            schedule.running = i
            call(schedule.kernels[i], schedule.records[i])
    schedule.running = IDLE
    schedule.ticks += 1


class Wire(Record):
    """Copies some values of one array to places in another."""

    source: Unsaved[F64]
    taken: Unsaved[U32]
    target: Unsaved[F64]
    given: Unsaved[U32]
    blocks: Unsaved[I64x2]  # the first taken, the first given, and how many

    @classmethod
    def between(cls, source: F64, taken: ArrayLike, target: F64, given: ArrayLike) -> Wire:
        places = np.array([taken, given], np.int64)
        breaks = np.flatnonzero((np.diff(places) != 1).any(axis=0)) + 1
        runs = np.split(places, breaks, axis=1)
        blocks = [(*run[:, 0], run.shape[1]) for run in runs if run.shape[1] >= LONG]
        short = np.hstack([places[:, :0], *(run for run in runs if run.shape[1] < LONG)])
        return cls(
            source=source,
            taken=short[0].astype(np.uint32),
            target=target,
            given=short[1].astype(np.uint32),
            blocks=np.array(blocks, np.int64).reshape(-1, 3),
        )


@kernel
def carry(wire: Wire) -> None:
    for i in range(len(wire.taken)):
        wire.target[wire.given[i]] = wire.source[wire.taken[i]]
    for k in range(len(wire.blocks)):
        source, target = wire.source[wire.blocks[k, 0] :], wire.target[wire.blocks[k, 1] :]
        for i in range(wire.blocks[k, 2]):
            target[i] = source[i]

"""Episodes on their way to the run's table. Every step's reward counts, logged or not."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ballhound.life.metrics import Tally
from ballhound_core.arrays import F64, U32, F64x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from sim.episode import REWARD_TERM, Judge
from sim.simulation import Simulation

COUNTS = ("episode", "step", "steps", "terminated")  # `step` is the life's, at the episode's end
FIRST_SUM = len(COUNTS)


def episode_columns(rows: ArrayLike, sums: Sequence[str] = ("reward",)) -> dict[str, np.ndarray]:
    """From rows of the counts and then the sums."""
    table = np.array(rows, float).reshape(-1, FIRST_SUM + len(sums)).T
    counts = dict(zip(COUNTS, table[:FIRST_SUM].astype(np.int64), strict=True))
    counts |= {"terminated": counts["terminated"] > 0, "stage": np.zeros_like(counts["step"])}
    return counts | dict(zip(sums, table[FIRST_SUM:], strict=True))


class Ledger(Record):
    sums: F64  # of the reward and its terms, in the present episode
    places: Unsaved[U32]  # among the world's signals
    rows: Unsaved[int] = 0
    table: Unsaved[F64x2]
    _names: ClassVar[list[str]]

    @classmethod
    def of(cls, simulation: Simulation, steps: int) -> Self:
        """With room for the episodes of that many steps."""
        signals = simulation.signals
        terms = {
            f"{name}_{i}" if signal.port.shape else name: place
            for name, signal in signals.items()
            if name == "reward" or name.startswith(REWARD_TERM)
            for i, place in enumerate(signal.span)
        }
        names = sorted(terms)
        places = np.array([terms[name] for name in names], np.uint32)
        table = np.zeros((steps, FIRST_SUM + len(names)))
        ledger = cls(sums=np.zeros(len(names)), places=places, table=table)
        ledger._names = names  # type: ignore[misc]
        return ledger

    def take(self) -> dict[str, np.ndarray]:
        """The episodes that have ended, which leaves the buffer empty."""
        rows, self.rows = self.rows, 0
        return episode_columns(self.table[:rows], self._names)


@kernel
def add_rewards(ledger: Ledger, judge: Judge) -> None:
    for i in range(len(ledger.sums)):
        ledger.sums[i] += judge.values[ledger.places[i]]


@kernel
def log_episode(ledger: Ledger, tally: Tally, judge: Judge) -> None:
    if ledger.rows < len(ledger.table):
        row = ledger.table[ledger.rows]
        ledger.rows += 1
        row[0], row[1] = tally.episodes, tally.steps
        row[2], row[3] = judge.episode_step, judge.terminated
        for i in range(len(ledger.sums)):
            row[FIRST_SUM + i] = ledger.sums[i]
    ledger.sums[:] = 0.0

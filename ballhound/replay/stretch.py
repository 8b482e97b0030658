"""Which steps of a life to show."""

from typing import NamedTuple

from ballhound.life.metrics import SAMPLE_STEPS
from ballhound.runs.folder import Run
from ballhound_core.errors import InputError
from ballhound_core.settings import MAX_STEPS


class Stretch(NamedTuple):
    first: int
    last: int  # included

    def head(self, steps: int) -> Stretch:
        return Stretch(self.first, min(self.last, self.first + steps - 1))

    def tail(self, steps: int) -> Stretch:
        return Stretch(max(self.first, self.last - steps + 1), self.last)

    def between(self, first: int | None, last: int | None) -> Stretch:
        part = Stretch(first or self.first, self.last if last is None else min(last, self.last))
        if part.first > part.last:
            raise InputError(f"that range holds none of the steps {self.first} to {self.last:,}")
        return part


ENDLESS = Stretch(1, MAX_STEPS)


def whole_life(run: Run) -> Stretch:
    """Up to the newest checkpoint, since the run may still be training."""
    if not (lived := run.checkpoints.newest_step()):
        raise InputError(f"{run.path} has not saved any steps yet")
    return Stretch(1, lived)


def episode(run: Run, number: int) -> Stretch:
    """From its first logged row to its last. Episodes count from 0, as in the log."""
    ends: list[int] = []
    newest = 0
    for part in run.log.read(["step", "episode"], last=whole_life(run).last):
        if len(steps := part["step"][part["episode"] == number]):
            ends += int(steps[0]), int(steps[-1])
        if (newest := part["episode"].max(initial=newest)) > number:
            break
    if not ends:
        reason = f"the log ends in episode {newest}" if newest < number else "none of it was logged"
        raise InputError(f"{run.path} has no episode {number} to show: {reason}")
    return Stretch(ends[0], ends[-1])


def longest_streak(run: Run) -> Stretch:
    if not run.config.world.ball:
        raise InputError(f"{run.path} has no ball, and so no streak")
    state = run.checkpoints.load()
    samples, end = state["tally.longest_streak"].item(), state["tally.longest_streak_end"].item()
    if samples == 0:
        raise InputError(f"{run.path} has no streak: the robot has not been near the ball")
    return Stretch(end - (samples - 1) * SAMPLE_STEPS, end)

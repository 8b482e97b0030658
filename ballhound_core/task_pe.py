"""The task prediction error: how much worse the ball's distance is than the reference.

The brain works it out from a sighting. Where there is none, the task's teacher does.
"""

import numpy as np

from ballhound_core.arrays import F64
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from ballhound_core.task_pe_settings import TaskPeSettings

LIMIT = 2.0  # on its size, so that one far moment cannot swamp the reward
GATE = 0.05  # a smaller error neither teaches nor boosts vision


class TaskPe(Record):
    recent: F64  # a ring of the last distances
    count: int = 0  # how many this episode has had
    value: float = 0.0


def new_task_pe(settings: TaskPeSettings) -> TaskPe:
    return TaskPe(recent=np.zeros(settings.departure_steps))


@kernel
def update(settings: TaskPeSettings, pe: TaskPe, distance: float) -> None:
    step_change = distance - earlier(pe, 1, distance)
    error = (distance - settings.reference_distance) / settings.reference_distance
    if step_change > 0:
        error *= settings.asymmetry if settings.literal or error > 0 else 1 / settings.asymmetry
    if distance < settings.brake_radius:
        window = 1 if settings.literal else settings.departure_steps
        departure = distance - earlier(pe, window, distance)
        error = settings.departure_gain * departure if departure > 0 else max(error, 0.0)
    pe.value = clip(error, -LIMIT, LIMIT)
    pe.recent[pe.count % len(pe.recent)] = distance
    pe.count += 1


@kernel
def earlier(pe: TaskPe, steps: int, now: float) -> float:
    """The distance that many steps ago, or the episode's first."""
    return pe.recent[max(pe.count - steps, 0) % len(pe.recent)] if pe.count else now

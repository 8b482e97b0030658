"""The interface of a model: what is dreamt in, and what carries a stale channel on."""

from ballhound_core.parts import Part
from brain.perception.memory import Event, Recollection


class DreamModel(Part):
    """Its hooks run when they are asked for, and not on every step. Only `step` is needed.

    `learn`: a night begins, so fit `memory`.
    `start`: a dream begins at `event.channels`, which were remembered. It may change them.
    `step`: from the event's `channels` and `commands`, set `change`, `teaching` and `terminated`.
    `observe`: `memory.latest` is what came of the waking event that `step` has just guessed.
    """

    memory: Recollection
    event: Event

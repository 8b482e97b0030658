"""Marks with which a setting, or a whole section, declares where it acts.

Elsewhere it is refused, or if only its switch is off, warned of.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Annotated, Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class NotInTrials:
    """Why a change cannot act on frozen trials. The innermost holds: with no reason, it can."""

    reason: str = ""


@dataclass(frozen=True)
class Needs:
    """It acts only while the setting of that key is on, or else while a config passes the test."""

    what: str
    test: Callable[[Any], Any] | None = None

    def is_met(self, config: Any) -> bool:
        return bool((self.test or attrgetter(self.what))(config))


WIRING = NotInTrials("it is part of the run's wiring")
ROBOT, WITH_WIRING, CONSTANT = "robot", "with wiring", "constant"

Wiring = Annotated[T, WIRING]  # fixed at birth, so `--brain` brings it
Suited = Annotated[T, WITH_WIRING]  # chosen to suit a wiring, so it comes with another one
Learning = Annotated[T, NotInTrials("nothing learns in them")]
Exploring = Annotated[T, NotInTrials("nothing explores in them")]
Acting = Annotated[T, NotInTrials()]
Robot = Annotated[T, ROBOT]  # a life in a Gymnasium environment has no use for it
# No user sets it. It shapes a frozen trial, so a run stores it and keeps the value that it had.
Constant = Annotated[T, CONSTANT]

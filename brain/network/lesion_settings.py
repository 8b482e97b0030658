from collections.abc import Callable, Collection, Mapping
from typing import Any, Self

import numpy as np
from pydantic import Field, model_serializer, model_validator

from ballhound_core.settings import MAX_STEPS, Settings


class LesionSettings(Settings):
    """Which of a population's neurons, or of a projection's synapses, and from when."""

    share: float = Field(default=1.0, ge=0, le=1)
    """A share of them, drawn at random. A larger share includes every smaller one."""
    neurons: tuple[int, ...] = ()
    """Or these neurons, counted from 0 within the population."""
    seed: int = Field(default=0, ge=0, lt=2**63)
    """Which draw, for the life's seed."""
    step: int = Field(default=0, ge=0, le=MAX_STEPS)
    """The step of the life from which it holds."""

    @model_validator(mode="before")
    @classmethod
    def _from_a_number(cls, value: Any) -> Any:
        main = "current" if "current" in cls.model_fields else "share"
        return {main: value} if isinstance(value, str | int | float) else value

    @model_validator(mode="before")
    @classmethod
    def _from_a_list(cls, value: Any) -> Any:
        neurons = value.get("neurons") if isinstance(value, Mapping) else None
        if not isinstance(neurons, Collection):
            return value
        if any(isinstance(neuron, bool | np.bool_) for neuron in neurons):
            raise ValueError("neurons are indices, not a mask: give numpy.flatnonzero(mask)")
        return value if len(neurons) else {"share": 0, **value}

    @model_serializer(mode="wrap")
    def _without_an_unused_share(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        """Or emptying the list of neurons would leave a share of all of them."""
        return {key: v for key, v in dump(self).items() if key != "share" or not self.neurons}

    @model_validator(mode="after")
    def _chooses_one_way(self) -> Self:
        if self.neurons and self.share != 1:
            raise ValueError("give a share or neurons, not both")
        return self


class StimulusSettings(LesionSettings):
    current: float = Field(ge=-1e4, le=1e4)
    """The potential that the injected current would hold, mV."""
    steps: int = Field(default=MAX_STEPS, ge=1, le=MAX_STEPS)
    """For how long."""

"""What the experiment found for one objective: all that the table, figure and captures need."""

from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from ballhound.latent.settings import ExperimentSettings
from brain.latent.diagnostics import Diagnostics
from brain.latent.model import Losses, Model
from brain.latent.settings import Objective
from brain.latent.training import Training


class Exported(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Probe(Exported):
    """What the model expects of one action from the probed image."""

    action: float
    code: list[float]  # predicted
    label: float  # read from that code
    image: list[float]  # read from that code, not clipped
    clipped: int  # how many of those pixels lie outside 0–1
    true_label: float | None  # a log does not say what another action would have done
    true_image: list[float] | None


class Result(Exported):
    objective: Objective
    settings: ExperimentSettings
    weights: dict[str, list[list[float]]]
    curve: dict[int, Losses] = Field(min_length=1)
    label_readout: Diagnostics
    pixel_readout: Diagnostics
    decoder_error: float | None  # on development images; None while the decoder is inactive
    training_pairs: int
    codes: list[list[float]]  # of each development pair's first image
    labels: list[float]  # of the same images
    probed_image: list[float]
    probes: list[Probe]
    note: str = ""

    @property
    def updates(self) -> int:
        return max(self.curve)

    @property
    def losses(self) -> Losses:
        return self.curve[self.updates]

    @property
    def label_name(self) -> str:
        return "bearing" if self.settings.run else "position"

    @property
    def description(self) -> str:
        settings, size = self.settings, self.settings.image_size
        scenes = f"{size}×{size} {'retina' if settings.run else 'spots'}"
        extras = ["distractors"] * settings.distractors + ["zero init"] * (settings.init == "zero")
        return ", ".join([scenes, *extras, f"seed {settings.seed}"])

    def training(self) -> Training:
        model = Model(**{name: np.array(layer) for name, layer in self.weights.items()})
        return Training(self.objective, model, self.curve)

    @model_validator(mode="after")
    def _weights_fit_the_settings(self) -> Self:
        if self.weights.keys() != set(Model._fields):
            raise ValueError(f"the weights must be those of {', '.join(Model._fields)}")
        shapes = Model.shapes(self.settings.image_size**2, self.settings.code_size)
        for name, (rows, columns) in zip(Model._fields, shapes, strict=True):
            if [len(row) for row in self.weights[name]] != [columns] * rows:
                raise ValueError(
                    f"the {name} is not of shape {rows}×{columns}, as its settings say"
                )
        return self

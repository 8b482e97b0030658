"""Full-batch gradient descent, in batches of updates that happen whole or not at all."""

from dataclasses import dataclass
from typing import Self

from brain.latent.model import Losses, Model, Pairs, losses_and_gradient
from brain.latent.settings import LatentSettings, Objective

RATE = 0.3
RATE_PIXELS = 16  # the size of image that the rate is meant for
BATCH_UPDATES = 25  # the most that Ctrl-C loses


@dataclass(frozen=True)
class Training:
    """A model and its history. Training gives a new one, so an interrupt cannot tear it."""

    objective: Objective
    model: Model
    curve: dict[int, Losses]  # by updates made: at the start and after each batch

    @classmethod
    def start(
        cls, objective: Objective, model: Model, pairs: Pairs, settings: LatentSettings
    ) -> Self:
        losses, _ = losses_and_gradient(model, pairs, objective, settings)
        return cls(objective, model, {0: losses})

    @property
    def updates(self) -> int:
        return max(self.curve)

    def after_batch(self, pairs: Pairs, settings: LatentSettings) -> Training:
        end = min(self.updates + BATCH_UPDATES, settings.updates)
        model = self.model
        losses, gradient = losses_and_gradient(model, pairs, self.objective, settings)
        for _ in range(self.updates, end):
            model = descend(model, gradient)
            losses, gradient = losses_and_gradient(model, pairs, self.objective, settings)
        return Training(self.objective, model, self.curve | {max(end, self.updates): losses})


def descend(model: Model, gradient: Model) -> Model:
    """One simultaneous step, of the same effect at any resolution.

    More pixels add up to a larger change in the code, and each has a smaller share of R. At one
    rate for all sizes, the encoder would overshoot and the decoder would crawl.
    """
    resolution = model.decoder.shape[1] / RATE_PIXELS
    encoder_step = RATE * gradient.encoder
    encoder_step[:-1] /= resolution
    return Model(
        model.encoder - encoder_step,
        model.predictor - RATE * gradient.predictor,
        model.decoder - RATE * resolution * gradient.decoder,
    )

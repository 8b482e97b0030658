"""The encoder, the action predictor and the pixel decoder, with their losses and gradients."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ballhound_core.arrays import F64, F64x2
from brain.latent.moments import Moments
from brain.latent.settings import LatentSettings, Objective

RECONSTRUCTION_WEIGHT = 10.0
INITIAL_GAIN = 0.5  # over √inputs, so that each tanh starts in its linear range


@dataclass(frozen=True)
class Pairs:
    """Pairs of flattened images, and the action that led from the first to the second."""

    images: F64x2  # all first images, then all second images
    actions: F64


@dataclass(frozen=True)
class Losses:
    L: float  # mean squared error of the predicted next code
    V: float
    C: float
    R: float | None  # the decoder's mean squared pixel error; None while it is inactive
    total: float  # what the objective minimises


class Model(NamedTuple):
    """Three layers. Each is a matrix with a row for each input, and the bias as its last row."""

    encoder: F64x2
    predictor: F64x2
    decoder: F64x2

    @staticmethod
    def shapes(pixels: int, code_size: int) -> list[tuple[int, int]]:
        return [(pixels + 1, code_size), (code_size + 2, code_size), (code_size + 1, pixels)]

    @classmethod
    def initial(cls, pixels: int, settings: LatentSettings, rng: np.random.Generator) -> Self:
        model = cls(*map(np.zeros, cls.shapes(pixels, settings.code_size)))
        if settings.init == "random":
            for weights in (layer[:-1] for layer in model):
                weights[...] = rng.normal(0.0, INITIAL_GAIN / len(weights) ** 0.5, weights.shape)
        return model

    def encode(self, images: F64x2) -> F64x2:
        return np.tanh(_affine(self.encoder, images))

    def predict(self, codes: F64x2, actions: F64) -> F64x2:
        return np.tanh(_affine(self.predictor, np.column_stack([codes, actions])))

    def decode(self, codes: F64x2) -> F64x2:
        return 0.5 + 0.5 * np.tanh(0.5 * _affine(self.decoder, codes))  # a sigmoid, overflow-free


def losses_and_gradient(
    model: Model, pairs: Pairs, objective: Objective, settings: LatentSettings
) -> tuple[Losses, Model]:
    """Both images of a pair pass gradients to the encoder: nothing holds the target still."""
    count = len(pairs.actions)
    codes = model.encode(pairs.images)
    predicted = model.predict(codes[:count], pairs.actions)
    moments = Moments(codes)

    total, d_predicted = _mean_square(predicted - codes[count:])
    L, R = total, None
    inputs = np.column_stack([codes[:count], pairs.actions])
    d_predictor, d_inputs = _backward(model.predictor, inputs, d_predicted * (1 - predicted**2))
    d_codes = np.vstack([d_inputs[:, :-1], -d_predicted])
    d_decoder = np.zeros_like(model.decoder)

    if objective == "reconstruction":
        decoded = model.decode(codes)
        R, d_decoded = _mean_square(decoded - pairs.images)
        total += RECONSTRUCTION_WEIGHT * R
        d_logits = RECONSTRUCTION_WEIGHT * d_decoded * decoded * (1 - decoded)
        d_decoder, d_inputs = _backward(model.decoder, codes, d_logits)
        d_codes += d_inputs
    elif objective == "spread":
        total += settings.variance_weight * moments.V + settings.covariance_weight * moments.C
        d_codes += moments.gradient(settings.variance_weight, settings.covariance_weight)

    d_encoder, _ = _backward(model.encoder, pairs.images, d_codes * (1 - codes**2))
    return Losses(L, moments.V, moments.C, R, total), Model(d_encoder, d_predictor, d_decoder)


def _affine(layer: F64x2, inputs: F64x2) -> F64x2:
    return inputs @ layer[:-1] + layer[-1]


def _backward(layer: F64x2, inputs: F64x2, d_outputs: F64x2) -> tuple[F64x2, F64x2]:
    """The gradients of `_affine`'s two arguments."""
    return np.vstack([inputs.T @ d_outputs, d_outputs.sum(axis=0)]), d_outputs @ layer[:-1].T


def _mean_square(error: F64x2) -> tuple[float, F64x2]:
    return float(np.mean(error**2)), 2 * error / error.size

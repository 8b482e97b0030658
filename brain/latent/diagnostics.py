"""What a set of codes holds, whichever model made them. Nothing here trains that model."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ballhound_core.arrays import F64x2
from ballhound_core.errors import InputError
from brain.latent.moments import Moments

RIDGE = 1e-4  # keeps the readout of a constant code finite
COLLAPSED_SPREAD = 0.05  # five times that of a constant code
MIN_ROWS = 8  # on each side of a split


@dataclass(frozen=True)
class Diagnostics:
    """Moments of the training codes, and mean squared errors on the development labels."""

    spread: tuple[float, ...]  # √(variance + 0.0001) of each coordinate
    V: float  # mean squared shortfall of the spread below 0.3
    C: float  # mean squared covariance between two different coordinates
    error: float  # the label, read from the code
    mean_error: float  # its baseline: always answering the training mean
    next_error: float | None  # the next label, read from the predicted next code
    keep_error: float | None  # its baseline: the next label, read from the current code

    @property
    def collapsed(self) -> bool:
        """Whether no coordinate varies by much, on the scale of codes that span ±1."""
        return max(self.spread) < COLLAPSED_SPREAD

    @property
    def explained(self) -> float:
        """The share of the baseline's error that the readout removes: 1 is perfect, 0 no help."""
        return 1 - self.error / self.mean_error if self.mean_error > 0 else 0.0


class Readout:
    """The affine map that minimises mean squared error + RIDGE × its squared slopes."""

    def __init__(self, codes: F64x2, labels: F64x2) -> None:
        moments = Moments(codes)
        self.mean = labels.mean(axis=0)
        self.slopes = np.linalg.solve(
            moments.covariance + RIDGE * np.eye(codes.shape[1]),
            moments.centred.T @ (labels - self.mean) / len(codes),
        )
        self.intercept = self.mean - codes.mean(axis=0) @ self.slopes

    def __call__(self, codes: F64x2) -> F64x2:
        return codes @ self.slopes + self.intercept


def diagnose(
    train_codes: ArrayLike,
    train_labels: ArrayLike,
    codes: ArrayLike,
    labels: ArrayLike,
    next_codes: ArrayLike | None = None,
    next_labels: ArrayLike | None = None,
) -> Diagnostics:
    """Fit a readout on the training rows, and score it on the development rows.

    Codes are n × d and labels n × k; a vector counts as one column. `next_codes` holds the
    model's prediction from each row of `codes`, and `next_labels` what then happened.
    """
    train_codes = _matrix("training codes", train_codes)
    train_labels = _matrix("training labels", train_labels, rows=len(train_codes))
    codes = _matrix("codes", codes, columns=train_codes.shape[1])
    labels = _matrix("labels", labels, len(codes), train_labels.shape[1])
    moments, readout = Moments(train_codes), Readout(train_codes, train_labels)

    next_error = keep_error = None
    if next_codes is not None and next_labels is not None:
        next_labels = _matrix("next labels", next_labels, *labels.shape)
        next_error = _error(readout(_matrix("next codes", next_codes, *codes.shape)), next_labels)
        keep_error = _error(readout(codes), next_labels)
    elif next_codes is not None or next_labels is not None:
        raise InputError("give both the next codes and the next labels, or neither")
    return Diagnostics(
        spread=tuple(moments.spread.tolist()),
        V=moments.V,
        C=moments.C,
        error=_error(readout(codes), labels),
        mean_error=_error(readout.mean, labels),
        next_error=next_error,
        keep_error=keep_error,
    )


def split_by_episode(episodes: ArrayLike) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Masks of the training and the development rows, given each row's episode.

    Neighbouring rows are alike, so episodes stay whole. The second and every third after it are
    held out, which gives both sides early and late parts of a life.
    """
    names, order = np.unique(np.asarray(episodes), return_inverse=True)
    held_out = order % 3 == 1
    if min(held_out.sum(), (~held_out).sum()) < MIN_ROWS:
        raise InputError(
            f"the run is too short to split: {len(order)} usable rows in {len(names)} episode(s), "
            f"but training and development each need {MIN_ROWS} from episodes of their own"
        )
    return ~held_out, held_out


def _error(guess: F64x2, labels: F64x2) -> float:
    return float(np.mean((guess - labels) ** 2))


def _matrix(name: str, values: ArrayLike, rows: int = 0, columns: int = 0) -> F64x2:
    matrix = np.asarray(values, np.float64)
    if matrix.ndim not in (1, 2) or matrix.size == 0 or not np.isfinite(matrix).all():
        raise InputError(f"the {name} must be one or more rows of finite numbers")
    matrix = matrix.reshape(len(matrix), -1)
    expected = (rows or matrix.shape[0], columns or matrix.shape[1])
    if matrix.shape != expected:
        raise InputError(f"the {name} must have shape {expected}, not {matrix.shape}")
    return matrix

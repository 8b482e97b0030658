"""What a population's spikes say about signals: tuning curves, and decoding beside a control."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballhound.instruments.recording import ALL, Recording, Span
from ballhound_core.errors import InputError
from brain.latent.diagnostics import Readout, split_by_episode

MAX_CELLS = 10**8  # neurons times the windows, or times the neurons
SHUFFLES = 20
RATE_SCALE = 1000.0  # Hz; it sets the ridge's penalty at (10 Hz)² for each squared slope


@dataclass(frozen=True)
class Tuning:
    values: np.ndarray  # the middle of each bin of the signal
    rates: np.ndarray  # Hz, by neuron and bin; NaN in a bin that was never visited
    seconds: np.ndarray  # spent in each bin
    decoded: float  # the share of the signal's variance explained in held-out episodes
    shuffled: float  # the same, as a mean over shuffles of the signal's samples


def tuning(
    recording: Recording,
    population: str,
    signals: str | Sequence[str],
    *,
    bins: int = 12,
    window: int = 20,
    steps: Span = ALL,
    seed: int = 0,
) -> dict[str, Tuning]:
    """Spikes are counted over `window` steps, up to a sample. An array gives `name_0` and so on."""
    if recording.describe(population)["kind"] != "spikes":
        raise InputError(f"{population} is not a population")
    if min(bins, window) < 1:
        raise InputError("bins and window must be at least 1")
    spikes, found = recording.read(population, steps), {}
    starts = np.array([start for start, _ in recording.episodes()])
    first, last = recording.span(population, steps)
    size, seconds = recording.about[population]["size"], window * recording.step_seconds
    for name in [signals] if isinstance(signals, str) else signals:
        if (about := recording.describe(name))["kind"] == "spikes":
            raise InputError(f"{name} is a population, not a signal")
        samples = recording.read(name, (first + window - 1, last))
        ends, values = (samples[key][:: -(-window // about["every"])] for key in ("step", "value"))
        episodes = np.searchsorted(starts, ends, "right") - 1
        kept = ends - window + 1 >= starts[episodes]  # no window spans two episodes
        kept &= np.isfinite(values).all(axis=tuple(range(1, values.ndim)))
        rates = _counts(spikes, ends[kept], window, size) / seconds
        columns = values[kept].astype(float).reshape(len(rates), about["size"]).T
        for i, column in enumerate(columns):
            scores = _decode(rates, column, episodes[kept], about["unit"] == "rad", seed)
            label = f"{name}_{i}" if len(columns) > 1 else name
            found[label] = Tuning(*_curves(rates, column, bins, seconds), *scores)
    return found


def _counts(spikes: dict[str, np.ndarray], ends: np.ndarray, window: int, size: int) -> np.ndarray:
    if max(len(ends), size) * size > MAX_CELLS:
        raise InputError(
            f"{size:,} neurons in {len(ends):,} windows pass the limit of {MAX_CELLS:,} rates: "
            "give fewer `steps`, or a longer `window`"
        )
    row = np.searchsorted(ends, spikes["step"])
    inside = spikes["step"] > np.append(ends, np.inf)[row] - window
    counts = np.bincount(row[inside] * size + spikes["neuron"][inside], minlength=len(ends) * size)
    return counts.reshape(-1, size)


def _curves(
    rates: np.ndarray, values: np.ndarray, bins: int, seconds: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    edges = np.histogram_bin_edges(values, bins)
    member = np.digitize(values, edges[1:-1])[:, None] == np.arange(bins)
    visits = member.sum(axis=0)
    means = rates.T @ member / np.where(visits, visits, np.nan)
    return (edges[:-1] + edges[1:]) / 2, means, visits * seconds


def _decode(
    rates: np.ndarray, values: np.ndarray, episodes: np.ndarray, circular: bool, seed: int
) -> tuple[float, float]:
    """An affine readout. A shift in time is no control: between frozen trials it is a rotation."""
    train, held_out = split_by_episode(episodes)
    truth = np.c_[np.cos(values), np.sin(values)] if circular else values[:, None]
    rng = np.random.default_rng(seed)
    labels = np.hstack([truth, *(rng.permutation(truth) for _ in range(SHUFFLES))])
    codes = rates / RATE_SCALE
    readout = Readout(codes[train], labels[train])
    missed, spread = (
        ((guess - labels[held_out]) ** 2).mean(axis=0).reshape(SHUFFLES + 1, -1).sum(axis=1)
        for guess in (readout(codes[held_out]), readout.mean)
    )
    explained = 1 - missed / np.where(spread > 0, spread, np.nan)
    return float(explained[0]), float(explained[1:].mean())

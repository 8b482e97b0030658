"""Each arm's median over seeds, its worst seed, and its paired difference from the first arm."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

RESAMPLES = 4000
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Measure:
    group: str
    key: str
    label: str
    form: str
    higher_is_better: bool = True


MEASURES = (
    Measure("frozen", "near_fraction", "Frozen near", ".1%"),
    Measure("lifetime", "near_fraction", "Lifetime near", ".1%"),
    Measure("world_model", "error", "World-model error", ".3f", higher_is_better=False),
    Measure("lifetime", "falls", "Falls in a life", ".1f", higher_is_better=False),
)


@dataclass(frozen=True)
class Estimate:
    median: float
    low: float
    high: float

    def text(self, form: str) -> str:
        return f"{self.median:{form}} [{self.low:{form}}, {self.high:{form}}]"


@dataclass(frozen=True)
class Summary:
    values: dict[int, float]  # by seed
    estimate: Estimate
    worst_seed: int
    difference: Estimate | None  # over the seeds that it shares with the first arm


Results = Mapping[str, Mapping[int, Mapping[str, Any]]]  # by arm, then seed
Summaries = Mapping[Measure, Mapping[str, Summary]]  # then by arm


def estimate(values: Sequence[float]) -> Estimate:
    """The median with its percentile-bootstrap interval. The same values give the same interval."""
    resampled = np.random.default_rng(0).choice(np.sort(values), (RESAMPLES, len(values)))
    tail = (1 - CONFIDENCE) / 2
    low, high = np.quantile(np.median(resampled, axis=1), [tail, 1 - tail])
    return Estimate(float(np.median(values)), float(low), float(high))


def summarise(results: Results, measure: Measure) -> dict[str, Summary]:
    """For the arms that have the measure."""
    by_arm = {
        arm: {
            seed: figures[measure.group][measure.key]
            for seed, figures in sorted(runs.items())
            if measure.key in figures[measure.group]
        }
        for arm, runs in results.items()
    }
    first = next(iter(by_arm.values()))
    summaries = {}
    for arm, values in by_arm.items():
        if values:
            pairs = [values[seed] - first[seed] for seed in values if seed in first]
            worst = (min if measure.higher_is_better else max)(values, key=values.__getitem__)
            difference = estimate(pairs) if pairs and values is not first else None
            summaries[arm] = Summary(values, estimate(list(values.values())), worst, difference)
    return summaries


def summarise_all(results: Results) -> Summaries:
    """For the measures that any arm has."""
    return {measure: arms for measure in MEASURES if (arms := summarise(results, measure))}

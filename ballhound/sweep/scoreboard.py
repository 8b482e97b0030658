"""The benchmark's one table."""

import math
import re
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ballhound.evaluation.results import headlines
from ballhound.runs.headline import form_of
from ballhound.sweep.statistics import CONFIDENCE, Estimate, Results, estimate
from ballhound.sweep.suite import SUITE
from ballhound.sweep.tables import write_csv
from ballhound_core.storage.files import write_text

RESAMPLES = 10_000
HEADINGS = (
    *("Task", "Learner", "Frozen figure", "Seeds", "IQM [95% CI]"),
    *("Target", "Reached", "Steps to it", "CPU s to it"),
)


def interquartile_mean(values: Sequence[float]) -> Estimate:
    """The mean of the middle half, and with enough seeds an interval.

    The percentile bootstrap's is too narrow for few seeds, so it is widened to the sign test's.
    """
    ordered, cut = np.sort(values), len(values) // 4
    resampled = np.sort(np.random.default_rng(0).choice(ordered, (RESAMPLES, len(values))))
    middle, tail = slice(cut, len(values) - cut), (1 - CONFIDENCE) / 2
    ends = np.quantile(resampled[:, middle].mean(axis=1), [tail, 1 - tail]).tolist()
    sign = estimate(values)
    if sign.low is None or sign.high is None:
        return Estimate(float(ordered[middle].mean()), None, None)
    low, high = min(ends[0], sign.low), max(ends[1], sign.high)
    return Estimate(float(ordered[middle].mean()), low, high)


def scores(results: Results) -> list[dict[str, Any]]:
    """A row for each arm. Steps and seconds are medians in which a seed that fails is endless."""
    rows = []
    for arm, runs in results.items():
        task, _, learner = arm.partition(" ")
        if runs:
            [headline], target = headlines(runs.values()), SUITE[task].target
            iqm = interquartile_mean([run["frozen"][headline.name] for run in runs.values()])
            climbs = [run["goal"] for run in runs.values() if "goal" in run]
            reached = sum(climb["steps"] is not None for climb in climbs) if climbs else None
            rows.append(
                {"task": task, "learner": learner, "figure": headline.name, "seeds": len(runs)}
                | {"iqm": iqm.median, "low": iqm.low, "high": iqm.high, "target": target}
                | {"reached": reached}
                | {key: _median(climbs, key) for key in ("steps", "seconds")}
                | {"unit": headline.unit, "better": headline.better}
            )
    return rows


def _median(climbs: list[dict[str, Any]], key: str) -> float | None:
    costs = [math.inf if climb["steps"] is None else climb[key] for climb in climbs]
    middle = statistics.median([cost for cost in costs if cost is not None] or [math.inf])
    return middle if middle < math.inf else None


def cells(row: dict[str, Any]) -> list[str]:
    form, unit = form_of(row["unit"]), row["unit"].removeprefix("%")
    form = ",.0f" if abs(row["target"]) >= 100 else form
    forms = {
        "target": form.replace(".1%", ".0%"),
        "reached": "d",
        "steps": ",.0f",
        "seconds": ".1f",
    }
    return [
        *(row["task"], row["learner"], row["figure"] + f" ({unit})" * bool(unit)),
        str(row["seeds"]),
        Estimate(row["iqm"], row["low"], row["high"]).text(form),
        *("–" if row[key] is None else format(row[key], form) for key, form in forms.items()),
    ]


def write_scores(out: Path, rows: list[dict[str, Any]]) -> None:
    write_csv(out / "bench.csv", rows)
    lines = [HEADINGS, ["---"] * len(HEADINGS), *map(cells, rows)]
    escaped = ([re.sub(r"[|<\\]", r"\\\g<0>", cell) for cell in line] for line in lines)
    write_text(out / "bench.md", "".join(f"| {' | '.join(line)} |\n" for line in escaped))

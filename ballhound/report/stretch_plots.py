"""Figures over a few seconds: spikes and footfalls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ballhound.report.numbers import stands_for
from ballhound.report.stretch import STRETCH_SECONDS, STRETCH_STEPS, Stretch
from ballhound.report.study import Study
from ballhound.report.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    VERMILION,
    key,
    legend,
    new_figure,
    wrapped,
)
from ballhound_core.observation import LEGS
from ballhound_core.settings import STEP_SECONDS
from brain.robot.anatomy import POOLS

LAYER_HEIGHTS = {"input": 1.2, "motor": 2}  # the others share the rest
OTHER_LAYERS = 4.5
POOL_STYLES = [
    {"color": colour, "linestyle": dash}
    for colour, dash in zip((BLUE, VERMILION, GREEN, PINK), ("-", "--", "-.", ":"), strict=True)
]
SPIKE: dict[str, Any] = {"markersize": 1, "markeredgewidth": 0.5, "rasterized": True}
RATE_STEPS = 20
DIAGONALS = {"FL": BLUE, "RR": BLUE, "FR": ORANGE, "RL": ORANGE}


def spikes(studies: Sequence[Study]) -> Figure:
    count = len(studies)
    figure, grid = new_figure(
        0.6 + 3.6 * count, 2 * count, height_ratios=[3, 1] * count, sharex=True
    )
    fastest = max(_pool_rates(study.stretch).max(initial=1) for study in studies)
    times = np.arange(RATE_STEPS / 2, STRETCH_STEPS, RATE_STEPS) * STEP_SECONDS
    for (raster, pools), study in zip(grid.reshape(count, 2), studies, strict=True):
        _raster(raster, study.stretch)
        _time_axis(raster, study)
        for pool, rate, style in zip(POOLS, _pool_rates(study.stretch).T, POOL_STYLES, strict=True):
            pools.plot(times, rate, label=pool, **style)
        pools.set(ylabel="Pool rate (Hz)", ylim=(0, 1.05 * fastest))
    pools.set(xlabel="Time (s)")
    legend(figure, [key(pool, **style) for pool, style in zip(POOLS, POOL_STYLES, strict=True)])
    return figure


def _pool_rates(stretch: Stretch) -> np.ndarray:
    return stretch.pools.reshape(-1, RATE_STEPS, len(POOLS)).mean(axis=1)


def _raster(axes: Axes, stretch: Stretch) -> None:
    """A band for each layer, whose height does not depend on its size. Motor pools in colour."""
    top, middles = 0.0, {}
    for layer, fired in stretch.spikes.items():
        height = LAYER_HEIGHTS.get(layer) or OTHER_LAYERS / (len(stretch.spikes) - 2)
        steps, neurons = np.nonzero(fired)
        places = (neurons + 0.5) / fired.shape[1]
        colours = [style["color"] for style in POOL_STYLES] if layer == "motor" else [BLACK]
        for group, colour in enumerate(colours):
            chosen = (places * len(colours)).astype(int) == group
            points = steps[chosen] * STEP_SECONDS, top + height * places[chosen]
            [dots] = axes.plot(*points, "|", color=colour, label=layer, **SPIKE)
            stands_for(dots, points[0], neurons[chosen])
        middles[layer] = top + height / 2
        top += height + 0.2
        axes.axhline(top - 0.1, color=GREY, linewidth=0.4)
    axes.set_yticks(list(middles.values()), list(middles))
    axes.tick_params(axis="y", length=0)
    axes.set(ylim=(top - 0.1, -0.1))


def footfalls(studies: Sequence[Study]) -> Figure:
    figure, grid = new_figure(0.7 + 1.05 * len(studies), len(studies), sharex=True)
    for [axes], study in zip(grid, studies, strict=True):
        draw_stance(axes, study.stretch.stance)
        _time_axis(axes, study)
    axes.set(xlabel="Time (s)")
    pairs = {"FL or RR on the ground": DIAGONALS["FL"], "FR or RL on the ground": DIAGONALS["FR"]}
    legend(figure, [Patch(label=label, color=colour) for label, colour in pairs.items()])
    return figure


def draw_stance(axes: Axes, stance: np.ndarray) -> None:
    for row, leg in enumerate(LEGS):
        changes = np.flatnonzero(np.diff(stance[:, row], prepend=False, append=False))
        down, up = changes.reshape(-1, 2).T * STEP_SECONDS
        bars = axes.broken_barh(np.c_[down, up - down], (row - 0.35, 0.7))
        bars.set(facecolor=DIAGONALS[leg], label=leg)
        stands_for(bars, down, "", up - down)
    labels = [f"{leg} {duty:4.0%}" for leg, duty in zip(LEGS, stance.mean(axis=0), strict=True)]
    axes.set_yticks(range(len(LEGS)), labels)
    axes.set(ylim=(len(LEGS) - 0.5, -0.5))


def _time_axis(axes: Axes, study: Study) -> None:
    axes.set(title=f"{wrapped(study.name)}, from step {study.lived:,}", xlim=(0, STRETCH_SECONDS))
    for time in study.stretch.restarts:
        axes.axvline(time, color=GREY, linestyle="--")

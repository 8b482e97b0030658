"""Figures over the steps of a life."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ballhound.life.metrics import FRAME_STEPS, LONG_STREAK, NEAR
from ballhound.report.numbers import stands_for
from ballhound.report.study import Study
from ballhound.report.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    key,
    legend,
    line_style,
    new_figure,
    step_axis,
    wrapped,
)
from ballhound_core.settings import STEP_SECONDS
from worlds.manners import PHASES

Shown = Sequence[Study]

UNCLIPPED: dict[str, Any] = {"clip_on": False, "in_layout": False, "zorder": 3}  # shows at zero
FROZEN: dict[str, Any] = {"marker": "*", "markersize": 9, "fillstyle": "none", "linestyle": ""}
FALL: dict[str, Any] = {"marker": "v", "color": VERMILION, "linestyle": ""}
BAND: dict[str, Any] = {"color": BLUE, "alpha": 0.25, "linewidth": 0}
COPY: dict[str, Any] = {"linestyle": ":", "linewidth": 1}
PHASE_COLOURS = (BLUE, GREEN, VERMILION)
STREAKS = LinearSegmentedColormap.from_list("streaks", ["white", GREEN])


def learning(studies: Shown) -> Figure:
    figure, [(windows, so_far)] = new_figure(2.7, 1, 2, sharey=True)
    score = studies[0].score
    scale, limits = (100, (0, 100)) if score.percent else (1, None)
    for study in studies:
        curve, style = study.curve, line_style(study.index) | UNCLIPPED | {"label": study.name}
        windows.plot(curve.steps, scale * curve.mean, marker=".", **style)
        so_far.plot(curve.steps, scale * curve.mean_so_far, marker=".", **style)
        frozen = scale * study.figures["frozen"][score.figure]
        windows.plot(study.lived, frozen, **style | FROZEN | {"label": f"{study.name}, frozen"})
    windows.set(title="In each window", ylabel=score.label, ylim=limits)
    so_far.set(title="Over the life so far")
    _step_axes(studies, windows, so_far)
    star = key("frozen trials", color=BLACK, **FROZEN)
    legend(figure, [*_run_keys(studies), star])
    return figure


def phases(studies: Shown) -> Figure:
    figure, grid = new_figure(0.9 + 1.2 * len(studies), len(studies), sharex=True)
    for [axes], study in zip(grid, studies, strict=True):
        trials = [trial.frames["phase"] for trial in study.trials]
        table = np.full((len(trials), max(map(len, trials))), np.nan)
        for row, phase in zip(table, trials, strict=True):
            row[: len(phase)] = phase
        edges = np.arange(table.shape[1] + 1) * FRAME_STEPS * STEP_SECONDS
        cells = {"cmap": ListedColormap(PHASE_COLOURS), "vmin": 0, "vmax": 2, "rasterized": True}
        axes.pcolormesh(edges, np.arange(len(table) + 1) + 0.5, table, label="phase", **cells)
        axes.set(title=wrapped(study.name), ylabel="Trial", yticks=[1, len(table)])
    axes.set(xlabel="Time (s)")
    legend(figure, [Patch(color=c, label=n) for n, c in zip(PHASES, PHASE_COLOURS, strict=True)])
    return figure


def distance(studies: Shown) -> Figure:
    figure, grid = new_figure(0.7 + 1.4 * len(studies), len(studies), sharex=True, sharey=True)
    top = max(np.nanmax(study.history.distance.high, initial=2 * NEAR) for study in studies)
    for [axes], study in zip(grid, studies, strict=True):
        history, bins = study.history, study.history.distance
        band = axes.fill_between(bins.steps, bins.low, bins.high, label="least, greatest", **BAND)
        stands_for(band, bins.steps, bins.low, bins.high)
        axes.plot(
            bins.steps, bins.mean, color=BLUE, linewidth=0.7, marker=_lone(bins.mean), label="mean"
        )
        axes.axhline(NEAR, color=GREY, linestyle=":", linewidth=0.8)
        extent = (0, bins.width * len(bins.steps), -0.08 * top, -0.01 * top)
        strip = {"vmin": 0, "vmax": 1, "aspect": "auto", "interpolation": "none"}
        image = axes.imshow([history.in_streak], STREAKS, extent=extent, label="in streak", **strip)
        stands_for(image, bins.steps, "", history.in_streak)
        heights = np.full(len(history.falls), 1.05 * top)
        stands_for(axes.plot(history.falls, heights, label="fall", **FALL)[0], history.falls, "")
        axes.set(title=wrapped(study.name), ylabel="Distance (m)", ylim=(-0.09 * top, 1.1 * top))
    _step_axes(studies, grid[-1, 0])
    keys = [
        key("mean and range", color=BLUE),
        key(f"near ({NEAR:g} m)", color=GREY, linestyle=":"),
        Patch(label=f"streak over {LONG_STREAK} frames", color=GREEN),
        key("fall", **FALL),
    ]
    legend(figure, keys)
    return figure


def health(studies: Shown) -> Figure:
    figure, [(rate, silent, rates), (size, saturated, weights)] = new_figure(4.2, 2, 3)
    _trend(rate, studies, "firing_rate", "Mean firing rate (Hz)")
    _trend(silent, studies, "silent", "Silent neurons (%)", scale=100)
    _trend(size, studies, "mean_weight", "Mean |weight| (% of bound)", scale=100)
    _trend(saturated, studies, "saturated", "Weights at a bound (%)", scale=100)
    fastest = max(study.stretch.rates.max(initial=1) for study in studies)
    for study in studies:
        _histogram(rates, study, study.stretch.rates, np.linspace(0, fastest, 21))
        shares = study.life.assembly.weight_shares().clip(-1, 1)
        _histogram(weights, study, 100 * shares, np.linspace(-100, 100, 42))
    rates.set(xlabel="Final firing rate (Hz)", ylabel="Neurons (%)")
    weights.set(xlabel="Final weight (% of bound)", ylabel="Plastic synapses (%)")
    legend(figure, _run_keys(studies))
    return figure


def world_model(studies: Shown) -> Figure:
    figure, [(error, population, best_dim)] = new_figure(2.5, 1, 3, width_ratios=[1.5, 1, 1])
    _trend(error, studies, "copy_error", "", **COPY)
    _trend(error, studies, "model_error", "Prediction error (standardised)")
    _trend(population, studies, "population", "Population (frames)")
    _trend(best_dim, studies, "best_dim", "Best frame's dimensions")
    for axes in (population, best_dim):
        axes.yaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    legend(figure, [*_run_keys(studies), key("copy baseline", color=BLACK, **COPY)])
    return figure


def _trend(
    axes: Axes, studies: Shown, column: str, label: str, scale: float = 1, **style: Any
) -> None:
    for study in studies:
        bins = study.history.trends[column]
        look: dict[str, Any] = (
            line_style(study.index) | UNCLIPPED | style | {"label": f"{study.name}, {column}"}
        )
        axes.plot(bins.steps, scale * bins.mean, marker=_lone(bins.mean), **look)
    axes.set(ylabel=label, ylim=(0, 1.08 * max(axes.dataLim.y1, 1)))
    if not np.isfinite(axes.dataLim.y1):
        axes.text(0.5, 0.5, "not measured yet", color=GREY, ha="center", transform=axes.transAxes)
    _step_axes(studies, axes)


def _histogram(axes: Axes, study: Study, values: np.ndarray, edges: np.ndarray) -> None:
    shares = 100 * np.histogram(values, edges)[0] / len(values)
    axes.stairs(shares, edges, linewidth=1.2, label=study.name, **line_style(study.index))


def _lone(values: np.ndarray) -> str:
    """A marker for a line of one point, which would not show."""
    return "." if np.isfinite(values).sum() == 1 else ""


def _step_axes(studies: Shown, *panels: Axes) -> None:
    for axes in panels:
        step_axis(axes, max(study.lived for study in studies), studies[0].score.step_label)


def _run_keys(studies: Shown) -> list[Artist]:
    return [key(study.name, **line_style(study.index)) for study in studies]

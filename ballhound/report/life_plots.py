"""Figures over the steps of a life."""

from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from ballhound.life.metrics import LONG_STREAK, NEAR, SAMPLE_STEPS
from ballhound.report.learning import mark_events
from ballhound.report.numbers import stands_for
from ballhound.report.study import Study
from ballhound.report.style import (
    BLUE,
    GREEN,
    GREY,
    VERMILION,
    Look,
    Panel,
    Sheet,
    line_style,
    step_axis,
)
from ballhound_core.settings import STEP_SECONDS
from worlds.manners import PHASES

Shown = Sequence[Study]

FALL: Look = {"marker": "v", "color": VERMILION, "linestyle": "", "label": "fall"}
BAND: Look = {"color": BLUE, "alpha": 0.25, "linewidth": 0, "label": "range"}
PHASE_COLOURS = (BLUE, GREEN, VERMILION)
STREAKS = LinearSegmentedColormap.from_list("streaks", ["white", GREEN])


def phases(studies: Shown) -> Sheet:
    sheet = Sheet()
    for study in studies:
        trials = [trial.log["phase"] for trial in study.trials]
        table = np.full((len(trials), max(map(len, trials))), np.nan)
        for row, phase in zip(table, trials, strict=True):
            row[: len(phase)] = phase
        panel = sheet.panel(study.name, height=1.1, xlabel="Time (s)", ylabel="Trial")
        edges = np.arange(table.shape[1] + 1) * SAMPLE_STEPS * STEP_SECONDS
        cells: Look = {
            "cmap": ListedColormap(PHASE_COLOURS),
            "vmin": 0,
            "vmax": 2,
            "rasterized": True,
        }
        panel.pcolormesh(edges, np.arange(len(table) + 1) + 0.5, table, label="phase", **cells)
        panel.set(yticks=[1, len(table)])
        panel.keys += [Patch(color=c, label=n) for n, c in zip(PHASES, PHASE_COLOURS, strict=True)]
    return sheet


def distance(studies: Shown) -> Sheet:
    sheet = Sheet()
    top = max(np.nanmax(study.history.distance.high, initial=2 * NEAR) for study in studies)
    for study in studies:
        history, bins = study.history, study.history.distance
        panel = sheet.panel(study.name, ylabel="Distance (m)")
        band = panel.fill_between(bins.steps, bins.low, bins.high, **BAND)
        stands_for(band, bins.steps, bins.low, bins.high)
        panel.keys += panel.plot(
            bins.steps, bins.mean, _line(bins.mean), c=BLUE, lw=0.7, label="mean"
        )
        panel.keys += [band, panel.axhline(NEAR, c=GREY, lw=0.6, label=f"near ({NEAR:g} m)")]
        extent = (0, bins.width * len(bins.steps), -0.08 * top, -0.01 * top)
        strip: Look = {"vmin": 0, "vmax": 1, "aspect": "auto", "interpolation": "none"}
        image = panel.imshow(
            [history.in_streak], STREAKS, extent=extent, label="in streak", **strip
        )
        stands_for(image, bins.steps, "", history.in_streak)
        [falls] = panel.plot(history.falls, np.full(len(history.falls), 1.05 * top), **FALL)
        stands_for(falls, history.falls, "")
        stay = LONG_STREAK * SAMPLE_STEPS * STEP_SECONDS
        panel.keys += [falls, Patch(label=f"near for over {stay:g} s", color=GREEN)]
        panel.set(ylim=(-0.09 * top, 1.1 * top))
        step_axis(panel, max(each.lived for each in studies))
        mark_events(panel, [study.figures])
    return sheet


def health(studies: Shown) -> Sheet:
    sheet = Sheet()
    _trend(sheet, studies, "firing_rate", "Mean firing rate (Hz)")
    _trend(sheet, studies, "silent", "Silent neurons (%)", scale=100)
    _trend(sheet, studies, "mean_weight", "Mean |weight| (% of bound)", scale=100)
    _trend(sheet, studies, "saturated", "Weights at a bound (%)", scale=100)
    rates = [study.stretch.rates for study in studies]
    edges = np.linspace(0, max(each.max(initial=1) for each in rates), 21)
    _histograms(sheet, studies, rates, edges, "Final firing rate (Hz)", "Neurons")
    weights = [100 * study.life.assembly.weight_shares().clip(-1, 1) for study in studies]
    edges = np.linspace(-100, 100, 42)
    _histograms(sheet, studies, weights, edges, "Final weight (% of bound)", "Plastic synapses")
    return sheet


def world_model(studies: Shown) -> Sheet:
    sheet = Sheet()
    error = _trend(sheet, studies, "model_error", "Prediction error (standardised)")
    for study in studies:
        bins, look = study.history.trends["copy_error"], line_style(study.index)
        label = f"{study.name}, no change"
        error.plot(bins.steps, bins.mean, ":.", color=look["color"], ms=2, label=label)
    error.keys += error.plot([], [], ":", color=GREY, label="predicting no change")
    error.set(ylim=(0, 1.08 * max(error.dataLim.y1, 1)))
    for column, label in (("population", "Frames alive"), ("best_dim", "Best frame's dimensions")):
        _trend(sheet, studies, column, label).yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return sheet


def _trend(sheet: Sheet, studies: Shown, column: str, title: str, scale: float = 1) -> Panel:
    panel = sheet.panel(title, height=1.1)
    for study in studies:
        bins, look = study.history.trends[column], line_style(study.index, label=study.name)
        panel.keys += panel.plot(bins.steps, scale * bins.mean, marker=".", clip_on=False, **look)
    panel.set(ylim=(0, 1.08 * max(panel.dataLim.y1, 1)))
    if not np.isfinite(panel.dataLim.y1):
        panel.say("not measured yet")
    step_axis(panel, max(study.lived for study in studies))
    return panel


def _histograms(
    sheet: Sheet, studies: Shown, values: list[np.ndarray], edges: np.ndarray, label: str, of: str
) -> None:
    """Each run's on a row of its own."""
    shares = [100 * np.histogram(each, edges)[0] / max(len(each), 1) for each in values]
    rise = 1.15 * (top := np.max(shares, initial=1))
    title = f"{of} (%)" + f"; the tallest bar is {top:.0f}" * (len(studies) > 1)
    panel = sheet.panel(title, height=max(1.1, 0.4 * len(studies)), xlabel=label)
    floors = rise * np.arange(len(studies))[::-1]
    for study, share, floor in zip(studies, shares, floors, strict=True):
        look = {"fill": True, "color": line_style(study.index)["color"], "label": study.name}
        bars = panel.stairs(floor + share, edges, baseline=floor, **look)
        stands_for(bars, (edges[:-1] + edges[1:]) / 2, share)
    if len(studies) > 1:
        panel.name_rows([*(floors + rise / 3)], [study.name for study in studies])


def _line(values: np.ndarray) -> str:
    """A line of one point would not show."""
    return "." if np.isfinite(values).sum() == 1 else "-"

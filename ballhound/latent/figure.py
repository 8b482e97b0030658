"""A column for each result: its codes, its training curves and its action probes."""

import math
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ballhound.latent.result import Result
from ballhound.report.style import BLACK, BLUE, GREEN, VERMILION
from ballhound_core.errors import InputError

CURVES = {"L": (BLUE, "-"), "V": (VERMILION, "--"), "C": (GREEN, ":"), "R": (BLACK, "-.")}
FLOOR = 1e-8  # of the logarithmic axis; smaller values, zero among them, are drawn on it
PROBE_MARKERS = "<s>D"


def save(results: Sequence[Result], path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a note may be in any script
        try:
            figure(results).savefig(path, dpi=100)
        except OSError as error:
            raise InputError(f"cannot write {path}: {error.strerror}") from None


def figure(results: Sequence[Result]) -> Figure:
    # Margins are fixed: a layout engine would draw everything twice.
    width = 4.8 * len(results)
    margins = {"left": 0.9 / width, "right": 1 - 0.8 / width, "bottom": 0.05, "top": 0.91}
    page = Figure(figsize=(width, 11))
    grid = page.add_gridspec(
        3, len(results), height_ratios=[3, 2.4, 2.2], wspace=0.45, hspace=0.42, **margins
    )
    for column, result in enumerate(results):
        for row, panel in enumerate((_codes, _curves, _probes)):
            panel(page.add_subplot(grid[row, column]), result)
    return page


def _codes(axes: Axes, result: Result) -> None:
    name, readout = result.label_name, result.label_readout
    heading = f"{result.objective}{' (collapsed)' * readout.collapsed}"
    note = textwrap.wrap(result.note, 48, max_lines=2, placeholder="…")
    axes.set_title("\n".join([heading, result.description, *note]), fontsize=10, parse_math=False)

    dots = axes.scatter(*_plane(result.codes), c=result.labels, s=18, cmap="viridis")
    unit = " (rad)" if result.settings.run else ""
    axes.figure.colorbar(dots, axes.inset_axes((1.03, 0, 0.04, 1)), label=f"true {name}{unit}")
    for probe, marker in zip(result.probes, PROBE_MARKERS, strict=False):
        x, y = _plane([probe.code])
        axes.plot(x, y, marker, color=VERMILION, fillstyle="none", label=f"{probe.action:.2g}")
    title = "predicted code after action"
    axes.legend(title=title, ncols=4, fontsize=7, title_fontsize=7, handletextpad=0)
    size, ticks = result.settings.code_size, [-1, 0, 1]
    axes.set(xlim=(-1, 1), ylim=(-1, 1), xticks=ticks, yticks=ticks, aspect="equal")
    axes.set(xlabel=f"development code, 1 of {size}", ylabel=f"2 of {size}" if size > 1 else "")


def _plane(codes: list[list[float]]) -> tuple[list[float], list[float]]:
    return [code[0] for code in codes], [code[1] if len(code) > 1 else 0.0 for code in codes]


def _curves(axes: Axes, result: Result) -> None:
    for name, (colour, dash) in CURVES.items():
        values = [getattr(losses, name) for losses in result.curve.values()]
        if None not in values:
            line = list(result.curve), np.maximum(values, FLOOR)
            axes.plot(*line, color=colour, linestyle=dash, marker=".", markevery=[-1], label=name)
    # Plain labels, because the first mathtext label costs a noticeable part of a second.
    axes.set(yscale="log", ylim=(FLOOR / 2, 3), xlabel="updates", ylabel="training value")
    axes.set_yticks([FLOOR, 1e-6, 1e-4, 1e-2, 1], [f"≤{FLOOR:g}", "1e-06", "1e-04", "0.01", "1"])
    axes.minorticks_off()
    axes.legend(ncols=4, fontsize=8, loc="lower center", bbox_to_anchor=(0.5, 1), frameon=False)


def _probes(axes: Axes, result: Result) -> None:
    """The probed image, then for each action the true next image above the readout's preview."""
    _tile(axes, 0, 0, result.probed_image)
    captions = ["probed\nimage"]
    for column, probe in enumerate(result.probes, 1):
        _tile(axes, column, 0, probe.true_image)
        _tile(axes, column, 1, probe.image)
        truth = "?" if probe.true_label is None else f"{probe.true_label:+.2f}"
        captions.append(
            f"action {probe.action:.2g}\ntrue {truth}\nread {probe.label:+.2f}\n"
            f"{probe.clipped} clipped"
        )
    axes.set(xlim=(-0.5, len(captions) - 0.5), ylim=(1.5, -0.5), frame_on=False)
    axes.set_xticks(range(len(captions)), captions, fontsize=7)
    axes.set_yticks([0, 1], ["true", "readout"])
    axes.tick_params(length=0)
    axes.set_title(f"next image and {result.label_name} (black 0, white 1)", fontsize=10)


def _tile(axes: Axes, x: int, y: int, pixels: list[float] | None) -> None:
    if pixels is None:
        axes.text(x, y, "not\nlogged", ha="center", va="center", fontsize=8)
        return
    image = np.reshape(pixels, (math.isqrt(len(pixels)), -1))
    extent = (x - 0.45, x + 0.45, y + 0.45, y - 0.45)
    axes.imshow(image, "gray", vmin=0, vmax=1, extent=extent, interpolation="nearest")

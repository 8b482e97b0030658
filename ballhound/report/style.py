"""The look that all figures share. Build them inside `styled()`."""

import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

# Okabe and Ito's colours, with grey for their yellow, which is lost on white.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
BLUE, VERMILION, GREEN, PINK, ORANGE, SKY, BLACK, GREY = PALETTE
DASHES = ("-", "--", "-.")
WIDTH = 7.2  # inches: two columns of a journal

STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "legend.frameon": False,
    "savefig.dpi": 300,  # of PNG files, and of the spike raster in the others
    "text.parse_math": False,  # names may hold dollar signs
    "svg.fonttype": "none",  # text stays text: editable, and in any script
    "svg.hashsalt": "ballhound",  # the same figure gives the same file
    "pdf.fonttype": 42,  # publishers refuse Type 3
}


@contextmanager
def styled() -> Iterator[None]:
    """The style, whatever the user's matplotlibrc says. Also a decorator: `@styled()`."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def new_figure(
    height: float, rows: int = 1, columns: int = 1, **options: Any
) -> tuple[Figure, np.ndarray]:
    """A figure that many inches high, and its rows of axes. `options` go to `Figure.subplots`."""
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def line_style(index: int) -> dict[str, Any]:
    """The colour and dash of the run or arm with that index. 24 pairs differ."""
    return {"color": PALETTE[index % len(PALETTE)], "linestyle": DASHES[index % len(DASHES)]}


def key(label: str, **style: Any) -> Line2D:
    """An entry for `legend`."""
    return Line2D([], [], label=wrapped(label), **style)


def legend(figure: Figure, keys: Sequence[Artist]) -> None:
    """Below the axes, in as many columns as fit."""
    labels = [str(entry.get_label()) for entry in keys]
    widest = max(len(line) for label in labels for line in label.split("\n"))
    columns = 125 // (widest + 9)  # in characters
    figure.legend(keys, labels, loc="outside lower center", ncols=columns)


def step_axis(axes: Axes, last: int, label: str = "Training steps (5 ms each)") -> None:
    axes.set(xlim=(0, max(last, 1)), xlabel=label)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))


def wrapped(name: str) -> str:
    return textwrap.fill(drawable(name), 40)


def drawable(text: str) -> str:
    """A folder's name may hold characters that XML or UTF-8 cannot."""
    return "".join(character if character.isprintable() else "\ufffd" for character in text)

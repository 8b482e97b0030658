"""A sweep's report: its tables, every seed beside its arm's median, and the learning curves."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from ballhound.gym.life import GymLife
from ballhound.life.loop import RobotLife
from ballhound.life.metrics import Score
from ballhound.report import page, style
from ballhound.report.numbers import stands_for
from ballhound.sweep.statistics import Measure, Results, Summaries, Summary
from ballhound.sweep.tables import text_table

MAX_DRAWN = 24  # arms; the tables and CSV files hold them all
SCORES = {kind.score.figure: kind.score for kind in (RobotLife, GymLife)}


@style.styled()
def write_page(
    path: Path, title: str, results: Results, summaries: Summaries, figures: Path | None = None
) -> None:
    tables, plates = [], []
    for measure, arms in summaries.items():
        headings, rows = text_table(measure, arms)
        tables.append(page.Table(measure.label, ["Arm", *headings[1:]], [rows]))
        if measure.key in SCORES:
            caption = "A dot for each seed; the median, with its 95% interval from six seeds up."
            plates.append(page.Plate(f"{measure.label} by seed", _seeds(measure, arms), caption))
    if scores := [s for name, s in SCORES.items() if any(m.key == name for m in summaries)]:
        caption = "While training, with exploration on: medians over seeds."
        plates.append(page.Plate("Learning curves", _curves(results, scores), caption))
    notes = ["A paired difference is the median, over seeds, of an arm less the first arm."]
    page.write_page(path, title, tables, plates, notes)
    if figures:
        page.save_figures(figures, plates)


def _seeds(measure: Measure, arms: Mapping[str, Summary]) -> Figure:
    drawn = list(arms.items())[:MAX_DRAWN]
    figure, ((axes,),) = style.new_figure(0.8 + 0.28 * len(drawn))
    for row, (arm, found) in enumerate(drawn):
        values, estimate = list(found.values.values()), found.estimate
        rows = row + np.linspace(-0.2, 0.2, len(values) + 2)[1:-1]
        [dots] = axes.plot(values, rows, "o", color=style.SKY, markersize=3, clip_on=False)
        [median] = axes.plot(estimate.median, row, "|", c=style.BLACK, markersize=10, clip_on=False)
        ends = [] if estimate.low is None else [estimate.low, estimate.high]
        [interval] = axes.plot(ends, [row] * len(ends), color=style.BLACK)
        for line, label in ((dots, "seeds"), (median, "median"), (interval, "interval")):
            line.set_label(label)
            stands_for(line, line.get_xdata(), arm, list(found.values) if line is dots else "")
    axes.set_yticks(range(len(drawn)), [style.wrapped(arm) for arm, _ in drawn])
    axes.set(ylim=(len(drawn) - 0.5, -0.5), xlabel=measure.label)
    if SCORES[measure.key].percent:
        axes.set(xlim=(0, 1), xlabel=f"{measure.label} (% of frames)")
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def _curves(results: Results, scores: Sequence[Score]) -> Figure:
    """A panel for each kind of life."""
    figure, grid = style.new_figure(3.4 * len(scores), len(scores))
    keys = []
    for [axes], score in zip(grid, scores, strict=True):
        for index, (arm, runs) in enumerate(list(results.items())[:MAX_DRAWN]):
            scored = (run["curve"] for run in runs.values() if score.figure in run["lifetime"])
            if curves := [curve for curve in scored if any(curve)]:
                # Where episodes are long, seeds differ in the windows that have a return.
                steps = np.unique(np.concatenate([steps for steps, _ in curves]))
                means = [np.interp(steps, x, y, left=np.nan, right=np.nan) for x, y in curves]
                axes.plot(steps, np.nanmedian(means, axis=0), label=arm, **style.line_style(index))
                keys.append(style.key(arm, **style.line_style(index)))
        style.step_axis(axes, max(axes.dataLim.x1, 0), score.step_label)
        axes.set(ylabel=score.label)
        if score.percent:
            axes.set(ylim=(0, 1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
    if keys:
        style.legend(figure, keys)
    return figure

"""The report of agents' runs."""

from collections.abc import Sequence

from ballhound.evaluation.results import result_rows
from ballhound.evaluation.trials import evaluate
from ballhound.gym.figures import return_curve
from ballhound.report import style
from ballhound.report.page import Contents, Plate, Table
from ballhound.runs.folder import Run
from ballhound_core.errors import InputError

CAPTION = (
    "The mean return of the episodes that ended in each window of the life, with exploration on. "
    "A star is the mean of the frozen episodes."
)


@style.styled()
def contents(runs: Sequence[Run], names: Sequence[str]) -> Contents:
    if len({run.config.gym_id for run in runs}) > 1:
        raise InputError("a report compares runs in one environment: use ballhound eval for these")
    figures = [evaluate(run) for run in runs]
    figure, [[axes]] = style.new_figure(2.7)
    for index, (run, name, found) in enumerate(zip(runs, names, figures, strict=True)):
        look, lived = style.line_style(index), found["lifetime"]["steps"]
        axes.plot(*return_curve(run), marker=".", label=name, **look)
        frozen = {"marker": "*", "markersize": 9, "label": f"{name}, frozen", "clip_on": False}
        axes.plot(lived, found["frozen"]["mean_return"], **look | frozen)
    style.step_axis(axes, max(found["lifetime"]["steps"] for found in figures))
    axes.set(xlabel=f"Steps of {runs[0].config.gym_id}", ylabel="Return")
    style.legend(figure, [style.key(name, **style.line_style(i)) for i, name in enumerate(names)])
    results = Table("Results", ["", *names], result_rows(figures))
    return (
        [results],
        [Plate("Learning curve", figure, CAPTION)],
        [edit for run in runs for edit in run.edits],
    )

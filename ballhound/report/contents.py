"""What the report says: its answer, notes, tables and captioned figures, in order."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ballhound.config import Config
from ballhound.config.lookup import FIELDS, differences, field_of, value_of
from ballhound.evaluation.results import TRIALS, result_rows
from ballhound.report import (
    dreams,
    learning,
    life_plots,
    paths,
    places,
    policy,
    recovery,
    sight,
    stretch_plots,
)
from ballhound.report.curve import plain, row_steps, task_name
from ballhound.report.meanings import meanings
from ballhound.report.page import Plate, Table, write_page
from ballhound.report.stretch import SHOWN, STRETCH_SECONDS
from ballhound.report.stretch_plots import RATE_STEPS
from ballhound.report.study import Study, names
from ballhound.report.style import Sheet, shortened, styled
from ballhound.runs.folder import Run
from ballhound.runs.headline import Headline
from ballhound.sweep.statistics import Estimate
from ballhound.terminal.output import progress_bar
from ballhound_core.settings import MAX_STEPS, STEP_SECONDS
from brain.network.health import AT_BOUND, REVIEW_STEPS, SILENT_STEPS

FROZEN = "A dot for each trial, and a bar at the figure of the table."
DISTANCE = (
    "From the robot's base to its target, in short bins of the life. The strip below marks long "
    "streaks, paler where they fill only part of a bin. A triangle marks a bin with a fall."
)
PHASES = (
    "Each frozen trial is a row. A robot plays for a second after it touches the ball, and "
    "otherwise sniffs while it is near, and chases while it is not."
)
SPIKES = (
    f"The {STRETCH_SECONDS:g} s that follow the newest checkpoint, with learning and exploration "
    f"as in training. A row is a neuron; of a larger layer, up to {SHOWN} evenly spaced ones are "
    f"shown. Beside it is each motor pool's mean rate, in bins of {RATE_STEPS * STEP_SECONDS:g} s."
)
FOOTFALLS = (
    "Each foot's contacts with the ground in the physics, over the same seconds as the spikes, and "
    "its share of that time. F is front, R rear; then L is left, R right. In a trot, feet of one "
    "colour land together."
)
HEALTH = (
    f"The network is reviewed every {REVIEW_STEPS:,} steps. A neuron is silent after "
    f"{SILENT_STEPS:,} steps without a spike, so that curve starts there. A weight is at a "
    f"bound from {AT_BOUND:.0%} of it. Final rates are over the seconds of the spike raster. "
    "Neurons that have not grown yet are left out."
)
WORLD_MODEL = (
    "The best frame's error on each event before learning from it, beside that of predicting no "
    "change; the number of frames, or rival models, alive; "
    "and the best one's dimensions. All are bin means."
)


def write_report(path: Path, runs: Sequence[Run]) -> list[Plate]:
    studies, full = [], names(runs)
    with progress_bar("Measuring") as update:
        for index, name in enumerate(shortened(full)):
            update(index, len(runs), name)
            studies.append(Study(runs[index], name, index))
        update(len(runs), len(runs))
    rows = result_rows([study.figures for study in studies])
    about = meanings(study.figures for study in studies)
    results = Table("Results", ["", *(study.name for study in studies)], rows, "", about)
    tables = [results, *settings({study.name: study.config for study in studies})]
    lead, drawn = (
        [introduction(studies[0].config), *map(_answer, full, studies, strict=True)],
        plates(studies),
    )
    title = ", ".join(study.name for study in studies)
    write_page(path, title, tables, drawn, notes(studies), lead, above=3)
    return drawn


def introduction(config: Config) -> str:
    subject = "A spiking brain" if config.gym else "A simulated Unitree Go2 with a spiking brain"
    return (
        f"{subject} learns during one life, in Ballhound. It is then tested frozen: in fresh "
        "episodes, with learning and exploration off."
    )


def _answer(name: str, study: Study) -> str:
    headline, life = study.headline, f"The run {name} lived {study.lived:,} steps"
    life += f" ({study.lived * STEP_SECONDS:,.0f} s)" * study.of_robot
    life += f" in the task “{task_name(study.config)}”."
    if (score := study.figures["frozen"].get(headline.name)) is None:
        return life
    measure = f"{headline.title}, in {TRIALS} frozen trials"
    return f"{life} {measure}: {headline.text(score)} ({headline.better} is better)."


def notes(studies: Sequence[Study]) -> list[str]:
    said = [f"{study.name} {note}" for study in studies for note in _caveats(study)]
    if len({code for study in studies for code in study.run.code}) > 1:
        said.append("More than one version of the code did the training shown here.")
    return said + [edit for study in studies for edit in study.run.edits]


def _caveats(study: Study) -> Iterator[str]:
    config = study.config
    limit = f" of {config.steps:,}" * (config.steps < MAX_STEPS)
    if study.lived < config.steps and not study.run.stages_ended:
        yield f"is unfinished, and shown as of step {study.lived:,}{limit}."
    if parent := study.run.about.get("brain_from"):
        yield (
            f"began with the trained brain of {Path(str(parent)).name}. Its steps and curves leave "
            "out what that brain had lived."
        )
    if not study.of_robot:
        return
    if study.lived < REVIEW_STEPS:
        yield f"has lived under {REVIEW_STEPS:,} steps, so its network has not been reviewed yet."
    if config.run.log_every > 1:
        yield (
            f"logs one sample in {config.run.log_every:,}. Its table and learning curve count "
            "every sample; its distance plot may miss streaks, and shows falls late."
        )
    if not config.world.ball:
        yield "has no ball, and so no distance or policy."
    if not config.brain.world_model.enabled:
        yield "has no world model."


def settings(configs: Mapping[str, Config]) -> list[Table]:
    """Those that any has changed. A robot and a Gymnasium agent have different defaults."""
    defaults = next(iter(configs.values())).defaults
    keys = sorted({key for config in configs.values() for key in differences(config, defaults)})
    rows = [
        [key, *(plain(value_of(c, key)) for c in (defaults, *configs.values()))] for key in keys
    ]
    about = {
        key: _unmarked(FIELDS[field].description or "") for key in keys if (field := field_of(key))
    }
    return [Table("Changed settings", ["", "default", *configs], [rows], "", about)] * bool(rows)


def _unmarked(markdown: str) -> str:
    return re.sub(r"`|\[([^]]*)\]\(.*?\)", r"\1", markdown)


def _frozen(studies: Sequence[Study]) -> Sheet:
    sheet = Sheet()
    for life, group in learning.by_task([*map(_series, studies)]):
        rows = []
        for study in (study for study in studies if study.index in [s.number for s in group]):
            scores = {i: score for i, score in enumerate(study.scores, 1) if np.isfinite(score)}
            centre = Estimate(study.figures["frozen"][study.headline.name], None, None)
            rows.append(learning.Row(study.name, study.index, scores, centre))
        learning.strip(sheet, life["task"], Headline(**life["headline"]), rows, "trials")
    return sheet


def _series(study: Study) -> learning.Series:
    return learning.Series(study.name, study.index, {study.config.seed: study.figures})


@styled()
def plates(studies: Sequence[Study]) -> list[Plate]:
    """Each figure shows the runs that it applies to, and is left out if there are none."""

    def where(applies: Callable[[Study], object]) -> list[Study]:
        return [study for study in studies if study.of_robot and applies(study)]

    robots, series = where(lambda _: True), [*map(_series, studies)]
    gaited = where(lambda s: not s.config.walks)
    scored = [s for s in studies if s.figures["frozen"].get(s.headline.name) is not None]
    logged = where(lambda s: s.lived >= row_steps(s.run))
    curved = [_series(s) for s in scored if not s.of_robot or s in logged]
    aimed = where(lambda s: s in logged and "min_distance" in s.figures["lifetime"])
    modelled = where(lambda s: s in logged and s in gaited and s.config.brain.has_frames)
    contents: tuple[tuple[str, Callable, Sequence, str], ...] = (
        ("Learning curve", partial(learning.curves, so_far=True), curved, learning.CURVES),
        ("Stages", learning.stages, series, "The mean over each stage's episodes."),
        ("Recovery", recovery.draw, [*filter(recovery.applies, gaited)], recovery.CAPTION),
        ("Frozen trials", _frozen, scored, FROZEN),
        ("Paths", paths.draw, robots, paths.CAPTION),
        ("Place fields", places.draw, where(places.applies), places.CAPTION),
        ("Distance", life_plots.distance, aimed, DISTANCE),
        ("Phases", life_plots.phases, where(lambda s: "phase" in s.trials[0].log), PHASES),
        ("Dreams", dreams.draw, where(dreams.applies), dreams.CAPTION),
        ("Policy", policy.draw, where(policy.applies), policy.CAPTION),
        ("Sight", sight.draw, where(sight.applies), sight.CAPTION),
        ("Spikes", stretch_plots.spikes, gaited, SPIKES),
        ("Footfalls", stretch_plots.footfalls, robots, FOOTFALLS),
        ("Network health", life_plots.health, gaited, HEALTH),
        ("World model", life_plots.world_model, modelled, WORLD_MODEL),
    )
    drawn = (Plate(title, draw(shown), text) for title, draw, shown, text in contents if shown)
    return [plate for plate in drawn if plate.figure.axes]

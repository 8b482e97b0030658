"""What the report says: its notes, tables and captioned figures, in order."""

from collections.abc import Callable, Iterator, Sequence

from ballhound.config import fields, value_of
from ballhound.evaluation.results import TRIALS, result_rows
from ballhound.life.metrics import FRAME_STEPS
from ballhound.report import dreams, life_plots, paths, policy, recovery, sight, stretch_plots
from ballhound.report.page import Contents, Plate, Table
from ballhound.report.stretch import SHOWN, STRETCH_SECONDS
from ballhound.report.stretch_plots import RATE_STEPS
from ballhound.report.study import Study
from ballhound.report.style import styled
from ballhound.runs.folder import Run
from ballhound.terminal.output import progress_bar
from ballhound_core.settings import STEP_SECONDS
from brain.network.health import AT_BOUND, REVIEW_STEPS, SILENT_STEPS

RESULTS = (
    f"The first rows count the whole training life; a frame is every {FRAME_STEPS}th step. Frozen: "
    f"{TRIALS} fresh episodes with plasticity and exploration off, and any ball at bearings round "
    "the circle. Dreamt steps are in no other count. World-model errors "
    "are means over the last third of the life. What is read from the pose is the share that an "
    "affine readout explains, on episodes that it was not fit to."
)
LEARNING = (
    "During training, with exploration on. Each point closes a window that began at the point "
    "before. The counts are exact, even if the log is thinned."
)
DISTANCE = (
    "From the robot's base to the ball, in short bins of the life. The strip below marks long "
    "streaks, paler where they fill only part of a bin. A triangle marks a bin with a fall."
)
PHASES = (
    "Each frozen trial is a row. A robot plays for a second after it touches the ball, and "
    "otherwise sniffs while it is near, and chases while it is not."
)
SPIKES = (
    f"The {STRETCH_SECONDS:g} s that follow the newest checkpoint, with learning and exploration "
    f"as in training. A row is a neuron; of a larger layer, up to {SHOWN} evenly spaced ones are "
    f"shown. Below is each motor pool's mean rate, in bins of {RATE_STEPS * STEP_SECONDS:g} s. "
    "A dashed vertical line marks a new episode."
)
FOOTFALLS = (
    "Each foot's contacts with the ground in the physics, over the same seconds as the spikes, and "
    "its share of that time. F is front, R rear; then L is left, R right. In a trot, feet of one "
    "colour land together."
)
HEALTH = (
    f"The network is reviewed every {REVIEW_STEPS:,} steps. A neuron is silent after "
    f"{SILENT_STEPS:,} steps without a spike, so that curve starts there. A weight is at a "
    f"bound from {AT_BOUND:.0%} of it. Final rates are over the seconds of the spike raster."
)
WORLD_MODEL = (
    "The best frame's error on each event before learning from it, beside that of predicting no "
    "change; the number of frames alive; and the size of the best one's pose. All are bin means."
)


def contents(runs: Sequence[Run], names: Sequence[str]) -> Contents:
    studies = []
    with progress_bar("Measuring") as update:
        for index, name in enumerate(names):
            update(index, len(runs), name)
            studies.append(Study(runs[index], name, index))
        update(len(runs), len(runs))
    return tables(studies), plates(studies), notes(studies)


def notes(studies: Sequence[Study]) -> list[str]:
    said = [f"{study.name} {note}" for study in studies for note in _caveats(study)]
    if len({code for study in studies for code in study.run.code}) > 1:
        said.append("More than one version of the code did the training shown here.")
    return said + [edit for study in studies for edit in study.run.edits]


def _caveats(study: Study) -> Iterator[str]:
    config = study.config
    if study.lived < config.steps:
        yield f"is unfinished, and shown as of step {study.lived:,} of {config.steps:,}."
    if not study.of_robot:
        return
    if study.lived < REVIEW_STEPS:
        yield f"has lived under {REVIEW_STEPS:,} steps, so its network has not been reviewed yet."
    if config.run.log_every > 1:
        yield (
            f"logs one frame in {config.run.log_every:,}. Its table and learning curve count every "
            "frame; its distance plot may miss streaks, and shows falls late."
        )
    if not config.world.ball:
        yield "has no ball, and so no learning curve, distance or policy."
    if not config.brain.world_model.enabled:
        yield "has no world model."


def tables(studies: Sequence[Study]) -> list[Table]:
    headings = ["", *(study.name for study in studies)]
    caption = RESULTS if studies[0].of_robot else ""
    results = Table("Results", headings, result_rows([study.figures for study in studies]), caption)
    configs = [studies[0].config.defaults, *(study.config for study in studies)]
    settings = [[name, *(str(value_of(c, name)) for c in configs)] for name in fields()]
    changed = [row for row in settings if len(set(row[1:])) > 1]
    if not changed:
        return [results]
    return [results, Table("Changed settings", ["", "default", *headings[1:]], [changed])]


@styled()
def plates(studies: Sequence[Study]) -> list[Plate]:
    """Each figure shows the runs that it applies to, and is left out if there are none."""

    def where(applies: Callable[[Study], object]) -> list[Study]:
        return [study for study in studies if study.of_robot and applies(study)]

    robots = where(lambda _: True)
    scored = [s for s in studies if s.score.figure in s.figures["frozen"] and len(s.curve.steps)]
    modelled = where(lambda s: s.config.brain.world_model.enabled and len(s.curve.steps))
    contents: tuple[tuple[str, Callable, Sequence, str], ...] = (
        ("Learning curve", life_plots.learning, scored, LEARNING),
        ("Distance", life_plots.distance, where(lambda s: s in scored), DISTANCE),
        ("Paths", paths.draw, robots, paths.CAPTION),
        ("Phases", life_plots.phases, where(lambda s: "phase" in s.trials[0].frames), PHASES),
        ("Dreams", dreams.draw, where(dreams.applies), dreams.CAPTION),
        ("Policy", policy.draw, where(policy.applies), policy.CAPTION),
        ("Sight", sight.draw, where(sight.applies), sight.CAPTION),
        ("Spikes", stretch_plots.spikes, robots, SPIKES),
        ("Footfalls", stretch_plots.footfalls, robots, FOOTFALLS),
        ("Recovery", recovery.draw, where(recovery.applies), recovery.CAPTION),
        ("Network health", life_plots.health, robots, HEALTH),
        ("World model", life_plots.world_model, modelled, WORLD_MODEL),
    )
    return [Plate(title, draw(shown), caption) for title, draw, shown, caption in contents if shown]

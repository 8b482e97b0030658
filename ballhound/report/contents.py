"""What the report says: its notes, tables and captioned figures, in order."""

from collections.abc import Callable, Iterator, Sequence

from ballhound.config import fields, value_of
from ballhound.evaluation.results import TRIALS, result_rows
from ballhound.evaluation.walking import WALK_STEPS
from ballhound.life.metrics import FRAME_STEPS
from ballhound.report import life_plots, recovery_plots, space_plots, stretch_plots
from ballhound.report.curve import row_steps
from ballhound.report.dreams import SECONDS
from ballhound.report.page import Contents, Plate, Table
from ballhound.report.policy import MEASURE_STEPS, SETTLE_STEPS
from ballhound.report.sight import SIGHT, sight
from ballhound.report.stretch import SHOWN, STRETCH_SECONDS
from ballhound.report.stretch_plots import RATE_STEPS
from ballhound.report.study import RobotStudy, Study, study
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
PATHS = (
    "The robot's base from above, one line for each episode. It starts at the origin, facing +x. "
    "On the left, like numbers mark the end of an episode and its ball. On the right are the "
    f"{TRIALS} frozen trials of the results table."
)
DREAMS = (
    f"The frozen robot's first {SECONDS:g} s from four starts, seen from the ball, and what its "
    "world model dreams from the same start and commands, with no look at the world on the way."
)
PHASES = (
    "Each frozen trial is a row. A robot plays for a second after it touches the ball, and "
    "otherwise sniffs while it is near, and chases while it is not."
)
POLICY = (
    "What the frozen spiking network commands when it is shown a ball at each place, with the body "
    f"at rest: the mean over {MEASURE_STEPS * STEP_SECONDS:g} s, after "
    f"{SETTLE_STEPS * STEP_SECONDS:g} s to settle. Bearing is as the robot sees it, and commands "
    "are before the proximity brake. Blue on the left and red on the right is turning to the ball."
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
RECOVERY = (
    "The gait as it stood at each moment, tried apart from the life: a full forward command with "
    f"learning off, and the ground covered along it in {WALK_STEPS * STEP_SECONDS:g} s after a "
    "run-up. A cross marks a walk that ended in a fall. Below are the footfalls of three of those "
    "walks, with each foot's share of time on the ground."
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
            studies.append(study(runs[index], name, index))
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
    if not isinstance(study, RobotStudy):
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
    caption = RESULTS if isinstance(studies[0], RobotStudy) else ""
    results = Table("Results", headings, result_rows([study.figures for study in studies]), caption)
    configs = [studies[0].config.defaults, *(study.config for study in studies)]
    settings = [[name, *(str(value_of(c, name)) for c in configs)] for name in fields()]
    changed = [row for row in settings if len(set(row[1:])) > 1]
    if not changed:
        return [results]
    return [results, Table("Changed settings", ["", "default", *headings[1:]], [changed])]


@styled()
def plates(every: Sequence[Study]) -> list[Plate]:
    """Each figure shows the runs that it applies to, and is left out if there are none."""
    scored = [
        s for s in every if s.score.figure in s.figures["frozen"] and s.lived >= row_steps(s.run)
    ]
    studies = [study for study in every if isinstance(study, RobotStudy)]
    logged = [study for study in studies if study in scored]
    modelled = [s for s in studies if s.config.brain.world_model.enabled and len(s.curve.steps)]
    contents: tuple[tuple[str, Callable, Sequence, str], ...] = (
        ("Learning curve", life_plots.learning, scored, LEARNING),
        ("Distance", life_plots.distance, logged, DISTANCE),
        ("Paths", space_plots.paths, studies, PATHS),
        ("Phases", life_plots.phases, [s for s in studies if len(s.frozen[0].phase)], PHASES),
        ("Dreams", space_plots.dreams, [s for s in studies if s.dreams], DREAMS),
        ("Policy", space_plots.policy, [s for s in studies if s.policy], POLICY),
        ("Sight", sight, [s.glimpses for s in studies if s.glimpses], SIGHT),
        ("Spikes", stretch_plots.spikes, studies, SPIKES),
        ("Footfalls", stretch_plots.footfalls, studies, FOOTFALLS),
        ("Recovery", recovery_plots.recovery, [s for s in studies if s.recovery], RECOVERY),
        ("Network health", life_plots.health, studies, HEALTH),
        ("World model", life_plots.world_model, modelled, WORLD_MODEL),
    )
    return [Plate(title, draw(shown), caption) for title, draw, shown, caption in contents if shown]

"""The benchmark's tasks, and the sweep that scores a brain on them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from ballhound.config.lookup import keys
from ballhound.config.yaml_file import read_mapping
from ballhound.sweep.plan import Job, SweepFile, plan_jobs
from ballhound_core.errors import InputError, unknown

FIRST_SEED = 1001  # lower ones were used in tuning
CONTROL_STEPS = 5000  # after any change to the world
OURS, CONTROL = "Ballhound", "no learning"


class Entry(NamedTuple):
    preset: str
    target: float  # for its frozen headline
    changes: Mapping[str, Any] = {}


SUITE = {
    "ball": Entry("ball", 0.8),
    "chase": Entry("chase", 0.75),
    "blink": Entry("ball", 0.8, {"world.blink": True}),
    "rough": Entry("rough", 0.75),
    "dribble": Entry("dribble", 0.8),
    "sight": Entry("sight", 0.7),
    "obstacles": Entry("obstacles", 0.7),
    "two-balls": Entry("two-balls", 0.9),
    "injury": Entry("injury", 0.8),
    "water-maze": Entry("water-maze", 6.0),
    "t-maze": Entry("t-maze", 0.85),
}


def plan_bench(
    out: Path, file: Path | None, tasks: Sequence[str], seeds: int, steps: int | None, trials: int
) -> list[Job]:
    """An arm is named by its task, a space, and its learner."""
    for task in tasks:
        if task not in SUITE:
            raise InputError(unknown("task", task, SUITE))
    learners = {OURS: {}, CONTROL: {"brain.learn": False, "brain.gait.learn": False}}
    if file:
        learners[file.name] = _own_brain(file)
    arms = {
        f"{task} {learner}": {"config": SUITE[task].preset, **SUITE[task].changes, **changes}
        for task in tasks or SUITE
        for learner, changes in learners.items()
    }
    sweep = SweepFile(seeds=[*range(FIRST_SEED, FIRST_SEED + seeds)], arms=arms, trials=trials)
    jobs = plan_jobs(
        sweep.model_copy(update={"steps": steps or 0}), file.parent if file else Path(), out
    )
    jobs = [_changing_in_time(job) for job in jobs]
    return [
        _shortened(job)
        if job.arm.endswith(f" {CONTROL}")
        else replace(job, target=SUITE[job.arm.split()[0]].target)
        for job in jobs
    ]


def _changing_in_time(job: Job) -> Job:
    """A life that would end before its injury is injured a third of the way through."""
    if job.config.world.change.step < job.config.steps:
        return job
    return replace(job, config=job.config.changed({"world.change.step": job.config.steps // 3}))


def _shortened(job: Job) -> Job:
    """A brain that learns nothing gains nothing by a long life."""
    steps = min(job.config.steps, job.config.world.change.step + CONTROL_STEPS)
    return replace(job, config=job.config.changed({"steps": steps}))


def _own_brain(file: Path) -> dict[str, Any]:
    changes = read_mapping(file)
    for key in [*changes.keys() & {"config"}, *keys(changes)]:
        if not key.startswith("brain."):
            raise InputError(f"{file}: the benchmark fixes {key}. Give only settings of the brain.")
    return changes

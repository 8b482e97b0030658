"""The benchmark's tasks, and the sweep that scores a brain on them."""

import logging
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
    "obstacles": Entry("obstacles", 0.7, {"steps": 300_000}),
    "two-balls": Entry("two-balls", 0.9),
    "injury": Entry("injury", 0.8),
    "water-maze": Entry("water-maze", 6.0),
    "t-maze": Entry("t-maze", 0.85),
    "clutter": Entry("clutter", 0.75),
    "dribble-sight": Entry("dribble-sight", 0.5),
    "onboard": Entry("onboard", 0.8),
    "walk": Entry("walk", 1.0),
} | {
    name.partition("-")[0].lower(): Entry(f"gym:{name}", target, {"steps": steps})
    for name, target, steps in [
        ("CartPole-v1", 475, 5000),
        ("InvertedPendulum-v5", 950, 5000),
        ("Pendulum-v1", -200, 6000),
        ("MountainCarContinuous-v0", 90, 5000),
        ("Acrobot-v1", -100, 10_000),
        ("MountainCar-v0", -130, 15_000),
        ("FrozenLake-v1", 0.6, 15_000),
        ("LunarLander-v3", 150, 25_000),
        ("Reacher-v5", -7, 20_000),
        ("Hopper-v5", 1000, 40_000),
        ("HalfCheetah-v5", 2000, 100_000),
    ]
}


def plan_bench(
    out: Path, file: Path | None, tasks: Sequence[str], seeds: int, steps: int | None, trials: int
) -> list[Job]:
    """An arm is named by its task, a space, and its learner."""
    for task in tasks:
        if task not in SUITE:
            raise InputError(unknown("task", task, SUITE))
    own = {file.name: _own_brain(file)} if file else {}
    folder, arms = file.parent if file else Path(), dict[str, Any]()
    sweep = SweepFile(seeds=[FIRST_SEED], trials=trials)
    for task in tasks or SUITE:
        found = _arms(task, own, steps)
        try:
            plan_jobs(sweep.model_copy(update={"arms": found}), folder, out)
            arms |= found
        except InputError as error:  # such as a missing simulator, or a setting for legs
            if tasks or not SUITE[task].preset.startswith("gym:"):
                raise
            logging.getLogger("ballhound").warning("%s is left out: %s", task, error)
    all_seeds = [*range(FIRST_SEED, FIRST_SEED + seeds)]
    jobs = plan_jobs(sweep.model_copy(update={"arms": arms, "seeds": all_seeds}), folder, out)
    jobs = [_changing_in_time(job) for job in jobs]
    return [
        _shortened(job)
        if job.arm.endswith(f" {CONTROL}")
        else replace(job, target=SUITE[job.arm.split()[0]].target)
        for job in jobs
    ]


def _arms(task: str, own: Mapping[str, Any], steps: int | None) -> dict[str, Any]:
    preset, _, changes = SUITE[task]
    has_gait = task != "walk" and not preset.startswith("gym:")
    control = {"brain.learn": False} | ({"brain.gait.learn": False} if has_gait else {})
    shared = {"config": preset, **changes} | ({"steps": steps} if steps else {})
    learners = {OURS: {}, CONTROL: control, **own}
    return {f"{task} {learner}": shared | changed for learner, changed in learners.items()}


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

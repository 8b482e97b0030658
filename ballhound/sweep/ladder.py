"""How long a life takes to reach a goal: it is stopped for frozen trials at doubling lengths."""

import json
import math
import time
from collections.abc import Callable
from typing import Any

from ballhound.evaluation.trials import evaluate
from ballhound.life.base import Life
from ballhound.life.training import resume, train
from ballhound.runs.folder import Run
from ballhound.sweep.plan import Job
from ballhound_core.storage.files import write_text

FIRST_RUNG = 5000  # steps, or a quarter of a short life
RUNG_TRIALS = 10
LADDER = "ladder.json"


def live_to(job: Job, steps: int, watch: Callable[..., None]) -> Run:
    if (job.path / "run.json").exists():
        return resume(job.path, steps, watch=watch)
    return train(job.config.changed({"steps": steps}), job.path, watch=watch)


def climb(job: Job, watch: Callable[..., None]) -> dict[str, Any]:
    """The steps and CPU seconds of training at the first rung that meets the goal, or None.

    Steps count from the world's change, if there is one. A kill loses the seconds.
    """
    assert job.target is not None
    file, start = job.path / LADDER, job.config.world.change.step
    start = start if start < job.config.steps else 0
    first = min(FIRST_RUNG, math.ceil((job.config.steps - start) / 4))
    rungs = json.loads(file.read_bytes()) if file.exists() else []
    while not (rungs and rungs[-1]["met"]):
        at, seconds = (rungs[-1]["steps"], rungs[-1]["seconds"]) if rungs else (0, 0.0)
        if at >= job.config.steps or (at and Run(job.path).stages_ended):
            return {"steps": None, "seconds": None}
        lived = Run(job.path).checkpoints.newest_step() if (job.path / "run.json").exists() else 0
        rung = max(min(start + max(2 * (at - start), first), job.config.steps), lived)
        run, spent = _timed(job, rung, start, watch)
        frozen = evaluate(run, min(job.trials, RUNG_TRIALS), job.config.seed, jobs=1)["frozen"]
        figure = frozen.get(run.headline.name)
        met = figure is not None and run.headline.meets(figure, job.target)
        seconds = None if seconds is None or lived > at else seconds + spent
        rung = run.checkpoints.newest_step()  # sooner, if its stages have ended
        rungs.append({"steps": rung, "seconds": seconds, "figure": figure, "met": met})
        write_text(file, json.dumps(rungs))
    return {"steps": rungs[-1]["steps"] - start, "seconds": rungs[-1]["seconds"]}


def _timed(job: Job, steps: int, start: int, watch: Callable[..., None]) -> tuple[Run, float]:
    """From the first step after `start`, so that starting up and compiling are left out."""
    began = ended = 0.0

    def clock(life: Life) -> None:
        nonlocal began, ended
        ended = time.thread_time()
        began = began if began and life.tally.steps > start else ended
        watch()

    return live_to(job, steps, clock), ended - began

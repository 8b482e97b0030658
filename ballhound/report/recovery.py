"""How the gait walked before a change to the body, and at moments after it."""

from dataclasses import dataclass

import numpy as np

from ballhound.evaluation.walking import Runway, Walk
from ballhound.life.rerun import rerun
from ballhound.runs.folder import Run
from brain.robot.gait_learning import learned_shape

SOON_AFTER = (0, 100, 200, 400, 700, 1000, 1500, 2000, 3000, 4000, 6000, 9000, 12_000, 18_000)


@dataclass(frozen=True)
class Recovery:
    before: Walk
    since: np.ndarray  # steps from the change
    after: list[Walk]


def measure_recovery(run: Run, lived: int) -> Recovery | None:
    change = run.config.world.change
    if not (change.of_body and change.step < lived):
        return None
    _, life, _ = next(rerun(run, max(change.step, 1), lived))
    before = Runway(run.config, changed=False).walk(learned_shape(life.assembly))
    runway, walks = Runway(run.config, changed=True), {}
    for since in (since for since in SOON_AFTER if change.step + since <= lived):
        life.advance(max(change.step + since - life.tally.steps, 0))
        walks[since] = runway.walk(learned_shape(life.assembly))
    for step in run.checkpoints.steps():
        if change.step + max(walks) < step <= lived:
            life.restore(run.checkpoints.load(at_most=step))
            walks[life.tally.steps - change.step] = runway.walk(learned_shape(life.assembly))
    return Recovery(before, np.array(list(walks)), list(walks.values()))

"""Where the moments of a replay come from: the log, a re-run, or a life going on now."""

import logging
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, cast

import mujoco
import numpy as np

from ballhound.evaluation.trials import frozen_life
from ballhound.life.logger import pose_columns
from ballhound.life.loop import RobotLife, next_episode
from ballhound.life.metrics import SAMPLE_STEPS
from ballhound.life.rerun import rerun
from ballhound.replay.stretch import Stretch
from ballhound.runs.folder import Run
from ballhound.runs.log import Columns
from ballhound_core.errors import InputError
from ballhound_core.settings import MAX_STEPS
from sim.settings import TaskSettings
from sim.simulation import Simulation
from sim.view.scene import pose_of
from sim.view.viewfinder import Viewfinder
from worlds.manners import PHASES

BLOCK_STEPS = 10_000  # of the log in memory at a time
LEAP_STEPS = 20_000  # a re-run that is asked to skip more than this looks for a checkpoint
PULL_SECONDS, PULL_SPEED = 0.1, 6.0  # a dragged ball's lag, and its top speed in m/s

Listener = Callable[[int, RobotLife, np.ndarray], None]


class Moment(NamedTuple):
    step: int
    episode: int
    qpos: np.ndarray
    distance: float  # NaN with no ball
    task_pe: float
    phase: str = ""

    @classmethod
    def of(cls, life: RobotLife) -> Moment:
        simulation, tally = life.simulation, life.tally
        qpos, distance = pose_of(simulation.data), simulation.task.distance
        signals, brain = simulation.signals, life.assembly.signals
        task_pe = brain.value("task_pe") if "task_pe" in brain else math.nan
        phase = _named(signals.value("truth.phase") if "truth.phase" in signals else None)
        return cls(tally.steps, tally.episodes, qpos, distance, task_pe, phase)

    def readings(self) -> dict[str, str]:
        readings = {"Step": f"{self.step:,}", "Episode": str(self.episode)}
        if math.isnan(self.distance):
            return readings
        readings |= {"Distance": f"{self.distance:.2f} m", "Task PE": f"{self.task_pe:+.2f}"}
        return readings | ({"Phase": self.phase} if self.phase else {})


def _named(phase: Any) -> str:
    """A user's signal of that name may hold anything."""
    return next((name for i, name in enumerate(PHASES) if np.array_equal(phase, i)), "")


class Source:
    def __init__(self, simulation: Simulation) -> None:
        self.model, self.viewfinder = simulation.shown_model(), Viewfinder.of(simulation.settings)

    def at(self, step: float) -> Moment:
        raise NotImplementedError


def in_one_scene(run: Run, stretch: Stretch) -> Stretch:
    """Its end, from the last stage that built other bodies or ground than the one before."""
    spans = [span for span in run.stages() if stretch.first < span.first_step <= stretch.last]
    staged = run.config.staged()
    for span in reversed(spans):
        before, after = (staged[number].task for number in (span.number - 1, span.number))
        if before != after and _scene(before) != _scene(after):
            logging.getLogger("ballhound").warning(
                f"The scene changes with {span.name}, so this starts at step {span.first_step:,}. "
                "--steps or --episode shows an earlier one."
            )
            return stretch.between(span.first_step, None)
    return stretch


def _scene(settings: TaskSettings) -> bytes:
    model = Simulation(settings).model
    looks = model.geom_type, model.geom_bodyid, model.geom_size, model.geom_pos, model.geom_rgba
    fixed = model.body_pos[(model.body_weldid == 0) & (model.body_mocapid < 0)]
    return b"".join(array.tobytes() for array in (*looks, fixed, model.hfield_data, model.mat_rgba))


def recorded(run: Run, stretch: Stretch) -> Source:
    """The log where it can show a gait. A thinned one cannot, so that life is re-run."""
    dense = run.config.run.log_every == 1 and stretch.last >= SAMPLE_STEPS
    return Logged(run, stretch.last) if dense else Relived(run, scene_at=stretch.last)


class Logged(Source):
    def __init__(self, run: Run, scene_at: float = math.inf) -> None:
        super().__init__(Simulation(run.config_at(scene_at).task))
        self._run, self._pose_names = run, pose_columns(self.model)
        self._start = -1
        self._block: Columns = {}

    def at(self, step: float) -> Moment:
        """Between two rows of one episode, a blend of them."""
        block = self._block_around(step)
        steps, episodes = block["step"], block["episode"]
        before = max(int(np.searchsorted(steps, step, "right")) - 1, 0)
        after = min(before + 1, len(steps) - 1)
        joined = (
            steps[after] - steps[before] == SAMPLE_STEPS and episodes[after] == episodes[before]
        )
        share = max(step - steps[before], 0) / SAMPLE_STEPS if joined else 0.0
        qpos, velocity = block["qpos"][before].copy(), np.empty(self.model.nv)
        joints, later = qpos[: self.model.nq], block["qpos"][after, : self.model.nq]
        mujoco.mj_differentiatePos(self.model, velocity, 1.0, joints, later)
        mujoco.mj_integratePos(self.model, joints, velocity, share)
        distance = float(block["distance"][before])
        task_pe = float(block["task_pe"][before]) if "task_pe" in block else math.nan
        phase = _named(block["phase"][before] if "phase" in block else None)
        return Moment(int(step), int(episodes[before]), qpos, distance, task_pe, phase)

    def _block_around(self, step: float) -> Columns:
        if (start := int(step // BLOCK_STEPS) * BLOCK_STEPS) != self._start:
            block = self._run.frames(steps=(start, start + BLOCK_STEPS))
            names = self._pose_names  # the first format logged no mocap bodies
            names = names if block.keys() >= set(names) else names[: self.model.nq]
            if not block.keys() >= set(names):
                raise InputError("the model has other joints than when the run was saved")
            qpos = np.stack([block[name] for name in names], axis=1, dtype=float)
            self._start, self._block = start, block | {"qpos": np.nan_to_num(qpos)}
        return self._block


class Relived(Source):
    """Exact at every step, but going back means starting again from a checkpoint."""

    def __init__(
        self, run: Run, listener: Listener | None = None, scene_at: float = math.inf
    ) -> None:
        super().__init__(Simulation(run.config_at(scene_at).task))
        self._run, self._listener = run, listener
        self._now: Moment | None = None

    def at(self, step: float) -> Moment:
        step = int(step)
        if self._now is None or step < self._now.step or self._can_leap(self._now.step, step):
            self._moments = self._from(step)
            self._now = next(self._moments)
        while self._now.step < step:
            self._now = next(self._moments)
        return self._now

    def _can_leap(self, now: int, step: int) -> bool:
        far = step - now > LEAP_STEPS
        return far and any(now < saved < step for saved in self._run.checkpoints.steps())

    def _from(self, first: int) -> Iterator[Moment]:
        moment = None
        for step, life, spiked in rerun(self._run, first, MAX_STEPS):
            if self._listener:
                self._listener(step, life, spiked)
            # An episode's last step is followed at once by the reset: hold the pose before it.
            reset = life.simulation.episode.episode_step == 0
            moment = moment._replace(step=step) if moment and reset else Moment.of(life)
            yield moment


class Live(Source):
    """A life that goes on as it is watched."""

    def __init__(self, life: RobotLife) -> None:
        super().__init__(life.simulation)
        self.life = life
        self.pull: np.ndarray | None = None  # where the mouse holds the ball
        life.advance(0)  # compile before the clock starts

    @classmethod
    def frozen(cls, run: Run) -> Live:
        """The newest brain in the life's first episode, which now has no time limit."""
        endless = {
            "world.start_distance": run.config_at().world.start_distance,
            "world.max_distance": 1000,
            "world.episode_steps": MAX_STEPS,
        }
        return cls(cast(RobotLife, frozen_life(run.config, run.state(), endless)))

    def at(self, step: float) -> Moment:
        for _ in range(int(step) - self.life.tally.steps):
            if (pull := self.pull) is not None:  # which another thread sets
                ball = self.life.simulation.data.joint("ball")
                velocity = (pull[:2] - ball.qpos[:2]) / PULL_SECONDS
                ball.qvel[:2] = velocity * PULL_SPEED / max(np.hypot(*velocity), PULL_SPEED)
            self.life.advance(1)
        return Moment.of(self.life)

    def place_ball(self) -> None:
        """While no time passes, a dragged ball goes straight to the mouse."""
        if (pull := self.pull) is not None:
            ball = self.life.simulation.data.joint("ball")
            ball.qpos[:2], ball.qvel[:] = pull[:2], 0

    def restart(self) -> None:
        next_episode(self.life.loop, math.nan)

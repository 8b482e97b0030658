"""Frozen trials, for the spiking brain or any other policy, and a run's whole evaluation."""

import copy
import logging
import math
import statistics
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ballhound.config import Config, as_config, differences, keys, parse_overrides
from ballhound.config.protocol import MAX_LOGGED, TRIAL_STEPS, trial_config, warn_of_idle
from ballhound.evaluation.code_quality import vision_figures
from ballhound.evaluation.model_quality import world_model_figures
from ballhound.evaluation.results import TRIALS
from ballhound.gym.figures import evaluate_agent
from ballhound.instruments.recorder import Recorder
from ballhound.life.logger import Logger, log_frame
from ballhound.life.loop import Life
from ballhound.life.metrics import FRAME_STEPS, Tally, count, has_target, lifetime
from ballhound.runs.birth import require_free
from ballhound.runs.folder import Run, printable
from ballhound.runs.saved_brain import open_run
from ballhound_core.errors import InputError, blaming
from ballhound_core.jit import kernel
from ballhound_core.records import State, section
from ballhound_core.rng import generator
from ballhound_core.settings import MAX_STEPS, STEP_SECONDS
from ballhound_core.signals import Signals
from ballhound_core.support.checks import copy_checked
from ballhound_core.support.threads import shared_out, usable_cores
from brain.assembly import new_episode
from brain.network.health import REVIEW_STEPS, SILENT_STEPS
from sim.envs.controls import Controls, gather_result, restart, steps_per_action, tick
from sim.envs.env import Go2BallCommandEnv, Go2BallEnv
from sim.episode import has_ended
from sim.simulation import Simulation
from worlds.task import Task

MAX_TRIALS = 100_000

# The signal behind each of the network's figures, and the step from which it is known.
HEALTH = {
    "rate": ("firing_rate", REVIEW_STEPS),
    "silent": ("silent", SILENT_STEPS),
    "saturated": ("saturated", REVIEW_STEPS),
}

Figures = dict[str, Any]


class Trial(NamedTuple):
    tally: Tally
    frames: dict[str, np.ndarray]
    figures: Figures  # the task's own
    medians: tuple[str, ...]

    @classmethod
    def of(cls, simulation: Simulation, tally: Tally, frames: dict[str, np.ndarray]) -> "Trial":
        """The task measures every step. Only frames are kept, and the last step."""
        task = simulation.task
        with blaming(task._where):
            figures = {n: None if v is None else float(v) for n, v in task.measure(frames).items()}
        kept = (frames["step"] % FRAME_STEPS == 0) | (frames["step"] == tally.steps)
        return cls(tally, {name: v[kept] for name, v in frames.items()}, figures, task.medians)


def evaluate(
    run: Run | str | Path,
    trials: int = TRIALS,
    seed: int = 0,
    overrides: Iterable[str] = (),
    *,
    lesions: Mapping[str, Any] | None = None,
    stimuli: Mapping[str, Any] | None = None,
    record: Any = (),
    out: str | Path | None = None,
    jobs: int | None = None,
) -> Figures:
    """The figures of a run as of its newest checkpoint. The rest applies to the frozen trials.

    `lesions`, `stimuli` and `record` are as the settings of those names. Trials are recorded in
    the folder `out`. Otherwise they run on `jobs` threads, by default one for each core.
    """
    if bool(record) != bool(out):
        raise InputError("a recording needs both what to record and a folder: --record and --out")
    run, changes = open_run(run), parse_overrides(overrides)
    for table, entries in (("lesions", lesions), ("stimuli", stimuli)):
        changes |= {f"brain.{table}.{name}": entry for name, entry in (entries or {}).items()}
    if run.config.gym and not record:
        return evaluate_agent(run, trial_numbers(trials), seed, changes)
    state = run.state()
    life = frozen_life(run.config, state, changes, tapped=bool(record))
    if life.config.world.change.step == MAX_STEPS and (step := run.config.world.change.step):
        logging.getLogger("ballhound").warning(
            f"{run.path} has not reached its world.change, at step {step:,}: the trials lack it."
        )
    if out:
        done = recorded_trials(life, trials, seed, record, Path(out))
    else:
        done = frozen_trials(life, trials, seed, jobs or usable_cores())
    return run_figures(run, state, life, done)


def run_figures(
    run: Run, state: Mapping[str, np.ndarray], life: Life, trials: Iterable[Trial]
) -> Figures:
    """The figures of a checkpoint, given its frozen life and the trials of that life."""
    tally = Tally.of(state)
    health, reviewed = section("brain.signals", state), state["brain.health.steps"]
    code = vision_figures(run, life.assembly, tally.steps)
    return {
        "run": printable(run.path),
        "seed": run.config.seed,
        "lifetime": lifetime(tally) | {"dreamt_steps": int(health.get("dreamt_steps", [0])[0])},
        "frozen": summarise(life.config, trials),
        "metrics": {name: m._asdict() for name, m in life.simulation.metrics.items()},
        "network": {
            figure: health[name].item() for figure, (name, at) in HEALTH.items() if reviewed >= at
        }
        | ({"grown": int(health["grown"][0])} if "grown" in health else {}),
        "world_model": world_model_figures(run, state, life.assembly),
        **({"vision": code} if code else {}),
    }


def evaluate_policy(
    policy: Callable[[np.ndarray], Any],
    config: Config | str | Path | None = None,
    *,
    commands: bool = True,
    trials: int = TRIALS,
    seed: int = 0,
    reset: Callable[[], Any] | None = None,
) -> Figures:
    """The frozen figures of a function from observation to action, on the brain's own trials.

    Its action is that of `Go2BallCommand-v0`, or with `commands=False` that of `Go2Ball-v0`.
    Before each trial, `reset` is called, or else the policy's own `reset` method if it has one.
    """
    config = as_config(config or "ball")
    start, limit, steps = attrgetter("start_distance", "max_distance", "episode_steps")(
        config.world
    )
    own = {"start_distance": start, "max_distance": limit, "episode_steps": steps or TRIAL_STEPS}
    config = trial_config(config, config.steps, {"world": own})
    reset = reset or getattr(policy, "reset", lambda: None)
    env = (Go2BallCommandEnv if commands else Go2BallEnv)(config)
    controls, simulation = env.controls, env.simulation
    logger = _trial_logger(simulation, None)

    def trial(number: int) -> Trial:
        tally = Tally()
        restart(controls, set_up_trial(simulation, number, trials, seed))
        reset()
        while not has_ended(simulation.episode):
            gather_result(controls)
            obs = controls.result.target[: controls.observed].copy()
            copy_checked("action", policy(obs), controls.action)
            if not np.isfinite(controls.action).all():
                raise InputError("the policy's action must be finite")
            with simulation.explaining():
                _follow(controls, simulation.task, tally, logger)
        return Trial.of(simulation, tally, logger.take())

    return summarise(config, map(trial, trial_numbers(trials)))


@kernel
def _follow(controls: Controls, task: Task, tally: Tally, logger: Logger) -> None:
    """One action of a policy, counted as the brain's steps are."""
    for _ in range(steps_per_action(controls)):
        tick(controls)
        count(tally, task, controls.judge)
        log_frame(logger, tally)
        if has_ended(controls.episode):
            return


def frozen_life(
    config: Config,
    state: Mapping[str, np.ndarray],
    changes: Mapping[str, Any] | None = None,
    tapped: bool = False,
) -> Life:
    """A checkpoint's brain, frozen, in the world of the trials."""
    trials = trial_config(config, state["tally.steps"].item(), changes)
    warn_of_idle(trials, [key for key in keys(changes or {}) if key in differences(trials, config)])
    life = Life(trials, tapped)
    life.adopt_brain(state)
    life.assembly.freeze()
    if learned := life.simulation.learned(section("world", state)):
        _carry_world(life.simulation, learned, Simulation(config.task).newborn)
        life.simulation.seed(config.seed)
        life.simulation.reset()
    return life


def _carry_world(simulation: Simulation, learned: State, born: State) -> None:
    """Every trial starts from what the world has learned, unless a changed setting builds it."""
    for name, value in learned.items():
        if name in born and np.array_equal(simulation.newborn[name], born[name], equal_nan=True):
            simulation.newborn[name] = value


def _trial_logger(simulation: Simulation, brain: Signals | None) -> Logger:
    """Of every step, so that a task's `measure` misses nothing."""
    if (steps := simulation.settings.world.episode_steps) > MAX_LOGGED:
        raise InputError(f"world.episode_steps: a frozen trial has at most {MAX_LOGGED:,} steps")
    return Logger.of(simulation, 1, steps, brain)


def trial_numbers(trials: int) -> range:
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be from 1 to {MAX_TRIALS:,}, not {trials}")
    return range(trials)


def set_up_trial(simulation: Simulation, number: int, trials: int, seed: int) -> float:
    """Start the world afresh, apart from every other trial and from any training's stream of
    numbers. Returns the trial's bearing: they lie evenly round the circle."""
    simulation.seed(seed, f"trial {number}")
    return math.tau * (number + generator(seed, "bearings").uniform()) / trials


def frozen_trials(life: Life, trials: int, seed: int, jobs: int = 1) -> Iterator[Trial]:
    """In order. Each further job is a thread with a copy of the life, and changes no figure."""
    numbers, rested = trial_numbers(trials), life.assembly.export()
    lives = [life, *(copy.copy(life) for _ in range(min(jobs, trials // 2) - 1))]
    yield from shared_out(lambda own, i: _trial(own, rested, i, trials, seed), numbers, lives)
    life.assembly.restore(rested)


def recorded_trials(life: Life, trials: int, seed: int, record: Any, out: Path) -> Iterator[Trial]:
    require_free(out)
    numbers, rested = trial_numbers(trials), life.assembly.export()
    recorder = Recorder(life, Config().changed({"run.record": record}).run.record)
    recorder.require_room(trials * life.config.world.episode_steps, out)
    recorder.open(out)
    yield from (_trial(life, rested, i, trials, seed, recorder) for i in numbers)
    recorder.flush()
    life.assembly.restore(rested)


def _trial(
    life: Life, rested: State, number: int, trials: int, seed: int, by: Recorder | None = None
) -> Trial:
    bearing = set_up_trial(life.simulation, number, trials, seed)
    life.loop.tally, life.loop.logger = (
        Tally(),
        _trial_logger(life.simulation, life.assembly.signals),
    )
    life.assembly.restore(rested)
    new_episode(life.assembly.hooks)
    life.simulation.reset(bearing)
    (by or life).advance(life.config.world.episode_steps, one_episode=True)
    return Trial.of(life.simulation, life.tally, life.take_frames())


def summarise(config: Config, trials: Iterable[Trial]) -> Figures:
    done = [trial._replace(frames={}) for trial in trials]
    tallies = [trial.tally for trial in done]
    frames = len(tallies) * max(config.world.episode_steps // FRAME_STEPS, 1)
    arrivals = [tally.first_near * STEP_SECONDS for tally in tallies if tally.first_near]
    about_ball: Figures = {
        "near_fraction": sum(tally.near_frames for tally in tallies) / frames,
        "reach_rate": len(arrivals) / len(tallies),
        "time_to_ball": statistics.median(arrivals) if arrivals else None,
        "touches": statistics.fmean(tally.touches for tally in tallies),
    }
    own = dict.fromkeys(name for trial in done for name in trial.figures)
    about_ball["behaviour"] = _behaviour(about_ball["reach_rate"], about_ball["near_fraction"])
    return {
        "trials": len(tallies),
        **(about_ball if any(map(has_target, tallies)) else {}),
        **{name: _over_trials(done, name) for name in own},
        "falls": sum(tally.falls for tally in tallies),
        "unstable": sum(tally.unstable for tally in tallies),
    }


def _over_trials(trials: list[Trial], name: str) -> float | None:
    found = (trial.figures.get(name) for trial in trials)
    values = [value for value in found if value is not None and math.isfinite(value)]
    average = statistics.median if name in trials[0].medians else statistics.fmean
    return average(values) if values else None


def _behaviour(reach_rate: float, near_fraction: float) -> str:
    if reach_rate < 0.5:
        return "misses the ball"
    return "finds it and stays" if near_fraction >= reach_rate / 2 else "finds it and leaves"

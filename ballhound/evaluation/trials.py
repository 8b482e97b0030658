"""Frozen trials, for the spiking brain or any other policy, and a run's whole evaluation."""

import copy
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from ballhound.config import Config, as_config
from ballhound.config.lookup import differences, keys, parse_overrides
from ballhound.config.protocol import (
    TRIAL_STEPS,
    require_onsets,
    trial_config,
    warn_of_idle,
)
from ballhound.evaluation.diagnostics import vision_figures, world_model_figures
from ballhound.evaluation.results import TRIALS
from ballhound.instruments.recorder import Recorder
from ballhound.life.base import Life, Trial
from ballhound.life.episodes import Ledger, log_step
from ballhound.life.logger import Logger, log_row
from ballhound.life.metrics import Figures, Tally, count
from ballhound.life.robot_trials import measured, set_up_trial, trial_logger
from ballhound.runs.birth import require_free
from ballhound.runs.folder import Run, printable
from ballhound.runs.saved_brain import open_run
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import section
from ballhound_core.settings import MAX_STEPS
from ballhound_core.support.checks import copy_checked
from ballhound_core.support.threads import shared_out, usable_cores
from brain.network.health import REVIEW_STEPS, SILENT_STEPS
from brain.network.meter import per_second
from sim.envs.controls import Controls, gather_result, restart, steps_per_action, tick
from sim.envs.env import Go2BallCommandEnv, Go2BallEnv
from sim.episode import has_ended
from worlds.task import Task

MAX_TRIALS = 100_000

# The signal behind each of the network's figures, and the step from which it is known.
HEALTH = {
    "rate": ("firing_rate", REVIEW_STEPS),
    "silent": ("silent", SILENT_STEPS),
    "saturated": ("saturated", REVIEW_STEPS),
}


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
    trial_numbers(trials)  # before a folder is made
    state = run.state()
    life = frozen_life(run.config, state, changes, record)
    if life.config.world.change.step == MAX_STEPS and (step := run.config_at().world.change.step):
        logging.getLogger("ballhound").warning(
            f"{run.path} has not reached its world.change, at step {step:,}: the trials lack it."
        )
    recorder = None
    if out:
        require_free(Path(out))
        recorder = Recorder(life, trials * life.trial_steps, Path(out))
        recorder.open()
    done = frozen_trials(life, trials, seed, jobs or usable_cores(), recorder)
    return run_figures(run, state, life, done)


def run_figures(
    run: Run, state: Mapping[str, np.ndarray], life: Life, trials: Iterable[Trial]
) -> Figures:
    """The figures of a checkpoint, given its frozen life and the trials of that life."""
    tally = Tally.of(state)
    health, reviewed = section("brain.signals", state), state["brain.health.steps"]
    code = vision_figures(run, life.assembly, tally.steps)
    dreamt = round(health.get("dreamt_steps", [0])[0] / life.brain_steps)
    lived = run.figures(state)
    return {
        "run": printable(run.path),
        "seed": run.config.seed,
        **lived,
        "lifetime": lived["lifetime"] | {"dreamt_steps": dreamt},
        "frozen": summarise(life.config, trials),
        "headline": life.headline._asdict(),
        "metrics": {
            name: {"unit": metric.unit, "better": metric.better, "about": metric.about}
            for name, metric in life.metrics.items()
        },
        "network": {
            figure: health[name].item() for figure, (name, at) in HEALTH.items() if reviewed >= at
        }
        | ({"grown": int(health["grown"][0])} if "grown" in health else {})
        | per_second(section("brain.operation_meter", state)),
        "world_model": world_model_figures(state, life.assembly),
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
    config = as_config(config or "ball").at_stage(-1)
    start, limit, steps = attrgetter("start_distance", "max_distance", "episode_steps")(
        config.world
    )
    own = {"start_distance": start, "max_distance": limit, "episode_steps": steps or TRIAL_STEPS}
    config = trial_config(config, config.steps, {"world": own})
    reset = reset or getattr(policy, "reset", lambda: None)
    env = (Go2BallCommandEnv if commands else Go2BallEnv)(config)
    controls, simulation = env.controls, env.simulation
    logger, ledger = trial_logger(simulation, None), Ledger.of(simulation, 1)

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
                _follow(controls, simulation.task, tally, logger, ledger)
        return measured(simulation, tally, logger, ledger)

    return summarise(config, map(trial, trial_numbers(trials)))


@kernel
def _follow(controls: Controls, task: Task, tally: Tally, logger: Logger, ledger: Ledger) -> None:
    """One action of a policy, counted as the brain's steps are."""
    for _ in range(steps_per_action(controls)):
        tick(controls)
        count(tally, task, controls.judge)
        log_step(ledger, controls.judge)
        log_row(logger, tally)
        if has_ended(controls.episode):
            return


def frozen_life(
    config: Config,
    state: Mapping[str, np.ndarray],
    changes: Mapping[str, Any] | None = None,
    record: Any = (),
) -> Life:
    """A checkpoint's brain, frozen, in the world of the trials, as of the stage that it is in."""
    config = config.at_stage(Tally.of(state).stage_lived())
    trials = trial_config(config, state["tally.steps"].item(), changes)
    warn_of_idle(
        [trials], [key for key in keys(changes or {}) if key in differences(trials, config)]
    )
    life = Life(trials.changed({"run.record": record}) if record else trials)
    life.adopt_brain(state)
    life.assembly.freeze()
    life.adopt_world(state, config)
    require_onsets(trials, life.trial_steps * life.brain_steps)
    return life


def trial_numbers(trials: int) -> range:
    if not 1 <= trials <= MAX_TRIALS:
        raise InputError(f"trials must be from 1 to {MAX_TRIALS:,}, not {trials}")
    return range(trials)


def frozen_trials(
    life: Life, trials: int, seed: int, jobs: int = 1, recorder: Recorder | None = None
) -> Iterator[Trial]:
    """In order. Each further job is a thread with a copy of the life, and changes no figure."""
    numbers, rested = trial_numbers(trials), life.assembly.export()
    threads = min(jobs, trials // 2) if life.independent_trials and not recorder else 1

    def trial(own: Life, number: int) -> Trial:
        own.assembly.restore(rested)
        return own.trial(number, trials, seed, (recorder or own).advance)

    yield from shared_out(trial, numbers, [life, *(copy.copy(life) for _ in range(threads - 1))])
    if recorder:
        recorder.flush()
    life.assembly.restore(rested)


def summarise(config: Config, trials: Iterable[Trial]) -> Figures:
    return Life.kind(config).summarise(config, trials)

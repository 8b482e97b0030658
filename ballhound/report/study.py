"""All that the report measures of one run."""

import os
from collections.abc import Sequence
from typing import Any

from ballhound.evaluation.trials import TRIALS, frozen_life, frozen_trials, run_figures
from ballhound.life.base import Life, Trial
from ballhound.life.loop import RobotLife
from ballhound.report.curve import learning_curve
from ballhound.report.dreams import dream_beside_life
from ballhound.report.history import read_history
from ballhound.report.paths import early_tracks, tracks
from ballhound.report.policy import measure_policy
from ballhound.report.recovery import measure_recovery
from ballhound.report.sight import glimpses
from ballhound.report.stretch import record_stretch
from ballhound.runs.folder import Run, printable
from ballhound_core.support.threads import usable_cores


class Study:
    """Everything is as of one checkpoint. What does not apply to the run is empty, or None."""

    def __init__(self, run: Run, name: str, index: int) -> None:
        """`index` is its place among the runs, so that it looks the same in every figure."""
        state = run.checkpoints.load()  # once, since the run may still be training
        self.run, self.config, self.name, self.index = run, run.config, name, index
        self.lived = state["tally.steps"].item()
        self.curve = learning_curve(run, self.lived)  # first, so that a damaged log is told at once
        life = frozen_life(run.config, state)
        trials = list(frozen_trials(life, TRIALS, 0, usable_cores()))
        self.score, self.figures = life.score, run_figures(run, state, life, trials)
        self._measure(life, trials)

    def _measure(self, life: Any, trials: list[Trial]) -> None:
        """Whatever more its kind of life has to show."""


class RobotStudy(Study):
    def _measure(self, life: RobotLife, trials: list[Trial]) -> None:
        run = self.run
        sighted = run.config.world.ball and not run.config.brain.has_senses
        self.history = read_history(run, self.lived)
        self.early = early_tracks(run, self.lived)
        self.frozen = [track for trial in trials for track in tracks(trial.frames)]
        self.policy = measure_policy(life) if sighted else None
        self.dreams = dream_beside_life(life)
        self.glimpses = glimpses(self.name, life, trials)
        self.stretch = record_stretch(run, self.lived)
        self.recovery = measure_recovery(run, self.lived)
        self.weights = life.assembly.weight_shares()


def study(run: Run, name: str, index: int) -> Study:
    return (RobotStudy if Life.kind(run.config) is RobotLife else Study)(run, name, index)


def names(runs: Sequence[Run]) -> list[str]:
    """The folders' names, or if two are alike, their paths from the folder that holds them all."""
    short = [run.name for run in runs]
    if len(set(short)) == len(short):
        return short
    paths = [run.path.resolve() for run in runs]
    return [printable(path.relative_to(os.path.commonpath(paths))) for path in paths]

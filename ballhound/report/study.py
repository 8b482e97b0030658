"""All that the report measures of one run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ballhound.config import Config
from ballhound.evaluation.trials import Figures, frozen_life, run_figures
from ballhound.report.curve import Curve, learning_curve
from ballhound.report.dreams import Dream, dream_beside_life
from ballhound.report.history import History, read_history
from ballhound.report.paths import Track, early_tracks, frozen_tracks
from ballhound.report.policy import Policy, measure_policy
from ballhound.report.recovery import Recovery, measure_recovery
from ballhound.report.sight import Glimpses, glimpses
from ballhound.report.stretch import Stretch, record_stretch
from ballhound.runs.folder import Run, printable


@dataclass(frozen=True)
class Study:
    name: str
    index: int  # among the runs, so that it looks the same in every figure
    config: Config
    code: list[str]
    edits: list[str]
    lived: int  # steps, at the checkpoint that everything here is as of
    figures: Figures  # as `ballhound eval` gives them
    curve: Curve
    history: History
    early: list[Track]
    frozen: list[Track]
    policy: Policy | None  # None unless the network hears the sighting alone
    dreams: list[Dream]
    glimpses: Glimpses | None  # None with no retina
    stretch: Stretch
    recovery: Recovery | None  # None unless the body has changed
    weights: np.ndarray  # the plastic ones, as shares of their bound


def study(run: Run, name: str, index: int) -> Study:
    state = run.checkpoints.load()  # once, since the run may still be training
    lived = state["tally.steps"].item()
    history = read_history(run, lived)  # first, so that a damaged log is told at once
    life = frozen_life(run.config, state)
    trials, frozen = frozen_tracks(life)
    sighted = run.config.world.ball and not run.config.brain.has_senses
    return Study(
        name=name,
        index=index,
        config=run.config,
        code=run.code,
        edits=run.edits,
        lived=lived,
        figures=run_figures(run, state, life, trials),
        curve=learning_curve(run, lived),
        history=history,
        early=early_tracks(run, lived),
        frozen=frozen,
        policy=measure_policy(life) if sighted else None,
        dreams=dream_beside_life(life),
        glimpses=glimpses(name, life, trials),
        stretch=record_stretch(run, lived),
        recovery=measure_recovery(run, lived),
        weights=life.assembly.weight_shares(),
    )


def names(runs: Sequence[Run]) -> list[str]:
    """The folders' names, or if two are alike, their paths from the folder that holds them all."""
    short = [run.name for run in runs]
    if len(set(short)) == len(short):
        return short
    paths = [run.path.resolve() for run in runs]
    return [printable(path.relative_to(os.path.commonpath(paths))) for path in paths]

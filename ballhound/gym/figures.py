"""An agent's frozen episodes, and its learning curve."""

import logging
import statistics
from collections.abc import Mapping
from typing import Any

import numpy as np

from ballhound.config.protocol import require_onsets, trial_config
from ballhound.gym.life import GymLife
from ballhound.life.metrics import Tally, lifetime
from ballhound.runs.folder import Run, printable
from ballhound.runs.saved_brain import NOWHERE
from ballhound_core.errors import InputError
from ballhound_core.rng import generator

LONGEST_TRIAL = 100_000  # steps, in an environment with no limit of its own
WINDOWS = 30


def evaluate_agent(
    run: Run, trials: range, seed: int, changes: Mapping[str, Any]
) -> dict[str, Any]:
    """Its trials are the episodes that come next in the environment that the life has left."""
    if run.config.gym == NOWHERE:
        raise InputError(f"{run.path} holds a saved Agent: name its environment, as --world gym:ID")
    state = run.state()
    life = GymLife(trial_config(run.config, state["tally.steps"].item(), changes))
    if "world.commands" in state and not life.replay(state):
        logging.getLogger("ballhound").warning(
            f"{run.config.gym_id} does not repeat this life from its seed and actions, so its "
            "trials may not meet it quite as the life left it."
        )
    life.adopt_brain(state)
    life.agent.freeze()
    longest = getattr(life.env.spec, "max_episode_steps", None) or LONGEST_TRIAL
    require_onsets(life.config, longest * life.config.brain.snn.window_steps)
    rested, returns = life.assembly.export(), []
    for trial in trials:
        life.assembly.restore(rested)
        returns.append(_play(life, int(generator(seed, f"trial {trial}").integers(2**31))))
    dreamt = state.get("brain.signals.dreamt_steps", np.zeros(1)).item()
    frozen = {"mean_return": statistics.fmean(returns), "worst_return": min(returns)}
    return {
        "run": printable(run.path),
        "seed": run.config.seed,
        "lifetime": lifetime(Tally.of(state))
        | {"dreamt_steps": round(dreamt / life.config.brain.snn.window_steps)},
        "frozen": {"trials": len(trials), **frozen},
        "network": {"rate": state["brain.signals.firing_rate"].item()},
        "world_model": {},
    }


def _play(life: GymLife, seed: int) -> float:
    life.world.reseed(seed)
    with life.world.running():
        life.reset(seed)
        for _ in range(LONGEST_TRIAL):
            if any(life.step(life.agent.process(life.obs, life.reward))):
                break
    return life.episode_return


def return_curve(run: Run) -> tuple[np.ndarray, np.ndarray]:
    """The last step of each window of the life in which episodes ended, and their mean return."""
    names = ["step", "episode", "earned"]
    ends = np.unique(np.linspace(0, run.checkpoints.newest_step(), WINDOWS + 1).round())
    rows = [np.zeros(3)]
    for part in run.log.read(names, last=ends[-1]):
        latest = np.unique(np.searchsorted(part["step"], ends, "right") - 1)
        rows += [*np.column_stack([part[name] for name in names])[latest[latest >= 0]]]
    steps, episodes, earned = np.transpose(rows)
    ended = np.diff(episodes) > 0
    return steps[1:][ended], np.diff(earned)[ended] / np.diff(episodes)[ended]

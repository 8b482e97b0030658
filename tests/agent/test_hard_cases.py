"""Small tasks that an agent must learn, each in a shape that is easy to mishandle."""

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from brain import Agent


def share_right(cues, length, terminated, trials=3000, seed=1):
    """Frozen, after a life in which each step pays for naming a cue that is drawn afresh."""
    agent, rng, paid = Agent(Box(0, 1, (1,)), Discrete(2), seed), np.random.default_rng(0), []
    for episode in range((trials + 200) // length):
        if episode == trials // length:
            agent.freeze()
        reward = 0.0
        for cue in rng.choice(cues, length):
            paid.append(reward := float(agent.process([cue], reward) == cue))
        agent.new_episode(reward, terminated)
    return np.mean(paid[-200:])


@pytest.mark.parametrize("terminated", [True, False])
@pytest.mark.parametrize("cues", [[0], [1], [0, 1]], ids=str)
def test_it_learns_from_episodes_of_one_step(cues, terminated):
    assert share_right(cues, 1, terminated) > 0.9


def test_it_heeds_a_cue_that_is_drawn_afresh_each_step():
    assert share_right([0, 1], 50, False) > 0.9


def tank_return(reading=None, pay=None, at=30, seed=1):
    """Frozen, after 5,000 steps of holding a level at 5, with one false reading or reward."""
    agent = Agent(Box(0, np.inf, (1,)), Box(-1, 1, (1,)), seed)
    starts, step, returns = np.random.default_rng(0).uniform(1, 9, 100), 0, []
    for episode, level in enumerate([*starts, *np.linspace(1, 9, 10)]):
        if episode == len(starts):
            agent.freeze()
        reward = total = 0.0
        for _ in range(50):
            step += 1
            seen, paid = (reading or level, pay or reward) if step == at else (level, reward)
            action = agent.process([seen], paid)
            level = np.clip(level + 0.2 * action[0], 0, 10)
            total += (reward := -abs(level - 5))
        agent.new_episode(reward)
        returns.append(total)
    return np.mean(returns[-10:])


@pytest.mark.parametrize(
    "glitch",
    [{}, {"reading": 9999}, {"reading": -9999, "at": 1}, {"pay": 1e6}, {"pay": -1e40, "at": 3010}],
    ids=str,
)
def test_one_outlier_does_no_lasting_harm(glitch):
    """The best is about −15, and doing nothing gets −111."""
    assert np.median([tank_return(**glitch, seed=seed) for seed in range(3)]) > -25

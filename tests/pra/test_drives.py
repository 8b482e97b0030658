import numpy as np
import pytest

from brain.pra import PraSettings, WorldModel
from brain.pra.drives import mastery, novelty, progress

STEPS = np.array([[0.0, 0.0], [3.0, 0.0]])


def mean_progress(obs, next_obs):
    model, values = WorldModel(6, 1), []
    for before, after in zip(obs, next_obs, strict=True):
        model.observe(before, 0, after)
        values.append(progress(model.state.drives, 0))
    return np.mean(values[200:1500]), np.mean(values[-1500:])


def test_only_a_live_frontier_scores_progress():
    rng = np.random.default_rng(0)
    lawful = rng.normal(size=(6000, 2)) @ rng.normal(size=(2, 6))
    learning, mastered = mean_progress(lawful, -lawful)
    _, noise = mean_progress(*rng.normal(size=(2, 6000, 6)))
    assert learning > 0.05
    assert max(mastered, noise) < 0.01


def stay_or_leave(**settings):
    """A model that knows action 0 to stay and action 1 to leave, and remembers only home."""
    rng = np.random.default_rng(0)
    model = WorldModel(2, 2, settings=PraSettings(random_actions=0, **settings))
    obs, actions = rng.normal(size=(4000, 2)), rng.integers(2, size=4000)
    obs[-200:] *= 0.1
    model.observe_many(obs, actions, obs + STEPS[actions])
    return model


@pytest.mark.parametrize(("drive", "action"), [("curiosity", 1), ("competence", 0)])
def test_lookahead_seeks_or_shuns_novelty(drive, action):
    assert stay_or_leave(drive=drive).choose_action([0, 0]) == action


@pytest.mark.parametrize("action", [0, 1])
@pytest.mark.parametrize("drive", ["curiosity", "competence"])
def test_progress_and_mastery_decide_between_equally_novel_outcomes(drive, action):
    model = stay_or_leave(drive=drive)
    drives = model.state.drives
    drives.memory[:] = 100
    drives.older_error[:] = drives.recent_error[:] = 0.5
    drives.recent_error[action] = 0.2
    assert (progress(drives, action), mastery(drives, action)) == pytest.approx((0.3, 0.8))
    assert model.choose_action([0, 0]) == action


def test_novelty_is_the_relative_distance_to_the_nearest_memory():
    model = WorldModel(2, 1, settings=PraSettings(standardise=False, memory=2))
    drives, here = model.state.drives, np.array([3.0, 4.0])
    assert novelty(model.settings, drives, here) == 1
    for obs in ([3, 4], [3, 3], [0, 0]):
        model.observe(obs, 0, here)
    assert novelty(model.settings, drives, here) == pytest.approx(0.2)
    assert model.drive == pytest.approx(0.2 + progress(drives, 0))


def test_actions_are_random_during_the_warm_up():
    model = WorldModel(2, 3, settings=PraSettings(random_actions=0))
    assert {model.choose_action([0, 0]) for _ in range(50)} == {0, 1, 2}

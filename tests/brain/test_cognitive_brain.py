import copy

import numpy as np
import pytest

from ballhound import load_config
from ballhound_core import observation as at
from ballhound_core.errors import InputError
from brain import CognitiveBrain

OBS = np.zeros(at.SIZE)


def brain_of(*overrides):
    return CognitiveBrain(load_config(overrides=overrides).brain, seed=0)


def watch(brain, steps=200, obs=OBS, **sighting):
    """The last action, after watching a ball recede."""
    for step in range(steps):
        action = brain.process(
            obs, 0.1, {"ball_distance": 4 + step / 100, "ball_heading": 0.3} | sighting
        )
    return action


def learned(brain):
    prefixes = ("net.plastic", "mod.weights", "fore.model")
    return {name: value for name, value in brain.mind.export().items() if name.startswith(prefixes)}


def test_it_shows_the_task_pe():
    brain = brain_of()
    brain.process(OBS, 0, {"ball_distance": 6, "ball_heading": 0})
    assert brain.task_prediction_error == 1


@pytest.mark.parametrize("off", ["brain.learn=false", "brain.snn.learning_rate=0"])
def test_weights_change_only_when_learning(off):
    learner, control = brain_of(), brain_of(off)
    watch(learner)
    watch(control)
    assert learner.weights.any()
    assert not control.weights.any()


def test_nothing_learns_when_frozen_or_from_a_belief():
    for frozen in (True, False):
        brain = brain_of()
        watch(brain)
        before = learned(brain)
        if frozen:
            brain.freeze()
        watch(brain, ball_visible=frozen)
        brain.new_episode(final_reward=-400)
        np.testing.assert_equal(learned(brain), before)


def test_a_fall_and_apply_rstdp_move_weights_along_the_eligibility():
    brain = brain_of()
    watch(brain)
    fallen, rewarded, calm = (copy.deepcopy(brain) for _ in range(3))
    fallen.new_episode(final_reward=-400)
    rewarded.apply_rstdp(reward=0, prediction_error=-1)
    calm.new_episode()
    assert np.sum((fallen.weights - brain.weights) * (rewarded.weights - brain.weights)) < 0
    np.testing.assert_array_equal(calm.weights, brain.weights)


def test_it_ignores_the_sighting_in_the_observation():
    other = OBS.copy()
    other[at.BALL_DISTANCE :] = 0.7
    np.testing.assert_array_equal(watch(brain_of()), watch(brain_of(), obs=other))


@pytest.mark.parametrize(
    "arguments",
    [
        (np.zeros(3), 0, {}),
        (OBS + np.nan, 0, {}),
        (OBS, np.inf, {}),
        (OBS, {"ball_distance": 1}),
        (OBS, 0, {"ball_distance": 1}),
        (OBS, 0, {"ball_distance": np.nan, "ball_heading": 0}),
        (OBS, 0, {"ball_distance": 1, "ball_heading": 3.1}),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(arguments):
    brain = brain_of()
    before = brain.mind.export()
    with pytest.raises(InputError):
        brain.process(*arguments)
    np.testing.assert_equal(brain.mind.export(), before)

import copy

import numpy as np
import pytest
from gymnasium.spaces import Box

from ballhound import load_config
from ballhound_core.errors import InputError
from brain import Agent

SPACE = Box(-1, 1, (3,))


def lived(*overrides, steps=300):
    """Awake, and paid for commands that follow the observation."""
    settings = load_config("gym:any", ["brain.sleep.enabled=false", *overrides]).brain
    agent, rng, reward = Agent(SPACE, SPACE, 0, settings), np.random.default_rng(0), 0.0
    for _ in range(steps):
        obs = rng.uniform(-1, 1, 3)
        reward = -np.sum((agent.process(obs, reward) - obs) ** 2)
    return agent


def matrix(brain, name):
    rule = brain.rules[name]
    return rule.net.plastic.weight.reshape(len(rule.pre), -1) / rule.weight_unit


def test_feedback_is_the_slope_of_the_motor_credit_in_a_network_of_rates():
    brain = lived().assembly
    hub, cells = brain.parts["feedback"], brain.anatomy.cells
    first, second = list(cells["first"]), list(cells["hidden"])
    middle, last = matrix(brain, "first-hidden"), matrix(brain, "hidden-motor")
    slopes = [np.where((a > 0) & (a < 2.475), 1, 0.1) for a in hub.activity[[first, second]]]
    slope = brain.parts["first_slope"]
    drives = slope.standard.astype(float) / slope.gain

    def credit(drives):
        hidden = ((drives - drives.mean()) / drives.std() * slopes[0]) @ middle * slopes[1]
        return hidden @ last @ hub.feedback[cells["motor"]]

    hub.before_signal()
    expected = [(credit(drives + h) - credit(drives - h)) / 2e-4 for h in 1e-4 * np.eye(64)]
    assert np.any(expected)
    np.testing.assert_allclose(hub.feedback[first], expected, atol=0.01 * np.abs(expected).max())


def test_a_weight_changes_by_its_own_eligibility_times_the_broadcast_signal():
    agent = lived()
    brain, name = agent.assembly, "first-hidden"
    rule, before = brain.rules[name], matrix(brain, name)
    trace = rule.hub.keep * rule.eligibility.reshape(before.shape)
    agent.process(np.zeros(3), 1.0)
    trace += np.outer(rule.pre, rule.post)
    assert np.sign(rule.hub.gain) == np.sign(agent.signal("modulator")) != 0
    np.testing.assert_allclose(matrix(brain, name) - before, rule.hub.gain * trace, atol=1e-6)


def error_of(agent):
    (agent := copy.deepcopy(agent)).freeze()
    seen = np.random.default_rng(1).uniform(-1, 1, (100, 3))
    return np.mean([(agent.process(obs) - obs) ** 2 for obs in seen])


@pytest.mark.parametrize("density", [1, 0.5])
def test_it_learns_awake_through_dense_or_sparse_synapses(density):
    own = [f"brain.network.projections.first-hidden.density={density}"]
    own += ["brain.motor.restlessness=0"]  # it earns no credit, and only serves the model
    assert error_of(lived(*own, steps=16_000)) < 0.15 < 0.25 < error_of(lived(*own, steps=90))


def test_random_feedback_changes_what_the_hidden_synapses_learn():
    assert (
        lived("brain.snn.random_feedback=true", steps=300).weights != lived(steps=300).weights
    ).any()


def test_the_scale_of_the_reward_does_not_matter():
    agents = [Agent(SPACE, SPACE), Agent(SPACE, SPACE)]
    for obs in np.random.default_rng(0).uniform(-1, 1, (45, 3)):
        for agent, scale in zip(agents, (1, 2**20), strict=True):
            agent.process(obs, scale * obs[0])
    for obs in np.random.default_rng(1).uniform(-1, 1, (120, 3)):
        for agent, scale in zip(agents, (1, 2**20), strict=True):
            agent.process(obs, scale * obs[0])
    assert agents[0].weights.any()
    np.testing.assert_allclose(agents[0].weights, agents[1].weights, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("network.projections.hidden-motor=none", "to lead to motor"),
        ("network.projections.hidden-first.delay=0", "a loop needs a delay"),
        ("network.projections={channels-motor: {rule: pair}}", "needs spikes at both ends"),
        ("network.projections.hidden-motor.max_weight=1", "a bound of its own"),
        ("signal.critic=linear", "unknown part 'linear'"),
    ],
)
def test_what_cannot_learn_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        load_config("gym:any", [f"brain.{change}"])

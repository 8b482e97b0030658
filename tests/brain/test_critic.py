"""The critic, and the standardised channels that it and the network read."""

import math

import numpy as np
import pytest
from gymnasium.spaces import Box

from ballhound import load_config
from brain import Agent, CognitiveBrain
from brain.learning import critic as critics
from brain.learning.critic import BATCH, BREAK, FIRST_WINDOWS, FOLLOWS, RECENT, RUN, TERMINATES
from brain.pra import dense

PACE, GAMMA, LAMBDA = 0.5, 0.9, math.exp(-0.5)
HORIZON = 0.5  # s: ten windows
AWAKE = [
    "brain.sleep.enabled=false",
    f"brain.signal.horizon={HORIZON}",
    "brain.signal.critic_tau=0.1",
]
LINE = Box(-np.inf, np.inf, (1,))


@pytest.fixture
def critic():
    agent = Agent(LINE, LINE, 0, load_config("gym:any", AWAKE).brain)
    agent.process([0.0])
    critic = agent.assembly.parts["critic"]
    critic.reset()
    critic.pace = PACE
    critic.scale.windows = critic.windows = 0
    return critic


def judged(critic, place, received, final=False, terminal=False):
    critic.standard[0, 0], critic.received = place, received
    critic.final, critic.terminal = final, terminal
    critic.judge()
    error = critic.error
    if final:
        critic.reset()
    return error


def value(critic, place):
    critic.values.inputs[0] = 1, place, 0
    dense.forward(critic.values, 1, True)
    return critic.values.last.output[0, 0] * critics.unit(critic.scale)


def test_the_unit_is_the_usual_size_of_a_discounted_sum_or_a_third_of_the_largest_end():
    scale = critics.Scale()
    for received, final in ((2.0, False), (3.0, True), (-1.0, False)):  # the sums are 2, 4 and −1
        critics.note(scale, received, 0.5, final, False)
    assert critics.unit(scale) == pytest.approx(math.sqrt(7))
    critics.note(scale, -300.0, 0.5, True, True)
    assert (scale.least, scale.most, scale.worst_end, scale.best_end) == (-1, 3, -300, 0)
    for _ in range(96):
        critics.note(scale, 0.0, 0.5, False, False)
    assert critics.unit(scale) == pytest.approx(100)


@pytest.mark.parametrize(
    ("final", "terminal", "later", "link"),
    [(False, False, 2, FOLLOWS), (True, False, 2, BREAK), (True, True, 0, TERMINATES)],
    ids=["going on", "time limit", "termination"],
)
def test_the_error_is_what_came_and_is_to_come_less_what_was_expected(
    critic, final, terminal, later, link
):
    assert not any(judged(critic, 0, 1) for _ in range(FIRST_WINDOWS - 1))
    judged(critic, 0, 1)
    critic.values.last.average[:] = 0
    critic.values.last.average[0, 0] = 2  # its bias, so every value is 2
    judged(critic, 0, 1)
    error = judged(critic, 0, 3, final, terminal)
    assert error == pytest.approx(3 / critics.unit(critic.scale) + GAMMA * later - 2)
    assert (judged(critic, 0, 5) == 0) == final  # nothing is expected across a break
    assert critic.links[FIRST_WINDOWS + 1 :][:2].tolist() == [link, BREAK if final else FOLLOWS]


@pytest.mark.parametrize(
    ("expected", "received", "terminal", "forgone"),
    [(-2, -1, True, 0), (-2, 0, True, 0), (-2, 1, True, -2), (2, -1, True, 2), (2, 0, False, 0)],
)
def test_a_robots_end_is_no_escape_unless_it_pays(critic, expected, received, terminal, forgone):
    critic.stepped = False
    for _ in range(FIRST_WINDOWS):
        judged(critic, 0, 1)
    critic.last_value = expected
    error = judged(critic, 0, received, True, terminal)
    assert error == pytest.approx(received / critics.unit(critic.scale) - forgone)


@pytest.mark.parametrize("windows", [100, RECENT + 3])
@pytest.mark.parametrize("bound", [100, 0.01])
def test_it_rehearses_lambda_returns_within_what_life_could_bring(critic, windows, bound):
    rng, net, scale = np.random.default_rng(0), critic.values, critic.scale
    critic.moments[:, 1:] = rng.normal(size=(RECENT, 2))
    critic.teachings[:], critic.windows = rng.normal(size=RECENT), windows
    critic.links[:] = rng.choice([BREAK, FOLLOWS, TERMINATES], RECENT, p=[0.15, 0.7, 0.15])
    net.last.weight[:] = rng.normal(size=net.last.weight.shape)
    scale.power, scale.least, scale.most = 4.0, -bound, bound
    critics.rehearse(critic)
    values, most = net.last.output[:, 0], bound / (1 - GAMMA) / 2

    def returned(k):
        if (k + 1) % RUN == 0 or (link := critic.links[critic.rows[k + 1]]) == BREAK:
            return values[k]
        later = np.clip((1 - LAMBDA) * values[k + 1] + LAMBDA * returned(k + 1), -most, most)
        return critic.teachings[critic.rows[k + 1]] / 2 + (GAMMA * later if link == FOLLOWS else 0)

    expected = values - [returned(k) for k in range(BATCH)]
    np.testing.assert_allclose(net.last.error[:, 0], expected, atol=1e-4)
    assert {*critic.links[critic.rows]} == {BREAK, FOLLOWS, TERMINATES}
    ages = (windows - 1 - critic.rows.reshape(-1, RUN)) % RECENT
    assert (np.diff(ages) == -1).all() and ages.max() < windows


@pytest.mark.parametrize("pay", [1, -1000])
def test_it_learns_the_values_of_a_chain_that_pays_at_its_end(critic, pay):
    places = np.linspace(-1.5, 1.5, 5)
    for _ in range(2000):
        for place in places:
            judged(critic, place, 0)
        judged(critic, places[-1], pay, True, True)
    expected = pay * GAMMA ** np.arange(4, -1, -1)
    assert [value(critic, place) for place in places] == pytest.approx(expected, rel=0.03)


def test_a_time_limit_does_not_end_the_pay(critic):
    for window in range(1, 12_000):
        judged(critic, 0, 1, final=window % 10 == 0)
    assert value(critic, 0) == pytest.approx(1 / (1 - GAMMA), rel=0.03)


def standard_of(brain, **sighting):
    brain.process(np.zeros(38), 0.0, sighting)
    return brain.signal("standard").reshape(2, -1)[:, 2:]


@pytest.mark.parametrize(
    ("heading", "distance", "expected"),
    [(0, 0.25, (1, 0, -1)), (0.5, 1, (0, 1, 0)), (-1, 4, (-1, 0, 1)), (-0.5, 0.1, (0, -1, -1))],
)
def test_an_angle_is_its_cosine_and_sine_and_a_size_its_logarithm(heading, distance, expected):
    own = ["brain.inputs.ball_distance.low=0.25", "brain.inputs.ball_distance.high=4"]
    brain = CognitiveBrain(load_config(overrides=own).brain)
    standard = standard_of(brain, ball_heading=heading, ball_distance=distance)
    (cosine, size), (sine, _) = standard
    assert (cosine, sine, size) == pytest.approx(np.sqrt([2, 2, 3]) * expected, abs=1e-6)
    cells = brain.assembly.net.bias[brain.assembly.anatomy.cells["channels"]]
    assert cells == pytest.approx(brain.settings.snn.unit_spikes * standard.ravel(), abs=1e-6)


def test_another_channel_is_its_deviations_from_a_mean_that_is_learned_only_awake():
    agent, seen = Agent(LINE, LINE), np.random.default_rng(0).uniform(990, 1010, (600, 1))
    for obs in seen:
        agent.process(obs)
    assert agent.signal("dreamt_steps") > 0
    assert agent.assembly.parts["standardiser"].count <= len(seen)
    agent.freeze()
    for deviations, expected in ((0, 0), (1, 1), (-2, -2), (1000, 5), (0, 0)):
        agent.process([seen.mean() + deviations * seen.std()])
        assert agent.signal("standard").flat[0] == pytest.approx(expected, abs=0.05)


def test_a_switch_is_no_larger_for_being_rarely_on():
    agent = Agent(LINE, LINE)
    for step in range(1, 401):
        agent.process([step % 100 == 0])
    assert agent.signal("standard").flat[0] == pytest.approx(2, abs=0.05)

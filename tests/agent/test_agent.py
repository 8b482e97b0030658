import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete
from gymnasium.wrappers import TransformObservation

from ballhound import load_config
from ballhound_core.errors import InputError
from brain import Agent, CognitiveBrain

LINE = Box(-np.inf, np.inf, (2,))


def frozen_return(live, env, steps, *overrides):
    settings = load_config("gym:any", overrides).brain
    agent = Agent(env.observation_space, env.action_space, 1, settings)
    live(agent, env, steps)
    agent.freeze()
    agent.new_episode()
    return np.mean(live(agent, env, 2000, seed=9))


def test_it_balances_a_pole_whatever_the_order_and_units_of_its_channels(live):
    space = Box(-np.inf, np.inf, (4,), float)
    env = gymnasium.make("CartPole-v1")
    env = TransformObservation(env, lambda obs: obs[::-1] * [1e3, -1e-3, 7, 1] + 50, space)
    assert frozen_return(live, env, 8000) > 200
    assert frozen_return(live, env, 500, "brain.learn=false") < 40


def test_it_swings_a_pendulum_up(live):
    assert frozen_return(live, gymnasium.make("Pendulum-v1"), 8000) > -400


@pytest.mark.parametrize(
    "actions",
    [Discrete(2), Discrete(5, start=-2), Box(np.float32([[0, -3]]), np.float32([[0.1, 7]]))],
    ids=str,
)
def test_its_actions_vary_within_the_space(actions):
    agent, rng = Agent(LINE, actions), np.random.default_rng(0)
    taken = [agent.process(rng.normal(size=2)) for _ in range(300)]
    assert all(action in actions for action in taken)
    assert len(np.unique(taken, axis=0)) >= getattr(actions, "n", 10)


@pytest.mark.parametrize(
    ("observations", "actions", "cause"),
    [
        (spaces.Sequence(LINE), Discrete(2), "observations need a space of fixed size"),
        (Box(0, 255, (84, 84, 3)), Discrete(2), "from 1 to 256 observed"),
        (LINE, Dict(a=spaces.Sequence(LINE)), "actions need a space of fixed size"),
        (LINE, Discrete(65), "from 1 to 64 actions"),
    ],
)
def test_other_spaces_are_refused(observations, actions, cause):
    with pytest.raises(InputError, match=cause):
        Agent(observations, actions)


@pytest.mark.parametrize("arguments", [([1, 2, 3], 0), ([1, np.nan], 0), ([1, 2], np.inf)])
def test_bad_input_changes_nothing(arguments):
    before = (agent := Agent(LINE, Discrete(2))).assembly.export()
    with pytest.raises(InputError):
        agent.process(*arguments)
    np.testing.assert_equal(agent.assembly.export(), before)


def test_the_last_reward_teaches_and_a_fall_costs_more_than_a_time_limit(live):
    env = gymnasium.make("CartPole-v1")
    live(agent := Agent(env.observation_space, env.action_space), env, 150)
    for _ in range(9):
        agent.process(np.zeros(4), 1.0)
    fallen, stopped = copy.deepcopy(agent), copy.deepcopy(agent)
    fallen.new_episode(-0.5, terminated=True)
    stopped.new_episode(-0.5, terminated=False)
    assert (stopped.weights != agent.weights).any()
    assert (fallen.weights != agent.weights).any()
    assert fallen.signal("modulator") < stopped.signal("modulator") < 0


def test_saved_and_pickled_it_goes_on_bit_for_bit(tmp_path, live):
    env = gymnasium.make("Pendulum-v1")
    live(agent := Agent(env.observation_space, env.action_space, seed=2), env, 120)
    agent.save(file := tmp_path / "agent.npz")
    twins = Agent.load(file), pickle.loads(pickle.dumps(agent))
    expected = live(agent, env, 200)
    assert [live(twin, env, 200) for twin in twins] == [expected] * 2
    with pytest.raises(InputError, match=r"Agent\.load"):
        CognitiveBrain.load(file)


def test_frozen_it_learns_nothing_even_from_new_observations():
    agent, rng = Agent(LINE, Discrete(3)), np.random.default_rng(0)
    for _ in range(8):
        agent.process(rng.normal(size=2), 1.0)
    agent.freeze()
    before = agent.assembly.learned(agent.assembly.export())
    for _ in range(60):
        agent.process(5 * rng.normal(size=2), 1.0)
    after = agent.assembly.learned(agent.assembly.export())
    del before["network.bias"], after["network.bias"]  # the coder sets the input neurons'
    np.testing.assert_equal(after, before)


STANDARD = [
    LINE,
    Box(0, np.inf, (2,)),
    Box(-1, 1, ()),
    Box(-2, 2, (2, 1), int),
    Discrete(1, start=3),
    MultiDiscrete([[2, 3], [1, 4]], start=[[1, -1], [0, 0]]),
    spaces.MultiBinary([2, 2]),
    spaces.Text(3, min_length=2, charset="xab"),
    spaces.OneOf([Discrete(3), Box(5, 6, (2,))]),
    Dict([("z", Discrete(3)), ("a", spaces.Tuple([Box(2, 3), Discrete(2)]))]),
]


@pytest.mark.parametrize("space", STANDARD, ids=str)
def test_it_observes_and_acts_in_any_standard_space_and_is_saved_with_it(space, tmp_path):
    space.seed(0)
    agent, seen = Agent(space, space), [space.sample() for _ in range(40)]
    agent.save(tmp_path / "agent.npz")
    taken = [agent.process(obs, np.ones(1)) for obs in seen]
    assert all(action in space for action in taken)
    assert len({*map(repr, taken)}) > 1 or space == Discrete(1, start=3)
    twin = Agent.load(tmp_path / "agent.npz")
    np.testing.assert_equal([twin.process(obs, 1.0) for obs in seen], taken)


@pytest.mark.parametrize("obs", [{"a": -1}, {"a": 3}, {"b": 1}, 1])
def test_an_observation_outside_its_space_is_refused(obs):
    with pytest.raises(InputError, match="is not in Dict"):
        Agent(Dict(a=Discrete(3)), Discrete(2)).process(obs)

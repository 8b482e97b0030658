"""People's own environments work as they are written."""

import json
import random
import shutil
import sys
from pathlib import Path
from unittest.mock import patch

import gymnasium
import numpy as np
import pytest

from ballhound import Run, evaluate, load_config, resume, train
from ballhound.life import Life
from ballhound.sweep.plan import read_sweep
from ballhound_core.errors import BallhoundError, InputError
from brain import Agent

ROOMS = """
import os, random
import gymnasium, numpy as np
from gymnasium import spaces

class Room(gymnasium.Env):
    observation_space = spaces.Box(-99, 99, (1,), float)
    action_space = spaces.Box(-3, 3, (1,), float)
    def draw(self): return self.np_random.normal()
    def show(self): return np.array([self.heat])
    def heating(self, action): return action[0]
    def pay(self): return -abs(self.heat)
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.heat = self.draw()
        return self.show(), {}
    def step(self, action):
        self.heat += 0.1 * self.heating(action)
        return self.show(), self.pay(), False, False, {}

class ArrayReward(Room):
    def pay(self): return -abs(self.show())
class Globals(Room):
    def draw(self): return np.random.rand() + random.random()
class Unseeded(Room):
    own = random.Random()
    def draw(self): return self.own.random() + np.random.default_rng().random()
class Legacy(Room):
    def __init__(self): self.own = np.random.RandomState()
    def reset(self, *, seed=None, options=None):
        self.np_random = self.own
        return super().reset()
class Counting(Room):
    visits = []
    def draw(self): return self.visits.append(1) or 0.0
    def pay(self): return len(self.visits)
class Named(Room):
    observation_space = spaces.Dict(heat=Room.observation_space, door=spaces.Discrete(2))
    def show(self): return {"heat": np.array([self.heat]), "door": 1}
class Switches(Room):
    action_space = spaces.MultiDiscrete([2, 3])
    def heating(self, action): return action[0] - action[1]
class Paying(Room):
    def __init__(self, Wage, **rest): self.wage = Wage
    def pay(self): return self.wage
class Fickle(Room):
    def pay(self): return int.from_bytes(os.urandom(4))

class Bonus(gymnasium.RewardWrapper):
    def __init__(self, env, extra):
        super().__init__(env)
        self.extra = extra
    def reward(self, reward): return reward + self.extra

for room in [Room, *Room.__subclasses__()]:
    gymnasium.register(f"{room.__name__}-v0", f"rooms:{room.__name__}", max_episode_steps=10)
gymnasium.register("Clipped-v0", lambda: gymnasium.wrappers.ClipAction(gymnasium.make("Room-v0")))
"""
OWN = "Room ArrayReward Globals Unseeded Legacy Counting Named Switches Clipped"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:gymnasium")  # its checker's advice


@pytest.fixture(autouse=True)
def rooms(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rooms.py").write_text(ROOMS)
    return tmp_path / "rooms.py"


@pytest.mark.parametrize(
    "name", [*(f"rooms:{name}-v0" for name in OWN.split()), "FrozenLake-v1", "Blackjack-v1"]
)
def test_it_trains_repeats_and_resumes_exactly_without_its_file(rooms, name, caplog):
    config = load_config(f"gym:{name}", ["steps=57", "gym_wrappers=[NormalizeReward]"])
    whole = train(config, "whole")
    train(config.changed({"steps": 25}), "half")
    rooms.unlink()
    resumed = resume(shutil.move("half", "moved"), 57)
    np.testing.assert_equal(resumed.state(), whole.state())
    assert evaluate(resumed, 2)["frozen"] == evaluate(whole, 2)["frozen"]
    assert not caplog.messages


def test_the_robots_own_environment_resumes_exactly():
    config = load_config("gym:Ballhound/Go2BallCommand-v0", ["gym_kwargs.max_episode_steps=4"])
    whole = train(config.changed({"steps": 14}), "whole")
    half = train(config.changed({"steps": 10}), "half")
    np.testing.assert_equal(resume(half, 14).state(), whole.state())


def test_a_life_leaves_the_callers_generators_and_registry_alone():
    before = random.getstate(), np.random.get_state(), dict(gymnasium.registry)  # noqa: NPY002
    lives = [Life(load_config("gym:rooms:Globals-v0", [f"seed={seed}"])) for seed in (1, 2)]
    assert lives[0].obs != lives[1].obs
    np.testing.assert_equal((random.getstate(), np.random.get_state(), gymnasium.registry), before)  # noqa: NPY002


def test_trials_meet_the_environment_as_the_life_left_it_whatever_its_file_now_says(rooms):
    run = train(load_config("gym:rooms:Counting-v0", ["steps=45"]), "run")
    rooms.write_text(ROOMS.replace("return len(self.visits)", "return -1"))
    edited = train(load_config("gym:rooms:Counting-v0", ["steps=45"]), "edited")
    assert [evaluate(r, 1)["frozen"]["mean_return"] for r in (run, edited)] == [60, -10]


def test_one_that_does_not_repeat_is_not_resumed(caplog):
    run = train(load_config("gym:rooms:Fickle-v0", ["steps=20"]), "run")
    with pytest.raises(BallhoundError, match="cannot be resumed"):
        resume(run, 30)
    assert evaluate(run, 1)["frozen"]["mean_return"] > 0
    assert "does not repeat" in caplog.text


def test_the_bounds_that_a_clip_hides_are_used():
    assert Life(load_config("gym:rooms:Clipped-v0")).agent.action_space.high == 3


def test_arguments_and_wrappers_take_effect_and_keep_their_types():
    with pytest.raises(InputError, match=r"'Wage'\. Its arguments are the setting gym_kwargs"):
        train(load_config("gym:rooms:Paying-v0"), "run")
    Path("mine").mkdir()
    Path("rooms.py").rename("mine/rooms.py")
    Path("mine/a.yaml").write_text("""
        gym: rooms:Paying-v0
        steps: 5
        gym_kwargs: {Wage: 9, rest: [1e-3, "1e3", '3', 007, 4x4, no, False, null, {A: -2}]}
        gym_wrappers:
          - gymnasium.wrappers.TimeLimit: {max_episode_steps: 4}
          - {part: "rooms.py:Bonus", extra: 0.5}
          - rooms.Bonus: {extra: 100}
          - ClipAction
    """)
    run = train(load_config("mine/a.yaml", ["gym_kwargs.Wage=2"]), "run")
    rest = [0.001, "1e3", "3", "007", "4x4", "no", False, None, {"A": -2}]
    for config in (run.config, load_config("run/config.yaml")):
        assert json.dumps(config.gym_kwargs) == json.dumps({"Wage": 2, "rest": rest})
    assert (evaluate(run, 1)["frozen"]["mean_return"], Run("run").edits) == (4 * 102.5, [])
    with pytest.raises(InputError, match="gym_kwargs cannot take effect"):
        evaluate(run, 1, overrides=["gym_kwargs.Wage=3"])


def test_a_sweep_keeps_its_own_copy(rooms, cli):
    Path("s.yaml").write_text(
        "config: gym:rooms:Paying-v0\nsteps: 5\ntrials: 1\nseeds: [1]\n"
        "grid: {gym_kwargs.Wage: [2, 3]}"
    )
    done = cli("sweep", "s.yaml", "--out=s", "--jobs=1")
    assert done.returncode == 0, done.stderr
    results = [json.loads(path.read_text()) for path in sorted(Path("s").rglob("evaluation.json"))]
    assert [result["frozen"]["mean_return"] for result in results] == [20, 30]
    jobs = read_sweep(Path("s.yaml"), Path("s"))
    rooms.write_text(ROOMS.replace("return self.wage", "return 0"))
    (life := Life(jobs[0].config)).advance(1)
    assert life.reward == 2
    assert "other settings (gym)" in cli("sweep", "s.yaml", "--out=s").stderr


def test_a_saved_agent_is_evaluated_and_starts_a_life(cli):
    run = train(load_config("gym:CartPole-v1", ["steps=300", "brain.snn.hidden=200"]), "run")
    (life := Life(run.config)).restore(run.state())
    life.agent.save("agent.npz")
    said = cli("eval", "agent.npz", "--world=gym:CartPole-v1", "--trials=3", "--json").stdout
    assert json.loads(said)["frozen"] == evaluate(run, 3)["frozen"]
    with pytest.raises(InputError, match="--world gym:ID"):
        evaluate("agent.npz")
    born = train(load_config("gym:CartPole-v1", ["steps=1"]), "heir", brain_from="agent.npz")
    weights = born.checkpoints.load(0)["brain.hidden_to_motor.synapses.weight"]
    assert weights.tolist() == Agent.load("agent.npz").weights.ravel().tolist()


@pytest.mark.parametrize("wrapper", ["__main__:main", "builtins:print"])
def test_a_stored_wrapper_needs_trust(wrapper):
    file = train(load_config("gym:CartPole-v1", ["steps=1"]), "run").path / "run.json"
    file.write_text(
        file.read_text().replace('"gym_wrappers": []', f'"gym_wrappers": ["{wrapper}"]')
    )
    with pytest.raises(InputError, match="--trust"):
        Run("run")


def test_a_package_is_kept_with_its_entry_point_and_data(rooms):
    Path("house/assets").mkdir(parents=True)
    Path("house/assets/wage.txt").write_text("4")
    Path("house/__init__.py").write_text(
        "import gymnasium\ngymnasium.register('my/Hall-v0', 'house.hall:Hall', max_episode_steps=2)"
    )
    Path("house/hall.py").write_text(
        "import os\nfrom rooms import Room\nclass Hall(Room):\n    def pay(self):\n"
        "        with open(os.path.dirname(__file__) + '/assets/wage.txt') as file:\n"
        "            return float(file.read())"
    )
    run = train(load_config("gym:house:my/Hall-v0", ["steps=5"]), "run")
    shutil.rmtree("house")
    rooms.unlink()
    assert evaluate(run, 1)["frozen"]["mean_return"] == 8


def test_an_installed_module_is_imported_once_and_not_stored(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("ballhound.config.gym.is_installed", lambda _: True)
    with patch.dict(gymnasium.registry):
        run = resume(train(load_config("gym:rooms:Room-v0", ["steps=5"]), "run"), 9)
    del sys.modules["rooms"]
    assert (run.config.gym, [*run.path.rglob("*.py")]) == ("rooms:Room-v0", [])

"""How episodes end, weights that are not finite, lesions, and a brain in a new life."""

import copy
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from ballhound import Run, evaluate, export_nir, load_config, train
from ballhound_core.errors import BallhoundError, InputError
from brain import CognitiveBrain

BRIEF = ["world.episode_steps=400"]
TRIP = """
from ballhound_core.jit import kernel
from worlds.task import Task


class Brief(Task):
    steps: int = 0

    @kernel
    def reset(self):
        self.steps, self.over = 0, False

    @kernel
    def step(self):
        self.steps += 1
        self.distance, self.bearing, self.over = 2.0, 0.5, self.steps > 300
"""


def far_from_the_ball(*overrides, reward=0.0):
    """A brain that has come to expect the worst, and is used to surprises."""
    brain = CognitiveBrain(load_config(overrides=overrides).brain, seed=0)
    for luck in np.random.default_rng(0).normal(0, 10, 4000):
        brain.process(np.zeros(38), reward + luck, {"ball_distance": 7, "ball_heading": 0.3})
    return brain


def ended(brain, *arguments):
    (brain := copy.deepcopy(brain)).new_episode(*arguments)
    return brain


@pytest.mark.parametrize("flag", [(True,), ()], ids=["terminated", "no flag"])
def test_a_fall_teaches_by_its_cost_and_is_never_rewarded(flag):
    brain = far_from_the_ball()
    assert brain.assembly.parts["critic"].last_value < -0.1
    fallen = [ended(brain, -cost, *flag) for cost in (0, 1, 2)]  # under `signal.limit`
    free, dear, dearer = (each.signal("modulator") for each in fallen)
    assert 0 >= free > dear > dearer
    assert len({each.weights.tobytes() for each in fallen}) == 3


def test_only_a_true_end_forfeits_the_pay_to_come():
    brain = CognitiveBrain(seed=0)
    for _ in range(4000):
        brain.process(np.zeros(38), 1.0, {"ball_distance": 0.7, "ball_heading": 0})
    assert ended(brain, 0, True).signal("modulator") < 0 == ended(brain, 0).signal("modulator")


def test_curiosity_alone_does_not_shun_an_end_that_costs_nothing():
    brain = CognitiveBrain(load_config(overrides=["brain.inputs={place: {}}"]).brain, seed=0)
    for place in np.random.default_rng(0).uniform(-1, 1, 4000):
        brain.process(np.zeros(38), 0.0, {"place": place})
    assert brain.assembly.parts["critic"].last_value > 0.1
    assert ended(brain, 0, True).signal("modulator") == 0
    assert ended(brain, -400, True).signal("modulator") < 0


@pytest.mark.parametrize("end", ["fall", "over"])
def test_training_tells_the_brain_of_a_true_end_as_the_python_loop_does(end, tmp_path):
    (tmp_path / "brief.py").write_text(TRIP)
    world = {
        "fall": ["world.change.limp_leg=FL", "sim.reward.fall=10"],
        "over": [f"world.task={tmp_path}/brief.py:Brief"],
    }[end]
    config = load_config(overrides=["steps=6000", "brain.gait.learn=false", *world])
    logged = train(config, tmp_path / "run").frames("modulator")["modulator"]

    def lived(truthful):
        env = gymnasium.make("Ballhound/Go2Ball-v0", config=config)
        brain, (obs, info), reward, felt = CognitiveBrain(config.brain), env.reset(seed=0), 0.0, []
        for _ in range(config.steps):
            obs, reward, terminated, truncated, info = env.step(brain.process(obs, reward, info))
            felt.append(brain.signal("modulator"))
            if terminated or truncated:
                brain.new_episode(reward, terminated and truthful)
                (obs, info), reward = env.reset(), 0.0
        return np.float32(felt[9::10])

    np.testing.assert_array_equal(lived(True), logged)
    assert (lived(False) != logged).any()


def test_a_reward_that_overflows_is_named_and_the_brain_is_not_saved(tmp_path):
    brain = far_from_the_ball(reward=1e45)
    for use in (lambda: brain.save(tmp_path / "brain.npz"), brain.freeze, brain.new_episode):
        with pytest.raises(BallhoundError, match="not finite: a reward"):
            use()
    assert not (tmp_path / "brain.npz").exists()


def test_a_rule_that_writes_nan_stops_the_life_at_its_last_sound_checkpoint(tmp_path):
    rule = (Path(__file__).parents[2] / "examples/parts/rule.py").read_text()
    rule = rule.replace("    eligibility: F64\n", "    eligibility: F64\n    windows: int = 0\n")
    spoil = (
        "self.windows += 1\n        if self.windows > 150:\n            synapses.weight[0] = np.nan"
    )
    (tmp_path / "bad.py").write_text(rule.replace("mean += (", f"{spoil}\n        mean += ("))
    settings = [f"brain.snn.rule={tmp_path}/bad.py:Hebb", "brain.sleep.enabled=false"]
    config = load_config(overrides=["steps=3000", "run.checkpoint_every=1000", *settings])
    with pytest.raises(BallhoundError, match=r"not finite: .*bad.py:Hebb.* step 1,000"):
        train(config, tmp_path / "run")
    assert evaluate(tmp_path / "run", 1, overrides=BRIEF)["lifetime"]["steps"] == 1000


def test_a_stored_brain_with_nan_weights_is_not_used(tmp_path):
    pytest.importorskip("nir")
    run = Run(shutil.copytree(Path(__file__).parents[1] / "stored/format-2", tmp_path / "run"))
    file = next(run.path.glob("checkpoints/*.npz"))
    arrays = dict(np.load(file))
    arrays["brain.network.plastic.weight"][5] = np.nan
    np.savez(file, **arrays)
    for use in (
        lambda: evaluate(run, 1),
        lambda: export_nir(run, tmp_path / "a.nir"),
        lambda: train("ball", tmp_path / "child", brain_from=run),
    ):
        with pytest.raises(BallhoundError, match="not finite"):
            use()


def test_a_lesion_of_no_neurons_changes_nothing(short_run):
    def figures(**entry):
        return evaluate(short_run, 1, overrides=BRIEF, lesions=entry)["frozen"]

    assert figures() == figures(hidden={"neurons": []}) != figures(hidden={})
    assert figures() == figures(hidden={"neurons": np.flatnonzero([0, 0])})


@pytest.mark.parametrize(("table", "rest"), [("lesions", {}), ("stimuli", {"current": 20})])
@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"neurons": [True, False, True]}, "not a mask"),
        ({"neurons": np.arange(6) > 2}, "not a mask"),
        ({"step": 400}, "only 400 steps"),
    ],
)
def test_a_mask_or_a_step_beyond_the_trial_is_refused(short_run, table, rest, entry, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(short_run, 1, overrides=BRIEF, **{table: {"left": entry | rest}})


def test_a_step_beyond_an_agents_trial_is_refused(tmp_path):
    run = train(load_config("gym:Pendulum-v1", ["steps=10"]), tmp_path / "run")
    with pytest.raises(InputError, match="only 2,000 steps"):
        evaluate(run, 1, lesions={"motor": {"step": 2000}})


@pytest.mark.parametrize("preset", ["cortical", "large"])
def test_a_new_life_takes_a_presets_brain_whole(preset, tmp_path):
    parent = train(load_config(preset, ["steps=10"]), tmp_path / "parent")
    child = train(load_config("rough", ["steps=10"]), tmp_path / "child", brain_from=parent)
    assert child.config.brain == parent.config.brain


def test_a_brain_that_sees_takes_up_the_sighting_in_a_world_with_no_retina(tmp_path):
    parent = train(load_config("sight", ["steps=10"]), tmp_path / "parent")
    child = train(
        config := load_config("ball", ["steps=10"]), tmp_path / "child", brain_from=parent
    )
    assert child.config.brain == config.brain

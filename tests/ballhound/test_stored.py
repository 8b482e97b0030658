"""Files that earlier versions wrote, each beside the figures that its own version measured."""

import json
import re
import shutil
from pathlib import Path

import gymnasium
import numpy as np
import pandas
import pytest

from ballhound import Run, evaluate, load_config, resume, train
from brain import Agent, CognitiveBrain
from brain.pra import WorldModel

STORED = Path(__file__).parents[1] / "stored"
FILES = STORED / "files"
FIGURES = json.loads((FILES / "figures.json").read_text())
RUNS = sorted(path.parent.name for path in STORED.glob("*/run.json"))
BLINKING = 0.8235  # the first format's run with `world.blink`, as 0.1.0 measured it
THREE_POINTS = {"near_fraction": 0.03, "mean_return": 36}  # Pendulum's run from −1,200 to 0


@pytest.fixture(params=RUNS)
def run(request, tmp_path):
    return Run(shutil.copytree(STORED / request.param, tmp_path / "run"), trust=True)


def test_a_stored_run_keeps_its_figures_and_resumes(run):
    frozen = json.loads((run.path / "frozen.json").read_text())
    figures, steps = evaluate(run, frozen.pop("trials")), run.config.steps
    assert (
        figures["lifetime"].items() >= json.loads((run.path / "lifetime.json").read_text()).items()
    )
    ((name, pinned),) = frozen.items()
    assert figures["frozen"][name] == pytest.approx(pinned, abs=THREE_POINTS[name])
    assert resume(run.path, steps + 2000, trust=True).frames()["step"][-1] == steps + 2000


def test_the_first_format_still_carries_an_unseen_ball_on():
    def near(*overrides):
        figures = evaluate(STORED / "format-1", 8, overrides=["world.blink=true", *overrides])
        return figures["frozen"]["near_fraction"]

    assert near() > BLINKING - 0.03 > near("brain.imagine=false") + 0.2


def test_a_stored_runs_critic_starts_from_nothing_and_learns(run):
    assert not [name for name in run.state() if name.startswith("brain.critic.")]
    assert "brain.broadcast.power" not in run.state()  # it was in the old critic's units
    steps = 60 if run.config.gym else 600
    state = resume(run.path, run.config.steps + steps, trust=True).state()
    assert state["brain.critic.scale.windows"] == pytest.approx(60, abs=2)
    assert state["brain.critic.values.last.weight"].any()


def test_a_stored_run_starts_a_life_by_its_brain_or_by_its_settings(run, tmp_path):
    again = load_config(run.path / "config.yaml", trust=True)
    assert again.brain.snn == run.config.brain.snn
    source = f"gym:{again.gym}" if again.gym else "sight" if again.brain.vision.enabled else "ball"
    heir = train(load_config(source, ["steps=10"]), tmp_path / "heir", brain_from=run)
    name = "brain.hidden_to_motor.synapses.weight"
    np.testing.assert_array_equal(heir.checkpoints.load(0)[name], run.state()[name])


def test_a_stored_run_keeps_its_own_value_of_what_is_now_a_constant(tmp_path):
    path = shutil.copytree(STORED / "format-2", tmp_path / "run")
    for file in (path / "run.json", path / "config.yaml"):
        file.write_text(re.sub(r'(max_turn"?): 2.0', r"\1: 0.0", file.read_text()))
    assert evaluate(path, 4)["frozen"]["near_fraction"] < 0.5
    assert resume(path, Run(path).config.steps + 10).config.brain.cpg.max_turn == 0
    assert load_config(path / "config.yaml").brain.cpg.max_turn == 0


def test_a_stored_agent_starts_a_life(tmp_path):
    config = load_config("gym:CartPole-v1", ["steps=1"])
    born = train(config, tmp_path, brain_from=FILES / "agent.npz").checkpoints.load(0)
    weights = born["brain.hidden_to_motor.synapses.weight"]
    assert size(weights) == pytest.approx(FIGURES["agent"]["weight_sum"])


def test_a_gym_life_that_kept_only_its_last_episode_repeats_from_its_resume_on(tmp_path):
    whole, halves = (shutil.copytree(STORED / "format-2-pendulum", tmp_path / n) for n in "ab")
    resume(halves, 6010)
    np.testing.assert_equal(resume(halves, 6020).state(), resume(whole, 6020).state())


def test_a_stored_runs_numbers_can_all_be_read(run):
    frames = run.frames()
    assert frames["step"][-1] == run.config.steps
    for name, column in pandas.read_parquet(run.path / "frames").items():
        np.testing.assert_array_equal(frames[name], column)
    if run.about["format"] > 1:  # the first format's arrays are regrouped on reading
        read = {value.tobytes() for value in run.state().values()}
        with np.load(next(run.path.glob("checkpoints/*.npz"))) as stored:
            names = set(stored) - {"format", "arrays"}  # the archive's own
            assert not {name for name in names if stored[name].tobytes() not in read}


def test_a_stored_recording_can_all_be_read():
    run = Run(STORED / "format-2-recorded")
    for name, key in {"motor": "neuron", "distance": "value", "hidden-motor": "value"}.items():
        stored, read = pandas.read_parquet(run.path / "recordings" / name), run.recording[name]
        np.testing.assert_array_equal(read["step"], stored["step"])
        np.testing.assert_array_equal(read[key], np.stack(stored[key]))
    assert len(run.recording.synapses("hidden-motor")[0]) == read["value"].shape[1]
    assert run.recording.episodes() == [(1, 5000), (5001, 10000)]


def size(weights):
    return np.abs(weights).sum(dtype=float)


def test_a_stored_brain_keeps_its_skill_and_learns_on():
    brain, pinned = CognitiveBrain.load(FILES / "brain.npz"), FIGURES["brain"]
    assert size(brain.weights) == pytest.approx(pinned["weight_sum"])
    near = evaluate(FILES / "brain.npz", 8)["frozen"]["near_fraction"]
    assert near == pytest.approx(pinned["near_fraction"], abs=0.03)
    for _ in range(600):
        brain.process(np.zeros(38), 0.0, {"ball_distance": 2, "ball_heading": 0.3})
    assert size(brain.weights) != pytest.approx(pinned["weight_sum"])


def test_a_stored_agent_keeps_its_skill_and_learns_on(live):
    def mean_return(agent):
        return np.mean(live(agent, gymnasium.make("CartPole-v1"), 2000, seed=9))

    (frozen, learner), pinned = (Agent.load(FILES / "agent.npz") for _ in "ab"), FIGURES["agent"]
    assert size(frozen.weights) == pytest.approx(pinned["weight_sum"])
    frozen.freeze()
    assert mean_return(frozen) == pytest.approx(pinned["mean_return"], rel=0.03)
    assert mean_return(learner) > 100
    assert (learner.weights != frozen.weights).any()


def test_a_stored_world_model_predicts_as_it_did_and_learns_on():
    model, pinned = WorldModel.load(FILES / "world-model.npz"), FIGURES["world-model"]
    assert (model.population, model.best_dim) == (pinned["population"], pinned["best_dim"])
    rest = np.zeros(4)
    guesses = [model.predict(rest, action) for action in (0, 1)]
    np.testing.assert_allclose(guesses, pinned["from_rest"], atol=1e-4)
    model.observe(rest, 1, [0, 0.195, 0, -0.293])
    assert model.error < model.copy_error / 2
    assert (model.predict(rest, 1) != guesses[1]).any()

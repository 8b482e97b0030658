"""What a part of the user's own gets with no more work."""

import copy
import json
import os
import shutil

import gymnasium
import numpy as np
import pytest

from ballhound import Recording, Run, evaluate, export_nir, load_config, resume, train
from ballhound.life import Life
from ballhound.report.contents import plates
from ballhound.report.study import Study
from ballhound_core.errors import InputError
from brain import CognitiveBrain

SHORT = ["steps=900", "world.episode_steps=400"]
BRAINS = ["rule", "neuron", "network", "model"]
NAMES = ["task", "sense", *BRAINS]


@pytest.mark.parametrize(
    ("name", "figure", "least"),
    [
        ("task", "tags", 4),
        ("sense", "near_fraction", 0.5),
        *((n, "near_fraction", 0.7) for n in BRAINS),
    ],
)
def test_it_learns(folder, most_seeds, name, figure, least):
    def frozen(seed):
        config = load_config(folder / f"{name}.yaml", ["steps=70000", f"seed={seed}"])
        return evaluate(train(config, folder / str(seed)), trials=4)["frozen"][figure]

    assert most_seeds(lambda seed: frozen(seed) > least)


@pytest.mark.parametrize("name", NAMES)
def test_a_moved_run_resumes_bit_for_bit_without_the_users_file(folder, tmp_path, name):
    config = load_config(folder / f"{name}.yaml", SHORT)
    whole = train(config, folder / "whole").state()
    train(config.changed({"steps": 333}), folder / "half")
    moved = shutil.move(folder / "half", tmp_path / "elsewhere")
    shutil.rmtree(folder)
    np.testing.assert_equal(resume(moved, 900).state(), whole)


@pytest.mark.parametrize("name", NAMES)
def test_the_python_loop_and_its_copies_live_the_same_life(folder, name):
    (life := Life(config := load_config(folder / f"{name}.yaml", SHORT))).advance(900)
    env, brain = gymnasium.make("Ballhound/Go2Ball-v0", config=config), CognitiveBrain(config.brain)
    (obs, info), reward = env.reset(seed=0), 0.0
    for step in range(900):
        if step == 450:
            brain.save(folder / "brain.npz")
            env, brain = copy.deepcopy(env), CognitiveBrain.load(folder / "brain.npz")
        obs, reward, terminated, truncated, info = env.step(brain.process(obs, reward, info))
        if terminated or truncated:
            brain.new_episode(reward, terminated)
            (obs, info), reward = env.reset(), 0.0
    np.testing.assert_array_equal(env.unwrapped.data.qpos, life.simulation.data.qpos)


def test_its_signals_reach_obs_info_and_the_log(folder):
    config = load_config(folder / "sense.yaml", [*SHORT, "world.senses.ears.noise=0"])
    envs = gymnasium.make_vec("Ballhound/Go2BallCommand-v0", 2, config=config)
    envs.reset(seed=0, options={"bearing": 1.0})
    obs, *_, info = envs.step(np.zeros((2, 2)))
    assert "ball_distance" not in info
    assert obs[:, 38] == pytest.approx(1.4 * np.sin(1) * np.sin(0.8), abs=0.01)
    assert obs[:, 39].tolist() == info["loudness"].tolist()
    frames = train(config, folder / "run").frames()
    assert frames["balance"] == pytest.approx(np.sin(frames["bearing"]), abs=0.01)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("world.task.raech=1", "Did you mean 'reach'"),
        ("world.task.reach=far", "world.task: reach: Input should be a valid number"),
        ("world.task=tag", "unknown part 'tag'"),
        ("world.task=nowhere.py:Tag", "no such file"),
        ("world.task={folder}/task.py:Tig", "Did you mean 'Tag'"),
        ("world.task={folder}/rule.py:Hebb", "must be a worlds.task.Task"),
        ("world.senses=[]", "needs the sense `sighting`"),
        ("brain.inputs=smell", "brain.inputs: unknown signal 'smell'"),
    ],
)
def test_its_settings_are_checked(folder, override, cause):
    with pytest.raises(InputError, match=cause):
        Life(load_config(folder / "task.yaml", [override.format(folder=folder)]))


def test_the_commands_take_it(folder, cli):
    def ballhound(*args):
        done = cli(*args, cwd=folder)
        assert done.returncode == 0, done.stderr
        return done.stdout

    ballhound("train", "task.yaml", "--steps=600", "--set=world.task.jump=1", "--out=a")
    ballhound("train", "task.yaml", "--steps=1", "--brain=a", "--out=b")
    assert Run(folder / "a").config.world.task.jump == 1
    assert "Frozen tags" in ballhound("eval", "b", "--trials=1", "--set=world.task.reach=2")
    ballhound("report", "a")
    assert "Frozen tags" in (folder / "a/report.html").read_text()
    sweep = "config: task.yaml\nsteps: 9\ntrials: 1\nseeds: [1]\ngrid: {world.task.reach: [0.5, 4]}"
    (folder / "sweep.yaml").write_text(sweep)
    assert "Frozen tags" in ballhound("sweep", "sweep.yaml", "--out=s", "--jobs=1")
    (folder / "task.py").write_text((folder / "task.py").read_text().replace("10.0", "11.0"))
    assert "other settings" in cli("sweep", "sweep.yaml", "--out=s", cwd=folder).stderr


def test_a_saved_brain_is_evaluated_and_starts_a_life(short_run, tmp_path, cli):
    (life := Life(Run(short_run).config)).restore(Run(short_run).state())
    (brain := CognitiveBrain()).assembly.restore(life.assembly.export())
    brain.save(file := tmp_path / "brain.npz")
    figures = json.loads(cli("eval", file, "--trials=2", "--json").stdout)
    assert figures["frozen"] == evaluate(short_run, trials=2)["frozen"]
    born = train(load_config(overrides=["steps=1"]), tmp_path / "run", brain_from=file)
    weights = born.checkpoints.load(0)["brain.hidden_to_motor.synapses.weight"]
    assert weights.tolist() == brain.weights.ravel().tolist()


def test_someone_elses_code_runs_only_with_trust(folder, tmp_path, cli):
    with (folder / "rule.py").open("a") as file:
        file.write(f"open({str(ran := tmp_path / 'ran')!r}, 'w').close()\n")
    config = load_config(folder / "rule.yaml", ["steps=10"])
    train(config, run := folder / "run")
    CognitiveBrain(config.brain).save(brain := folder / "brain.npz")
    assert cli("eval", run, "--trials=1").returncode == 0
    ran.unlink()
    stranger = os.environ | {"XDG_STATE_HOME": str(tmp_path / "stranger")}
    for command in (["eval", run], ["eval", brain], ["report", run], ["train", "--resume", run]):
        done = cli(*command, env=stranger)
        assert (done.returncode, "--trust" in done.stderr, ran.exists()) == (2, True, False)
    assert cli("eval", run, "--trials=1", "--trust", env=stranger).returncode == 0
    assert ran.exists()


@pytest.mark.parametrize("part", ["antigravity:Hebb", "../rule.py:Hebb"])
def test_a_run_names_no_code_outside_itself(folder, part):
    file = train(load_config(overrides=["steps=1"]), folder / "run").path / "run.json"
    file.write_text(file.read_text().replace('"rule": "eprop"', f'"rule": "{part}"'))
    with pytest.raises(InputError, match="outside"):
        Run(folder / "run")


@pytest.mark.parametrize("name", BRAINS)
def test_it_serves_an_agent_too(folder, name):
    config = load_config(folder / f"{name}.yaml", ["gym=Pendulum-v1", "steps=300"])
    whole = train(config, folder / "whole").state()
    train(config.changed({"steps": 170}), folder / "half")
    np.testing.assert_equal(resume(folder / "half", 300).state(), whole)
    assert whole["brain.signals.dreamt_steps"] > 0


def test_a_described_network_is_recorded_lesioned_and_drawn_by_its_own_names(folder):
    record = "run.record=[second, second.potential, first-second, second-second.eligibility]"
    run = train(load_config(folder / "network.yaml", ["steps=3000", record]), folder / "run")
    assert 60 < run.recording["second"]["neuron"].max() < 64  # a few may never fire
    assert run.recording["second.potential"]["value"].shape[1] == 64
    assert run.recording["first-second"]["value"].shape == (3, 96 * 64)
    evaluate(
        run, 1, lesions={"first-second": 1, "second": 1}, record=["second"], out=folder / "cut"
    )
    assert len(Recording(folder / "cut")["second"]["step"]) == 0
    figure = {plate.title: plate.figure for plate in plates([Study(run, "a", 0)])}["Spikes"]
    layers = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert layers == ["first", "second", "motor"]


@pytest.mark.parametrize(
    ("name", "part"), [("neuron", "Izhikevich"), ("network", "activity of first")]
)
def test_an_export_that_would_be_wrong_names_the_part(folder, name, part):
    pytest.importorskip("nir")
    run = train(load_config(folder / f"{name}.yaml", ["steps=1"]), folder / "run")
    with pytest.raises(InputError, match=part):
        export_nir(run, folder / "brain.nir")


@pytest.mark.parametrize("key", ["snn.swing", "snn.synapse_tau", "motor.readout_tau"])
def test_or_the_setting(folder, key):
    pytest.importorskip("nir")
    run = train(load_config("grown", ["steps=1"]).merged({f"brain.{key}": 0}), folder / "run")
    with pytest.raises(InputError, match=key):
        export_nir(run, folder / "brain.nir")

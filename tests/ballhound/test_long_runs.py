import json
import os
import random
import shutil
import signal
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ballhound import Run, evaluate, load_config, resume, train
from ballhound.life import training
from ballhound.life.loop import Life
from ballhound.runs.birth import require_free
from ballhound.runs.checkpoints import surplus_steps
from ballhound_core.errors import BallhoundError, InputError

# A world that uses every part of the state.
BUSY = [
    *("world.wander_speed=0.3", "world.kick_speed=1", "world.blink=true", "world.blink_unseen=0.2"),
    *("world.episode_steps=900", "world.change.step=1500", "world.change.weak_leg=RL"),
    "brain.signal.shuffle=true",
]
CONFIG = load_config("rough", [*BUSY, "steps=3000", "run.checkpoint_every=500"])


def assert_same(path, other):
    path, other = Run(path), Run(other)
    np.testing.assert_equal(path.checkpoints.load(), other.checkpoints.load())
    np.testing.assert_equal(path.frames(), other.frames())
    np.testing.assert_equal(path.episodes(), other.episodes())


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return train(CONFIG, tmp_path_factory.mktemp("whole")).path


@pytest.fixture
def run(whole, tmp_path):
    return Run(shutil.copytree(whole, tmp_path / "run"))


@settings(max_examples=10)
@given(st.integers(1, 2999))
def test_a_resume_at_any_step_is_exact(whole, tmp_path_factory, stop):
    path = train(CONFIG.changed({"steps": stop}), tmp_path_factory.mktemp("part")).path
    assert_same(resume(path, 3000).path, whole)


def test_a_resume_in_a_new_process_is_exact(cli, whole, tmp_path):
    train(CONFIG.changed({"steps": 1237}), tmp_path)
    assert cli("train", "--resume", tmp_path, "--steps", 3000).returncode == 0
    assert_same(tmp_path, whole)
    assert "already lived 3,000" in cli("train", "--resume", tmp_path, "--steps", 5).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves_and_a_running_run_can_be_read_but_not_trained(
    spawn, wait_until, tmp_path, number
):
    out = tmp_path / "my run"
    process = spawn("train", "--steps", "1e9", "--set", "run.checkpoint_every=2000", "--out", out)
    wait_until((out / "train.log").exists)
    assert evaluate(out, trials=1)["lifetime"]["steps"] >= 2000
    with pytest.raises(InputError, match="another process"):
        resume(out)
    process.send_signal(number)
    _, said = process.communicate()
    assert process.returncode == 128 + number
    assert f"Saved at step {Run(out).checkpoints.steps()[-1]:,}" in said
    assert f"ballhound train --resume '{out}'" in said


def test_kills_at_random_times_lose_and_double_nothing(spawn, wait_until, tmp_path):
    """Checkpoints come so often that many kills fall inside a save."""
    rng, killed = (
        random.Random(0),
        Run(train(CONFIG.changed({"steps": 1, "run.checkpoint_every": 50}), tmp_path / "a").path),
    )
    for _ in range(int(os.environ.get("BALLHOUND_KILLS", 5))):
        before = killed.checkpoints.steps()[-1]
        process = spawn("train", "--resume", killed.path, "--steps", "1e9")
        wait_until(lambda: killed.checkpoints.steps()[-1] > before)  # noqa: B023
        time.sleep(rng.uniform(0, 0.05))
        process.kill()
        process.wait()
    steps = killed.checkpoints.steps()[-1] + 100
    resume(killed.path, steps)
    assert_same(killed.path, train(CONFIG.changed({"steps": steps}), tmp_path / "b").path)
    assert not list(killed.path.rglob("*.partial"))


@pytest.mark.parametrize(
    "damage",
    [lambda b: b[: len(b) // 2], lambda b: b"", lambda b: b[:9000] + bytes(4000) + b[13000:]],
)
def test_a_damaged_checkpoint_gives_way_to_the_one_before(run, whole, caplog, damage):
    newest = run.checkpoints.path(3000)
    newest.write_bytes(damage(newest.read_bytes()))
    resume(run.path)
    assert f"{newest} is damaged" in caplog.text
    assert_same(run.path, whole)


def test_a_full_disk_is_one_message_and_the_run_resumes(whole, tmp_path, monkeypatch):
    train(CONFIG.changed({"steps": 1000}), tmp_path)

    def full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(np, "savez", full)
        with pytest.raises(BallhoundError, match=r"No space left.*whole up to step 1,000"):
            resume(tmp_path, 3000)
    assert_same(resume(tmp_path).path, whole)


def test_a_trainer_that_loses_the_race_for_a_folder_deletes_nothing(run, whole, monkeypatch):
    looks = iter([lambda path: None, require_free])  # free at first sight, taken under the lock
    monkeypatch.setattr("ballhound.runs.birth.require_free", lambda path: next(looks)(path))
    with pytest.raises(InputError, match="already exists"):
        Run.create(run.path, CONFIG, {}, {}, run.headline)
    assert_same(run.path, whole)


def test_newer_formats_are_refused_untouched(run):
    np.savez(run.checkpoints.path(3000), format=99)
    with pytest.raises(InputError, match="newer Ballhound"):
        resume(run.path)
    assert run.log.parts()[-1][1] == run.checkpoints.steps()[-1] == 3000
    (run.path / "run.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer Ballhound"):
        Run(run.path)


def test_a_checkpoint_with_a_pickle_is_never_unpickled(run, caplog):
    np.savez(run.checkpoints.path(3000), format=1, arrays=1, payload=np.array([print], object))
    assert run.checkpoints.load()["tally.steps"] == 2500


def test_saved_synapses_cannot_point_outside_the_network(tmp_path):
    sparse = ["steps=10", "brain.network.projections.hidden-motor.density=0.5"]
    state = (run := train(load_config(overrides=sparse), tmp_path)).checkpoints.load()
    state["brain.hidden_to_motor.synapses.target"][0] = 10**9
    run.checkpoints.save(3000, state, keep=16)
    with pytest.raises(InputError, match="outside the network"):
        resume(run.path, 3100)


def test_another_mujoco_is_said_not_to_be_exact(run, caplog):
    run.about["versions"]["mujoco"] = "4.1.0"
    (run.path / "run.json").write_text(json.dumps(run.about))
    assert resume(run.path, 3100).checkpoints.steps()[-1] == 3100
    assert "not be bit-exact" in caplog.text


def test_an_unstable_step_is_counted_and_told(tmp_path, caplog, monkeypatch):
    def exploding(config):
        life = Life(config)
        life.simulation.data.qvel[0] = np.nan
        return life

    monkeypatch.setattr(training, "Life", exploding)
    state = train(load_config(overrides=["steps=100"]), tmp_path).checkpoints.load()
    assert (state["tally.unstable"], state["tally.episodes"]) == (1, 1)
    assert np.isfinite(state["brain.hidden_to_motor.synapses.weight"]).all()
    assert "unstable" in (tmp_path / "train.log").read_text()


def test_thinning_the_log_changes_no_metric(whole, tmp_path):
    thin = train(CONFIG.changed({"run.log_every": 70}), tmp_path)
    assert thin.frames()["step"].tolist() == [700, 1400, 2100, 2800]
    np.testing.assert_equal(thin.checkpoints.load(), Run(whole).checkpoints.load())


@given(st.integers(30, 600), st.integers(6, 20))
def test_kept_checkpoints_are_few_and_spread_over_the_life(count, keep):
    kept = []
    for step in range(count):
        kept = [s for s in [*kept, step] if s not in surplus_steps([*kept, step], keep)]
    assert (len(kept), kept[0], kept[-2:]) == (keep, 0, [count - 2, count - 1])
    assert np.diff(kept).max() <= 2.5 * count / (keep - 2)

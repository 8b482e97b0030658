import json
from dataclasses import replace
from importlib.util import find_spec

import numpy as np
import pandas
import pytest
from scipy import stats

from ballhound import Run, evaluate, load_config, train
from ballhound.config.protocol import trial_config
from ballhound.evaluation.trials import frozen_life
from ballhound.runs.headline import NEAR_FRACTION, Headline
from ballhound.runs.saved_brain import open_run
from ballhound.sweep import ladder, scoreboard
from ballhound.sweep.scoreboard import interquartile_mean, scores
from ballhound.sweep.suite import SUITE, plan_bench
from ballhound_core.errors import InputError
from brain import CognitiveBrain


def test_a_users_brain_is_scored_beside_ours_and_a_control(cli, tmp_path):
    (tmp_path / "small.yaml").write_text("brain: {snn: {motor_pool: 4}}")
    options = "--task", "blink", "--seeds", 1, "--steps", 500, "--trials", 1, "--jobs", 1
    done = cli("bench", "small.yaml", "--out", "out", *options, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    table, runs = (pandas.read_csv(tmp_path / f"out/{name}.csv") for name in ("bench", "runs"))
    assert table.learner.tolist() == ["Ballhound", "no learning", "small.yaml"]
    assert table.iqm.tolist() == runs.frozen_near_fraction.tolist()
    lived = json.loads((tmp_path / "out/blink_small.yaml/seed-1001/run.json").read_text())[
        "settings"
    ]
    assert (lived["world"]["blink"], lived["brain"]["snn"]["motor_pool"]) == (True, 4)


def test_every_task_is_planned_and_a_file_may_not_ease_one(tmp_path):
    tasks = SUITE.keys() - (set() if find_spec("Box2D") else {"lunarlander"})
    jobs = plan_bench(tmp_path, None, [], 2, None, 1)
    assert {job.arm.split()[0] for job in jobs} == tasks and len(jobs) == 2 * 2 * len(tasks)
    (tmp_path / "easy.yaml").write_text("world: {start_distance: 1}")
    with pytest.raises(InputError, match=r"fixes world\.start_distance"):
        plan_bench(tmp_path, tmp_path / "easy.yaml", [], 1, None, 1)


@pytest.mark.parametrize(("better", "sign"), [("higher", 1), ("lower", -1)])
def test_the_ladder_doubles_from_the_injury_and_stops_at_the_target(
    tmp_path, monkeypatch, better, sign
):
    def by_age(run, *_, **__):
        return {"frozen": {"mean_return": sign * run.config.steps}}

    monkeypatch.setattr(ladder, "evaluate", by_age)
    monkeypatch.setattr(Run, "headline", Headline("mean_return", "", better, ""))
    monkeypatch.setattr(ladder, "FIRST_RUNG", 100)
    job = plan_bench(tmp_path, None, ["injury"], 1, 5000, 1)[0]
    job = replace(job, config=job.config.changed({"world.change.step": 1000}), target=sign * 1300)
    found = ladder.climb(job, lambda: None)
    rungs = json.loads((job.path / "ladder.json").read_text())
    assert ([rung["steps"] for rung in rungs], found["steps"]) == ([1100, 1200, 1400], 400)
    assert found["seconds"] > 0


def test_the_table_has_interquartile_means_and_counts_failures_as_endless():
    values = [0, 0.1, 0.5, 0.6, 0.62, 0.7, 0.8, 0.81, 0.9, 1]
    found = interquartile_mean(values)
    assert found.low < found.median == pytest.approx(stats.trim_mean(values, 0.25))
    assert (found.low, found.high) == (0.1, 0.9)  # the second from either end

    def row(*steps):
        scored = {"frozen": {"near_fraction": 0}, "headline": NEAR_FRACTION._asdict()}
        runs = [scored | {"goal": {"steps": n, "seconds": n}} for n in steps]
        return scores({"ball Ballhound": dict(enumerate(runs))})[0]

    assert (row(1, 2, None)["steps"], row(1, None, None)["steps"], row(1)["low"]) == (2, None, None)


def test_a_task_is_scored_by_its_own_headline_in_its_own_unit():
    latency = Headline("latency", "s", "lower", "")._asdict()
    [row] = scores({"water-maze Ballhound": {1: {"frozen": {"latency": 4.5}, "headline": latency}}})
    assert scoreboard.cells(row)[2:6] == ["latency (s)", "1", "4.5", "6"]


@pytest.mark.parametrize("steps", [1, 900, 50_000, None])
def test_the_robot_that_is_scored_as_injured_is_injured(tmp_path, steps):
    for job in plan_bench(tmp_path, None, ["injury"], 1, steps, 1):
        assert trial_config(job.config, job.config.steps).world.change.step == 0


def test_a_saved_brain_meets_its_worlds_injury(tmp_path):
    CognitiveBrain().save(tmp_path / "brain.npz")
    saved = open_run(tmp_path / "brain.npz", world="injury")
    life = frozen_life(saved.config, saved.state())
    life.advance(100)
    assert life.simulation.data.joint("FL_calf_joint").qpos[0] == pytest.approx(-2.2, abs=0.05)


def test_trials_that_lack_the_worlds_change_say_so(tmp_path, caplog):
    evaluate(train(load_config("injury", ["steps=10", "world.trial_steps=10"]), tmp_path), 1)
    assert "has not reached its world.change, at step 50,000" in caplog.text


@pytest.mark.parametrize("seeds", [6, 10])
@pytest.mark.parametrize("scores_of", [stats.norm(), stats.beta(5, 0.7)], ids=["normal", "skewed"])
def test_the_interval_covers_the_true_iqm_as_often_as_it_says(monkeypatch, seeds, scores_of):
    monkeypatch.setattr(scoreboard, "RESAMPLES", 500)
    true = scores_of.ppf(np.linspace(0.25, 0.75, 1001)).mean()
    found = map(interquartile_mean, scores_of.rvs((2000, seeds), random_state=0))
    assert 0.95 <= np.mean([each.low <= true <= each.high for each in found]) < 0.995

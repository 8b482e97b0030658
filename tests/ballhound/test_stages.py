"""A life in stages: each setting holds from its stage on, and all else is carried over."""

import json
import shutil

import numpy as np
import pandas
import pytest

from ballhound import Run, evaluate, load_config, resume, train
from ballhound.evaluation.results import result_rows
from ballhound.evaluation.trials import frozen_life
from ballhound.life import Life
from ballhound.life.rerun import rerun
from ballhound.replay.sources import in_one_scene, recorded
from ballhound.replay.stretch import whole_life
from ballhound.sweep.plan import read_sweep
from ballhound.sweep.statistics import summarise_all
from ballhound.sweep.tables import write_runs
from ballhound.sweep.work import work
from ballhound_core.errors import InputError

SHORT = ["world.episode_steps=200", "world.trial_steps=100", "run.checkpoint_every=170"]
STAGES = """stages=[{episodes: 2},
    {steps: 250, name: probe, set: {world.mirror_vision: true, brain: {learn: false}}},
    {episodes: 1, set: {world.mirror_vision: false, brain.learn: true, brain.lesions.motor: 1}},
    {episodes: 1, set: {brain.lesions.motor: none, world.start_distance: 1.5}}]"""
POLE = "gym:CartPole-v1"


def lived(stages, steps, *overrides, source="ball"):
    life = Life(load_config(source, [f"stages={stages}", *overrides]))
    life.advance(steps)
    return life


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    config = load_config(overrides=[*SHORT, STAGES, "run.record=[motor, hidden-motor]"])
    config = config.changed({"run.record.hidden-motor": 50})
    return train(config, tmp_path_factory.mktemp("staged") / "run")


def test_the_life_ends_with_its_stages_and_each_episode_lies_in_one(run):
    table = run.episodes()
    assert table["stage"].tolist() == [0, 0, 1, 1, 2, 3]
    assert table["steps"].tolist() == [200, 200, 200, 50, 200, 200]
    assert [span[:6] for span in run.stages()] == [
        (0, "stage 0", 1, 400, 0, 2),
        (1, "probe", 401, 650, 2, 2),
        (2, "stage 2", 651, 850, 4, 1),
        (3, "stage 3", 851, 1050, 5, 1),
    ]
    assert [span[:6] for span in run.stages(630)][1:] == [(1, "probe", 401, 630, 2, 1)]
    assert [run.config_at(step).brain.learn for step in (400, 401, 650, 651)] == [1, 0, 0, 1]
    assert run.frames()["step"].tolist() == [*range(10, 1051, 10)]
    assert [last for _, last in run.recording.episodes()] == table["step"].tolist()
    assert pandas.read_parquet(run.path / "episodes").stage.tolist() == table["stage"].tolist()


def test_each_setting_holds_from_its_stage_until_another_takes_it_back(run):
    frames = run.frames()
    clear = (abs(frames["bearing"]) > 0.1) & (abs(frames["bearing"]) < 3)
    probing = (frames["step"] > 400) & (frames["step"] <= 650)
    np.testing.assert_equal(
        (frames["believed_bearing"] * frames["bearing"] < 0)[clear], probing[clear]
    )
    assert frames["distance"][frames["step"] == 860] == pytest.approx(1.5, abs=0.1)
    steps, weights = pandas.read_parquet(run.path / "recordings/hidden-motor").to_numpy().T
    at = dict(zip(steps, weights, strict=True))
    assert (at[450] == at[650]).all() and (at[400] != at[50]).any() and (at[1050] != at[850]).any()
    spikes = pandas.read_parquet(run.path / "recordings/motor").step
    assert [spikes.between(*span[2:4]).any() for span in run.stages()] == [1, 1, 0, 1]


@pytest.mark.parametrize(
    ("source", "idle", "short"),
    [("ball", "world.trial_steps: 9", SHORT[:1]), (POLE, "brain.lesions.motor: 0", [])],
)
def test_a_life_that_is_built_anew_goes_on_bit_for_bit(source, idle, short):
    plain = lived("none", 700, *short, source=source)
    staged = lived(f"[{{episodes: 2}}, {{set: {{{idle}}}}}]", 700, *short, source=source)
    assert staged.tally.stage == 1 and staged.settings != plain.settings
    state = staged.export()
    for name, value in plain.export().items():
        if not name.startswith(("tally.stage", "world.cuts")):
            np.testing.assert_equal(state[name], value, name)
    np.testing.assert_equal(staged.take_rows(), plain.take_rows())


@pytest.mark.parametrize("stop", [510, 650])
def test_a_resume_is_exact_within_a_stage_and_between_two(run, tmp_path, stop, caplog):
    short = train(run.config.changed({"steps": stop}), tmp_path / "short")
    assert "but not its stages" in caplog.text
    assert frozen_life(short.config, short.state()).config.world.mirror_vision
    whole = resume(short, 10_000)
    for read in (Run.state, Run.frames, Run.episodes, Run.stages):
        np.testing.assert_equal(read(whole), read(run))
    np.testing.assert_equal(whole.recording.episodes(), run.recording.episodes())


def test_a_kill_loses_nothing_and_an_ended_life_stays_ended(run, tmp_path, caplog):
    killed = Run(shutil.copytree(run.path, tmp_path / "killed"))
    for step in killed.checkpoints.steps()[3:]:
        killed.checkpoints.path(step).unlink()
    np.testing.assert_equal(resume(killed).episodes(), run.episodes())
    assert resume(killed, 5000).checkpoints.newest_step() == 1050
    assert "have ended" in caplog.text


def test_an_agent_has_stages_too_and_they_may_change_its_environment(tmp_path):
    stages = """stages=[{steps: 33}, {steps: 33, set: {brain.learn: false}},
        {episodes: 3, set: {gym_kwargs.max_episode_steps: 4}}]"""
    config = load_config(POLE, [stages])
    whole = train(config, tmp_path / "whole")
    table = whole.episodes()
    assert np.bincount(table["stage"], table["steps"]).tolist() == [33, 33, 12]
    stopped = train(config.changed({"steps": 50}), tmp_path / "stopped")
    resume(stopped, 71)
    np.testing.assert_equal(resume(stopped, 1000).state(), whole.state())
    assert evaluate(whole, 1)["frozen"]["mean_return"] == 4


def test_evaluation_gives_each_stages_means(run):
    figures = evaluate(run, 1)
    means = [stage["means"]["reward"] for stage in figures["stages"]]
    assert means[1] == run.episodes()["reward"][2:4].mean()
    assert ["probe: near fraction", "0.0%"] in result_rows([figures])[-1]
    with pytest.raises(InputError, match="stages cannot take effect"):
        evaluate(run, 1, overrides=["stages=[{steps: 1}]"])


def test_a_rerun_passes_through_the_stages(run):
    frames = run.frames(steps=(345, 700))
    again = [
        life.simulation.task.distance for step, life, _ in rerun(run, 345, 700) if step % 10 == 0
    ]
    ends = np.isin(frames["step"], run.episodes()["step"])  # where a rerun is already reset
    np.testing.assert_equal(np.float32(again)[~ends], frames["distance"][~ends])


def test_a_stage_may_bring_a_body_and_the_replay_shows_it(tmp_path, caplog):
    stages = "stages=[{steps: 50}, {steps: 50, set: {world.ball: true}}]"
    config = load_config(overrides=["world.ball=false", "run.checkpoint_every=30", stages])
    run = train(config, tmp_path / "run")
    assert np.isnan(run.frames()["ball_x"]).tolist() == [True] * 5 + [False] * 5
    assert len(pandas.read_parquet(run.path / "frames")) == 10
    assert run.headline.name == "near_fraction"
    assert (shown := in_one_scene(run, whole_life(run))) == (51, 100)
    assert "scene changes with stage 1" in caplog.text
    assert recorded(run, shown).at(60).distance == pytest.approx(3, abs=0.1)
    assert recorded(run, shown._replace(first=1, last=50)).model.nq == 19


def test_a_part_that_is_switched_off_for_a_stage_keeps_what_it_learned():
    off, on = (f"set: {{brain.world_model.enabled: {switch}}}" for switch in ("false", "true"))
    life = lived(f"[{{steps: 300}}, {{steps: 50, {off}}}, {{{on}}}]", 299)
    life.advance(2)
    (resumed := Life(life.config)).restore(asleep := life.export())
    resumed.advance(49)
    learned = resumed.assembly.learned(resumed.assembly.export())
    born = Life(life.config).assembly.export()
    names = [name for name in learned if name.startswith("model.")]
    assert "model" not in life.assembly.parts
    assert any(not np.array_equal(learned[name], born[name]) for name in names)
    np.testing.assert_equal([learned[n] for n in names], [asleep[f"brain.{n}"] for n in names])


def test_steps_are_a_limit_and_an_open_last_stage_lasts_until_them():
    assert load_config("dribble", ["stages=[{steps: 400000}]"]).steps > 400_000
    assert load_config(overrides=["stages=[{steps: 5}, {}]"]).steps == 150_000
    assert load_config(overrides=[STAGES]).changed({"stages": "none"}) == load_config()


@pytest.mark.parametrize(
    ("stage", "message"),
    [
        ("{steps: 1, episodes: 1}", "not both"),
        ("{}, {}", "every stage but the last"),
        ("{trials: 3}", "no 'trials'"),
        ("{steps: 1, name: a}, {name: a}", "same name"),
        ("{steps: 1}, " * 200, "at most 200"),
        ("{set: {world.mirror: true}}", "stage 1: unknown setting 'world.mirror'"),
        ("{set: {seed: 1}}", "stage 1: seed is of the whole life"),
        ("{name: big, set: {brain.snn.motor_pool: 3}}", "big: .*motor_pool is fixed at birth"),
        ("{set: {world.scenery: a.xml}}", "scenery is fixed at birth"),
        ("{set: {world.parts.x: 'os:X'}}", "from birth"),
        ("{set: {brain.lesions.motor.step: 9}}", "timed by its stage"),
        ("{set: {brain.lesions.cortex: 1}}", "stage 1: .*unknown population"),
        ("{set: {brain.cpg.height: 0.2}}", "stage 1: .*no longer a setting"),
        ("{set: {world.senses: none}}", "stage 1: .*needs the sense"),
        ("{set: {brain.world_model.event_head.memory: 500}}", "stage 1: .*fixed at birth"),
    ],
)
def test_what_cannot_work_is_refused_before_the_life_starts(tmp_path, stage, message):
    with pytest.raises(InputError, match=message):
        train(load_config(overrides=[f"stages=[{{steps: 1}}, {stage}]"]), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_stored_runs_stage_cannot_bring_code(run, tmp_path):
    path = shutil.copytree(run.path, tmp_path / "run")
    (tmp_path / "part.py").write_text("raise SystemExit")
    about = json.loads((path / "run.json").read_text())
    about["settings"]["stages"][1]["set"] = {"world.parts.x": f"{tmp_path}/part.py:X"}
    (path / "run.json").write_text(json.dumps(about))
    with pytest.raises(InputError, match="from birth"):
        evaluate(path, 1)


def test_a_sweeps_arms_vary_a_staged_file_and_are_compared_by_stage(tmp_path):
    (tmp_path / "life.yaml").write_text(
        "world: {episode_steps: 20, trial_steps: 10}\n"
        "stages: [{episodes: 1}, {episodes: 2, name: test, set: {world.start_distance: 0.8}}]"
    )
    (tmp_path / "sweep.yaml").write_text(
        "config: life.yaml\nsteps: 99\nseeds: [1]\ntrials: 1\narms:\n"
        "  plain: {brain.learn: false}\n"
        "  far: {stages: [{steps: 30, name: test}]}"
    )
    jobs = read_sweep(tmp_path / "sweep.yaml", tmp_path / "out")
    assert [job.config.steps for job in jobs] == [99, 99]
    results = {job.arm: {1: work(job)} for job in jobs}
    assert results["plain"][1]["by_episode"] == {
        "step": [20, 40, 60],
        "stage": [0, 1, 1],
        "value": [0, 1, 1],
    }
    [test] = (arms for m, arms in summarise_all(results).items() if m.group == "stage_test")
    assert test["far"].difference.median == -1
    write_runs(tmp_path, results)
    assert pandas.read_csv(tmp_path / "runs.csv").stage_test_near_fraction.tolist() == [1, 0]

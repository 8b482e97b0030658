import json
import os
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

from ballhound import Run

ROOT = Path(__file__).parents[2]


def script(name, *args, cwd):
    command = [sys.executable, ROOT / name, *map(str, args)]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=True)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_train_then_eval(tmp_path):
    script("train.py", "--steps", "6000", "--seed", "2", cwd=tmp_path)
    (run,) = (tmp_path / "runs").iterdir()
    assert "step 6,000 of 6,000" in (run / "train.log").read_text()
    assert json.loads((run / "run.json").read_text())["versions"]["mujoco"]
    before = contents(run)
    lines = script("eval.py", run, run, "--trials", "1", "--json", cwd=tmp_path).stdout.splitlines()
    first, second = map(json.loads, lines)
    assert first == second
    frames = pandas.read_parquet(run / "frames")
    assert first["lifetime"]["frames"] == len(frames) == 600
    assert first["lifetime"]["near_frames"] == (frames.distance < 1).sum()
    assert first["frozen"].keys() >= {
        "trials",
        "near_fraction",
        "reach_rate",
        "time_to_ball",
        "falls",
    }
    assert "Streaks over 100" in script("eval.py", run, "--trials", "1", cwd=tmp_path).stdout
    assert contents(run) == before


def test_a_run_with_no_ball_reports_only_what_applies(cli, tmp_path):
    cli("train", "explore", "--steps", 1, "--out", tmp_path)
    figures = json.loads(cli("eval", tmp_path, "--trials", 1, "--json").stdout)
    assert figures["lifetime"]["falls"] == 0
    assert "near_fraction" not in figures["lifetime"] | figures["frozen"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("train --set brain.lern=true", "Did you mean 'brain.learn'"),
        ("train --set brain.snn.learning_rate=inf", "finite"),
        ("train --steps 0", "steps"),
        ("train missing.yaml", "no such file or preset"),
        ("train --set sim.robot_xml=missing.xml", "no such file"),
        ("train --set sim.robot_xml=empty.xml", "lacks the Go2's joints"),
        ("train --set sim.robot_xml=~nobody-here/go2.xml", "no such file"),
        ("train --out .", "never overwritten"),
        ("train --resume nowhere", "not a run"),
        ("train --resume nowhere --seed 0", "only --steps"),
        ("eval .", "not a run"),
    ],
)
def test_a_mistake_gets_one_message_before_compiling_and_leaves_nothing(cli, tmp_path, args, cause):
    work = tmp_path / "work"
    work.mkdir()
    (work / "empty.xml").write_text("<mujoco/>")
    done = cli(
        *args.split(), cwd=work, env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cold")}
    )
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert cause in line
    assert [path.name for path in work.iterdir()] == ["empty.xml"]


def test_training_needs_no_opengl(cli, tmp_path):
    done = cli("train", "--steps", 1, "--out", tmp_path, env=os.environ | {"MUJOCO_GL": "broken"})
    assert done.returncode == 0


def test_help_and_settings_need_neither_numba_nor_mujoco():
    program = "import sys, ballhound.cli; ballhound.load_config()\n"
    program += "print({'numba', 'mujoco'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_new_run_starts_from_another_brain(cli, short_run, tmp_path):
    assert (
        cli(
            "train", "chase", "--brain", short_run, "--steps", 10, "--out", tmp_path / "a"
        ).returncode
        == 0
    )
    born, parent = Run(tmp_path / "a").checkpoints.load(0), Run(short_run).checkpoints.load()
    assert (
        born["brain.hidden_to_motor.synapses.weight"].tolist()
        == parent["brain.hidden_to_motor.synapses.weight"].tolist()
    )
    assert born["brain.memory.events.offered"] == parent["brain.memory.events.offered"] > 0
    refused = cli("train", "large", "--brain", short_run, "--out", tmp_path / "b")
    assert (refused.returncode, "populations=[first, hidden]" in refused.stderr) == (2, True)


def test_scalars_go_to_tensorboard(cli, tmp_path):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    cli(
        "train",
        "--steps",
        200,
        "--set",
        "run.tensorboard=true",
        "--set",
        "run.checkpoint_every=100",
        "--out",
        tmp_path,
    )
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    assert [event.step for event in events.Tensors("distance")] == [100, 200]

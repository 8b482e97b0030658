"""The shipped experiments, with every stage cut to a moment."""

from pathlib import Path

import pytest

from ballhound import train
from ballhound.sweep.plan import read_sweep

SWEEPS = Path(__file__).parents[2] / "examples/sweeps"


def lived(name, folder):
    """The run of each arm."""
    runs = {}
    for job in read_sweep(SWEEPS / f"{name}.yaml", folder)[:2]:
        stages = [{"name": s.name, "steps": 20, "set": s.set} for s in job.config.stages]
        runs[job.arm] = train(job.config.changed({"stages": stages}), job.path)
    return runs


@pytest.mark.parametrize(
    ("name", "arm", "places"),
    [
        ("water-maze", "no learning", [0.9, 0.9, 0.9, None, -0.9, -0.9]),
        ("latent-learning", "played", [None, 0.9, 0.9, 0.9]),
    ],
)
def test_the_platform_is_where_each_stage_puts_it(name, arm, places, tmp_path):
    frames = lived(name, tmp_path)[arm].frames()
    there = zip(frames["platform_x"][::2], frames["platform_z"][::2], strict=True)
    assert [x if z == 0 else None for x, z in there] == pytest.approx(places)


def test_recall_mirrors_vision_and_puts_it_right(tmp_path):
    for run in lived("recall", tmp_path).values():
        frames = run.frames()
        mirrored = (frames["believed_bearing"] * frames["bearing"])[::2] < 0
        assert mirrored.tolist() == [False, True, True, False]
    assert not run.config.brain.world_model.event_head.recall


def test_the_t_mazes_control_has_no_memory(tmp_path):
    runs = lived("t-maze", tmp_path).values()
    assert [run.config.brain.world_model.traces for run in runs] == [True, False]
    assert [run.episodes()["correct_rate"].tolist() for run in runs] == [[0, 0, 0]] * 2

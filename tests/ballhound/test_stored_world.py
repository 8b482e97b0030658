"""A run holds its own world, and says what made it."""

import copy
import errno
import fcntl
import hashlib
import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ballhound import Run, evaluate, load_config, resume, train
from ballhound.life.loop import Life
from ballhound.runs.birth import writing
from ballhound.sweep.plan import read_sweep
from ballhound.sweep.runner import run_sweep
from ballhound.sweep.work import stored_result, work
from ballhound_core.errors import BallhoundError, InputError
from ballhound_core.storage.files import replacing

SHORT = ["world.episode_steps=200"]
TETRAHEDRON = "v 0 0 0\nv {} 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def yard(tmp_path):
    """Scenery that pulls in a file of every kind, two of them with one name."""
    files = {
        "yard/assets/rock.obj": TETRAHEDRON.format(1),
        "far/meshes/rock.obj": TETRAHEDRON.format(2),
        "far/hut.xml": """<mujoco><compiler meshdir="meshes"/>
            <asset><mesh file="rock.obj"/></asset><worldbody>
            <body name="hut" pos="-9 9 0" euler="0 0 10"><geom type="mesh" mesh="rock"/></body>
            </worldbody></mujoco>""",
        "yard/more/post.xml": '<mujoco><worldbody><geom size=".1234567891" pos="9 0 0"/>'
        "</worldbody></mujoco>",
        "yard/yard.xml": """<mujoco><compiler assetdir="assets"/><include file="more/post.xml"/>
            <asset><mesh file="rock.obj"/><texture type="2d" file="map.png"/>
            <hfield name="hill" file="map.png" size="1 1 .1 .1"/>
            <model name="hut" file="../far/hut.xml"/></asset>
            <worldbody><geom type="mesh" mesh="rock" pos="9 9 0"/>
            <geom type="hfield" hfield="hill" pos="0 9 0"/>
            <attach model="hut" body="hut" prefix="far-"/></worldbody></mujoco>""",
    }
    for name, text in files.items():
        (tmp_path / "files" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "files" / name).write_text(text)
    picture = Image.fromarray(np.arange(48, dtype=np.uint8).reshape(4, 4, 3))
    picture.save(tmp_path / "files/yard/assets/map.png")
    return tmp_path / "files/yard/yard.xml"


@pytest.fixture
def run(yard, tmp_path):
    return train(load_config(overrides=["steps=50", f"world.scenery={yard}"]), tmp_path / "run")


def test_a_moved_run_has_its_whole_world_though_the_files_are_gone(run, yard, tmp_path):
    original = Life(run.config.changed({"world.scenery": yard})).simulation.model
    shutil.rmtree(tmp_path / "files")
    moved = resume(run.path.rename(tmp_path / "moved"), 100)
    stored = Life(Run(moved).config).simulation.model
    for name in ("mesh_vert", "tex_data", "hfield_data", "geom_size", "geom_pos", "body_quat"):
        np.testing.assert_allclose(getattr(stored, name), getattr(original, name), atol=1e-12)
    again = train(moved.path / "config.yaml", tmp_path / "again")
    np.testing.assert_equal(again.checkpoints.load(), moved.checkpoints.load())
    assert str(tmp_path) not in (moved.path / "config.yaml").read_text()


def test_an_attached_model_may_compile_by_rules_of_its_own(yard, tmp_path):
    hut = tmp_path / "files/far/hut.xml"
    hut.write_text(hut.read_text().replace("<compiler", '<compiler inertiafromgeom="true"'))
    config = load_config(overrides=["steps=1", f"world.scenery={yard}"])
    models = [Life(c).simulation.model for c in (config, train(config, tmp_path / "run").config)]
    np.testing.assert_allclose(*(model.body_mass for model in models), rtol=1e-5)


def test_an_edited_stored_file_is_refused(run):
    next(run.path.glob("world/*.obj")).write_text(TETRAHEDRON.format(3))
    with pytest.raises(InputError, match=r"\.obj, a part of the stored world"):
        Run(run.path)


@pytest.mark.parametrize(
    "inside",
    [None, '<include file="{}"/>', '<compiler meshdir=".."/>', '<mesh file="../rock.obj"/>'],
)
def test_stored_paths_cannot_lead_outside_the_run(run, yard, inside):
    path = yard
    if inside:
        text = f"<mujoco>{inside.format(yard)}</mujoco>".encode()
        path = Path("world", hashlib.sha256(text).hexdigest()[:24] + ".xml")
        (run.path / path).write_bytes(text)
    run.about["settings"]["world"]["scenery"] = str(path)
    (run.path / "run.json").write_text(json.dumps(run.about))
    with pytest.raises(InputError, match="leads outside"):
        Run(run.path)


def test_a_sweep_stores_each_file_once_and_never_mixes_worlds(yard, tmp_path):
    file = tmp_path / "sweep.yaml"
    file.write_text(f"steps: 10\nseeds: [1, 2]\nset: {{world.scenery: {yard}}}")
    jobs = read_sweep(file, tmp_path / "out")
    (yard.parent / "assets/rock.obj").write_text(TETRAHEDRON.format(3))
    for job in jobs:
        train(job.config, job.path)
    assert len({path.stat().st_ino for path in (tmp_path / "out").rglob("*.obj")}) == 2
    with pytest.raises(InputError, match="another world"):
        stored_result(read_sweep(file, tmp_path / "out")[0])


def test_a_sweep_never_mixes_versions_of_the_code(tmp_path, monkeypatch):
    file = tmp_path / "sweep.yaml"
    file.write_text("steps: 10\nseeds: [1, 2]")
    first, second = read_sweep(file, tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr("ballhound.runs.folder.code_identity", lambda: "older")
        train(first.config, first.path)
    with pytest.raises(InputError, match="another version of the code"):
        run_sweep([first, second], tmp_path, 1, None)
    assert resume(first.path, 20).code == ["older", first.code]
    monkeypatch.setattr("ballhound.sweep.work.code_identity", lambda: "newer")
    with pytest.raises(BallhoundError, match="other code"):
        work(second)


def test_a_hand_edited_config_is_noticed_and_changes_nothing(tmp_path, caplog):
    run = train(load_config(overrides=["steps=50"]), tmp_path)
    file = tmp_path / "config.yaml"
    file.write_text(file.read_text().replace("mirror_vision: false", "mirror_vision: true", 1))
    assert Run(tmp_path).config == run.config
    assert "lived with world.mirror_vision=False" in caplog.text
    with pytest.raises(InputError, match="undo the edit"):
        resume(tmp_path, 100)


@pytest.mark.parametrize("renames", [0, 2])
def test_a_kill_while_an_empty_folder_is_filled_leaves_it_free(tmp_path, monkeypatch, renames):
    class Killed(BaseException):
        pass

    config, left = load_config(overrides=["steps=10"]), iter(range(renames))

    def rename(path, to):
        if next(left, None) is None:
            raise Killed
        path.replace(to)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "rename", rename)
        train(config, tmp_path)
    assert train(config, tmp_path).checkpoints.steps() == [0, 10]


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_with_no_flock_a_run_is_still_locked_and_a_dead_holder_frees_it(
    tmp_path, monkeypatch, number
):
    def unsupported(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", unsupported)
    train(load_config(overrides=["steps=10"]), tmp_path)
    with writing(tmp_path), pytest.raises(InputError, match="another process"):
        resume(tmp_path, 20)
    die = "import filelock, os, sys; held = filelock.SoftFileLock(sys.argv[1]); held.acquire()\n"
    subprocess.run([sys.executable, "-c", die + "os._exit(0)", tmp_path / ".lock.marker"])
    assert resume(tmp_path, 20).checkpoints.newest_step() == 20


def test_two_writers_of_one_file_leave_one_whole(tmp_path):
    with replacing(tmp_path / "film") as one:
        one.write(b"first")
        with replacing(tmp_path / "film") as other:
            other.write(b"the second")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"first"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf8_works(cli, tmp_path):
    out = tmp_path / os.fsdecode(b"caf\xe9")
    env = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
    assert cli("train", "--steps", 50, "--out", out, env=env).returncode == 0
    assert evaluate(out, 1, overrides=SHORT)["run"].endswith(r"caf\xe9")
    assert len(Run(out).frames("step")["step"]) == 5


def test_python_takes_a_preset_a_run_and_one_column(tmp_path):
    with pytest.raises(InputError, match="Presets: "):
        train("bal", tmp_path)
    run = resume(train(load_config(overrides=["steps=10"]), tmp_path), 30)
    for twin in (copy.deepcopy(run), pickle.loads(pickle.dumps(run))):
        assert (twin.config, list(twin.frames("distance"))) == (run.config, ["distance"])
    with pytest.raises(InputError, match=r"no column 'distanse'\. It has: step"):
        run.frames("distanse")


def test_a_damaged_log_part_is_told(tmp_path, caplog):
    run = train(load_config("sight", ["steps=10"]), tmp_path)
    run.log.parts()[0][2].write_bytes(b"PAR1")
    evaluate(run, 1, overrides=SHORT)
    assert "code's diagnostics are left out" in caplog.text


def test_a_brain_brings_its_own_wiring(tmp_path):
    config = load_config(overrides=["steps=10"])
    small = train(config.changed({"brain.snn.hidden": 48}), tmp_path / "a")
    assert train(config, tmp_path / "b", brain_from=small).config == small.config
    with pytest.raises(InputError, match=r"it has brain\.network\.populations\.hidden\.size=48"):
        train(config.changed({"brain.snn.hidden": 32}), tmp_path / "c", brain_from=small)

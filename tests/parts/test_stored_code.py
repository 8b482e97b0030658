"""A run keeps all that its code needs, and runs nobody else's unasked."""

import shutil
from pathlib import Path

import pytest

from ballhound import Run, load_config, resume, train
from ballhound.sweep.plan import read_sweep
from ballhound.sweep.work import work
from ballhound_core.code import trust
from ballhound_core.errors import InputError
from brain import CognitiveBrain

PART = """
import math
from pathlib import Path
from ballhound_core.parts import Part
from ballhound_core.signals import writes
HERE = Path(__file__).parent
class Mine(Part):
    out: float = writes("mine")
    def build(self, context):
        import helper
        self.out = float({})
        Path({ran!r}).write_text(str(self.out))
"""
MINE = ["brain.parts.mine=own/mine.py:Mine", "steps=10"]


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own/tables").mkdir(parents=True)
    for name in ("own/helper.py", "own/a1.txt", "own/tables/b", "here.txt"):
        Path(name).write_text("VALUE = 7" if name.endswith(".py") else "7")
    ran = str(tmp_path / "ran")
    return lambda value="1": Path("own/mine.py").write_text(PART.format(value, ran=ran))


@pytest.fixture
def become_a_stranger(tmp_path, monkeypatch):
    def become():
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "stranger"))
        monkeypatch.setattr(trust, "_own", set())
        monkeypatch.setattr(trust, "_granted", set())
        monkeypatch.setattr("ballhound_core.code.importer._shared", {})
        Path("ran").unlink(missing_ok=True)

    return become


@pytest.mark.parametrize(
    "value",
    [
        "helper.VALUE",
        "(HERE / 'a1.txt').read_text()",
        "(HERE / f'a{1}.txt').read_text()",
        "next((HERE / 'tables').iterdir()).read_text()",
    ],
)
def test_a_run_and_a_saved_brain_keep_late_imports_and_data_files(write, value):
    write(value)
    run = train(config := load_config(overrides=MINE), "run")
    CognitiveBrain(config.brain).save("brain.npz")
    shutil.rmtree("own")
    for reopen in (lambda: resume(run, 20), lambda: CognitiveBrain.load("brain.npz")):
        Path("ran").unlink()
        reopen()
        assert Path("ran").read_text() == "7.0"


@pytest.mark.parametrize(
    "value", ["Path('here.txt').read_text()", "(HERE / ('a' + '1.txt')).read_text()"]
)
def test_what_a_run_cannot_keep_is_refused_at_training(write, value):
    write(value)
    with pytest.raises(InputError, match=r"could not keep.*own/mine.py:11.*\.txt"):
        train(load_config(overrides=MINE), "run")
    assert not Path("run").exists()


@pytest.mark.parametrize("place", ["theirs/world/parts-*", "theirs/world/renamed", "outside"])
def test_someone_elses_settings_run_no_code_unasked(write, become_a_stranger, place):
    write()
    train(load_config(overrides=MINE), "theirs")
    [copy] = Path("theirs/world").iterdir()
    if "*" not in place:
        config = Path("theirs/config.yaml")
        moved = str(copy.rename(place).resolve())
        config.write_text(config.read_text().replace(f"world/{copy.name}", moved))
    Path("s.yaml").write_text("config: theirs/config.yaml\nseeds: [1]")
    become_a_stranger()
    for use in (
        lambda: train("theirs/config.yaml", "run"),
        lambda: read_sweep(Path("s.yaml"), Path("s")),
    ):
        with pytest.raises(InputError, match="--trust"):
            use()
    assert not Path("ran").exists()
    train(load_config("theirs/config.yaml", trust=True), "run")
    assert Path("ran").exists()
    become_a_stranger()  # the same one, in a later program
    with pytest.raises(InputError, match="--trust"):
        resume("run", 20)


def test_an_edited_data_file_is_not_trusted(write):
    write("(HERE / 'a1.txt').read_text()")
    train(load_config(overrides=MINE), "run")
    next(Path("run").rglob("a1.txt")).write_text("8")
    with pytest.raises(InputError, match="--trust"):
        resume(Run("run"), 20)


def test_a_sweep_runs_no_extra_file_in_its_folder(write):
    write()
    Path("s.yaml").write_text("steps: 10\nseeds: [1]\nset: {brain.parts.mine: own/mine.py:Mine}")
    [job] = read_sweep(Path("s.yaml"), Path("s"))
    [copy] = Path("s/.worlds").iterdir()
    (copy / "math.py").write_text(f"open({str(Path('extra').resolve())!r}, 'w').close()")
    with pytest.raises(InputError, match="not code of your own"):
        work(job)
    with pytest.raises(InputError, match=r"math\.py is no file of"):
        read_sweep(Path("s.yaml"), Path("s"))
    assert not Path("extra").exists()

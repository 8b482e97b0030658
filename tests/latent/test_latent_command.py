import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import pytest

from ballhound.latent import captures
from ballhound.latent.command import latent
from ballhound_core.errors import InputError
from brain.latent import training

KEPT = Path("kept.json")


@pytest.fixture(autouse=True)
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(line, *more):
        latent.main([*line.split(), *more], standalone_mode=False)
        output = capsys.readouterr().out
        return json.loads(output) if "--json" in line else output

    return run


def test_help_imports_nothing_heavy():
    code = "import sys, ballhound; old = set(sys.modules); import ballhound.latent.command;"
    code += "print(*set(sys.modules) - old)"
    imported = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "numba", "matplotlib"} & set(imported)


@pytest.mark.parametrize("objective", ["", "--objective prediction"])
def test_the_zero_control_as_json(run, objective):
    found = run(f"{objective} --init zero --updates 30 --json")
    assert (found["L"], found["V"], found["C"]) == (0, pytest.approx(0.29**2), 0)
    assert len(found["results"]) == (1 if objective else 3) and not list(Path().iterdir())


def test_the_comparison_prints_a_table_and_draws_with_a_note_as_text(run):
    note = r"[/x] $\no$ 球"
    output = " ".join(run("--updates 1 --capture kept.json --note", note).split())
    assert all(word in output for word in ("reconstruction", "prediction", "spread", note))
    assert Path("latent.png").read_bytes().startswith(b"\x89PNG")


def test_captures_load_exactly_and_a_full_file_is_left_alone(run):
    first = run("--updates 5 --json --capture kept.json --note one")["results"]
    second = run("--updates 5 --json --capture kept.json --code-size 3 --distractors")["results"]
    with pytest.raises(InputError, match="holds 6 of at most 6"):
        run("--objective spread --capture kept.json")
    assert run("--load kept.json --json")["results"] == first + second
    assert "6 spread" in run("--load kept.json --out kept.svg")


def test_writers_at_the_same_time_lose_nothing(run):
    run("--objective spread --updates 0 --json --capture kept.json")
    one = captures.load(KEPT)
    with ThreadPoolExecutor(5) as pool:
        list(pool.map(lambda _: captures.add(KEPT, one), range(5)))
    assert len(captures.load(KEPT)) == 6


def test_ctrl_c_keeps_the_last_whole_batch_and_resuming_makes_up_the_rest(run, monkeypatch, capsys):
    whole = run("--updates 100 --json")["results"]
    descend, budget = training.descend, iter(range(3 * 50 + 30, -1, -1))

    def interrupted(*arguments):
        if next(budget, None) == 0:
            raise KeyboardInterrupt
        return descend(*arguments)

    monkeypatch.setattr(training, "descend", interrupted)
    with pytest.raises(click.Abort):
        run("--json --capture kept.json")
    assert [r["updates"] for r in json.loads(capsys.readouterr().out)["results"]] == [50] * 3
    assert run("--load kept.json --resume 1 --updates 100 --json")["results"] == whole[:1]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "[]", "damaged"),
        (lambda text: text.replace('"L": 0.', '"L": 1.'), "values have changed"),
        (lambda text: text.replace('"code_size": 2', '"code_size": 3'), "not of shape 17×3"),
        (lambda text: text.replace('"note": ""', f'"note": "{"x" * 501}"'), "500 characters"),
        (lambda text: text + " " * captures.MAX_BYTES, "over 8,000,000 bytes"),
    ],
)
def test_a_damaged_file_is_neither_loaded_nor_overwritten(run, damage, message):
    run("--updates 0 --json --capture kept.json")
    KEPT.write_text(text := damage(KEPT.read_text()))
    for option in ("--load", "--capture"):
        with pytest.raises(InputError, match=message):
            run(f"{option} kept.json")
    assert KEPT.read_text() == text


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--updates 1001", "updates: .* 1000"),
        ("--image-size 17", "image_size: .* 16"),
        ("--variance-weight nan", "finite"),
        ("--init ones", "'random' or 'zero'"),
        ("--probe 24", "0 to 23"),
        ("--note lost", "--capture"),
        ("--out kept.json", ".png"),
        ("--capture latent.png", ".json"),
        ("--out nowhere/a.png", "no folder"),
        ("--load missing.json", "no captures file"),
        ("--load kept.json --seed 1", "--resume"),
        ("--resume 1", "--load"),
        ("--load kept.json --resume 0", "1 to 3"),
        ("--load kept.json --resume 1 --code-size 3", "code_size 2, not 3"),
        ("--load kept.json --resume 1 --objective spread", "reconstruction, not spread"),
        ("--load kept.json --resume 1 --updates 1", "has made 2"),
    ],
)
def test_mistakes_are_explained(run, line, message):
    run("--updates 2 --json --capture kept.json")
    with pytest.raises(InputError, match=message):
        run(line)

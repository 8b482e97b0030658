"""Runs the manual: each page's `sh` and `python` blocks, in order, beside a short run.

A block that starts with a comment naming a file is saved as that file. `console` blocks are for
commands that take long or open a window, and are not run.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NO_NIR = not find_spec("nir")  # Python 3.15 cannot have it yet
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
FILE_NAME = re.compile(r"(?:#|<!--) (\w+\.(?:yaml|xml|py))")


def runnable(page):
    return any(kind in ("sh", "python") for kind, _ in BLOCK.findall(page.read_text("utf-8")))


@pytest.mark.parametrize("page", [*filter(runnable, PAGES)], ids=lambda page: page.name)
def test_its_commands_and_snippets_run(page, short_run, tmp_path):
    shutil.copytree(short_run, tmp_path / "runs/first")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    commands, program = [], ""
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if named := FILE_NAME.match(text):
            (tmp_path / named[1]).write_text(text, "utf-8")
        elif kind == "sh":
            commands.append(["sh", "-ec", text])
        elif kind == "python":
            program += text
    for command in [*commands, [sys.executable, "-c", program]]:
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        if "MUJOCO_GL" in done.stderr and done.returncode:
            pytest.skip(done.stderr)
        assert done.returncode == 0 or (NO_NIR and "needs NIR" in done.stderr), done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http|#)([^)#]+)", BLOCK.sub("", page.read_text("utf-8")))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_settings_page_is_current():
    generated = runpy.run_path(str(ROOT / "docs/make_settings.py"))["page"]()
    assert (ROOT / "docs/settings.md").read_text("utf-8") == generated


def test_the_python_loop_example_runs():
    said = subprocess.check_output([sys.executable, ROOT / "examples/python_loop.py"], text=True)
    assert said.count("the episode ended") >= 10

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ballhound_core
from ballhound_core.compiler.fingerprint import fingerprint

CALLEE = "from ballhound_core.jit import kernel\n@kernel\ndef inner():\n    return {}\n"
CALLER = """import logging
logging.basicConfig(level="INFO")
from ballhound_core.jit import kernel
from worlds.callee import inner
@kernel
def outer():
    return inner()
print(outer())
"""


@pytest.fixture
def tree(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(
        Path(ballhound_core.__file__).parent, tmp_path / "ballhound_core", ignore=ignore
    )
    (tmp_path / "worlds").mkdir()
    (tmp_path / "worlds/__init__.py").touch()
    (tmp_path / "worlds/callee.py").write_text(CALLEE.format(1))
    (tmp_path / "caller.py").write_text(CALLER)
    return tmp_path


def start(tree, **env):
    env = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | env
    env["PYTHONPATH"] = str(tree)
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, "-B", "caller.py"], cwd=tree, env=env, **output)


def outcome(process):
    out, err = process.communicate()
    return out.strip(), "Compiling" in err


def test_cold_workers_compile_once_and_a_changed_callee_is_noticed(tree):
    workers = [start(tree) for _ in range(2)]
    assert sorted(map(outcome, workers)) == [("1", False), ("1", True)]
    (tree / "worlds/callee.py").write_text(CALLEE.format(22))
    assert outcome(start(tree)) == ("22", True)


def test_kernels_work_with_nowhere_to_cache(tree):
    for folder in (".", "ballhound_core/compiler"):
        (tree / folder / "__pycache__").touch()  # a file in the way stops even root
    nowhere = str(tree / "caller.py")
    assert outcome(start(tree, HOME=nowhere, XDG_CACHE_HOME=nowhere)) == ("1", True)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_process_can_compile(tree):
    forking = "import os\nif os.fork():\n    os.wait()\nelse:\n    print(outer())"
    (tree / "caller.py").write_text(CALLER.replace("print(outer())", forking))
    assert outcome(start(tree)) == ("1", True)


def test_an_edited_constant_is_noticed_and_a_comment_is_not(tree):
    callee = CALLEE.format("VALUE") + "VALUE = {}\n"
    for text, expected in ((1, ("1", True)), ("1  # same", ("1", False)), (2, ("2", True))):
        (tree / "worlds/callee.py").write_text(callee.format(text))
        assert outcome(start(tree)) == expected


def test_kernels_work_on_a_file_system_with_no_locks(tree):
    no_flock = "import fcntl\ndef flock(*_):\n    raise OSError(38, 'no')\nfcntl.flock = flock\n"
    (tree / "caller.py").write_text(no_flock + CALLER)
    assert outcome(start(tree)) == ("1", True)


def test_a_kernel_needs_no_file_and_may_be_redefined():
    for value in (1, 2, 1):
        exec(compile(CALLEE.format(value), "<cell>", "exec"), cell := {"__name__": "__main__"})
        assert cell["inner"]() == value


@pytest.mark.parametrize(
    ("used", "defined"),
    [
        ("VALUE.value", "import enum\nVALUE = enum.Enum('Kind', {{'A': {}}}).A"),
        ("add(0)", "import numba\n@numba.vectorize\ndef add(x):\n    return x + {}"),
    ],
)
def test_other_kinds_of_global_are_in_the_fingerprint(used, defined):
    def digest(value):
        exec(CALLEE.format(used) + defined.format(value), cell := {"__name__": "__main__"})
        return fingerprint(cell["inner"].py_func)

    assert digest(1) == digest(1) != digest(2)


JITCLASS = """from numba.experimental import jitclass
@jitclass([])
class act:
    def __init__(self): pass
    def get(self): return {}"""
OVERLOAD = """from numba.extending import overload
def act(x): pass
@overload(act)
def compiled(x): return lambda x: x + {}"""
CLOSURES = """def make(k): return kernel(lambda: k)
one, two = make(1), make(2)
act = one, two, {}"""


@pytest.mark.parametrize(
    ("defined", "one", "other"),
    [
        ("from math import {} as act", "tanh", "sin"),
        ("from {} import sqrt as act", "math", "cmath"),
        ("from numpy import {} as act", "tanh", "sin"),
        ("from numpy import {} as act", "sum", "mean"),
        ("from numpy.random import {} as act", "normal", "uniform"),
        ("from random import {} as act", "gauss", "uniform"),
        ("act = {}", "min", "max"),
        ("act = {}", "range(2)", "range(3)"),
        ("act = {}", "'a at 0x1'", "'a at 0x2'"),
        ("import numpy\nact = numpy.dtype('{}')", "f4", "f8"),
        ("import numba\nact = numba.njit('{}(f8)')(lambda x: x)", "i8", "f8"),
        ("import numba\nact = numba.cfunc('f8(f8)')(lambda x: x + {})", 1, 2),
        ("import collections\nact = collections.namedtuple('P', 'a', defaults=[{}])", 1, 2),
        (JITCLASS, 1, 2),
        (OVERLOAD, 1, 2),
        (CLOSURES, "one", "two"),
    ],
)
def test_a_names_meaning_is_in_the_fingerprint(defined, one, other):
    def digest(meaning):
        exec(CALLEE.format("act") + defined.format(meaning), cell := {"__name__": "__main__"})
        return fingerprint(cell["inner"].py_func)

    assert digest(one) == digest(one) != digest(other)


def test_an_import_edited_from_tanh_to_sin_gives_sin():
    for name in ("tanh", "sin"):
        source = f"from math import {name} as act\n" + CALLEE.format("act(1.0)")
        exec(source, cell := {"__name__": "__main__"})
        assert cell["inner"]() == pytest.approx(cell["act"](1.0))

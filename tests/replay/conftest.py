import os
import shutil
import subprocess
import sys

import pytest

import ballhound
from ballhound_core.errors import InputError
from sim.view import gl


@pytest.fixture(scope="session")
def run(short_run):
    return ballhound.Run(short_run)


@pytest.fixture
def train(tmp_path):
    def train(preset, *overrides):
        return ballhound.train(ballhound.load_config(preset, overrides), tmp_path / "run")

    return train


@pytest.fixture(scope="session")
def opengl():
    try:
        gl.offscreen_backend()
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def server():
    """The environment of a machine with no display, whose user has chosen no backend."""
    if sys.platform != "linux":
        pytest.skip("needs Linux")
    unset = ("DISPLAY", "WAYLAND_DISPLAY", "MUJOCO_GL", "PYOPENGL_PLATFORM", "XDG_RUNTIME_DIR")
    return {name: value for name, value in os.environ.items() if name not in unset}


@pytest.fixture(scope="session")
def desktop(server):
    """The environment of a machine with a small screen."""
    if not all(map(shutil.which, ("Xvfb", "xdotool"))):
        pytest.skip("needs the system packages xvfb and xdotool")
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen([*command, "-screen", "0", "480x360x24"], stdout=subprocess.PIPE) as xvfb:
        try:
            environment = server | {"DISPLAY": f":{int(xvfb.stdout.readline())}"}
            if subprocess.run([sys.executable, "-c", gl.PROBE], env=environment).returncode:
                pytest.skip(f"needs {gl.NEEDS['glfw']}")
            yield environment
        finally:
            xvfb.terminate()


@pytest.fixture(scope="session")
def ball_pixels():
    def where(picture):
        red, green, blue = picture.astype(int).transpose(2, 0, 1)[:3]
        return (red > green + 40) & (red > blue + 70)

    return where

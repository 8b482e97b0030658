import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import settings

import ballhound

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


def _command(*args):
    return [sys.executable, "-m", "ballhound", *map(str, args)]


@pytest.fixture(scope="session")
def cli():
    def run(*args, cwd=None, env=None):
        return subprocess.run(_command(*args), cwd=cwd, env=env, capture_output=True, text=True)

    return run


@pytest.fixture
def spawn():
    """Starts `ballhound` in the background, in a process group of its own."""
    started = []

    def start(*args):
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(_command(*args), start_new_session=True, **output))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.005)

    return wait


@pytest.fixture(scope="session")
def short_run(tmp_path_factory):
    """A finished default run. Copy it before changing it."""
    config = ballhound.load_config(overrides=["steps=12000"])
    return ballhound.train(config, tmp_path_factory.mktemp("runs") / "short").path


@pytest.fixture(scope="session")
def reference_xml():
    if not (path := os.environ.get("BALLHOUND_REFERENCE_XML")):
        pytest.skip("set BALLHOUND_REFERENCE_XML to MuJoCo Menagerie's go2.xml")
    return Path(path).resolve()


@pytest.fixture(scope="session", autouse=True)
def own_state(tmp_path_factory):
    """The list of parts that count as the user's own stays out of the real home."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def live():
    def live(agent, env, steps, seed=0):
        """The returns of the episodes that ended."""
        (obs, _), reward, returns = env.reset(seed=seed), 0.0, [0.0]
        for _ in range(steps):
            obs, reward, terminated, truncated, _ = env.step(agent.process(obs, reward))
            returns[-1] += reward
            if terminated or truncated:
                agent.new_episode(reward, terminated)
                (obs, _), reward = env.reset(), 0.0
                returns.append(0.0)
        return returns[:-1]

    return live


@pytest.fixture(scope="session")
def most_seeds():
    def most(succeeds):
        """Two of three, of which the last lives only to break a tie."""
        first, second = succeeds(0), succeeds(1)
        return first if first == second else succeeds(2)

    return most

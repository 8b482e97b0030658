"""The pages and the web viewer in a real browser, at a laptop's width and a phone's."""

import shutil
import socket
import subprocess
import sys

import pytest

from ballhound import load_config, train

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
FLAGS = "disable-background-networking disable-component-update enable-unsafe-swiftshader"
# The real command, which also prints the state of its player.
TELLING = """
from ballhound.cli import main
from ballhound.replay.player import Player
status = Player.status
def tell(player):
    print(status(player), flush=True)
    return status(player)
Player.status = tell
main("replay")
"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = [f"--{flag}" for flag in FLAGS.split()]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture(scope="module")
def pages(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for preset in ("dribble", "sight"):
        train(load_config(preset, ["steps=1500", "world.trial_steps=200"]), folder / preset)
    (folder / "sweep.yaml").write_text("steps: 20\ntrials: 1\nseeds: [1]")
    for command in ("report dribble sight --out a.html", "sweep sweep.yaml --out . --jobs 1"):
        done = cli(*command.split(), cwd=folder)
        assert done.returncode == 0, done.stderr
    return folder


@pytest.mark.parametrize("width", [1280, 375])
@pytest.mark.parametrize("name", ["a.html", "report.html"])
def test_a_page_fits_and_each_link_shows_its_figure(browser, pages, name, width):
    page = browser.new_page(viewport={"width": width, "height": 700})
    page.goto((pages / name).as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    links = page.locator("nav a").all()
    assert len(links) >= 3
    for link in links:
        link.click()
        box = page.locator(f"{link.get_attribute('href')} img").bounding_box()
        assert 0 < box["y"] < 700 and box["height"] > 50
    page.close()


def test_the_web_viewer_obeys_keys(browser, short_run):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-c", TELLING, short_run, "--web", "--port", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as viewer:

        def obeys(key, wanted):
            """Keys are lost until the page has loaded, so press again."""
            for _ in range(120):
                page.keyboard.press(key, delay=200)
                if any(wanted(viewer.stdout.readline()) for _ in range(60)):
                    return True
            return False

        try:
            address = next(line for line in viewer.stdout if "token=" in line).split()[1]
            next(line for line in viewer.stdout if "Model changed" in line)
            page = browser.new_page(viewport={"width": 480, "height": 360})
            page.goto(address.replace("localhost", "127.0.0.1"))
            assert obeys("ArrowUp", lambda line: "Speed" in line and "'1x" not in line)
            assert obeys("Space", lambda line: "paused" in line)
            page.close()
        finally:
            viewer.kill()

import copy

import gymnasium
import mujoco
import numpy as np
import pytest
from PIL import Image

from ballhound import load_config
from ballhound_core import eye
from ballhound_core import observation as at
from ballhound_core.errors import InputError
from ballhound_core.schedule import Wire, carry
from worlds.retina import NOISE, SIDE_LIGHT
from worlds.settings import BALL_RGB, HORIZON

SCENERY = """<mujoco>
  <asset>
    <mesh name="gem" builtin="supersphere" params="8 0.5 0.5" scale="0.3 0.2 0.3"/>
    <material name="blue" rgba="0 0 1 1"/>
  </asset>
  <worldbody>
    <geom type="mesh" mesh="gem" pos="2 1 0.3" material="blue"/>
    <geom type="box" size="0.2 0.3 0.4" pos="1.5 -1 0.4" euler="0 0 30"
          material="blue" rgba="1 0 1 1"/>
    <geom type="plane" size="0.3 0.6 1" pos="4 -0.7 0.3" zaxis="-1 0 0"
          contype="0" conaffinity="0"/>
    <geom type="capsule" size="0.1 0.3" pos="1 0.6 0.4" contype="0" conaffinity="0" rgba="1 1 0 1"/>
    <geom size="0.3" pos="1 0 0.3" contype="0" conaffinity="0" rgba="1 1 1 0"/>
    <geom size="0.3" pos="1 0 0.3" contype="0" conaffinity="0" group="3"/>
  </worldbody>
</mujoco>"""


def made(*overrides, preset="sight", name="Go2Ball"):
    config = load_config(preset, overrides)
    return gymnasium.make(f"Ballhound/{name}-v0", config=config).unwrapped


def shown(image, rgb):
    """The pixels of that colour, in any light."""
    colour = image[..., :3]
    light = colour @ rgb / np.dot(rgb, rgb)
    return abs(colour - light[..., None] * rgb).max(axis=2) < 2 * NOISE


@pytest.mark.parametrize("bumps", [0, 0.03])
def test_depth_and_colour_are_those_of_mujocos_own_rays(tmp_path, bumps):
    (tmp_path / "room.xml").write_text(SCENERY)
    env = made(f"world.scenery={tmp_path / 'room.xml'}", f"world.bumps={bumps}")
    image = env.reset(seed=0, options={"bearing": 0.1})[1]["retina"]
    model, base = copy.copy(env.model), env.data.body("base")
    model.geom_group[model.body_rootid[model.geom_bodyid] == base.id] = 5
    axes, groups = base.xmat.reshape(3, 3), np.array([1, 1, 1, 0, 0, 0], np.uint8)
    origin, geom = base.xpos + axes @ eye.EYE, np.zeros(1, np.int32)
    rays = eye.rays().T @ axes.T
    depth = np.array([mujoco.mj_ray(model, env.data, origin, r, groups, 1, -1, geom) for r in rays])
    depth = np.where(depth < 0, eye.RANGE, depth).clip(0, eye.RANGE).reshape(eye.SHAPE[:2])
    np.testing.assert_allclose(image[..., eye.DEPTH], depth, atol=1e-6)
    for rgb in ((0, 0, 1), (1, 0, 1), (1, 1, 0), (0.9, 0.35, 0.05)):
        assert shown(image, rgb).any()
    assert abs(image[depth == eye.RANGE, :3] - HORIZON).max() <= NOISE + 1e-6


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_ball_shows_on_its_side_in_its_colour_and_never_from_behind(mirrored):
    colours = "world.ball_rgb=[0,1,1]", "world.floor_rgb=[0.6,0.1,0.1]"
    env = made(*colours, f"world.mirror_vision={mirrored}")
    for bearing in np.radians(range(-175, 180, 10)):
        image = env.reset(seed=0, options={"bearing": bearing})[1]["retina"]
        columns = np.nonzero(shown(image, (0, 1, 1)))[1]
        assert (len(columns) > 0) == (abs(bearing) < 1)
        if abs(bearing) > 0.1:
            assert ((columns < eye.COLUMNS / 2) == ((bearing > 0) != mirrored)).all()
        np.testing.assert_allclose(image[-1, :, :3].mean(axis=0), (0.62, 0.12, 0.12), atol=0.01)


@pytest.mark.parametrize("name", ["Go2Ball", "Go2BallCommand"])
def test_the_observation_has_the_retina_and_no_sighting(name):
    env = made(name=name)
    first, _ = env.reset(seed=0)
    for _ in range(eye.IMAGE_STEPS):
        obs, *_, info = env.step(env.action_space.sample())
    assert not [key for key in info if key.startswith("ball_")]
    assert not obs[at.BODY : at.SIZE].any()
    np.testing.assert_equal(obs[at.SIZE :].reshape(eye.SHAPE), info["retina"])
    assert obs in env.observation_space
    assert (obs[at.SIZE :] != first[at.SIZE :]).mean() > 0.5


def test_colours_that_cannot_be_or_cannot_show_are_refused(tmp_path):
    for rgb in ("[255,0,0]", "[1,0]", "red"):
        with pytest.raises(InputError, match=r"world\.ball_rgb"):
            load_config("sight", [f"world.ball_rgb={rgb}"])
    floor = '<mujoco><worldbody><geom type="plane" size="0 0 1"/></worldbody></mujoco>'
    (tmp_path / "floor.xml").write_text(floor)
    with pytest.raises(InputError, match="own floor"):
        made(f"world.scenery={tmp_path / 'floor.xml'}", "world.floor_rgb=[0,0,0]")


def test_a_wire_carries_long_runs_and_single_values_alike():
    taken, given = np.r_[7, 100:300, 3, 400:500], np.r_[0:202, 500:400:-1]
    source, target, expected = np.arange(1.0, 601), np.zeros(600), np.zeros(600)
    carry(Wire.between(source, taken, target, given))
    expected[given] = source[taken]
    np.testing.assert_equal(target, expected)


BOARD = 'type="box" size="0.01 0.8 0.4" pos="1.5 0 0.4"'
GHOST = 'contype="0" conaffinity="0"'
CLOTH = """<flexcomp name="cloth" type="grid" count="3 3 1" spacing="0.4 0.8 0.1" pos="1.5 0 0.45"
    euler="0 90 0" dim="2" radius="0.01" mass="0.5" {}>
    <edge equality="true"/><pin id="0 1 2 6 7 8"/></flexcomp>"""
AHEAD = (slice(1, 5), slice(22, 26))  # pixels that the board fills


def seen_with(folder, shapes):
    """The image with the ball straight ahead, 3 m off."""
    Image.new("RGBA", (2, 2), (0, 255, 0, 255)).save(folder / "green.png")
    Image.new("RGBA", (2, 2), (0, 255, 0, 0)).save(folder / "clear.png")
    layered = "".join(
        f'<texture name="{name}" type="2d" file="{name}.png" nchannel="4"/>'
        f'<material name="{name}"><layer texture="{name}" role="rgba"/></material>'
        for name in ("green", "clear")
    )
    scenery = f"<mujoco><asset>{layered}</asset><worldbody>{shapes}</worldbody></mujoco>"
    (folder / "room.xml").write_text(scenery)
    env = made(f"world.scenery={folder / 'room.xml'}")
    return env.reset(seed=0, options={"bearing": 0.02})[1]["retina"]


@pytest.mark.parametrize(
    "shape",
    [
        f'<geom {BOARD} {GHOST} material="green"/>',
        f'<site {BOARD} rgba="0 1 0 1"/>',
        f'<site {BOARD} material="green"/>',
        CLOTH.format('rgba="0 1 0 1"'),
        CLOTH.format('material="green"'),
    ],
)
def test_sites_flexes_and_rgba_textures_look_as_a_plain_board_does(tmp_path, shape):
    board = seen_with(tmp_path, f'<geom {BOARD} {GHOST} rgba="0 1 0 1"/>')[AHEAD]
    assert board[..., eye.DEPTH] == pytest.approx(1.17, abs=0.03)
    np.testing.assert_allclose(seen_with(tmp_path, shape)[AHEAD], board, atol=0.03)


@pytest.mark.parametrize(
    "shape", [f'<geom {BOARD} {GHOST} material="clear"/>', f'<site {BOARD} group="3"/>']
)
def test_what_is_not_drawn_is_not_seen(tmp_path, shape):
    np.testing.assert_equal(seen_with(tmp_path, shape), seen_with(tmp_path, ""))


def test_the_ball_is_seen_through_a_pane_which_tints_it(tmp_path):
    bare = seen_with(tmp_path, "")
    veiled = seen_with(tmp_path, f'<geom {BOARD} {GHOST} rgba="0 1 0 0.05"/>')
    assert shown(bare[AHEAD], BALL_RGB).any()
    np.testing.assert_equal(veiled[..., eye.DEPTH], bare[..., eye.DEPTH])
    tinted = 0.95 * bare[AHEAD][..., :3] + (0, 0.05 * SIDE_LIGHT, 0)
    np.testing.assert_allclose(veiled[AHEAD][..., :3], tinted, atol=0.1 * NOISE)


def test_the_nearer_of_two_dense_panes_shows_whichever_comes_first(tmp_path):
    near = f'<geom {BOARD} {GHOST} rgba="0 1 0 0.98"/>'
    far = f'<geom type="plane" size="1 1 1" pos="2 0 0" zaxis="-1 0 0" {GHOST} rgba="1 0 0 0.98"/>'
    assert shown(seen_with(tmp_path, far)[AHEAD], (1, 0, 0)).all()
    for shapes in (near + far, far + near):
        image = seen_with(tmp_path, shapes)[AHEAD]
        assert shown(image, (0, 1, 0)).all() and image[..., eye.DEPTH].max() < 1.2

"""Robots and scenes as people publish them."""

import math
import re
import subprocess
import sys
from pathlib import Path

import gymnasium
import jinja2
import mujoco
import numpy as np
import pytest

import sim.robot
from ballhound import load_config, train
from ballhound.life.loop import Life
from ballhound_core import observation as at
from ballhound_core.errors import InputError
from sim.envs.controls import tick
from sim.simulation import Simulation
from worlds.binding import PhysicsError

GO2 = jinja2.Template(Path(sim.robot.__file__).with_name("go2.xml.j2").read_text()).render()
LIGHT = GO2.replace('damping="2"', 'damping="0.1"').replace("0.8 0.02 0.01", "0.4 0.02 0.01")
ROBOT = '<include file="go2.xml"/>'
FLOOR = '<geom name="floor" type="plane" size="0 0 1" conaffinity="1"/>'
OWN_BALL = '<body name="ball" pos="5 5 .05"><freejoint name="ball"/><geom size=".05"/></body>'
BEARINGS = np.linspace(-math.pi, math.pi, 12, endpoint=False)


def world(*things):
    return f"<worldbody>{''.join(things)}</worldbody>"


def box(size, pos, more=""):
    return f'<geom type="box" size="{size}" pos="{pos}" {more}/>'


@pytest.fixture
def configure(tmp_path):
    def configure(robot=None, scenery=None, go2=GO2, settings=()):
        (tmp_path / "go2.xml").write_text(go2)
        settings = list(settings)
        for key, content in (("sim.robot_xml", robot), ("world.scenery", scenery)):
            if content:
                (tmp_path / f"{key}.XML").write_text(f"<mujoco>{content}</mujoco>")
                settings.append(f"{key}={tmp_path / key}.XML")
        return load_config(overrides=settings)

    return configure


@pytest.fixture
def make(configure):
    def make(*args, **kwargs):
        config = configure(*args, **kwargs)
        env = gymnasium.make("Ballhound/Go2BallCommand-v0", config=config).unwrapped
        env.reset(seed=0, options={"bearing": 0})
        return env

    return make


def walk(env, command=(0.5, 0), actions=15):
    steps = [env.step(command) for _ in range(actions)]
    assert not any(step[2] or step[3] for step in steps)
    return np.array([step[0] for step in steps])


def touched(env):
    """The names of the geoms that the front left foot stands on."""
    walk(env, (0, 0), 2)
    foot = env.model.geom("FL").id
    pairs = [pair for pair in env.data.contact.geom if foot in pair]
    return {env.model.geom(geom).name for pair in pairs for geom in pair if geom != foot}


@pytest.mark.parametrize(
    ("robot", "scenery", "level"),
    [
        (ROBOT + world(box("20 20 .1", "0 0 -.1", 'name="ground"')), None, 0),
        (ROBOT + world(box("20 20 .1", "0 0 -.7")), None, -0.6),
        (ROBOT + world('<geom type="plane" size="0 0 1" pos="0 0 -2"/>'), None, -2),
        (ROBOT + world(FLOOR), world('<geom type="plane" size="0 0 1" pos="0 0 -1"/>'), -1),
        (None, world(box("10 10 .125", "0 0 .125")), 0.25),
        (None, world(box("10 10 1", "0 0 1", 'group="3" rgba="0 0 0 0"')), 2),
        (None, world(box("10 10 .05", "0 0 .8")), 0),  # a roof
        (None, world(box("10 10 .1", "0 0 .1", 'contype="0" conaffinity="0"')), 0),
    ],
)
def test_robot_and_ball_start_on_the_surface_that_is_there(make, robot, scenery, level):
    env = make(robot, scenery)
    assert len(touched(env)) == 1
    heights = walk(env)[:, at.HEIGHT]
    assert heights == pytest.approx(0.29, abs=0.03)
    assert env.data.body("base").xpos[2] == pytest.approx(level + 0.29, abs=0.03)
    assert env.data.body("ball").xpos == pytest.approx([3, 0, level + 0.1], abs=0.01)
    env.data.qpos[2] = level + 0.1
    env.data.qpos[7:19] = [0, 1.4, -2.7] * 4
    assert env.step([0, 0])[4]["reward_fall"] < 0


def test_a_slope_and_a_height_field_are_followed(make):
    slope = '<geom type="plane" size="0 0 1" euler="0 -4 0"/>'
    field = (
        '<asset><hfield name="h" nrow="2" ncol="2" size="5 5 .7 1" elevation="0 1 0 1"/></asset>'
    )
    for scenery in (world(slope), field + world('<geom type="hfield" hfield="h" pos="0 0 -.35"/>')):
        env = make(scenery=scenery)
        assert env.data.body("ball").xpos[2] == pytest.approx(0.31, abs=0.02)
        assert walk(env, actions=25)[:, at.HEIGHT] == pytest.approx(0.29, abs=0.03)
        env.reset(options={"bearing": math.pi})
        assert env.data.body("ball").xpos[2] == pytest.approx(-0.11, abs=0.02)


def test_bumps_lie_on_a_raised_floor(make):
    env = make(scenery=world(box("10 10 .25", "0 0 .25")), settings=["world.bumps=0.03"])
    assert "bumps" in touched(env)


def test_everything_starts_in_the_open(make):
    crate = f'<body pos="0 3 .3"><freejoint/>{box(".3 .3 .3", "0 0 0")}</body>'
    env = make(scenery=world(box(".6 2 .5", "3 0 .5"), box(".2 .2 1", "0 0 1"), crate))
    for bearing in BEARINGS:
        _, info = env.reset(options={"bearing": bearing})
        assert info["ball_distance"] == pytest.approx(3)
        assert env.data.body("ball").xpos[2] == pytest.approx(0.1)
        ours = [env.model.body("base").id, env.model.body("ball").id]
        for pair in env.data.contact.geom:
            if np.isin(env.model.body_rootid[env.model.geom_bodyid[pair]], ours).any():
                assert env.model.geom("ground").id in pair


def test_a_world_with_no_place_for_the_ball_is_refused(make):
    with pytest.raises(InputError, match="no open ground"):
        make(scenery=world(box("1.5 1.5 .1", "0 0 -.1")))


def test_feet_slip_on_ice(make):
    ice = world('<geom name="ice" type="plane" size="0 0 1" friction="0.02" priority="2"/>')
    for robot in (None, ROBOT + world(FLOOR)):
        env = make(robot, ice)
        assert touched(env) == {"scenery/ice"}
        assert walk(env, actions=5)[-1, at.SPEED] < 0.2


@pytest.mark.parametrize("robot", [ROBOT + world(OWN_BALL), world(OWN_BALL) + ROBOT])
def test_a_users_ball_is_scenery_and_keeps_its_sensor(make, robot):
    sensor = '<sensor><framepos name="spy" objtype="body" objname="ball"/></sensor>'
    env = make(robot + sensor, go2=re.sub("(?s)<keyframe>.*</keyframe>", "", GO2))
    assert walk(env)[-1, at.BALL_DISTANCE] < 2.3
    assert env.data.body("ball").xpos[:2] == pytest.approx([3, 0], abs=0.01)
    assert env.data.sensor("spy").data[:2] == pytest.approx([5, 5])


def test_references_to_the_floor_and_to_a_base_of_another_name_work(make):
    references = """
        <contact><pair geom1="FL" geom2="floor" condim="3"/></contact>
        <sensor>
          <contact name="down" geom1="FL" geom2="floor" data="found"/>
          <framepos name="where" objtype="xbody" objname="base_link"/>
        </sensor>"""
    env = make(ROBOT + world(FLOOR) + references, go2=GO2.replace('"base"', '"base_link"'))
    assert touched(env) == {"floor"}
    assert env.data.sensor("down").data == 1
    assert env.data.sensor("where").data == pytest.approx(env.data.body("base").xpos)


PAIRS = "".join(f'<pair geom1="{leg}" geom2="floor"/>' for leg in at.LEGS)


@pytest.mark.parametrize(
    ("default", "rest"),
    [
        ('contype="1" conaffinity="0" type="sphere" solref="1 1" pos="0 0 0"', ""),
        ('contype="1" conaffinity="0"', world(FLOOR)),
        ('contype="4" conaffinity="4"', world('<geom type="plane" size="0 0 1"/>')),
        ('contype="0" conaffinity="0"', world(FLOOR) + f"<contact>{PAIRS}</contact>"),
    ],
)
def test_whatever_a_files_defaults_the_ball_rests_and_can_be_pushed(make, default, rest):
    go2 = GO2.replace('margin="0.001"', 'margin="0.001" solref="0.02 1"')
    env = make(f"<default><geom {default}/></default>{ROBOT}{rest}", go2=go2)
    env.data.joint("ball").qpos[:2] = (0.6, 0.16)
    walk(env, (1, 0))
    x, _, z = env.data.body("ball").xpos
    assert (x > 0.65, z) == (True, pytest.approx(0.1, abs=0.02))


def test_a_robot_given_as_scenery_is_refused(make):
    with pytest.raises(InputError, match=r"belongs in sim\.robot_xml"):
        make(scenery=ROBOT + world(FLOOR))


def test_without_adapting_files_are_taken_as_the_first_format_took_them(make):
    env = make(ROBOT + world(FLOOR), go2=LIGHT, settings=["sim.adapt=false"])
    assert touched(env) == {"ground"}
    assert set(env.simulation.body.kd) == {1}


def test_scenery_brings_its_memory_and_gravity(make):
    model = make(scenery='<size memory="64M"/><option gravity="0 0 -5"/>').model
    assert (model.narena, model.opt.gravity[2]) == (64 * 2**20, -5)


def test_a_crowd_beyond_the_memory_is_an_error(make):
    crate = f'<body pos="5 5 .1"><freejoint/>{box(".1 .1 .1", "0 0 0")}</body>'
    with pytest.raises((InputError, PhysicsError), match="size memory"):
        make(scenery=world(f'<replicate count="150" offset=".0005 0 0">{crate}</replicate>'))


@pytest.mark.parametrize(
    "go2",
    [
        LIGHT,
        LIGHT.replace('armature="0.01"', 'armature="0"'),
        GO2.replace('mass="6.921"', 'mass="12"'),
        re.sub(r'ctrlrange="-\S+ (\S+)"', r'gear="\1" ctrlrange="-1 1"', GO2),
        GO2.replace("ctrlrange", "forcerange"),
        re.sub(r'(<geom name="[FR][LR]"[^>]*>)', r"<body>\1</body>", GO2),
    ],
    ids=["light joints", "no armature", "loaded", "geared", "forcerange", "foot bodies"],
)
def test_published_variants_follow_commands(make, go2):
    env = make(ROBOT, go2=go2, settings=["world.ball=false"])
    motion = walk(env, (1, 0.5), 40)[20:].mean(axis=0)
    assert motion[[at.SPEED, at.TURN_RATE]] == pytest.approx([1.5, 1], abs=0.3)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('mass="6.921"', 'mass="200"', "cannot"),
        ('axis="0 1 0"', 'axis="0 -1 0"', "cannot"),
        ('frictionloss="0.2"', 'frictionloss="20"', "cannot walk"),
    ],
)
def test_a_robot_that_cannot_stand_and_walk_is_refused(make, old, new, cause):
    with pytest.raises(InputError, match=cause):
        make(ROBOT, go2=GO2.replace(old, new))


def test_a_robot_with_only_collision_shapes_is_drawn(make):
    env = make(ROBOT, go2=re.sub(r'<geom class="(shell|trim)"[^>]*>', "", GO2))
    scene, everything = mujoco.MjvScene(env.model, 100), mujoco.mjtCatBit.mjCAT_ALL
    mujoco.mjv_updateScene(
        env.model, env.data, mujoco.MjvOption(), None, mujoco.MjvCamera(), everything, scene
    )
    assert env.model.geom("FL").id in [geom.objid for geom in scene.geoms[: scene.ngeom]]


def test_a_life_with_delays_and_sleepers_resumes_exactly(configure):
    crate = f'<body pos="1 1 .1"><freejoint/>{box(".1 .1 .1", "0 0 0")}</body>'
    config = configure(
        ROBOT + '<option><flag sleep="enable"/></option>' + world(crate),
        go2=GO2.replace("<motor ", '<motor delay="0.005" nsample="3" '),
    )
    life, resumed = Life(config), Life(config)
    life.advance(300)
    resumed.restore(life.export())
    life.advance(300)
    resumed.advance(300)
    np.testing.assert_equal(resumed.export(), life.export())


@pytest.mark.parametrize("flag", ["discardvisual", "fusestatic"])
@pytest.mark.parametrize("in_robot", [False, True])
def test_a_run_stores_the_world_that_an_environment_builds(configure, tmp_path, flag, in_robot):
    compiler = f'<compiler {flag}="true"/>'
    sign = box(".1 .1 .1", "0 0 1", 'name="sign" contype="0" conaffinity="0"')
    hut = world(f'<body name="hut" pos="4 4 0">{box(".2 .2 .2", "0 0 .2")}{sign}</body>')
    config = configure(ROBOT + compiler, hut) if in_robot else configure(None, compiler + hut)
    stored = train(config.changed({"steps": 1}), tmp_path / "run").config
    built, kept = (Simulation(each.task).model for each in (config, stored))
    assert built.geom("scenery/sign").bodyid == built.body("scenery/hut").id
    for name in ("geom_pos", "geom_bodyid", "body_mass"):
        np.testing.assert_equal(getattr(kept, name), getattr(built, name))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("<motor ", '<motor forcerange="-18 18" '),
        ("<joint name", '<joint actuatorfrcrange="-18 18" name'),
    ],
)
def test_the_logged_torque_is_the_one_that_mujoco_applies(make, old, new):
    env = make(ROBOT, go2=GO2.replace(old, new), settings=["sim.adapt=false"])
    torques = []
    for _ in range(10):
        env.step([1, 0])
        torques.append(env.simulation.signals.value("truth.torques"))
        assert torques[-1] == pytest.approx(env.data.qfrc_actuator[6:18])
    assert np.abs(torques).max() == 18


@pytest.mark.parametrize(
    ("go2", "gains"),
    [(GO2, []), (LIGHT, []), (GO2, ["sim.kp=120"]), (GO2, ["sim.kp=160", "sim.kd=2"])],
    ids=["default", "light", "stiff", "damped"],
)
def test_a_running_knee_keeps_within_unitrees_limits_whatever_the_gains(make, go2, gains):
    strong = go2.replace("45.43", "90")  # so that only the gait holds it back
    env = make(ROBOT, go2=strong, settings=["world.ball=false", *gains])
    env.controls.action[:], knees = (1, 0), []
    for _ in range(800):
        tick(env.controls)
        knees.append([env.data.qfrc_actuator[8:18:3].copy(), env.data.qvel[8:18:3].copy()])
    assert (np.abs(knees).max(axis=(0, 2)) <= (45.43, 15.70)).all()
    assert env.simulation.signals.value("truth.over_limits") == 0
    assert env.data.qpos[0] > 4


def test_the_gaits_gains_are_the_motors(tmp_path):
    (tmp_path / "all.yaml").write_text(load_config().to_yaml())
    assert load_config(tmp_path / "all.yaml", ["sim.kd=2"]).brain.cpg.kd == 2
    assert load_config(overrides=["sim.kp=120"]).changed({"sim.kp": 90}).brain.cpg.kp == 90
    with pytest.raises(InputError, match="no longer a setting"):
        load_config(overrides=["brain.cpg.kp=120"])


WARN = """
data = mujoco.MjData(model := mujoco.MjModel.from_xml_string(
    '<mujoco><worldbody><body><joint/><geom size="1"/></body></worldbody></mujoco>'))
data.qpos[0] = float("nan")
mujoco.mj_step(model, data)
"""
CALLBACK = "mujoco.set_mju_user_warning(print)"
HANDLER = """
library = ctypes.CDLL(str(next(pathlib.Path(mujoco.__file__).parent.glob("libmujoco*"))))
handler = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda at: print(ctypes.string_at(at + 8)))
library.mju_setLogHandler(handler)
"""


@pytest.mark.parametrize(
    ("before", "after"), [(CALLBACK, ""), ("", CALLBACK), (HANDLER, ""), ("", "")]
)
def test_a_users_own_handler_still_hears_mujocos_warnings(tmp_path, before, after):
    script = f"import ctypes, mujoco, pathlib\n{before}\nimport worlds.binding\n{after}\n{WARN}"
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    heard = b"QPOS" in done.stdout, b"MuJoCo: " in done.stderr
    assert heard == ((True, False) if before or after else (False, True)), done.stderr
    assert not list(tmp_path.iterdir())

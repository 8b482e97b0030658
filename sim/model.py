"""Build the MuJoCo model of robot, ground and ball, and refuse a robot that cannot be driven."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import jinja2
import mujoco
import numpy as np

from ballhound_core.errors import InputError
from ballhound_core.observation import JOINTS, LEGS
from ballhound_core.settings import STEP_SECONDS
from sim.looks import add_looks
from sim.settings import SimSettings
from worlds import terrain
from worlds.settings import BALL_RADIUS, WorldSettings

Geom = mujoco.mjtGeom
BALL_MASS = 0.3  # kg
BALL_HOME = (3.0, 0.0, BALL_RADIUS)  # where keyframes have it; episodes place it themselves
TOUCH_SENSOR = "ball_touch"


def build_model(sim: SimSettings, world: WorldSettings) -> mujoco.MjModel:
    with _blaming("sim.robot_xml", sim.robot_xml):
        spec = _read(sim.robot_xml) if sim.robot_xml else _built_in()
        robot = spec.compile()
        motors(robot)
        feet(robot)
        _name_base(spec, robot)
        spec.option.timestep = STEP_SECONDS
        spec.memory = max(spec.memory, 16 * 2**20)  # running out of it is fatal
        _add_ground(spec, world)
        add_looks(spec)
        if world.ball:
            _add_ball(spec)
        model = spec.compile()
    if world.scenery:
        with _blaming("world.scenery", world.scenery):
            spec.attach(_read(world.scenery), prefix="scenery/", frame=spec.worldbody.add_frame())
            model = spec.compile()
    model.key_qpos[:, robot.nq :] = model.qpos0[robot.nq :]
    return model


def joints(model: mujoco.MjModel) -> list[int]:
    """The ids of the twelve joints, in the action's order."""
    names = [f"{name}_joint" for name in JOINTS]
    ids = [mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_JOINT, name) for name in names]
    if missing := [name for name, joint in zip(names, ids, strict=True) if joint < 0]:
        raise InputError(f"the model lacks the Go2's joints: {', '.join(missing)}")
    return ids


def motors(model: mujoco.MjModel) -> list[int]:
    """The ids of the joints' actuators. Published files order and name them differently."""
    on_joint = model.actuator_trntype == mujoco.mjtTrn.mjTRN_JOINT
    ids = []
    for name, joint in zip(JOINTS, joints(model), strict=True):
        found = np.flatnonzero(on_joint & (model.actuator_trnid[:, 0] == joint))
        if len(found) != 1:
            raise InputError(f"{name}_joint needs one actuator and has {len(found)}")
        motor = model.actuator(found[0])
        if motor.biastype[0] or motor.dyntype[0] or motor.gainprm[0] != 1 or motor.gear[0] != 1:
            raise InputError(
                f"{name}_joint has a servo or a geared actuator; Ballhound sends torques, "
                "so it needs a plain <motor>"
            )
        if not (motor.ctrllimited[0] and model.jnt_limited[joint]):
            raise InputError(f"{name}_joint needs a range, and its motor a ctrlrange")
        ids.append(int(found[0]))
    return ids


def feet(model: mujoco.MjModel) -> list[int]:
    """The id of each leg's foot: the lowest colliding geom of its calf."""
    colliding = (model.geom_contype | model.geom_conaffinity) != 0
    ids = []
    for leg, calf in zip(LEGS, model.jnt_bodyid[joints(model)[2::3]], strict=True):
        geoms = np.flatnonzero(colliding & (model.geom_bodyid == calf))
        if len(geoms) == 0:
            raise InputError(f"leg {leg} has no foot that collides")
        ids.append(int(geoms[model.geom_pos[geoms, 2].argmin()]))
    return ids


@contextmanager
def _blaming(setting: str, path: Path | None) -> Iterator[None]:
    try:
        yield
    except (ValueError, mujoco.FatalError) as error:
        raise InputError(f"{setting}: {path}: {' '.join(str(error).split())}") from None


def _read(path: Path) -> mujoco.MjSpec:
    if not path.is_file():
        raise InputError("no such file")
    return mujoco.MjSpec.from_file(str(path))


def _built_in() -> mujoco.MjSpec:
    template = Path(__file__).with_name("go2.xml.j2").read_text(encoding="utf-8")
    return mujoco.MjSpec.from_string(jinja2.Template(template).render())


def _name_base(spec: mujoco.MjSpec, robot: mujoco.MjModel) -> None:
    root = robot.body(robot.body_rootid[robot.jnt_bodyid[joints(robot)[0]]])
    if root.jntadr[0] != 0 or robot.jnt_type[0] != mujoco.mjtJoint.mjJNT_FREE:
        raise InputError("the model's first joint must be a free joint on the robot's base")
    spec.bodies[root.id].name = "base"


def _add_ground(spec: mujoco.MjSpec, world: WorldSettings) -> None:
    for geom in spec.worldbody.geoms:
        if geom.type == Geom.mjGEOM_PLANE:  # a scene file's own floor would double the contacts
            spec.delete(geom)
    spec.worldbody.add_geom(name="ground", type=Geom.mjGEOM_PLANE, size=(0, 0, 1))
    if world.bumps > 0:
        heights = terrain.heights(world.terrain_seed)
        size = (terrain.HALF_WIDTH, terrain.HALF_WIDTH, world.bumps, 0.1)
        rows, columns = heights.shape
        spec.add_hfield(name="bumps", nrow=rows, ncol=columns, size=size, userdata=heights.ravel())
        spec.worldbody.add_geom(name="bumps", type=Geom.mjGEOM_HFIELD, hfieldname="bumps")


def _add_ball(spec: mujoco.MjSpec) -> None:
    ball = spec.worldbody.add_body(name="ball", pos=BALL_HOME)
    ball.add_freejoint(name="ball")
    ball.add_geom(
        name="ball",
        size=(BALL_RADIUS, 0, 0),
        mass=BALL_MASS,
        condim=6,
        friction=(0.8, 0.01, 0.01),
        rgba=(0.9, 0.35, 0.05, 1),
    )
    spec.add_sensor(
        name=TOUCH_SENSOR,
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        objtype=mujoco.mjtObj.mjOBJ_XBODY,  # the base with all that hangs from it
        objname="base",
        reftype=mujoco.mjtObj.mjOBJ_BODY,
        refname="ball",
        intprm=(1 << mujoco.mjtConDataField.mjCONDATA_FOUND.value, 0, 1),
    )

"""The real Go2's meshes from MuJoCo Menagerie, for a model that is only looked at."""

import logging
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import mujoco

ROBOT = "unitree_go2"
SEEN = 2  # the geom group of the shell, in Menagerie's file and in ours


@cache
def menagerie_go2() -> Path | None:
    """Its file, if the package has it on this machine. Watching a run never starts a download."""
    if not find_spec("mujoco_menagerie"):
        return None
    import mujoco_menagerie

    robot, store = mujoco_menagerie.get(ROBOT), mujoco_menagerie.Cache()
    if (store.root / ROBOT).is_dir() if store.root else store.is_cached(robot):
        return robot.xml("go2")
    logging.getLogger("ballhound").info("For the real Go2: mujoco-menagerie prefetch %s", ROBOT)
    return None


def dress(spec: mujoco.MjSpec, go2: Path) -> None:
    """Put that file's meshes on the built-in robot, in place of its shell."""
    real = mujoco.MjSpec.from_file(str(go2))
    for mesh in real.meshes:
        file = go2.parent / real.meshdir / mesh.file
        spec.add_mesh(name=f"{ROBOT}/{mesh.name or file.stem}", file=str(file))
    for link in real.worldbody.find_all("body"):
        body = spec.body(link.name)
        for geom in body.geoms:
            if geom.group == SEEN:
                spec.delete(geom)
        for geom in link.geoms:
            if geom.group == SEEN:
                body.add_geom(
                    type=geom.type,
                    meshname=f"{ROBOT}/{geom.meshname}",
                    pos=geom.pos,
                    quat=geom.quat,
                    rgba=real.material(geom.material).rgba,
                    group=SEEN,
                    contype=0,
                    conaffinity=0,
                )

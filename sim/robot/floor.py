"""One floor: the scenery's, or else the robot file's, or else ours."""

import mujoco
import numpy as np

from sim.robot import joints as robot
from sim.view.looks import floor_material
from worlds.ground import SKY, circle, new_ground, top_of
from worlds.mjcf import add_solid, make_way
from worlds.settings import FLOOR_RGB, Rgb, WorldSettings

PLANE, HFIELD = mujoco.mjtGeom.mjGEOM_PLANE, mujoco.mjtGeom.mjGEOM_HFIELD
FLOOR_RADIUS = 1.0  # m; what covers less than this round the start is an object, and no floor
FLUSH = 0.005  # m; feet sink this far into a surface, and would feel a floor beneath it
BUMPS_REACH = 20.0  # m each way from the start; the ground is flat beyond
BUMPS_APART = 0.2  # m between independent heights, about one stride


def has_floor(model: mujoco.MjModel, start: np.ndarray) -> bool:
    """Whether a file has a plane to stand on, or ground that our floor would hide or double."""
    data = robot.posed(model)
    ground = new_ground(model, data)
    upward = ground.surfaces[data.geom_xmat[ground.surfaces, 8] > 0.5]
    if len(ground.surfaces) == 0 or (model.geom_type[upward] == PLANE).any():
        return len(ground.surfaces) > 0

    def tops(radius: float) -> np.ndarray:
        """Of each surface (rows) at points round the start."""
        ring = start[:2] + circle(radius, 16)
        return np.array([[top_of(ground, g, x, y, SKY) for x, y in ring] for g in ground.surfaces])

    covered = np.isfinite(tops(FLOOR_RADIUS)).any(axis=0).all()
    around = np.hstack([tops(FLOOR_RADIUS * rings) for rings in range(1, 6)])
    return bool(covered and (around[np.isfinite(around)] < FLUSH).any())


def add_floor(spec: mujoco.MjSpec, rgb: Rgb = FLOOR_RGB) -> None:
    make_way(spec, "ground")
    material = floor_material(spec, rgb)
    add_solid(spec.worldbody, name="ground", type=PLANE, size=(0, 0, 1), material=material)


def add_bumps(spec: mujoco.MjSpec, world: WorldSettings) -> mujoco.MjsGeom:
    points, name = round(2 * BUMPS_REACH / BUMPS_APART) + 1, "ballhound/bumps"
    heights = np.random.default_rng(world.terrain_seed).uniform(size=points**2)
    size = (BUMPS_REACH, BUMPS_REACH, world.bumps, 0.1)
    spec.add_hfield(name=name, nrow=points, ncol=points, size=size, userdata=heights)
    make_way(spec, "bumps")
    material = floor_material(spec, world.floor_rgb)
    return add_solid(spec.worldbody, name="bumps", type=HFIELD, hfieldname=name, material=material)


def retire_planes(spec: mujoco.MjSpec) -> None:
    """Move a file's floor out of reach and sight. Pairs and sensors may still name it."""
    for geom in spec.geoms:
        if geom.type == PLANE:
            geom.contype = geom.conaffinity = 0
            geom.pos[2], geom.group = -SKY, 5

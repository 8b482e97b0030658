"""A lit floor under a sky. Nothing here touches the physics."""

import mujoco
import numpy as np

from sim.robot import joints as robot
from worlds import mjcf
from worlds.mjcf import HIDDEN_GROUP
from worlds.settings import HORIZON, Rgb

Builtin, Texture = mujoco.mjtBuiltin, mujoco.mjtTexture

FLOOR = "ballhound/floor"
CHECKS = 0.04  # by which every other square is lighter


def add_looks(spec: mujoco.MjSpec) -> None:
    if not any(texture.type == Texture.mjTEXTURE_SKYBOX for texture in spec.textures):
        spec.add_texture(
            name="ballhound/sky",
            type=Texture.mjTEXTURE_SKYBOX,
            builtin=Builtin.mjBUILTIN_GRADIENT,
            rgb1=(0.55, 0.70, 0.90),
            rgb2=HORIZON,
            width=16,
            height=16,
        )
    # The sun goes with the robot, so that shadows stay sharp however far it walks.
    spec.body("base").add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        mode=mujoco.mjtCamLight.mjCAMLIGHT_TRACK,
        pos=(0, 0, 4),
        dir=(0, 0, -1),  # under a slanting sun, software renderers speckle the floor
        diffuse=(0.5, 0.5, 0.48),
        specular=(0.1, 0.1, 0.1),
    )
    visual = spec.visual
    visual.headlight.ambient, visual.headlight.diffuse = (0.35,) * 3, (0.35,) * 3
    visual.headlight.specular = (0, 0, 0)
    visual.rgba.haze = (*HORIZON, 1)
    spec.stat.extent = 4.0  # m; clipping planes and shadows scale with it, and bumps would widen it
    visual.quality.shadowsize = 2048
    visual.quality.numslices, visual.quality.numstacks = 24, 12  # servers render on the CPU


def show_robot(spec: mujoco.MjSpec, model: mujoco.MjModel) -> None:
    """Draw the collision shapes of each link that has no other."""
    drawn = (model.geom_group < HIDDEN_GROUP) & (model.geom_rgba[:, 3] > 0)
    links = model.body_weldid[model.geom_bodyid]
    unseen = mjcf.geoms(model, robot.base(model)) & ~np.isin(links, links[drawn])
    for geom in spec.geoms:
        if unseen[geom.id]:
            geom.group, geom.rgba[3] = HIDDEN_GROUP - 1, 1


def floor_material(spec: mujoco.MjSpec, rgb: Rgb) -> str:
    """Squares of one metre."""
    if spec.material(FLOOR) is not None:
        return FLOOR
    spec.add_texture(
        name=FLOOR,
        type=Texture.mjTEXTURE_2D,
        builtin=Builtin.mjBUILTIN_CHECKER,
        rgb1=rgb,
        rgb2=[min(share + CHECKS, 1.0) for share in rgb],
        width=256,
        height=256,
    )
    floor = spec.add_material(name=FLOOR, texuniform=True, texrepeat=(1, 1), specular=0)
    floor.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = FLOOR
    return FLOOR

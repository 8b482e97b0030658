"""Shadows for pictures. On a level floor they are flattened copies of the shapes that cast them.

MuJoCo's shadow map flecks its edges and the robot's own back, and takes half of a picture's time
in software. It is kept for ground that is not level.
"""

import mujoco
import numpy as np

from sim.view.looks import FLOOR
from worlds.mjcf import texture_colour

PLANE, DECOR = mujoco.mjtGeom.mjGEOM_PLANE.value, mujoco.mjtCatBit.mjCAT_DECOR.value
LIFT = 0.002  # m above the floor
THIN = 1e-4  # of a shape's height; at 0 its normals would be lost
SHADE = 0.55  # of the floor's colour
WIDE = 0.75  # m; the robot may stand on fixed things with a greater radius than this


class Shadows:
    def __init__(self, model: mujoco.MjModel) -> None:
        floor = model.geom_matid == mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_MATERIAL, FLOOR)
        floor = np.flatnonzero(floor & (model.geom_matid >= 0) & (model.geom_type == PLANE))
        raised = (model.body_weldid[model.geom_bodyid] == 0) & (model.geom_rbound > WIDE)
        self.level = model.geom_pos[floor[0], 2] if len(floor) and not raised.any() else None
        if self.level is not None:
            material = model.geom_matid[floor[0]]
            colour = model.mat_rgba[material, :3] * texture_colour(model, material)[:3]
            self._colour = (*SHADE * colour, 1)

    def add(self, scene: mujoco.MjvScene) -> None:
        scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = self.level is None
        for geom in scene.geoms[: scene.ngeom]:
            if geom.type == PLANE:  # or the shadow map would have it fleck itself
                geom.category = DECOR
            elif self.level is not None and geom.rgba[3] == 1 and scene.ngeom < scene.maxgeom:
                self._flatten(geom, scene.geoms[scene.ngeom], self.level + LIFT)
                scene.ngeom += 1

    def _flatten(self, geom: mujoco.MjvGeom, shadow: mujoco.MjvGeom, height: float) -> None:
        place, turn = (*geom.pos[:2], height), geom.mat * [[1], [1], [THIN]]
        mujoco.mjv_initGeom(shadow, geom.type, np.zeros(3), place, turn.ravel(), self._colour)
        shadow.size, shadow.dataid, shadow.specular = geom.size, geom.dataid, 0

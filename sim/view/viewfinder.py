"""What the retina shows in any pose, as a picture for people."""

from typing import Self

import numpy as np

from ballhound_core.eye import DEPTH, RANGE
from sim.settings import TaskSettings
from sim.simulation import Simulation
from sim.view.scene import set_pose
from worlds.retina import Retina

NEAREST = 0.2  # m, which is shown white. From there, brightness falls with the depth's logarithm


class Viewfinder:
    """It has a world of its own, so looking changes nothing, and the noise is not the life's."""

    def __init__(self, settings: TaskSettings) -> None:
        self._world = Simulation(settings)

    @classmethod
    def of(cls, settings: TaskSettings) -> Self | None:
        return cls(settings) if settings.world.has("retina") else None

    def picture(self, pose: np.ndarray, step: int, zoom: int = 1) -> np.ndarray:
        """Colour above depth, as bytes, at that step of a life."""
        world = self._world
        set_pose(world.model, world.data, pose)
        world.episode.life_step = step
        Retina.step(retina := world.part(Retina))
        colour, depth = np.split(retina.image, [DEPTH], axis=2)
        nearness = np.log(RANGE / depth.clip(NEAREST)) / np.log(RANGE / NEAREST)
        both = np.vstack([colour, nearness.repeat(3, axis=2)])
        return (255 * both).astype(np.uint8).repeat(zoom, axis=0).repeat(zoom, axis=1)

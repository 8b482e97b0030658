"""How the ball appears to the robot."""

import math

from ballhound_core.jit import kernel
from ballhound_core.numerics import wrap
from ballhound_core.rng import Rng, normal
from ballhound_core.settings import STEP_SECONDS
from ballhound_core.sighting import Sighting
from worlds.settings import WorldSettings


@kernel
def is_visible(world: WorldSettings, episode_step: int) -> bool:
    if not world.blink:
        return True
    seen = round(world.blink_seen / STEP_SECONDS)
    return episode_step % (seen + round(world.blink_unseen / STEP_SECONDS)) < seen


@kernel
def is_mirrored(world: WorldSettings, life_step: int) -> bool:
    return world.mirror_vision != (world.change.mirror_vision and life_step >= world.change.step)


@kernel
def see(
    world: WorldSettings,
    sighting: Sighting,
    rng: Rng,
    distance: float,
    bearing: float,
    mirror: bool,
) -> None:
    if world.distance_noise > 0:
        distance *= math.exp(world.distance_noise * normal(rng))
    if world.bearing_noise > 0:
        bearing = wrap(bearing + world.bearing_noise * normal(rng))
    sighting.distance = distance
    sighting.heading = (-bearing if mirror else bearing) / math.pi

"""The nearest surface at eye level, remembered when it has passed out of view."""

import math

from ballhound_core.eye import COLUMNS, DEPTH, EYE, IMAGE_STEPS, LEVEL_ROW
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.signals import writes
from brain.vision.attention import JUMP, Attention, is_central, reckon

REACH = 2.0  # m; the floor of a pitching robot lies beyond


class Nearest(Part):
    """It knows depth alone: to it, a wall and a tall ball are alike."""

    attention: Attention
    x: float = 0.0
    y: float = 0.0

    heading: float = writes("nearest_heading", "Its bearing over π")
    distance: float = writes("nearest_distance", "Of the nearest surface at eye level", "m")

    @kernel
    def step(self) -> None:
        attention = self.attention
        self.x, self.y = reckon(attention, self.x, self.y)
        if (attention.steps - 1) % IMAGE_STEPS == 0:
            x, y = find_nearest(self)
            attention.guessing |= math.hypot(x - self.x, y - self.y) > JUMP
            self.x, self.y = x, y
        self.heading = math.atan2(self.y, self.x) / math.pi
        self.distance = math.hypot(self.x, self.y)


@kernel
def find_nearest(part: Nearest) -> tuple[float, float]:
    """Of the surfaces in view and the one remembered. Failing both, a place far behind."""
    x, y, attention = part.x, part.y, part.attention
    seen_anew = is_central(x, y) and part.distance < REACH - JUMP
    if attention.steps == 1 or seen_anew or part.distance > REACH + JUMP:
        x, y = -REACH, 0.0
    for column in range(COLUMNS):
        depth, p = attention.image[LEVEL_ROW, column, DEPTH], LEVEL_ROW * COLUMNS + column
        seen_x = EYE[0] + depth * attention.palette.rays[0, p]
        seen_y = EYE[1] + depth * attention.palette.rays[1, p]
        if seen_x**2 + seen_y**2 < min(x * x + y * y, REACH**2):
            x, y = seen_x, seen_y
    return x, y

"""What the robot sees of the ball: all that passes from the world to the brain about it."""

from ballhound_core.records import Record


class Sighting(Record):
    present: bool = False  # whether the world has a ball
    visible: bool = False  # if not, the rest holds the last sighting
    distance: float = 0.0  # m
    heading: float = 0.0  # bearing / π, left positive

"""The robot's channels and commands."""

from brain.anatomy import Anatomy, Command
from brain.settings import SIGHTING, BrainSettings, InputSettings

POOLS = ("left", "right", "faster", "slower")
MOTION = {
    "speed": InputSettings(low=-0.5, high=1.5, neurons=4),
    "turn_rate": InputSettings(low=-2, high=2, neurons=4),
}


def robot_anatomy(settings: BrainSettings) -> Anatomy:
    motor, inputs = settings.motor, MOTION | settings.heard
    turn = Command("turn_command", POOLS[:2], motor.exploration, effort=motor.turn_effort)
    speed = Command(
        "speed_command", POOLS[2:], motor.speed_exploration, motor.resting_speed, motor.min_speed
    )
    for name in inputs.keys() & SIGHTING:  # which a world with no ball lacks
        inputs[name] = inputs[name].model_copy(update={"valid": "ball_visible", "optional": True})
    return Anatomy(settings, inputs, (turn, speed), bodily=MOTION)

import math
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, field_validator, model_validator

from ballhound_core.code.choice import BuiltIn, Choice, Words
from ballhound_core.errors import unknown
from ballhound_core.observation import JOINTS
from ballhound_core.scope import Constant, Needs, NotInTrials
from ballhound_core.settings import MAX_STEPS, STEP_SECONDS, Settings

POOL_RADIUS, PLATFORM_RADIUS = 2.5, 0.5  # m


class PoolSettings(Settings):
    platform: tuple[float, float] | None = (0.9, 0.9)
    """Its x and y from the pool's centre, m; or `none`, for a probe trial."""

    @field_validator("platform")
    @classmethod
    def _in_the_pool(cls, place: tuple[float, float] | None) -> tuple[float, float] | None:
        if place and math.hypot(*place) > (most := POOL_RADIUS - PLATFORM_RADIUS):
            raise ValueError(f"it must lie within {most:g} m of the pool's centre")
        return place


class ClutterSettings(Settings):
    lookalike: bool = False
    """Add a box of the ball's colour."""


TASKS: Words = {
    "ball": "worlds.ball:BallTask",
    "clutter": ("worlds.clutter:Clutter", ClutterSettings),
    "dribble": "worlds.dribble:DribbleTask",
    "obstacles": "worlds.obstacles:Obstacles",
    "t-maze": "worlds.mazes:TMaze",
    "two-balls": "worlds.two_balls:TwoBalls",
    "walk": "worlds.walk:Walk",
    "water-maze": ("worlds.mazes:WaterMaze", PoolSettings),
}
MAZES = ("t-maze", "water-maze")
SENSES = {
    "sighting": "worlds.sight:Sighting",
    "goal": "worlds.dribble:GoalSighting",
    "retina": "worlds.retina:Retina",
    "posts": "worlds.mazes:Posts",
    "cue": "worlds.mazes:Cue",
}

BALL_RADIUS = 0.1  # m
BALL_RGB, FLOOR_RGB = (0.9, 0.35, 0.05), (0.44, 0.53, 0.61)
HORIZON = (0.80, 0.86, 0.93)  # the sky's colour
CURRICULUM = ((1.5, 0.0), (2.0, 0.5), (2.5, 1.0), (3.0, 1.5), (3.0, 2.0))

LOCKED_KNEE, RAISED_LEG = -2.2, {"hip": 0.0, "thigh": 1.35, "calf": -2.7}  # rad
MAX_DELAY = 20  # steps

Leg = Literal["none", "FL", "FR", "RL", "RR"]

Share = Annotated[float, Field(ge=0, le=1)]
Rgb = tuple[Share, Share, Share]

T = TypeVar("T")
OfBall = Annotated[T, Needs("world.ball")]
OfSighting = Annotated[OfBall[T], Needs("the sense `sighting`", lambda c: c.world.has("sighting"))]
OfBearings = Annotated[
    OfBall[T],
    Needs(
        "the sense `sighting`, `goal` or `posts`",
        lambda c: any(map(c.world.has, ("sighting", "goal", "posts"))),
    ),
]
NO_MAZE = Needs("a task other than a maze", lambda c: c.world.task.part not in MAZES)
OfTarget = Annotated[OfBall[T], NO_MAZE]
OfFreeBall = Annotated[
    OfTarget[T], Needs("a task other than `dribble`", lambda c: c.world.task != "dribble")
]
A_CHANGE = Needs(
    "a change under world.change",
    lambda c: c.world.change != ChangeSettings(step=c.world.change.step),
)
A_WEAK_LEG = Needs("world.change.weak_leg", lambda c: c.world.change.weak_leg != "none")
ROUND_THE_CIRCLE = NotInTrials("they place the ball at bearings round the circle")
TRIALS_LENGTH = NotInTrials(
    "the number of trials is --trials, and their length world.episode_steps"
)


class RewardSettings(Settings):
    closeness: Constant[float] = Field(default=1.0, ge=0, le=1e6)
    """Weight of exp(−distance / 1 m), given on each step."""
    crowding: float = Field(default=1.1, ge=0, le=1e6)
    """Cost of standing right over the ball. It falls to nothing at 0.5 m."""
    effort: Constant[float] = Field(default=0.05, ge=0, le=1e6)
    """Weight of the mean squared torque, as a share of each motor's limit."""
    fall: float = Field(default=400.0, ge=0, le=1e6)
    """Cost of a fall."""
    progress: float = Field(default=1.0, ge=0, le=1e6)
    """In `dribble`, the reward for each m/s of the ball towards the goal."""
    pull: float = Field(default=0.2, ge=0, le=1e6)
    """In `dribble`, the cost of each metre between robot and ball."""
    goal: float = Field(default=800.0, ge=0, le=1e6)
    """The reward for a goal in `dribble`, or for arriving in a maze."""
    collision: Constant[float] = Field(default=4.0, ge=0, le=1e6)
    """In `obstacles`, the cost of a step with one at the robot's nose. It ends 0.2 m farther."""


class JointChange(Settings):
    locked_at: float | None = None
    """The angle at which the joint is held, rad."""
    strength: float | None = Field(default=None, ge=-1, le=1)
    """The share of its torque that its motor gives. Below 0 it is reversed."""

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if (self.locked_at is None) == (self.strength is None):
            raise ValueError("give a joint either locked_at or strength")
        return self


class ChangeSettings(Settings):
    step: Annotated[int, A_CHANGE] = Field(default=0, ge=0, le=MAX_STEPS)
    """The step of the life from which the change holds."""
    mirror_vision: OfBall[bool] = False
    """Swap left and right from then on (or back, in a mirrored world)."""
    swap_balls: bool = False
    """In the task `two-balls`, the decoy is rewarded from then on, and the ball is not."""
    joints: dict[str, JointChange] = {}
    """Joints that lock or change in strength, as in `{FL_calf: {locked_at: -1.2}}`."""
    weak_leg: Leg = "none"
    """The leg whose motors weaken."""
    strength: Annotated[float, A_WEAK_LEG] = Field(default=0.5, ge=0, le=1)
    """The share of its torque that the weak leg keeps."""
    locked_knee: Leg = "none"
    """The leg whose calf joint is held at −2.2 rad."""
    raised_leg: Leg = "none"
    """The leg that is held folded, clear of the ground."""
    limp_leg: Leg = "none"
    """The leg whose motors give no torque."""
    load: float = Field(default=0.0, ge=0, le=50)
    """Mass added to the base, kg."""

    @property
    def of_body(self) -> bool:
        return bool(self.of_joints()) or self.load > 0

    def of_joints(self) -> list[tuple[str, JointChange]]:
        """`joints`, and the changes to a leg as those of its joints."""
        names = {name.lower(): name for name in JOINTS}
        changes = [(names[name], change) for name, change in self.joints.items()]
        changes.append((f"{self.locked_knee}_calf", JointChange(locked_at=LOCKED_KNEE)))
        for part, angle in RAISED_LEG.items():
            changes += [
                (f"{self.raised_leg}_{part}", JointChange(locked_at=angle)),
                (f"{self.weak_leg}_{part}", JointChange(strength=self.strength)),
                (f"{self.limp_leg}_{part}", JointChange(strength=0)),
            ]
        return [(name, change) for name, change in changes if name in JOINTS]

    @field_validator("joints", mode="before")
    @classmethod
    def _known_joints(cls, given: Any) -> Any:
        """In lower case, as the keys of every table are."""
        if not isinstance(given, dict):
            return given
        for name, change in given.items():
            leg, bar, part = str(name).partition("_")
            if (joint := leg.upper() + bar + part.lower()) not in JOINTS:
                raise ValueError(unknown("joint", joint, JOINTS))
            if not isinstance(change, dict | JointChange):
                raise ValueError(f"give {joint} either locked_at or strength")
        return {name.lower(): change for name, change in given.items()}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        changes = self.of_joints()
        locked = [name for name, change in changes if change.locked_at is not None]
        for name in locked:
            if locked.count(name) > 1:
                raise ValueError(f"two changes lock {name}")
            if (own := self.joints.get(name.lower())) and own.strength is not None:
                raise ValueError(f"{name} is locked, so its strength cannot take effect")
        return self


class WorldSettings(Settings):
    task: Annotated[Choice, BuiltIn(TASKS)] = Choice(part="ball")
    """The task: a built-in one's name, or your own `file.py:Class`."""
    senses: Annotated[dict[str, Choice], BuiltIn(SENSES)] = {"sighting": Choice(part="sighting")}
    """The senses beyond the body's own, by names of your choice."""
    parts: dict[str, Choice] = {}
    """Other parts of your own, such as a disturbance."""
    ball: bool = True
    """Whether there is a ball, or any task."""
    placement: OfFreeBall[Annotated[Literal["circle", "curriculum"], ROUND_THE_CIRCLE]] = "circle"
    """`circle`: at `start_distance` and a random bearing. `curriculum`: MH-FLOCKE's five spots."""
    start_distance: OfTarget[float] = Field(default=3.0, ge=0.5, le=15)
    """How far off the ball starts, m."""
    max_distance: OfTarget[float] = Field(default=8.0, ge=1, le=1000)
    """An episode is truncated when the ball is farther than this, m."""
    episode_steps: int = Field(default=5000, ge=0, le=MAX_STEPS)
    """An episode is truncated after this many steps; 0 for no limit."""
    trial_distance: Annotated[float, NO_MAZE] = Field(default=3.0, ge=0.5, le=15)
    """How far off the ball starts in a frozen trial, m."""
    trial_steps: Annotated[int, TRIALS_LENGTH] = Field(default=5000, ge=1, le=10**6)
    """The length of a frozen trial."""

    wander_speed: OfFreeBall[float] = Field(default=0.0, ge=0, le=3)
    """The ball rolls about by itself at this speed, m/s."""
    kick_speed: OfFreeBall[float] = Field(default=0.0, ge=0, le=10)
    """A kick, about every 10 s, sends the ball away from the robot at this speed, m/s."""
    kick_every: Constant[float] = Field(default=10.0, ge=0.1, le=1e6)
    """Mean time between kicks, s."""

    ball_rgb: Annotated[Rgb, NO_MAZE] = BALL_RGB
    """The ball's red, green and blue, each from 0 to 1."""
    decoy_rgb: Constant[Rgb] = (0.1, 0.7, 0.25)
    """Those of the second ball in the task `two-balls`."""
    floor_rgb: Rgb = FLOOR_RGB
    """Those of the built-in floor and bumps."""
    mirror_vision: OfBall[bool] = False
    """Swap left and right in what the robot sees."""
    blink: OfSighting[bool] = False
    """The ball is seen for 0.5 s and unseen for `blink_unseen`, over and over."""
    blink_seen: Constant[float] = Field(default=0.5, ge=STEP_SECONDS, le=1000)
    """Seconds for which a blinking ball is seen."""
    blink_unseen: Annotated[float, Needs("world.blink")] = Field(default=2.0, ge=0, le=1000)
    """Seconds for which a blinking ball is unseen."""
    bearing_noise: OfBearings[float] = Field(default=0.0, ge=0, le=3)
    """Standard deviation of each sighting's bearing, rad."""
    distance_noise: OfBearings[float] = Field(default=0.0, ge=0, le=1)
    """Standard deviation of each sighting's log distance."""
    onboard: bool = False
    """The robot senses only [what a real Go2 reports](gait.md#on-board), with noise."""
    delay_steps: int = Field(default=0, ge=0, le=MAX_DELAY)
    """Joint targets reach the motors this many steps late."""
    body_spread: float = Field(default=0.0, ge=0, le=0.5)
    """Each episode draws each link's mass and each motor's strength within this share."""
    max_load: float = Field(default=0.0, ge=0, le=50)
    """Each episode draws a load on the base of up to this, kg."""
    gyro_bias: float = Field(default=0.0, ge=-3, le=3)
    """Added to the rate of turn that the body senses, rad/s."""

    bumps: float = Field(default=0.0, ge=0, le=0.2)
    """Height of the ground's bumps, m."""
    terrain_seed: Constant[int] = Field(default=0, ge=0, lt=2**63)
    """Which bumpy ground."""
    min_friction: float = Field(default=0.0, ge=0, le=5)
    """Least sliding friction of the feet, which is drawn anew for each episode."""
    max_friction: float = Field(default=0.0, ge=0, le=5)
    """Greatest sliding friction of the feet; 0 keeps the model's own (0.8)."""
    shove_speed: float = Field(default=0.0, ge=0, le=10)
    """A shove, about every 3 s, adds this sideways speed to the robot, m/s."""
    shove_every: Constant[float] = Field(default=3.0, ge=0.1, le=1e6)
    """Mean time between shoves, s."""
    scenery: Path | None = None
    """An MJCF file whose contents are added to the world."""

    change: ChangeSettings = ChangeSettings()

    @property
    def curriculum(self) -> bool:
        return self.placement == "curriculum"

    def has(self, sense: str) -> bool:
        return sense in self.senses.values()

    def check_curriculum(self) -> None:
        farthest = math.hypot(*CURRICULUM[-1])
        if self.curriculum and self.max_distance <= farthest:
            raise ValueError(f"world.max_distance must exceed the curriculum's {farthest:.2f} m")

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.ball and self.task != "ball":
            raise ValueError("ball is false, which leaves no task")
        if self.change.swap_balls and self.task != "two-balls":
            raise ValueError("change.swap_balls needs the task two-balls")
        if self.min_friction > self.max_friction:
            raise ValueError("min_friction must not exceed max_friction")
        if self.start_distance >= self.max_distance:
            raise ValueError("start_distance must be less than max_distance")
        return self

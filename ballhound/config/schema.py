"""What an experiment's settings hold."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ballhound.config.gym import Arguments, GymId, Wrappers, listed
from ballhound.config.run import RunSettings
from ballhound_core.code.choice import Names
from ballhound_core.errors import InputError
from ballhound_core.scope import NotInTrials, Robot
from ballhound_core.settings import MAX_STEPS, Settings
from brain.settings import BrainSettings
from sim.settings import SimSettings, TaskSettings
from worlds.settings import TRIALS_LENGTH, WorldSettings

ONE_WORLD = NotInTrials("a run has one environment")
MAX_STAGES = 200


class Stage(Settings):
    name: str = Field(default="", max_length=60)
    """For tables and figures. A sweep compares the stages of one name."""
    episodes: int | None = Field(default=None, ge=1, le=MAX_STEPS)
    """Its length in episodes."""
    steps: int | None = Field(default=None, ge=1, le=MAX_STEPS)
    """Or in steps. The last stage may have neither."""
    set: Arguments = {}
    """Settings of the world or the brain that hold from its start on."""

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, value: Any) -> Any:
        if not isinstance(value, Mapping):
            raise ValueError("expected a stage, such as {episodes: 10, set: {brain.learn: false}}")
        lowered = {str(key).lower(): entry for key, entry in value.items()}
        for key in lowered.keys() - cls.model_fields.keys():
            raise ValueError(f"a stage has {', '.join(cls.model_fields)}, and no {key!r}")
        return lowered

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if self.episodes and self.steps:
            raise ValueError("give episodes or steps, not both")
        return self

    @property
    def ends(self) -> bool:
        return bool(self.episodes or self.steps)

    def title(self, number: int) -> str:
        return self.name or f"stage {number}"


def _in_order(stages: tuple[Stage, ...]) -> tuple[Stage, ...]:
    if len(stages) > MAX_STAGES:
        raise ValueError(f"a life has at most {MAX_STAGES} stages")
    if not all(stage.ends for stage in stages[:-1]):
        raise ValueError("every stage but the last needs `episodes` or `steps`")
    if len({stage.title(number) for number, stage in enumerate(stages)}) < len(stages):
        raise ValueError("two stages have the same name")
    return stages


Stages = Annotated[tuple[Stage, ...], BeforeValidator(listed), AfterValidator(_in_order)]


class Schema(Settings):
    steps: Annotated[int, TRIALS_LENGTH] = Field(default=150_000, ge=1, le=MAX_STEPS)
    """Length of the life, in steps of 5 ms, or in those of `gym`. Stages may end it sooner."""
    seed: Annotated[int, NotInTrials("their seed is --seed")] = Field(default=0, ge=0, lt=2**63)
    """Seed of the world and the brain."""
    gym: Annotated[str, ONE_WORLD, Names(GymId)] = ""
    """The id of a Gymnasium environment, in which an [agent](agent.md) lives with no robot."""
    gym_kwargs: Annotated[Arguments, ONE_WORLD] = {}
    """Its arguments, as for `gymnasium.make`."""
    gym_wrappers: Annotated[Wrappers, ONE_WORLD] = ()
    """Wrappers round it, innermost first: each a name, or `{name: {argument: value}}`."""
    stages: Annotated[Stages, NotInTrials("they are of the stage that the run has reached")] = ()
    """The life's [stages](runs.md#stages): each has `episodes` or `steps`, `set` and `name`."""
    world: Robot[WorldSettings] = WorldSettings()
    brain: BrainSettings = BrainSettings()
    sim: Robot[SimSettings] = SimSettings()
    run: Annotated[RunSettings, NotInTrials("they write no run")] = RunSettings()

    def require_robot(self, what: str) -> None:
        if self.gym:
            raise InputError(f"{what} needs the robot, and a life in {self.gym} has none")

    @property
    def walks(self) -> bool:
        """An agent drives the robot's joints, with no gait."""
        return self.world.task == "walk"

    @property
    def task(self) -> TaskSettings:
        self.require_robot("this")
        return TaskSettings(
            sim=self.sim, world=self.world, cpg=self.brain.cpg, task_pe=self.brain.task_pe
        )

    @property
    def gym_id(self) -> str:
        """Without its module."""
        return self.gym.rpartition(":")[2]

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.sim.adapt:  # or a stored run of the first format might not open
            self.world.check_curriculum()
        return self

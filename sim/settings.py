from pathlib import Path
from typing import Annotated

from pydantic import Field

from ballhound_core.scope import Learning, NotInTrials
from ballhound_core.settings import Settings
from ballhound_core.task_pe_settings import TaskPeSettings
from cpg.settings import CpgSettings
from worlds.settings import RewardSettings, WorldSettings


class SimSettings(Settings):
    robot_xml: Path | None = None
    """A Go2 MJCF file, such as MuJoCo Menagerie's, in place of the built-in model."""
    adapt: Annotated[bool, NotInTrials("the run has lived in its files as they were fitted")] = True
    """Fit floor, start, heights and motor gains to your model files, and check that it walks."""
    kp: float = Field(default=CpgSettings().kp, gt=0, le=1000)
    """Stiffness of the PD motors, N·m/rad."""
    kd: float = Field(default=CpgSettings().kd, ge=0, le=100)
    """Damping of the PD motors, N·m·s/rad."""
    reward: Learning[RewardSettings] = RewardSettings()


class TaskSettings(Settings):
    """What an environment needs. It takes these from any configuration that has them."""

    sim: SimSettings = SimSettings()
    world: WorldSettings = WorldSettings()
    cpg: CpgSettings = CpgSettings()
    task_pe: TaskPeSettings = TaskPeSettings()

"""A MuJoCo Go2 with a spiking brain that learns to find a ball and stay with it."""

from typing import TYPE_CHECKING

import gymnasium

from ballhound_core.lazy import exports

if TYPE_CHECKING:
    from ballhound.config import Config as Config
    from ballhound.config import load_config as load_config
    from ballhound.evaluation import evaluate as evaluate
    from ballhound.evaluation import evaluate_policy as evaluate_policy
    from ballhound.runs.folder import Run as Run
    from ballhound.training import resume as resume
    from ballhound.training import train as train

__getattr__ = exports(
    __name__,
    Config="config",
    load_config="config",
    evaluate="evaluation",
    evaluate_policy="evaluation",
    Run="runs.folder",
    resume="training",
    train="training",
)

for _name in ("Go2Ball", "Go2BallCommand"):
    gymnasium.register(
        f"Ballhound/{_name}-v0",
        entry_point=f"sim.env:{_name}Env",
        vector_entry_point=f"sim.vector:{_name}VectorEnv",
    )

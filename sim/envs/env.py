"""The Gymnasium environments."""

import math
from typing import Any, Protocol

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from ballhound_core.compiler.calls import bound
from ballhound_core.errors import InputError
from ballhound_core.observation import LIMIT
from ballhound_core.settings import STEP_SECONDS
from ballhound_core.support.checks import copy_checked, finite
from sim.envs.controls import HOLD_STEPS, act, new_controls, restart
from sim.envs.step_result import Layout
from sim.settings import TaskSettings
from sim.simulation import Simulation
from sim.view.display import Display


class HasTask(Protocol):
    @property
    def task(self) -> TaskSettings: ...


class Go2BallEnv(gymnasium.Env[np.ndarray, np.ndarray]):
    """The action is twelve joint angles in radians, for one step of 5 ms."""

    metadata = {"render_modes": ["human", "rgb_array"], "render_fps": round(1 / STEP_SECONDS)}

    def __init__(self, config: HasTask | None = None, render_mode: str | None = None) -> None:
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise InputError(f"render_mode is 'human' or 'rgb_array', not {render_mode!r}")
        if not (config is None or hasattr(config, "task")):
            raise InputError(f"config must come from ballhound.load_config, not be {config!r}")
        settings = config.task if config else TaskSettings()
        self.render_mode = render_mode
        self.simulation = Simulation(settings)
        self.model, self.data = self.simulation.model, self.simulation.data
        self.action_space: Box = self._actions()
        self._connect()
        self.observation_space = Box(-LIMIT, LIMIT, (self.controls.observed,), np.float64)
        self._seeded = False
        self._generator_state: object = None  # of np_random, as the last reset left it
        self._display = Display(self.model, self.data, 1 / self.metadata["render_fps"])

    def _connect(self) -> None:
        self.controls = controls = new_controls(self.simulation, len(self.action_space.low))
        self._act = bound(act, controls)
        self.layout = Layout(self.simulation, controls.observed)
        self.use(controls.action, controls.result.target)

    def use(self, action: np.ndarray, result: np.ndarray) -> None:
        """Take actions from one array, and leave results in another."""
        result[:] = self.controls.result.target
        self._action = self.controls.action = action
        self._result = self.controls.result.target = result

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"controls": self.controls.export(), "_act": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._connect()
        self.controls.restore(state["controls"])
        self._result[:] = state["_result"]

    def _actions(self) -> Box:
        low, high = self.simulation.body.angle_range.T
        return Box(low, high, dtype=np.float64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """A seed starts a new life. `options={"bearing": rad}` places the ball.

        The world has a generator of its own, seeded from `np_random` whenever that has changed.
        """
        bearing = math.nan
        if options and "bearing" in options:
            bearing = finite("the bearing", options["bearing"])
        super().reset(seed=seed)
        if seed is not None or not self._seeded:
            self.simulation.seed(int(self.np_random.integers(2**63)) if seed is None else seed)
            self._seeded = True
        elif self._generator_state != self._np_random_state():
            self.simulation.generator.counter = int(self.np_random.integers(2**63))
        self._generator_state = self._np_random_state()
        with self.simulation.explaining():
            restart(self.controls, bearing)
        obs, *_, info = self._step_result()
        return obs, info

    def _np_random_state(self) -> object:
        return self.np_random, repr(self.np_random.bit_generator.state)

    def step(self, action: np.ndarray) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        copy_checked("action", action, self._action)
        try:
            self._act()
        except Exception as error:
            self.simulation.fail(error)
        return self._step_result()

    def _step_result(self) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if self.render_mode == "human":
            self._display.show()
        return self.layout.unpack(self._result)

    def render(self) -> Any:
        return self._display.picture() if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        self._display.close()


class Go2BallCommandEnv(Go2BallEnv):
    """The action is (speed, turn) in [−1, 1], held for 20 steps, with the gait and brake inside."""

    metadata = Go2BallEnv.metadata | {"render_fps": round(1 / (HOLD_STEPS * STEP_SECONDS))}

    def _actions(self) -> Box:
        return Box(-1.0, 1.0, (2,), np.float32)

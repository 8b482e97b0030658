"""One robot in one world: the MuJoCo objects, and the parts assembled over them."""

import math
from collections.abc import Mapping
from typing import Any, NoReturn

import mujoco
import numpy as np

from ballhound_core.errors import PartError, blaming, is_ours
from ballhound_core.observation import NAMED
from ballhound_core.parts import Assembly
from ballhound_core.records import State, nest, section
from ballhound_core.rng import Rng, seeded
from cpg.gait import new_gait
from sim.episode import Episode, start
from sim.physics import export_physics, restore_physics
from sim.plan import world_parts
from sim.robot.body import Body, body_views, new_body
from sim.robot.model import build_model, is_furnished
from sim.robot.start import settle
from sim.settings import TaskSettings
from sim.view.meshes import dress, menagerie_go2
from worlds.context import World
from worlds.ground import Ground, ground_views, new_ground
from worlds.task import Task, declared_metrics

IN_OBS = ("body", *NAMED)
NO_TARGET = (
    "this task gives no target for the sense `sighting`. Set self.distance and self.bearing to "
    "finite numbers in its `step`, or choose other world.senses and brain.inputs"
)


class Simulation(World):
    def __init__(self, settings: TaskSettings) -> None:
        super().__init__(world_parts(settings.world), settings, 0)
        sim, world = settings.sim, settings.world
        model = build_model(sim, world, self._add_bodies)
        data = mujoco.MjData(model)
        body = new_body(model, data, sim)
        ground = new_ground(model, data, flat=not is_furnished(sim, world))
        angles, height = new_gait(settings.cpg).angles, settings.cpg.height + world.bumps
        rest = settle(model, data, body, ground, angles, height)
        self._assemble_over(settings, model, data, body, ground, rest)

    def _add_bodies(self, spec: mujoco.MjSpec) -> None:
        for part in self.parts.values():
            if hasattr(part, "add_bodies"):
                with blaming(part._where):
                    part.add_bodies(spec)
                    spec.compile()

    def shown_model(self) -> mujoco.MjModel:
        """For replays: the same joints and bodies, in the real Go2's meshes if it has them."""
        if self.settings.sim.robot_xml or not (go2 := menagerie_go2()):
            return self.model

        def add_bodies(spec: mujoco.MjSpec) -> None:
            self._add_bodies(spec)
            dress(spec, go2)

        return build_model(self.settings.sim, self.settings.world, add_bodies)

    def _assemble_over(
        self,
        settings: TaskSettings,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        body: Body,
        ground: Ground,
        rest: np.ndarray,
    ) -> None:
        self.settings, self.model, self.data = settings, model, data
        self.body, self.ground, self.generator = body, ground, Rng()
        self.episode, self.task = self.part(Episode), self.part(Task)
        self.episode.rest = rest
        self.share(body, ground, rng=self.generator)
        self.assemble()
        self.metrics = declared_metrics(self.task)
        self.task.distance = self.task.bearing = math.nan
        names = [name for name in self.signals.public() if name not in (*IN_OBS, "reward")]
        self.info_names = sorted(names, key=lambda name: bool(self.signals[name].port.shape))
        self.newborn = super().export()  # what `seed` goes back to

    def __getstate__(self) -> Any:
        physics = self.model, self.data, self.body, self.ground, self.episode.rest
        return self.settings, physics, super().export()

    def __setstate__(self, saved: Any) -> None:
        """A copy's records hold copies of MuJoCo's arrays: point them at its own."""
        settings, (model, data, body, ground, rest), state = saved
        for record, views in ((body, body_views), (ground, ground_views)):
            for name, view in views(model, data).items():
                setattr(record, name, view)
        super().__init__(world_parts(settings.world), settings, 0)
        self._assemble_over(settings, model, data, body, ground, rest)
        Assembly.restore(self, state)

    def seed(self, seed: int, stream: str = "world") -> None:
        """Every part goes back to how it was built, and the generator starts from the seed."""
        super().restore(self.newborn)
        self.generator.counter = seeded(seed, stream).counter

    def reset(self, bearing: float = math.nan) -> None:
        with self.explaining():
            start(self.episode, bearing)

    def fail(self, error: Exception) -> NoReturn:
        for name in self.info_names if isinstance(error, FloatingPointError) else ():
            if not np.isfinite(self.signals.view(name)).all():
                where = self.signals[name].port.where
                error = PartError(f"{where}: the signal {name!r} became NaN or infinite")
                if is_ours(where) and not math.isfinite(self.task.distance + self.task.bearing):
                    error = PartError(f"{self.task._where}: {NO_TARGET}")
        super().fail(error)

    def export(self) -> State:
        return super().export() | nest("physics", export_physics(self.model, self.data))

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        restore_physics(self.model, self.data, section("physics", saved))
        super().restore(saved)

"""A Gymnasium environment as settings name it, with modules and random numbers of its own."""

import random
import sys
import traceback
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any
from unittest.mock import patch

import gymnasium
import numpy as np
from gymnasium import wrappers

from ballhound.config import Config
from ballhound.config.gym import GymId, Wrapper
from ballhound_core.code.importer import LOCK, Importer
from ballhound_core.errors import InputError, blaming, unknown
from ballhound_core.rng import generator
from brain.agent.spaces import unboxed


class Environment:
    """Use `env` only while it is `running`. Made twice and given the same actions, it repeats."""

    def __init__(self, config: Config) -> None:
        self._importers: dict[str, Importer] = {}  # afresh, since a module may hold state too
        self._specs: dict[str, Any] = {}  # that its modules have registered
        self.reseed(config.seed)
        with self.running(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*Overriding environment")
            if ":" in config.gym:
                self._module(GymId(part=config.gym))
            with blaming(f"gym: {config.gym_id}"):
                self.env = _make(config)
            if config.gym_wrappers:
                self.env = wrappers.TransformReward(self.env, unboxed)
            for wrapper in config.gym_wrappers:
                with blaming(f"gym_wrappers: {wrapper.class_name}"):
                    self.env = self._wrapper(wrapper)(self.env, **wrapper.options)

    @property
    def action_space(self) -> gymnasium.Space:
        """With the bounds that `ClipAction` hides."""
        layer, space = self.env, self.env.action_space
        while isinstance(layer, gymnasium.Wrapper) and layer.action_space == space:
            if isinstance(layer, wrappers.ClipAction):
                space = layer.env.action_space
            layer = layer.env
        return space

    def _module(self, named: GymId) -> ModuleType:
        if not (sources := named.sources()):
            with blaming(named.part):
                return import_module(named.home)
        if sources.digest not in self._importers:
            self._importers[sources.digest] = Importer(sources)
            self._held.enter_context(self._importers[sources.digest].active())
        return self._importers[sources.digest].load(sources.main)

    def _wrapper(self, named: Wrapper) -> Any:
        module = self._module(named) if named.home else wrappers
        found = {name: getattr(module, name) for name in dir(module) if name[0] != "_"}
        known = {name: entry for name, entry in found.items() if callable(entry)}
        if named.class_name not in known:
            raise InputError(unknown("wrapper", named.class_name, known))
        return known[named.class_name]

    def reseed(self, seed: int) -> None:
        """Not while it is running."""
        self._seed, self._unseeded = seed, Counter[str]()
        first, second = generator(seed, "environment").integers(2**32, size=2).tolist()
        self._globals = random.Random(first).getstate(), np.random.RandomState(second).get_state()

    def _entropy(self, bits: int) -> int:
        """Counted for each module, since a library may ask only when it is first imported."""
        callers = (
            frame.f_globals.get("__name__", "")
            for frame, _ in traceback.walk_stack(sys._getframe())
        )
        asking = next(name for name in callers if name not in (__name__, "random"))
        if asking == "tempfile":
            return random.SystemRandom().getrandbits(bits)
        self._unseeded[asking] += 1
        return random.Random(f"{self._seed} {asking} {self._unseeded[asking]}").getrandbits(bits)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The global generators are its own, and one made with no seed gets one from the life's."""
        seed = random.Random.seed

        def seeded(made: random.Random, a: Any = None, version: int = 2) -> None:
            seed(made, self._entropy(128) if a is None else a, version)

        with LOCK, ExitStack() as stack:
            self._held = stack
            for importer in self._importers.values():
                stack.enter_context(importer.active())
            stack.enter_context(patch.object(random.Random, "seed", seeded))
            stack.enter_context(patch.object(np.random.bit_generator, "randbits", self._entropy))
            stack.enter_context(self._registered())
            outer = _swap_globals(self._globals)
            try:
                yield
            finally:
                self._globals = _swap_globals(outer)

    @contextmanager
    def _registered(self) -> Iterator[None]:
        """A library's ids stay, since it is not imported again."""
        registry, before = gymnasium.registry, dict(gymnasium.registry)
        registry.update(self._specs)
        try:
            yield
        finally:
            self._specs = {n: spec for n, spec in registry.items() if spec is not before.get(n)}
            for name, spec in self._specs.items():
                module = str(getattr(spec.entry_point, "__module__", spec.entry_point))
                if any(each.owns(module.partition(":")[0]) for each in self._importers.values()):
                    del registry[name]
            registry.update(before)


def _swap_globals(states: Any) -> Any:
    before = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.setstate(states[0])
    np.random.set_state(states[1])  # noqa: NPY002
    return before


def _make(config: Config) -> gymnasium.Env:
    try:
        return gymnasium.make(config.gym_id, **config.gym_kwargs)
    except TypeError as error:
        if "argument" not in str(error.__cause__):
            raise
        raise InputError(f"{error.__cause__}. Its arguments are the setting gym_kwargs.") from None

"""What training, frozen trials and the instruments need of a life, whatever its world."""

from collections.abc import Callable, Iterable, Mapping
from pkgutil import resolve_name
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ballhound.config import Config
from ballhound.config.schema import Stage
from ballhound.life.carrying import Birth, Built
from ballhound.life.metrics import Figures, Tally
from ballhound.runs.headline import Headline
from ballhound.runs.log import Columns, joined
from ballhound_core.errors import InputError
from ballhound_core.parts import Assembly
from ballhound_core.records import State, nest, section
from ballhound_core.schedule import Schedule
from ballhound_core.settings import MAX_STEPS
from brain.assembly import BrainAssembly

ROBOT, GYM = "ballhound.life.loop:RobotLife", "ballhound.gym.life:GymLife"
ENDLESS = Stage()
USUAL_EPISODE = 5000  # steps, where one has no limit

Advance = Callable[[int, bool], None]  # a life's `advance`, or that of its recorder


class Trial(NamedTuple):
    tally: Tally
    log: Columns
    figures: Figures  # the task's own
    medians: tuple[str, ...] = ()


class Life:
    """One brain in one world. `Life(config)` is a `RobotLife`, or with `gym` a `GymLife`.

    A stage with other settings builds the assemblies anew, and they take over the old ones' state.
    """

    independent_trials: ClassVar[bool]  # none leaves a trace, so copies can share them out
    assembly: BrainAssembly
    assemblies: list[Assembly]  # the brain's, and then the world's if it is made of parts
    logged: list[str]  # the columns of its log
    metrics: Mapping[str, Any] = {}  # as its task declares them
    headline: Headline  # that of its last stage
    trial_steps: int  # at most
    brain_steps = 1  # in each of its own

    def __new__(cls, config: Config | None = None) -> Self:
        kind: Any = cls.kind(config) if config and cls is Life else cls
        return super().__new__(kind)

    def __init__(self, config: Config) -> None:
        self.config, self.tally = config, Tally()
        self.longest = config.steps  # or, if that is less, about the most that its stages take
        self.probes = Schedule.empty()  # a recorder's, which run after each step
        self.rebuilt: Callable[[], None] = lambda: None  # a recorder's too
        self.ended = np.zeros(1, np.uint8)  # whether that step ended an episode
        self._staged = config.staged()
        self._dormant: State = {}  # what parts have learned that a stage has switched off
        self._waiting: list[Columns] = []  # of earlier stages, until they are taken
        self._episodes: list[Columns] = []
        if config.stages:
            self._rehearse()
        self._enter(self._staged[0])
        self._start_episode()

    @staticmethod
    def kind(config: Config) -> type[Life]:
        return resolve_name(GYM if config.gym else ROBOT)

    @property
    def is_over(self) -> bool:
        """Its stages have ended. Asked to, it lives on under the last one's settings."""
        return self.tally.stage >= len(self.config.stages) > 0

    def advance(self, steps: int, one_episode: bool = False) -> None:
        """Live that many steps, or until its stages end. Take the rows at each checkpoint."""
        tally, end = self.tally, self.tally.steps + steps
        while True:
            stage = next(iter(self.config.stages[tally.stage :]), ENDLESS)
            last_episode = tally.stage_episode + (stage.episodes or MAX_STEPS) - 1
            last_step = tally.stage_step + (stage.steps or MAX_STEPS)
            last_episode = tally.episodes if one_episode else last_episode
            if not self._live(end - tally.steps, last_episode, last_step) or one_episode:
                return
            self._next_stage()
            if self.is_over:
                return

    def take_rows(self) -> Columns:
        """A column that only other stages have is NaN."""
        return _drained(self._waiting, self._new_rows())

    def take_episodes(self) -> Columns:
        return _drained(self._episodes, self._new_episodes())

    def export(self) -> State:
        brain = nest("brain", self._dormant | self.assembly.export())
        return self._export_world() | brain | nest("tally", self.tally.export())

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        self.tally.restore(Tally.of(state).export())
        if self._settings_now() != self.settings:
            self._enter(self._settings_now())
        self.assembly.restore(brain := section("brain", state))
        if self.config.stages:
            self._dormant = {name: brain[name] for name in brain.keys() - self.assembly.export()}
        self._restore_world(state)

    def _settings_now(self) -> Config:
        return self._staged[min(self.tally.stage, len(self._staged) - 1)]

    def _enter(self, settings: Config) -> None:
        self.settings = settings  # those in force
        self._build(settings)
        self._births = [Birth.of(assembly) for assembly in self.assemblies]

    def _next_stage(self) -> None:
        self._end_episode()
        tally = self.tally
        tally.stage += 1
        tally.stage_step, tally.stage_episode = tally.steps, tally.episodes
        if self._settings_now() != self.settings:
            self._waiting.append(self._new_rows())
            self._episodes.append(self._new_episodes())
            lived, before = [assembly.export() for assembly in self.assemblies], self._births
            learned = self._dormant | self.assembly.learned(lived[0])
            lived[0] |= learned
            self._enter(self._settings_now())
            for new, birth, old, state in zip(
                self.assemblies, self._births, before, lived, strict=True
            ):
                new.restore(new.export() | birth.kept(old, state))
            self._dormant = {name: v for name, v in learned.items() if name not in self._births[0]}
            self.rebuilt()
        self._start_episode()

    def _rehearse(self) -> None:
        """Build every stage now, so that none fails in mid-life."""
        life: Life | None = None
        learned: dict[str, Built] = {}
        longest = 0
        for number, (stage, settings) in enumerate(
            zip(self.config.stages, self._staged, strict=True)
        ):
            try:
                life = life if life and life.config == settings else Life(settings)
                for name in life._births[0].unlike(learned):
                    raise InputError(
                        f"its settings would build the brain's {name} anew, and that holds what it "
                        "has learned. Give them from birth."
                    )
            except InputError as error:
                raise type(error)(f"{stage.title(number)}: {error}") from None
            learned |= {name: built for name, built in life._births[0].items() if built.learned}
            self._waiting.append(life.take_rows())
            self._episodes.append(life.take_episodes())
            episode = life.trial_steps or USUAL_EPISODE
            longest += stage.steps or (stage.episodes or MAX_STEPS) * episode
            self.headline = life.headline
        self.longest = min(self.longest, longest)

    def adopt_brain(self, state: Mapping[str, np.ndarray]) -> None:
        """Take what another life's brain has learned, keeping this one's exploration noise."""
        self.assembly.adopt(section("brain", state))

    def adopt_world(self, state: Mapping[str, np.ndarray], lived: Config) -> None:
        """For frozen trials: take the world as a life with the settings `lived` has left it."""
        raise NotImplementedError

    def trial(self, number: int, trials: int, seed: int, advance: Advance) -> Trial:
        raise NotImplementedError

    @staticmethod
    def summarise(config: Config, trials: Iterable[Trial]) -> Figures:
        raise NotImplementedError

    def _build(self, settings: Config) -> None:
        raise NotImplementedError

    def _live(self, steps: int, last_episode: int, last_step: int) -> bool:
        """True if it stopped at the end of that episode, or at that step, and began no other."""
        raise NotImplementedError

    def _end_episode(self) -> None:
        raise NotImplementedError

    def _start_episode(self) -> None:
        raise NotImplementedError

    def _new_rows(self) -> Columns:
        raise NotImplementedError

    def _new_episodes(self) -> Columns:
        raise NotImplementedError

    def _export_world(self) -> State:
        raise NotImplementedError

    def _restore_world(self, state: Mapping[str, np.ndarray]) -> None:
        raise NotImplementedError


def _drained(waiting: list[Columns], new: Columns) -> Columns:
    """Leaves the columns, with no rows."""
    taken = joined([*waiting, new])
    waiting[:] = [{name: values[:0].copy() for name, values in taken.items()}]
    return taken

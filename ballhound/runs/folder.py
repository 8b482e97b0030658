"""A run's folder."""

import hashlib
import json
import logging
import math
import os
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from ballhound.config import Config, read_config, upgraded
from ballhound.config.lookup import differences, value_of
from ballhound.evaluation.results import result_rows
from ballhound.instruments.recording import ALL, Recording, Span
from ballhound.runs import world
from ballhound.runs.birth import new_folder
from ballhound.runs.checkpoints import Checkpoints
from ballhound.runs.headline import NEAR_FRACTION, RETURN, Headline
from ballhound.runs.log import Columns, Log, joined
from ballhound.runs.provenance import code_identity, versions
from ballhound_core.code.stored_parts import open_parts
from ballhound_core.errors import InputError
from ballhound_core.storage.files import check_format, write_text

if TYPE_CHECKING:
    import neo

FORMAT = 3
WORLD = Path("world")
RECORDINGS = "recordings"


class StageSpan(NamedTuple):
    """What has been lived of a stage. Steps count from 1, and both ends are included."""

    number: int
    name: str
    first_step: int
    last_step: int
    first_episode: int
    episodes: int  # that have ended
    set: dict[str, Any]


class Run:
    """An existing run. Opening and reading it changes nothing, so it may still be training."""

    def __init__(self, path: str | Path | Run, trust: bool = False) -> None:
        """Without `trust`, whatever would run someone else's parts is refused."""
        self.path = Path(path)
        self.about = _read_about(self.path)
        self.checkpoints = Checkpoints(self.path / "checkpoints")
        self.log = Log(self.path / "frames")
        self.episode_log = Log(self.path / "episodes")
        self.config = written = read_config(self.path / "config.yaml", Config.merged)
        self.edits: list[str] = []  # what has been changed by hand since it began
        if self.about["format"] == 1:
            self.config = open_parts(written, self.path / WORLD, trust)
            self.edits = _edited_files(self.about, written)
        else:
            self.config = self._lived_settings(trust).changed({"steps": written.steps})
            self.edits = [
                f"{self.path / 'config.yaml'} has been edited: the run lived with "
                f"{key}={value_of(self.config, key)}, and keeps that."
                for key in differences(self.config, written)
            ]
        for edit in self.edits:
            logging.getLogger("ballhound").warning(edit)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _repr_html_(self) -> str:
        """For a notebook: the life so far, and the settings that are not the defaults."""
        rows = [row for rows in result_rows([self.figures()]) for row in rows]
        rows += [[k, str(value_of(self.config, k))] for k in differences(self.config, Config())]
        body = "".join(f"<tr><th>{escape(k)}</th><td>{escape(v)}</td></tr>" for k, v in rows)
        return f"<table><caption>Run {escape(self.name)}</caption>{body}</table>"

    @classmethod
    def create(
        cls,
        path: Path,
        config: Config,
        state: Mapping[str, Any],
        origins: Mapping[str, Path | None],
        headline: Headline,
    ) -> Self:
        """A new run at step 0, from packed settings. `origins` say where its inputs came from."""
        stored = world.relocated(config, WORLD)
        about = {
            "format": FORMAT,
            "seed": config.seed,
            **{name: origin and str(origin.resolve()) for name, origin in origins.items()},
            "code": [code_identity()],
            "versions": versions(),
            "headline": headline._asdict(),
            "settings": stored.model_dump(mode="json", exclude={"steps"}),
        }
        with new_folder(path) as staging:
            for folder in ("checkpoints", "frames", "episodes"):
                (staging / folder).mkdir()
            world.share(config, staging / WORLD)
            Checkpoints(staging / "checkpoints").save(0, state, config.run.keep)
            write_text(staging / "config.yaml", stored.to_yaml())
            _write_about(staging, about)
        return cls(path)

    @property
    def name(self) -> str:
        return printable(self.path.resolve().name)

    @property
    def code(self) -> list[str]:
        """The identity of each version of the code that has trained it."""
        return self.about.get("code", ["0.1.0"])

    @property
    def headline(self) -> Headline:
        """As its task declared it. A run from before tasks did has what its log holds."""
        default = RETURN if self.config.gym else NEAR_FRACTION
        stored = self.about.get("headline", default._asdict())
        if not isinstance(stored, dict) or stored.keys() != {*Headline._fields}:
            raise InputError(f"{self.path / 'run.json'} is damaged")
        return Headline(**{field: str(value) for field, value in stored.items()})

    @property
    def has_episodes(self) -> bool:
        return (self.path / "episodes").is_dir()

    @property
    def recording(self) -> Recording:
        """What `run.record` named."""
        return Recording(self.path / RECORDINGS, self.log)

    def to_neo(self, steps: Span = ALL) -> neo.Block:
        return self.recording.to_neo(steps)

    def _lived_settings(self, trust: bool) -> Config:
        try:
            config = Config().merged(
                upgraded(self.about["settings"], self.about["format"]), self.path
            )
        except (KeyError, AttributeError, InputError) as error:
            raise InputError(f"{self.path / 'run.json'} is damaged: {error}") from None
        world.check(config, self.path.resolve() / WORLD)
        return open_parts(config, self.path / WORLD, trust)

    def state(self) -> dict[str, np.ndarray]:
        """The newest sound checkpoint."""
        return self.checkpoints.load()

    def figures(self, state: Mapping[str, np.ndarray] | None = None) -> dict[str, Any]:
        """Those of its life up to a checkpoint, which need no trials."""
        from ballhound.life.metrics import Tally, lifetime, mean_of  # a reader does without numba

        tally = Tally.of(state or self.state())
        figures = {"lifetime": lifetime(tally, self.headline), "headline": self.headline._asdict()}
        if not (spans := self.stages(tally.steps)):
            return figures
        table, stages = self.episodes(), []
        names = [name for name in table if name not in ("episode", "stage", "step")]
        for span in spans:
            own = slice(span.first_episode, span.first_episode + span.episodes)
            stages.append(span._asdict() | {"means": {n: mean_of(table[n][own]) for n in names}})
        return figures | {"stages": stages}

    def rewind(self, step: int, steps: int) -> None:
        """Get ready to continue from the checkpoint at that step, perhaps to a new length."""
        self.checkpoints.set_aside_after(step)
        self.log.drop_after(step)
        self.episode_log.drop_after(step)
        for partial in self.path.glob("*/.*.partial"):
            partial.unlink()
        if step < steps and self.code[-1] != code_identity():
            self.about["code"] = [*self.code, code_identity()]
            _write_about(self.path, self.about)
        if steps != self.config.steps:
            self.config = stored = self.config.changed({"steps": steps})
            if self.about["format"] > 1:
                stored = world.relocated(stored, WORLD)
            write_text(self.path / "config.yaml", stored.to_yaml())

    def frames(
        self,
        names: str | Sequence[str] | None = None,
        *,
        steps: Span = ALL,
        last: int | None = None,
    ) -> Columns:
        """Columns of the log, for a range of steps (both ends included) or its `last` rows."""
        names = [names] if isinstance(names, str) else names
        parts: list[Columns] = []
        rows = 0
        for part in self.log.read(names, *steps, back=True):
            parts.append(part)
            rows += len(next(iter(part.values())))
            if rows >= (last or math.inf):
                break
        if rows == 0:
            raise InputError(f"{self.path} has no logged rows" + " there" * (steps[0] > 0))
        return {
            name: np.concatenate([part[name] for part in reversed(parts)])[-(last or rows) :]
            for name in parts[0]
            if all(name in part for part in parts)  # later code may log more
        }

    def episodes(self) -> Columns:
        """A row for each episode that has ended: its length, end, rewards and metrics."""
        if not self.has_episodes:
            raise InputError(
                f"{self.path} has no table of episodes: it began under a Ballhound that kept none"
            )
        if not (parts := list(self.episode_log.read(None))):
            raise InputError(f"{self.path} has logged nothing yet")
        return joined(parts)

    def stages(self, lived: int | None = None) -> list[StageSpan]:
        """Those begun by that step, or by the newest checkpoint."""
        lived = self.checkpoints.newest_step() if lived is None else lived
        if not (self.config.stages and lived):
            return []
        table, spans, step, episode = self.episodes(), [], 0, 0
        for number, stage in enumerate(self.config.stages):
            ends = table["step"][(table["stage"] == number) & (table["step"] <= lived)].tolist()
            last = ends[-1] if len(ends) == stage.episodes else step + (stage.steps or lived)
            if step < lived:
                steps = step + 1, min(last, lived)
                spans.append(
                    StageSpan(number, stage.title(number), *steps, episode, len(ends), stage.set)
                )
            step, episode = last, episode + len(ends)
        return spans

    @property
    def stages_ended(self) -> bool:
        return 0 < len(self.config.stages) <= int(self.state().get("tally.stage", 0))

    def config_at(self, step: float = math.inf) -> Config:
        """The settings in force at that step, or at the newest that it has lived."""
        spans = self.stages() if self.config.stages else []
        return self.config.at_stage(sum(span.first_step <= step for span in spans[1:]))


def printable(path: str | Path) -> str:
    """A file's name as text, even if it is not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def _read_about(path: Path) -> dict[str, Any]:
    file = path / "run.json"
    if not file.is_file():
        problem = "holds no run.json" if path.is_dir() else "is not a folder"
        raise InputError(f"{path} is not a run: it {problem}")
    try:
        about = json.loads(file.read_bytes())
        found = about["format"]
    except ValueError, KeyError, TypeError, RecursionError:
        raise InputError(f"{file} is damaged") from None
    check_format(file, found, FORMAT)
    return about


def _write_about(path: Path, about: Mapping[str, Any]) -> None:
    write_text(path / "run.json", json.dumps(about, indent=2) + "\n")


def _edited_files(about: Mapping[str, Any], config: Config) -> list[str]:
    """Format 1 names its model files by path, with a checksum of each."""
    began = about.get("files", {})
    return [
        f"{path} has changed since this run began."
        for path in world.model_files(config).values()
        if str(path) in began
        and path.is_file()
        and hashlib.sha256(path.read_bytes()).hexdigest() != began[str(path)]
    ]

"""A run's folder."""

import hashlib
import json
import logging
import math
import platform
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np
from filelock import FileLock, Timeout

from ballhound.config import Config, check_format, load_config
from ballhound.runs.checkpoints import Checkpoints
from ballhound.runs.frame_log import Columns, FrameLog
from ballhound_core.errors import InputError
from ballhound_core.files import write_text

FORMAT = 1
LIBRARIES = ("ballhound", "mujoco", "numba", "numpy", "gymnasium", "pyarrow")


class Run:
    """An existing run. Opening and reading it changes nothing, so it may still be training."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        about = self.path / "run.json"
        if not about.is_file():
            problem = "holds no run.json" if self.path.is_dir() else "is not a folder"
            raise InputError(f"{path} is not a run: it {problem}")
        try:
            self.about = json.loads(about.read_bytes())
            found = self.about["format"]
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{about} is damaged") from None
        check_format(about, found, FORMAT)
        self.config = load_config(self.path / "config.yaml")
        self.checkpoints = Checkpoints(self.path / "checkpoints")
        self.log = FrameLog(self.path / "frames")

    @classmethod
    def create(
        cls, path: Path, config: Config, state: Mapping[str, Any], brain_from: Path | None
    ) -> Self:
        """A new run at step 0. A new folder appears whole, so that it resumes after any kill."""
        require_free(path)
        # An empty folder is filled in place: it may be a mount point.
        staging = path if path.exists() else path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}")
        versions = {name: version(name) for name in LIBRARIES}
        about = {
            "format": FORMAT,
            "seed": config.seed,
            "brain_from": brain_from and str(brain_from.resolve()),
            "files": _digests(config),
            "versions": versions | {"python": platform.python_version()},
        }
        try:
            (staging / "checkpoints").mkdir(parents=True)
            (staging / "frames").mkdir()
            Checkpoints(staging / "checkpoints").save(0, state, config.run.keep)
            write_text(staging / "config.yaml", config.to_yaml())
            write_text(staging / "run.json", json.dumps(about, indent=2) + "\n")
            if staging != path:
                staging.rename(path)
        except OSError as error:
            if not isinstance(error, FileExistsError):  # else another trainer got there first
                for name in ("checkpoints", "frames"):  # so that an empty folder is empty again
                    shutil.rmtree(staging / name, ignore_errors=True)
            raise InputError(f"cannot create {path}: {error.strerror}") from None
        finally:
            if staging != path:
                shutil.rmtree(staging, ignore_errors=True)
        return cls(path)

    @property
    def name(self) -> str:
        return self.path.resolve().name

    def edited_files(self) -> list[str]:
        """The model files that are no longer as they were when the run began."""
        began = self.about.get("files", {})
        return [path for path, now in _digests(self.config).items() if began.get(path, now) != now]

    def warn_of_edited_files(self) -> None:
        for path in self.edited_files():
            logging.getLogger("ballhound").warning("%s has changed since this run began.", path)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The right to write. The system frees it when a process dies."""
        try:
            with FileLock(self.path / ".lock", blocking=False):
                yield
        except Timeout:
            raise InputError(f"another process is training in {self.path}") from None

    def rewind(self, step: int, config: Config) -> None:
        """Get ready to continue from the checkpoint at that step, perhaps to a new length."""
        self.checkpoints.set_aside_after(step)
        self.log.drop_after(step)
        for partial in self.path.glob("*/.*.partial"):
            partial.unlink()
        if config != self.config:
            write_text(self.path / "config.yaml", config.to_yaml())
            self.config = config

    def frames(
        self,
        names: Sequence[str] | None = None,
        *,
        steps: tuple[int, float] = (0, math.inf),
        last: int | None = None,
    ) -> Columns:
        """Columns of the log, for a range of steps (both ends included) or its `last` rows."""
        parts: list[Columns] = []
        rows = 0
        for part in self.log.read(names, *steps, back=True):
            parts.append(part)
            rows += len(next(iter(part.values())))
            if rows >= (last or math.inf):
                break
        if rows == 0:
            raise InputError(f"{self.path} has no logged frames" + " there" * (steps[0] > 0))
        return {
            name: np.concatenate([part[name] for part in reversed(parts)])[-(last or rows) :]
            for name in parts[0]
        }


def _digests(config: Config) -> dict[str, str]:
    files = [
        path for path in (config.sim.robot_xml, config.world.scenery) if path and path.is_file()
    ]
    return {str(path): hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


def require_free(path: Path) -> None:
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        hint = ", or continue it with --resume" * (path / "run.json").exists()
        raise InputError(f"{path} already exists and is never overwritten. Choose another{hint}.")

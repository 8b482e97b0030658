"""Make a run's folder so that a kill at any moment leaves a whole run, or a free folder."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ballhound_core.errors import InputError
from ballhound_core.storage.files import locked

STAGING = ".staging"


def require_free(path: Path) -> None:
    if path.exists() and not (path.is_dir() and _is_free(path)):
        hint = ", or continue it with --resume" * (path / "run.json").exists()
        raise InputError(f"{path} already exists and is never overwritten. Choose another{hint}.")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """The sole right to write in a run's folder."""
    with locked(path / ".lock", busy=f"another process is training in {path}"):
        yield


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields a folder to fill. Its contents then appear at `path`, with `run.json` last."""
    require_free(path)
    try:
        with _in_place(path) if path.exists() else _beside(path) as staging:
            yield staging
    except OSError as error:
        raise InputError(f"cannot create {path}: {error.strerror}") from None


@contextmanager
def _beside(path: Path) -> Iterator[Path]:
    staging = path.with_name(f"{STAGING}-{uuid.uuid4().hex[:8]}")
    try:
        staging.mkdir(parents=True)
        yield staging
        staging.rename(path)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _in_place(path: Path) -> Iterator[Path]:
    """An existing folder may be a mount point, which cannot be replaced."""
    staging = path / STAGING
    with writing(path):
        require_free(path)
        for name in ("checkpoints", "frames", "episodes", "world"):  # left by a kill
            shutil.rmtree(path / name, ignore_errors=True)
        (path / "config.yaml").unlink(missing_ok=True)
        shutil.rmtree(staging, ignore_errors=True)
        staging.mkdir()
        yield staging
        for entry in sorted(staging.iterdir(), key=lambda entry: entry.name == "run.json"):
            entry.rename(path / entry.name)
        staging.rmdir()


def _is_free(path: Path) -> bool:
    names = {entry.name for entry in path.iterdir() if not entry.name.startswith(".lock")}
    unborn = {STAGING, "checkpoints", "frames", "episodes", "world", "config.yaml"}
    return not names or (STAGING in names and names <= unborn)

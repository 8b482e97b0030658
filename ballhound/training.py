"""Train in a run folder: live in short chunks, save at intervals, and stop when asked."""

import logging
import shlex
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from ballhound.config import Config
from ballhound.life import Life
from ballhound.metrics import Tally
from ballhound.runs.folder import Run, require_free
from ballhound.runs.journal import Journal, require_tensorboard
from ballhound.stopping import deferred_signals
from ballhound_core.errors import BallhoundError, InputError
from brain.wiring import rewired

CHUNK_SECONDS = 0.1  # between returns to Python, however large the brain

log = logging.getLogger("ballhound")

Watcher = Callable[[Config, Tally], None]


def train(
    config: Config,
    out: str | Path,
    *,
    brain_from: str | Path | None = None,
    watch: Watcher | None = None,
) -> Run:
    """Live a new life in the folder `out`. `watch` is called about ten times a second."""
    require_free(Path(out))
    require_tensorboard(config)
    parent = Run(brain_from) if brain_from else None
    life = Life(config)
    if parent:
        life.adopt_brain(parent.checkpoints.load())
        for name in rewired(parent.config.brain.snn, config.brain.snn):
            log.warning(f"brain.snn.{name} has no effect: the brain keeps its wiring.")
    life.advance(0)  # compile before there is a folder to leave behind
    with deferred_signals() as signals:
        run = Run.create(Path(out), config, life.export(), parent.path if parent else None)
        with run.locked():
            _live(run, life, signals, watch)
    return run


def resume(path: str | Path, steps: int | None = None, *, watch: Watcher | None = None) -> Run:
    """Continue from the newest sound checkpoint, to `steps` in all or to the run's own length."""
    with Run(path).locked():
        run = Run(path)  # read again, now that nothing else can change it
        config = run.config if steps is None else run.config.changed({"steps": steps})
        require_tensorboard(config)
        state = run.checkpoints.load()
        if config.steps < (lived := state["tally.steps"].item()):
            raise InputError(f"{path} has already lived {lived:,} steps; --steps is the total")
        for library in ("mujoco", "numba"):
            if (then := run.about["versions"][library]) != (now := version(library)):
                name = {"mujoco": "MuJoCo"}.get(library, library)
                log.warning(
                    f"This run began under {name} {then} and continues under {now}: "
                    "it will not be bit-exact."
                )
        run.warn_of_edited_files()
        life = Life(config)
        life.restore(state)
        life.advance(0)
        with deferred_signals() as signals:
            _live(run, life, signals, watch)
    return run


def resume_command(path: str | Path) -> str:
    return f"ballhound train --resume {shlex.quote(str(path))}"


def _live(run: Run, life: Life, signals: list[int], watch: Watcher | None) -> None:
    config, tally = life.config, life.tally
    saved, interval, chunk = tally.steps, config.run.checkpoint_every, 1
    try:
        run.rewind(saved, config)
        with Journal(run, tally) as journal:
            while tally.steps < config.steps and not signals:
                due = min((saved // interval + 1) * interval, config.steps)
                while True:
                    chunk = _advance(life, min(chunk, due - tally.steps))
                    if watch:
                        watch(config, tally)
                    if tally.steps == due or signals:
                        break
                frames = life.take_frames()
                # The log first: a resume drops frames beyond its checkpoint, but cannot fill a gap.
                run.log.append(saved + 1, tally.steps, frames)
                run.checkpoints.save(tally.steps, life.export(), config.run.keep)
                saved = tally.steps
                journal.note(frames)
    except OSError as error:
        raise BallhoundError(
            f"cannot write {error.filename or run.path}: {error.strerror}. The run is whole up to "
            f"step {saved:,}; continue it with: {resume_command(run.path)}"
        ) from None
    if signals:
        log.warning(f"Saved at step {saved:,}. Continue with: {resume_command(run.path)}")


def _advance(life: Life, steps: int) -> int:
    """Live that many steps, and return how many fit in a chunk."""
    start = time.perf_counter()
    life.advance(steps)
    return int(steps * CHUNK_SECONDS / (time.perf_counter() - start)) + 1

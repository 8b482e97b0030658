"""Train in a run folder: live in short chunks, save at intervals, and stop when asked."""

import logging
import shlex
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir, closing, nullcontext
from importlib.metadata import version
from pathlib import Path

from ballhound.config import Config, as_config
from ballhound.config.lookup import differences
from ballhound.config.protocol import warn_of_idle
from ballhound.instruments.recorder import Recorder
from ballhound.life.base import Life
from ballhound.life.stopping import deferred_signals
from ballhound.runs import world
from ballhound.runs.birth import require_free, writing
from ballhound.runs.folder import FORMAT, RECORDINGS, Run, printable
from ballhound.runs.inheritance import inherit, wired_like
from ballhound.runs.journal import Journal, require_tensorboard
from ballhound.runs.provenance import code_identity
from ballhound.runs.saved_brain import open_run
from ballhound_core.code.choice import choices
from ballhound_core.code.stored_parts import store_parts
from ballhound_core.errors import BallhoundError, InputError
from ballhound_core.storage.files import scratch_folder

CHUNK_SECONDS = 0.1  # between returns to Python, however large the brain

log = logging.getLogger("ballhound")

Watcher = Callable[[Life], None]


def train(
    config: Config | str | Path,
    out: str | Path,
    *,
    brain_from: Run | str | Path | None = None,
    watch: Watcher | None = None,
) -> Run:
    """Live a new life in the folder `out`. `watch` is called about ten times a second."""
    config, out = as_config(config), Path(out)
    require_free(out)
    require_tensorboard(config)
    parent = open_run(brain_from) if brain_from else None
    if parent:
        config = wired_like(parent, config)
    _warn_of_idle(config)
    origins = {"brain_from": parent.path if parent else None, **world.model_files(config)}
    if world.model_files(config) and printable(out.resolve()) != str(out.resolve()):
        raise InputError(f"MuJoCo cannot read from {out}, whose path is not UTF-8")
    with tempfile.TemporaryDirectory() as scratch:
        life = Life(config)  # from the user's own files first, so that a message names those
        if (packed := world.pack(with_stored_code(config), Path(scratch))) != config:
            life = Life(packed)
        if parent:
            inherit(parent, life)
        recorder = _recorder(life, out)
        life.advance(0)  # compile before there is a folder to leave behind
        with deferred_signals() as signals:
            run = Run.create(out, packed, life.export(), origins, life.headline)
            with writing(out):
                _live(run, life, recorder, signals, watch)
    return run


def resume(
    path: Run | str | Path,
    steps: int | None = None,
    *,
    watch: Watcher | None = None,
    trust: bool = False,
) -> Run:
    """Continue from the newest sound checkpoint, to `steps` in all or to the run's own length."""
    path = Path(path)
    with writing(path) if (path / "run.json").is_file() else nullcontext():
        run = Run(path, trust)  # read only now that nothing else can change it
        if run.edits and run.about["format"] > 1:
            raise InputError(
                "a resumed life keeps its settings: undo the edit to config.yaml, or start a new "
                "life with other settings and this brain, by --brain"
            )
        config = run.config if steps is None else run.config.changed({"steps": steps})
        require_tensorboard(config)
        state = run.checkpoints.load()
        if config.steps < (lived := state["tally.steps"].item()):
            raise InputError(f"{path} has already lived {lived:,} steps; --steps is the total")
        if run.stages_ended:
            if config.steps != run.config.steps:
                log.warning(f"The stages of {path} have ended. For more, start a life by --brain.")
            return run
        if config.steps > lived:
            _warn_of_other_code(run)
        life = Life(config)
        life.restore(state)
        recorder = _recorder(life, path)
        life.advance(0)
        with deferred_signals() as signals:
            _live(run, life, recorder, signals, watch)
    return run


def _warn_of_idle(config: Config) -> None:
    """A setting is idle if it is so in every stage that has it."""
    stages = [(each, differences(each, config.defaults)) for each in config.staged()]
    for key in dict.fromkeys(key for _, own in stages for key in own):
        warn_of_idle([each for each, own in stages if key in own], [key])


def _recorder(life: Life, path: Path) -> Recorder | None:
    if not life.config.run.record:
        return None
    for settings in life.config.staged()[life.tally.stage + 1 :]:  # each must have those names
        Recorder(Life(settings), 0, path)
    return Recorder(life, life.longest, path / RECORDINGS)


def with_stored_code(config: Config) -> Config:
    """With copies of the user's code, which have been tried with none of the user's other files."""
    if all(sources.is_stored for choice in choices(config) if (sources := choice.sources())):
        return config
    stored = store_parts(config, scratch_folder())
    try:
        with chdir(scratch_folder()):
            Life(stored)
    except InputError as error:
        raise InputError(
            f"a run could not keep all that this code needs. Its copy fails with: {error}. Put a "
            'data file beside the code, and open it as Path(__file__).parent / "its name"; or, '
            "over 16 MiB, by an absolute path."
        ) from None
    return stored


def _warn_of_other_code(run: Run) -> None:
    for library, name in (("mujoco", "MuJoCo"), ("numba", "numba")):
        if (then := run.about["versions"][library]) != (now := version(library)):
            log.warning(
                f"This run began under {name} {then} and continues under {now}: "
                "it will not be bit-exact."
            )
    if run.about["format"] < FORMAT:
        log.warning(
            f"This run is of format {run.about['format']}: it goes on under today's learning."
        )
    if run.code[-1] != code_identity():
        log.warning("This run continues under other code than it began with; run.json lists both.")


def resume_command(path: str | Path) -> str:
    return f"ballhound train --resume {shlex.quote(str(path))}"


def _live(
    run: Run, life: Life, recorder: Recorder | None, signals: list[int], watch: Watcher | None
) -> None:
    config, tally = life.config, life.tally
    saved, interval, chunk = tally.steps, config.run.checkpoint_every, 1
    try:
        run.rewind(saved, config.steps)
        if recorder:
            recorder.open()
        with closing(Journal(run, tally)) as journal:
            while tally.steps < config.steps and not (signals or life.is_over):
                due = min((saved // interval + 1) * interval, config.steps)
                while True:
                    chunk = _advance(recorder or life, min(chunk, due - tally.steps))
                    _require_finite(life, saved)
                    if watch:
                        watch(life)
                    if tally.steps == due or signals or life.is_over:
                        break
                rows = life.take_rows()
                # The log first: a resume drops rows beyond its checkpoint, but cannot fill a gap.
                run.log.append(saved + 1, tally.steps, rows)
                episodes = life.take_episodes()
                if run.has_episodes:  # an older run's table would lack its start
                    run.episode_log.append(saved + 1, tally.steps, episodes)
                if recorder:
                    recorder.flush()
                run.checkpoints.save(tally.steps, life.export(), config.run.keep)
                saved = tally.steps
                journal.note(rows, episodes)
    except OSError as error:
        raise BallhoundError(
            f"cannot write {error.filename or run.path}: {error.strerror}. The run is whole up to "
            f"step {saved:,}; continue it with: {resume_command(run.path)}"
        ) from None
    if signals:
        log.warning(f"Saved at step {saved:,}. Continue with: {resume_command(run.path)}")
    elif config.stages and config.stages[-1].ends and not life.is_over:
        log.warning(f"Its {config.steps:,} steps are over, but not its stages: raise --steps.")


def _require_finite(life: Life, saved: int) -> None:
    try:
        life.assembly.require_finite()
    except BallhoundError as error:
        raise BallhoundError(
            f"by step {life.tally.steps:,}, {error}. The last checkpoint is of step {saved:,}."
        ) from None


def _advance(life: Life | Recorder, steps: int) -> int:
    """Live that many steps, and return how many fit in a chunk."""
    start = time.perf_counter()
    life.advance(steps)
    return int(steps * CHUNK_SECONDS / (time.perf_counter() - start)) + 1

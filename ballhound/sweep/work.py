"""One job of a sweep, wherever it runs: train what is missing, evaluate, and keep the figures."""

import json
import logging
import os
from pathlib import Path
from typing import Any

from ballhound.config import Config
from ballhound.config.lookup import differences
from ballhound.report.curve import course
from ballhound.runs import world
from ballhound.runs.folder import Run
from ballhound.runs.provenance import code_identity
from ballhound.sweep.plan import Job
from ballhound_core.code.sources import WORLDS
from ballhound_core.code.trust import grant
from ballhound_core.errors import BallhoundError, InputError
from ballhound_core.storage.files import write_text

RESULT = "evaluation.json"


def stored_result(job: Job) -> tuple[dict[str, Any] | None, set[str]]:
    """The job's figures, if they are there, and the versions of the code that have worked on it.

    Refuses a folder that holds another experiment.
    """
    if not (job.path / "run.json").exists():
        return None, set()
    run = Run(job.path)
    _require_same(run, job.config)
    try:
        result = json.loads((job.path / RESULT).read_bytes())
        if result["asked"] == _asked(job):
            if "events" not in result:  # stored by an earlier version
                result |= course(run, run.checkpoints.newest_step())
                result.setdefault("headline", result["curved"])
            return result, {*run.code, result.get("code", run.code[0])}
    except OSError, ValueError, KeyError, TypeError:
        pass
    return None, set(run.code)


def _require_same(run: Run, wanted: Config) -> None:
    """A stored model file's name is a digest of the world that it holds."""
    began = run.config.changed({"steps": max(run.config.steps, wanted.steps)})
    for key in differences(world.relocated(began, Path()), world.relocated(wanted, Path())):
        what = "another world" if key in world.MODEL_FILES else "other settings"
        raise InputError(f"{run.path} holds a run with {what} ({key}). Choose another --out.")


def work(job: Job, while_exists: Path | None = None) -> dict[str, Any]:
    """Removing the file `while_exists` stops a worker that no signal can reach."""
    from ballhound.evaluation.trials import evaluate
    from ballhound.sweep.ladder import climb, live_to

    def watch(*_: object) -> None:
        if while_exists and not while_exists.exists():
            raise BallhoundError("the sweep was stopped")

    if code_identity() != job.code:
        raise BallhoundError("its worker has other code than the sweep began with")
    for digest in job.trusted:  # whoever's home this is
        grant(digest)
    logging.getLogger("ballhound.progress").disabled = True
    goal = {"goal": climb(job, watch)} if job.target is not None else {}
    run = live_to(job, job.config.steps, watch)
    result = evaluate(run, job.trials, job.config.seed, job.frozen, jobs=1) | {"asked": _asked(job)}
    result |= course(run, run.checkpoints.newest_step()) | {"code": job.code, **goal}
    write_text(job.path / RESULT, json.dumps(result))
    return result


def _asked(job: Job) -> list[Any]:
    """With no folder's name, so that a sweep may be moved."""
    folder = f"{job.path.parents[1] / WORLDS}{os.sep}"
    return [job.config.steps, job.trials, [change.replace(folder, "") for change in job.frozen]]

"""One job of a sweep, wherever it runs: train what is missing, evaluate, and keep the figures."""

import json
import logging
from pathlib import Path
from typing import Any

from ballhound.report.curve import learning_curve, row_steps
from ballhound.runs.folder import Run
from ballhound.sweep.plan import Job
from ballhound_core.errors import BallhoundError, InputError
from ballhound_core.files import write_text

RESULT = "evaluation.json"


def stored_result(job: Job) -> dict[str, Any] | None:
    """The job's figures, if they are there. Refuses a folder that holds another experiment."""
    if not (job.path / "run.json").exists():
        return None
    run = Run(job.path)
    began = run.config
    for path in run.edited_files():
        raise InputError(f"{path} has changed since {job.path} began. Choose another --out.")
    if began.steps > job.config.steps or began.changed({"steps": job.config.steps}) != job.config:
        raise InputError(f"{job.path} holds a run with other settings. Choose another --out.")
    try:
        result = json.loads((job.path / RESULT).read_bytes())
        return result if result["asked"] == _asked(job) else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def work(job: Job, while_exists: Path | None = None) -> dict[str, Any]:
    """Removing the file `while_exists` stops a worker that no signal can reach."""
    from ballhound.evaluation import evaluate
    from ballhound.training import resume, train

    def watch(*_: object) -> None:
        if while_exists and not while_exists.exists():
            raise BallhoundError("the sweep was stopped")

    logging.getLogger("ballhound.progress").disabled = True
    if (job.path / "run.json").exists():
        run = resume(job.path, job.config.steps, watch=watch)
    else:
        run = train(job.config, job.path, watch=watch)
    result = evaluate(run, job.trials, job.config.seed, job.frozen) | {"asked": _asked(job)}
    result["curve"] = _curve(run)
    write_text(job.path / RESULT, json.dumps(result))
    return result


def _curve(run: Run) -> list[list[float]]:
    """Steps and near fractions, or nothing where there is no ball or no logged frame."""
    if not run.config.world.ball or run.config.steps < row_steps(run):
        return []
    curve = learning_curve(run)
    return [curve.steps.tolist(), curve.near.tolist()]


def _asked(job: Job) -> list[Any]:
    return [job.config.steps, job.trials, list(job.frozen)]

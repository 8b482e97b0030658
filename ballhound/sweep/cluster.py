"""Run jobs on Dask distributed. The workers must share the output folder's file system."""

import importlib.util
import logging
import os
import uuid
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any

from ballhound.sweep.plan import Job
from ballhound.sweep.work import work
from ballhound_core.errors import InputError

CONNECT_SECONDS = 10


def run_on_cluster(jobs: Sequence[Job], address: str, out: Path) -> Generator[tuple[Job, Any]]:
    """Yield jobs as they end. Dask gives a dead worker's job to another, which resumes it."""
    try:
        from distributed import Client, as_completed
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        if not client.nthreads():
            logging.getLogger("ballhound").info("Waiting for a worker to join %s.", address)
            client.wait_for_workers(1)
        marker = out.resolve() / f".running-{uuid.uuid4().hex}"
        marker.touch()
        try:
            _check_workers(client, marker)
            futures = {client.submit(work, job, marker, pure=False): job for job in jobs}
            for future in as_completed(futures, loop=client.loop):
                yield futures[future], future
        finally:
            marker.unlink()


def _check_workers(client: Any, marker: Path) -> None:
    def problem() -> str | None:  # nested, so that it travels by value to a worker without us
        if not importlib.util.find_spec("ballhound"):
            return "does not have Ballhound installed"
        if not (marker.exists() and os.access(marker.parent, os.W_OK)):
            return f"cannot reach {marker.parent}: it needs a file system shared with this machine"
        return None

    for worker, found in client.run(problem).items():
        if found:
            raise InputError(f"the worker at {worker} {found}")

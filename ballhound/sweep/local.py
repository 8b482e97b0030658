"""Run jobs in processes on this machine."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from ballhound.life.stopping import Stopped
from ballhound.sweep.plan import Job
from ballhound.sweep.work import work
from ballhound.terminal.messages import show_messages

GRACE_SECONDS = 5  # for a worker to save its run once it is told to stop


def run_locally(jobs: Sequence[Job], workers: int) -> Generator[tuple[Job, Future]]:
    """Yield jobs as they end. Each worker is a pool of its own, so its death costs one job."""
    waiting, before = deque(jobs), set(multiprocessing.active_children())
    idle = [_new_worker() for _ in range(min(workers, len(jobs)))]
    running: dict[Future, tuple[Job, ProcessPoolExecutor]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                job, worker = waiting.popleft(), idle.pop()
                running[worker.submit(_work_until_stopped, job)] = job, worker
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                died = isinstance(future.exception(), BrokenProcessPool)
                idle.append(_new_worker() if died else worker)
                yield job, future
    finally:
        children = set(multiprocessing.active_children()) - before
        for child in children:
            child.terminate()
        for worker in [*idle, *(worker for _, worker in running.values())]:
            worker.shutdown(wait=False, cancel_futures=True)
        for child in children:
            child.join(GRACE_SECONDS)
            child.kill()


def _new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start_worker)


def _start_worker() -> None:
    """Ctrl-C is the parent's to answer, and a worker does not outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    show_messages()
    parent = multiprocessing.parent_process()

    def follow_parent() -> None:
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()


def _work_until_stopped(job: Job) -> dict[str, Any]:
    """A pool would hand the stop to the parent as a result, and keep the worker."""
    try:
        return work(job)
    except Stopped as stop:
        os._exit(stop.exit_status)

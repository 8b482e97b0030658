"""How whole commands' time and memory grow with the job, and a sweep's gain from a second core."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Row

WIRED = {"brain.snn.growth.enabled": False, "brain.sleep.enabled": False}


def launch(*args: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a `ballhound` command's largest process."""
    command = [sys.executable, "-m", "ballhound", *map(str, args)]
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def train(steps: int, **settings: int) -> tuple[float, float]:
    overrides = [f"--set={key}={value}" for key, value in settings.items()]
    with tempfile.TemporaryDirectory() as folder:
        return launch("train", "--steps", steps, *overrides, "--out", folder)


def sweep(seeds: int, steps: int, jobs: int, trials: int = 20) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sweep.yaml")
        file.write_text(f"steps: {steps}\ntrials: {trials}\nseeds: {list(range(seeds))}")
        return launch("sweep", file, "--out", Path(folder, "out"), "--jobs", jobs)


def tenfold() -> Iterator[Row]:
    for what, size, run in (
        (
            "hidden neurons",
            4200,
            lambda n: train(20_000, **{"brain.network.populations.hidden.size": n} | WIRED),
        ),
        ("steps", 150_000, train),
        ("seeds in a sweep", 2, lambda n: sweep(n, 20_000, 1, trials=4)),
    ):
        (time_1, memory_1), (time_10, memory_10) = run(size), run(10 * size)
        measured = f"time {time_10 / time_1:.1f} ×, {memory_1:.0f} → {memory_10:.0f} MB"
        yield Row(f"Ten times the {what}", f"{size:,}", measured)


def two_cores() -> Iterator[Row]:
    one, two = (sweep(8, 50_000, jobs)[0] for jobs in (1, 2))
    yield Row("A sweep of eight runs on two cores", "one core", f"{one / two:.2f} ×")

"""A recording on disk: a folder of Parquet parts for each name."""

import json
import math
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ballhound.runs.log import Columns, Log
from ballhound_core.errors import InputError, unknown
from ballhound_core.settings import STEP_SECONDS
from ballhound_core.storage.archives import load_arrays
from ballhound_core.storage.files import check_format

if TYPE_CHECKING:
    import neo

FORMAT = 1
ABOUT = "about.json"
EPISODES = "episode-ends.steps"  # which nothing that is recorded can be called
SYNAPSES = "_synapses.npz"  # Parquet readers skip a name that starts with _

Span = tuple[int, float]
ALL: Span = (0, math.inf)


class Recording:
    """A run's `recordings`, or the folder that `eval --record` wrote."""

    def __init__(self, path: str | Path, log: Log | None = None) -> None:
        """The signals of a run's `log` can be read as if they had been recorded."""
        self.path, self._log = Path(path), log
        try:
            about = json.loads((self.path / ABOUT).read_bytes())
            check_format(self.path / ABOUT, about["format"], FORMAT)
            self.substeps, self._recorded = about["substeps"], about["recorded"]
            self.step_seconds = about.get("step_seconds", STEP_SECONDS)
            self.about: dict[str, Any] = (about["logged"] if log else {}) | self._recorded
        except FileNotFoundError:
            raise InputError(
                f"{path} holds no recording. Train with run.record, or use eval --record."
            ) from None
        except json.JSONDecodeError, UnicodeError, KeyError, TypeError:
            raise InputError(f"{self.path / ABOUT} is damaged") from None

    def __repr__(self) -> str:
        return f"Recording({str(self.path)!r}: {', '.join(self._recorded)})"

    def __getitem__(self, name: str) -> Columns:
        return self.read(name)

    @property
    def steps(self) -> int:
        """How far it reaches."""
        return max((last for _, last, _ in Log(self.path / EPISODES).parts()), default=0)

    def describe(self, name: str) -> dict[str, Any]:
        if name not in self.about:
            raise InputError(unknown("recorded name", name, self.about))
        return self.about[name]

    def span(self, name: str, steps: Span = ALL) -> tuple[int, int]:
        """The first and the last of those steps in which it was being recorded."""
        about = self.describe(name)
        first = max(steps[0], about.get("first", 1), 1)
        return first, int(min(steps[1], about.get("last", math.inf), self.steps))

    def episodes(self) -> list[tuple[int, int]]:
        """The first and last step of each. Frozen trials follow one another on one clock."""
        parts = Log(self.path / EPISODES).read(["step"])
        ends = sorted({0, *(int(end) for part in parts for end in part["step"]), self.steps})
        return [(before + 1, end) for before, end in pairwise(ends)]

    def read(self, name: str, steps: Span = ALL) -> Columns:
        """`step` and `time` in s; and `neuron` for spikes, or else `value`, a row for each step."""
        about, span = self.describe(name), self.span(name, steps)
        if name in self._recorded:
            parts = list(Log(self._folder(name)).read(None, *span))
        else:
            assert self._log
            logged = self._log.read(["step", name], *span)
            parts = [{"step": part["step"], "value": part[name]} for part in logged]
        parts = parts or [_no_rows(about)]
        columns = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
        early = 1 - (columns.pop("substep") + 1) / self.substeps if "neuron" in columns else 0
        return columns | {"time": (columns["step"] - early) * self.step_seconds}

    def synapses(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """For each column of a projection's values: its source neuron, and its target."""
        if self.describe(name)["kind"] != "synapses":
            raise InputError(f"{name} is not a projection")
        ends = load_arrays(self._folder(name) / SYNAPSES, FORMAT)
        return ends["source"], ends["target"]

    def to_neo(self, steps: Span = ALL) -> neo.Block:
        from ballhound.instruments.to_neo import Track, block

        tracks = {
            name: Track(about, self.read(name, steps), *self.span(name, steps))
            for name, about in self.about.items()
        }
        episodes = [(max(a, steps[0]), int(min(b, steps[1]))) for a, b in self.episodes()]
        return block(self.path, tracks, episodes, self.step_seconds, self.substeps)

    def _folder(self, name: str) -> Path:
        if Path(name).name != name or name == "..":
            raise InputError(f"{name!r} leads outside {self.path}")
        return self.path / name


def _no_rows(about: dict[str, Any]) -> Columns:
    none = np.zeros(0, np.int64)
    if about["kind"] == "spikes":
        return {"step": none, "substep": none, "neuron": none}
    return {"step": none, "value": np.zeros((0, about["size"]) if about["size"] > 1 else 0)}

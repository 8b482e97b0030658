"""Film a replay."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ballhound.life.loop import RobotLife
from ballhound.replay.encoding import encode
from ballhound.replay.sources import Live, Relived, Source
from ballhound.replay.stretch import Stretch, whole_life
from ballhound.runs.folder import Run
from ballhound.terminal.output import progress_bar
from ballhound_core.settings import STEP_SECONDS
from sim.view.camera import Camera

RETINA_SHARE = 110  # so many of its pixels would span a pane's shorter side

Pane = Callable[[float], np.ndarray]  # its picture at a step


class Film(NamedTuple):
    path: Path
    size: tuple[int, int]  # of one pane
    fps: float
    speed: float


def film(source: Source, stretch: Stretch, out: Film) -> None:
    with closing(Camera(source.model, *out.size)) as camera:
        _write([_robot(source, camera)], stretch, out)


def film_with_panel(run: Run, stretch: Stretch, out: Film) -> None:
    from ballhound.replay.panel import HISTORY_STEPS, Panel

    panel = Panel(run.config, *out.size)
    source = Relived(run, panel.note)
    source.at(max(stretch.first - HISTORY_STEPS, 1))  # so that the panel starts full
    with closing(Camera(source.model, *out.size)) as camera:
        _write([_robot(source, camera), lambda _: panel.picture()], stretch, out)


def film_before_after(run: Run, stretch: Stretch, out: Film) -> None:
    """The start of the life beside the newest brain, frozen, with the ball in the same place."""
    titles = "At birth", f"After {whole_life(run).last:,} steps"
    sources = Live(RobotLife(run.config)), Live.frozen(run)
    with closing(Camera(sources[0].model, *out.size)) as camera:
        panes = [_robot(s, camera, title) for s, title in zip(sources, titles, strict=True)]
        _write(panes, stretch, out)


def _robot(source: Source, camera: Camera, title: str = "") -> Pane:
    def pane(step: float) -> np.ndarray:
        moment = source.at(step)
        picture = camera.picture(moment.qpos)
        if source.viewfinder:
            zoom = max(min(picture.shape[:2]) // RETINA_SHARE, 1)
            seen = source.viewfinder.picture(moment.qpos, moment.step, zoom)
            picture[: seen.shape[0], -seen.shape[1] :] = seen
        return _captioned(picture, title or _caption(moment.readings()))

    return pane


def _caption(readings: Mapping[str, str]) -> str:
    return "\n".join(f"{name} {value}" for name, value in readings.items())


def _captioned(pixels: np.ndarray, text: str) -> np.ndarray:
    image = Image.fromarray(pixels)
    font = ImageFont.load_default(size := max(image.height // 28, 14))
    ImageDraw.Draw(image).multiline_text((size * 0.7, size * 0.5), text, "white", font)
    return np.asarray(image)


def _write(panes: list[Pane], stretch: Stretch, out: Film) -> None:
    stride = out.speed / (out.fps * STEP_SECONDS)
    count = math.floor((stretch.last - stretch.first) / stride) + 1
    with progress_bar("Filming") as update:

        def pictures() -> Iterator[np.ndarray]:
            for i in range(count):
                picture = np.hstack([pane(stretch.first + i * stride) for pane in panes])
                picture[:, out.size[0] : out.size[0] + 2] = 255  # a line between the panes
                yield picture
                update(i + 1, count)

        encode(pictures(), out.path, out.fps)

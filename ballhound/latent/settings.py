from pathlib import Path

from pydantic import Field

from brain.latent.settings import LatentSettings

MAX_CAPTURES = 6
MAX_NOTE = 500  # characters


class ExperimentSettings(LatentSettings):
    seed: int = Field(0, ge=0, lt=2**63)
    """Decides the scenes, the distractors and the first weights."""
    distractors: bool = False
    """Add a brightness and a checker texture, fixed within each episode."""
    image_size: int = Field(4, ge=2, le=16)
    """Pixels along an image's side."""
    probe: int = Field(0, ge=0)
    """The development pair whose first image is probed with each action."""
    run: Path | None = None
    """Learn from what the robot saw in this run, instead of from spot scenes."""

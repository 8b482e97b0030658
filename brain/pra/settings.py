from typing import Literal, Self

from pydantic import Field, model_validator

from ballhound_core.scope import Constant, Wiring
from ballhound_core.settings import MAX_STEPS, Settings


class FrameSettings(Settings):
    """What a brain's frames let one vary. Their other constants are a `WorldModel`'s defaults."""

    learning_rate: float = Field(default=0.06, ge=0, le=1)
    """A new frame's step size."""
    w_complexity: float = Field(default=0.03, ge=0, le=100)
    """The price of a dimension in the survival score."""
    channel_floor: float = Field(default=0.2, ge=0, le=1)
    """The least weight of a channel that looks like static; 0 turns channel weighting off."""
    drive: Literal["curiosity", "competence"] = "curiosity"
    """`curiosity` is learning progress plus novelty; `competence` is mastery plus familiarity."""


class PraSettings(FrameSettings):
    hidden: int = Field(default=12, ge=1, le=256)
    """Hidden units in each of a frame's networks."""
    max_dim: int = Field(default=16, ge=1, le=128)
    """The most dimensions that a pose may have."""
    init_scale: float = Field(default=0.25, gt=0, le=3)
    """Standard deviation of a new frame's weights."""
    settling: int = Field(default=3000, ge=1, le=MAX_STEPS)
    """Events after which a frame's step size has halved."""
    settled_rate: float = Field(default=0.1, ge=0, le=1)
    """The share of its step size that a frame keeps however old it grows."""
    gradient_clip: float = Field(default=1.0, gt=0, le=100)
    """Bound on each element of a gradient."""
    weight_limit: float = Field(default=4.0, gt=0, le=100)
    """Consolidation clips each weight to this size."""
    carry: bool = True
    """A prediction carries over a learned share of what the frame fails to reconstruct."""
    transition_target: Literal["world", "zero", "same"] = "world"
    """What transitions learn. `zero` and `same` are controls: the origin, and the same pose."""
    shuffle: int = Field(default=256, ge=0, le=10_000)
    """Events that wait in a pool, from which frames get them in random order; 0 for none."""

    fit_gate: float = Field(default=1.15, gt=0, le=100)
    """A frame maps an event, and so learns from it, if its fit is below this."""
    ema_decay: float = Field(default=0.998, ge=0, lt=1)
    """How much of its running errors a frame keeps at each event."""
    w_explain: float = Field(default=0.5, ge=0, le=100)
    """Weight of the reconstruction error in the survival score."""
    w_predict: float = Field(default=0.5, ge=0, le=100)
    """Weight of the prediction error in the survival score."""
    w_effort: float = Field(default=0.0, ge=0, le=100)
    """Weight of the distance that a pose moves in the survival score."""

    warm_up: int = Field(default=1000, ge=0, le=MAX_STEPS)
    """Events before the first cycle starts."""
    cycle_events: int = Field(default=240, ge=1, le=MAX_STEPS)
    """Events in a cycle, which ends with a consolidation."""
    min_age: int = Field(default=6, ge=0, le=10**6)
    """Cycles until a frame is mature: before that it is neither evicted nor preferred as best."""
    evict_base: float = Field(default=0.8, gt=0, le=1000)
    """The worst score that survives in a population no larger than `evict_baseline`."""
    evict_coeff: float = Field(default=0.04, ge=0, le=100)
    """How fast that bar tightens with each further frame."""
    evict_baseline: int = Field(default=40, ge=0, le=1024)
    """The population at which crowding starts."""
    founders: int = Field(default=48, ge=1, le=1024)
    """Frames at the start, up to `max_frames`."""
    founder_dims: int = Field(default=6, ge=1, le=128)
    """The founders' dimensions count from 1 to this, or to the number of channels, and again."""
    min_frames: int = Field(default=1, ge=1, le=1024)
    """Eviction leaves at least this many mature frames."""
    max_frames: int = Field(default=48, ge=1, le=1024)
    """The population never exceeds this. Frames are computed 16 at a time."""
    spawns: int = Field(default=2, ge=0, le=1024)
    """Frames born at each consolidation."""
    spawn_explore: float = Field(default=0.25, ge=0, le=1)
    """Chance that a newborn's dimension is any up to the best's plus 3, not the best's ± 1."""

    standardise: bool = True
    """Measure each channel from its running mean, in its running standard deviations."""
    standardise_events: int = Field(default=20_000, ge=2, le=MAX_STEPS)
    """Events that the running mean and deviation span."""
    min_norm: float = Field(default=1.0, ge=1e-6, le=100)
    """An error is relative to the observation's norm, or to this if it is larger."""
    channel_decay: float = Field(default=0.995, ge=0.5, le=0.99999)
    """How much of its autocorrelation statistics a channel keeps at each event."""
    reweigh_events: int = Field(default=40, ge=1, le=MAX_STEPS)
    """Events between updates of the channel weights."""

    w_progress: float = Field(default=1.0, ge=0, le=100)
    """Weight of learning progress in curiosity."""
    w_novelty: float = Field(default=1.0, ge=0, le=100)
    """Weight of novelty in curiosity."""
    recent_errors: int = Field(default=60, ge=1, le=10**6)
    """Uses of an action that its recent error spans."""
    older_errors: int = Field(default=600, ge=1, le=10**6)
    """Uses of an action that its older error spans."""
    memory: int = Field(default=200, ge=1, le=10_000)
    """Observations remembered, against which novelty is measured."""
    random_actions: float = Field(default=0.1, ge=0, le=1)
    """Chance that an action is drawn at random instead of by lookahead."""

    @property
    def weighting(self) -> bool:
        return self.channel_floor > 0

    @property
    def curious(self) -> bool:
        return self.drive == "curiosity"

    @property
    def learns_world(self) -> bool:
        return self.transition_target == "world"

    @property
    def learns_same(self) -> bool:
        return self.transition_target == "same"

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.min_frames > self.max_frames:
            raise ValueError("min_frames must not exceed max_frames")
        if self.recent_errors > self.older_errors:
            raise ValueError("recent_errors must not exceed older_errors")
        return self


class EventHeadSettings(Settings):
    learn: bool = True
    """A control: if false it stays as it was born, predicting no change and no signal."""
    memory: Wiring[int] = Field(default=32768, ge=64, le=1_000_000)
    """Events remembered. Once it is full, it holds a random sample, which favours later ones."""
    spacing: float = Field(default=0.15, ge=0, le=10)
    """A consolidation is due when the events since the world last changed grow by this share."""
    longest_day: int = Field(default=190, ge=10, le=MAX_STEPS)
    """The most events between two that count as new. With many channels or commands it is fewer."""
    terms: Constant[int] = Field(default=12, ge=0, le=64)
    """The most terms in the law of one channel."""
    rehearsal: float = Field(default=2.0, ge=0, le=1000)
    """Batches that frames learn from in a night, for each event that counts as new."""
    recall: bool = True
    """When a change in the world is undone, take up the memories of the former world again."""
    forget: bool = True
    """Drop the memories when events keep contradicting the model."""

from collections import defaultdict
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, ValidationInfo, field_validator, model_validator

from ballhound_core.code.choice import BuiltIn, Choice
from ballhound_core.scope import Constant, Exploring, Learning, Needs, Robot, Suited, Wiring
from ballhound_core.settings import Settings
from ballhound_core.task_pe_settings import TaskPeSettings
from brain.defaults import SPIKE_TIMING
from brain.network.lesion_settings import LesionSettings, StimulusSettings
from brain.network.settings import NetworkSettings, SnnSettings
from brain.pra.settings import EventHeadSettings, FrameSettings
from brain.vision.settings import VisionSettings
from cpg.settings import CpgSettings, GaitSettings

SIGHTING = ("ball_distance", "ball_heading")
SCALES = ("line", "log", "ring")
LINE, LOG, RING, MOTION = range(4)  # MOTION is the body's own: a cause of change, as commands are

CODERS = {"population": "brain.network.coding:Coder"}
CRITICS = {"value": "brain.learning.critic:ValueCritic", "none": "brain.learning.critic:Critic"}
READOUTS = {"pools": "brain.network.readout:Readout"}
MODELS = {"frames": "brain.pra.dreaming.frames:Frames"}
FRAME_KINDS = ("laws", "posed", "direct", "history")


class InputSettings(Settings):
    """How one signal is coded by a population of input neurons."""

    scale: Literal["line", "log", "ring"] = "line"
    """How the neurons' favourite values are spread. On a `ring`, `low` and `high` meet."""
    low: float | None = None
    """The start of the range: by default −1, or 0.26 on a log scale."""
    high: float | None = None
    """Its end: by default 1, or 3.2 on a log scale."""
    size: int = Field(default=1, ge=1, le=1000)
    """Values in the signal, each of which gets a population."""
    neurons: int = Field(default=8, ge=2, le=256)
    """Neurons in each population."""
    valid: str = ""
    """A signal that is 0 while this one is stale. The model then carries the belief on."""
    optional: bool = False
    """The world need not give it. Its neurons are then silent."""


class CodingSettings(Settings):
    coder: Wiring[Annotated[Choice, BuiltIn(CODERS)]] = Choice(part="population")
    """What turns channels into the input neurons' drives: this, or your own `file.py:Class`."""
    peak: Constant[float] = Field(default=112.0, ge=0, le=1e4)
    """Drive at the centre of an input neuron's tuning curve, mV."""
    heading_width: Constant[Robot[float]] = Field(default=2.4, gt=0.5, le=4)
    """Neurons from the centre of a heading neuron's triangular tuning curve to its foot."""
    width: Constant[float] = Field(default=2.3, gt=0.5, le=8)
    """The same for the distance and body neurons."""
    nearest: Constant[Robot[float]] = Field(default=0.26, gt=0, le=1)
    """The first distance neuron's favourite, m. The rest follow on a log scale."""
    farthest: Constant[Robot[float]] = Field(default=3.2, gt=1, le=100)
    """The last one's, m."""

    def range_of(self, coded: InputSettings) -> tuple[float, float]:
        low, high = (self.nearest, self.farthest) if coded.scale == "log" else (-1.0, 1.0)
        return low if coded.low is None else coded.low, high if coded.high is None else coded.high


class SignalSettings(Settings):
    error: Robot[Literal["task", "world_model"]] = "task"
    """Which prediction error teaches when there is a ball."""
    reward_weight: Robot[float] = Field(default=0.1, ge=0, le=1)
    """The reward's share of the combined signal; −PE has the rest."""
    use_reward: Robot[bool] = True
    """Whether the reward (and the drive) enter the signal at all."""
    drive_weight: Robot[float] = Field(default=0.3, ge=0, le=100)
    """Weight with which the world model's drive is added to the reward."""
    critic: Annotated[Choice, BuiltIn(CRITICS)] = Choice(part="value")
    """What takes off the expected. `none` is a control, or give your own `file.py:Class`."""
    youth: Suited[float] = Field(default=500.0, gt=0, le=1e12)
    """Waking seconds since the world last changed after which learning is half as fast."""
    old_pace: float = Field(default=0.1, ge=0, le=1)
    """The share of its pace that learning keeps for ever."""
    horizon: float = Field(default=5.0, ge=0.2, le=1000)
    """How far ahead the critic looks, s."""
    critic_rate: float = Field(default=0.18, ge=0, le=1)
    """The critic's learning rate."""
    critic_tau: float = Field(default=0.43, ge=0.01, le=100)
    """Time constant with which the critic's targets turn from what came to what it expects, s."""
    limit: float = Field(default=15.0, gt=0, le=1e4)
    """The broadcast signal is clipped to ± this."""
    while_unseen: Robot[bool] = True
    """Go on learning while the ball is unseen."""
    shuffle: bool = False
    """A control: broadcast the signal of a random moment of the last few minutes."""

    @property
    def from_task(self) -> bool:
        return self.error == "task"


class MotorSettings(Settings):
    readout: Wiring[Annotated[Choice, BuiltIn(READOUTS)]] = Choice(part="pools")
    """What turns motor spikes into commands: this, or your own `file.py:Class`."""
    exploration: Exploring[float] = Field(default=50.0, ge=0, le=1000)
    """Standard deviation of the exploration current in the turning pools, mV."""
    speed_exploration: Robot[Exploring[float]] = Field(default=16.0, ge=0, le=1000)
    """The same in the speed pools, mV."""
    dream_exploration: Exploring[float] = Field(default=1.0, ge=0, le=100)
    """How many times stronger exploration is in a dream, where a mistake costs nothing."""
    calming: Exploring[float] = Field(default=0.7, ge=0, le=4)
    """Exploration weakens with this power of the pace of learning."""
    exploration_tau: Exploring[float] = Field(default=0.25, ge=0.01, le=100)
    """Time constant of the exploration currents, s."""
    restlessness: Exploring[float] = Field(default=4.5, ge=0, le=100)
    """The most that a slower noise adds to a waking newborn's, as a multiple of it."""
    restless_youth: Exploring[float] = Field(default=100.0, gt=0, le=1e12)
    """Waking seconds after which that has halved."""
    full_scale: float = Field(default=80.0, gt=0, le=1000)
    """The difference in rate between opposed pools that is a full command, Hz."""
    resting_speed: Robot[float] = Field(default=0.5, ge=-1, le=1)
    """The speed command when the two speed pools fire alike."""
    min_speed: Robot[float] = Field(default=-0.15, ge=-1, le=1)
    """The least speed command. Below 0 the robot can back away; above, it cannot stop."""
    turn_effort: Robot[Learning[float]] = Field(default=0.6, ge=0, le=1000)
    """The share of a positive teaching signal that a full turn costs a grown-up brain."""
    readout_tau: float = Field(default=0.0, ge=0, le=10)
    """Time constant with which the pools' rates are read, s. With 0, each window's are counted."""


class WorldModelSettings(Settings):
    enabled: bool = True
    """Whether the brain has a world model."""
    tick_steps: Constant[int] = Field(default=10, ge=1, le=1000)
    """Steps between the world model's events. An agent's follow `snn.window_steps`."""
    frame_kinds: Wiring[Literal["all", "laws", "posed", "direct", "history"]] = "all"
    """The [kinds of frame](sleep.md#what-is-dreamt-in) that compete, or just one."""
    traces: bool = True
    """A channel that mostly stands still leaves a trace of each change: the brain's memory."""
    pra: Learning[FrameSettings] = FrameSettings(w_complexity=0.005)
    event_head: Learning[EventHeadSettings] = EventHeadSettings()


class SleepSettings(Settings):
    enabled: bool = True
    """After each consolidation, the network practises in the model."""
    model: Wiring[Annotated[Choice, BuiltIn(MODELS)]] = Choice(part="frames")
    """What is dreamt in, and carries a stale channel on: this, or your own `file.py:Class`."""
    depth: float = Field(default=40.0, ge=0, le=10_000)
    """Ticks dreamt in a night for each new event that is [not more of the same](sleep.md)."""
    trend: float = Field(default=0.2, ge=-1, le=1)
    """How many events are that new grows with this power of the number remembered."""
    dream_ticks: int = Field(default=45, ge=1, le=100_000)
    """The most ticks in one dream."""
    new_angles: Robot[float] = Field(default=0.5, ge=0, le=1)
    """The share of dreams whose remembered start is turned by a random angle."""
    new_sizes: Robot[float] = Field(default=0.5, ge=0, le=1)
    """The share in which a lone channel on a log scale is drawn afresh from its whole range."""
    kept: float = Field(default=0.15, ge=0, le=1)
    """The share of each plastic weight that the first night in a changed world keeps."""
    replays: bool = False
    """A control: dreams repeat remembered events, whatever the network commands."""


class BrainSettings(Settings):
    model_config = ConfigDict(validate_default=True)

    learn: Learning[bool] = True
    """Whether the plastic synapses change. Exploration goes on either way."""
    imagine: Robot[bool] = True
    """While a channel is stale, as an unseen ball's is, the model moves its belief on."""
    inputs: Wiring[dict[str, InputSettings]] = {
        "ball_heading": InputSettings(scale="ring"),
        "ball_distance": InputSettings(scale="log"),
    }
    """The sensed signals that the network hears, each with `scale`, `low`, `high` and `size`."""
    parts: dict[str, Choice] = {}
    """Parts of your own, by names of your choice. They run before the gait."""
    lesions: dict[str, LesionSettings] = {}
    """The share of each population or projection to silence: see [instruments](instruments.md)."""
    stimuli: dict[str, StimulusSettings] = {}
    """The current to inject into each population, mV."""
    vision: Robot[Annotated[VisionSettings, Needs("brain.vision.enabled")]] = VisionSettings()
    task_pe: Robot[TaskPeSettings] = TaskPeSettings()
    coding: Suited[CodingSettings] = CodingSettings()
    network: Wiring[NetworkSettings] = NetworkSettings()
    snn: Suited[SnnSettings] = SnnSettings()
    signal: Learning[SignalSettings] = SignalSettings()
    motor: Suited[MotorSettings] = MotorSettings()
    world_model: WorldModelSettings = WorldModelSettings()
    sleep: Suited[Learning[SleepSettings]] = SleepSettings()
    cpg: Robot[CpgSettings] = CpgSettings()
    gait: Robot[Learning[GaitSettings]] = GaitSettings()

    @property
    def heard(self) -> dict[str, InputSettings]:
        """The encoder's codes, and the inputs, which may also say how those are coded."""
        codes = {name: InputSettings(**coded) for name, coded in self.vision.channels().items()}
        return codes | self.inputs

    @property
    def has_senses(self) -> bool:
        """Whether it hears more than the sighting, which a world with no ball lacks."""
        return not self.heard.keys() <= set(SIGHTING)

    @property
    def has_frames(self) -> bool:
        return self.world_model.enabled and self.sleep.model == "frames"

    @field_validator("snn", "signal", "motor", "sleep")
    @classmethod
    def _suited_to_its_rules(cls, given: Settings, info: ValidationInfo) -> Settings:
        timed = "network" in info.data and info.data["network"].times_spikes
        usual = SPIKE_TIMING[str(info.field_name)] if timed else {}
        return given.model_copy(update={n: usual[n] for n in usual.keys() - given.model_fields_set})

    @model_validator(mode="after")
    def _has_its_teacher(self) -> Self:
        if not (self.signal.from_task or self.world_model.enabled):
            raise ValueError("signal.error is world_model, but world_model.enabled is false")
        return self

    @model_validator(mode="after")
    def _fits(self) -> Self:
        """With the fewest inputs and commands that there can be. Wiring knows the true numbers."""
        sizes = {name: each.size for name, each in self.network.populations.items()}
        self.network.check_size(defaultdict(lambda: 1, sizes, motor=2 * self.snn.motor_pool))
        return self

    @model_validator(mode="after")
    def _has_inputs(self) -> Self:
        if not self.heard:
            raise ValueError("inputs: the network needs at least one")
        for name, coded in self.heard.items():
            if name in ("speed", "turn_rate") and not self.snn.proprioception:
                raise ValueError(f"inputs.{name} is heard only with snn.proprioception")
            low, high = self.coding.range_of(coded)
            if not low < high or (coded.scale == "log" and low <= 0):
                raise ValueError(
                    f"inputs.{name}: low must be under high, and over 0 on a log scale"
                )
        return self

"""A life cut into ticks. Each is guessed by the model, and remembered if it was sensed whole."""

import math

import numpy as np

from ballhound_core.arrays import F64, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.parts import Part
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.perception.memory import Event, Recollection, copy, held, offer
from brain.perception.model import DreamModel
from brain.perception.statistics import moved, shortest, track
from brain.perception.upheaval import (
    Doubt,
    change_worlds,
    count_end,
    forget,
    is_contradicted,
    is_prize,
)
from brain.pra.settings import EventHeadSettings
from brain.settings import MOTION, BrainSettings

LARGEST = 1e15  # squares of it are finite in float32
SHORTEST_DAY = 50  # events; a first model needs about so many
TRUSTED_EVENTS = 1000  # a younger model is refitted so often that it need not forget
SITUATIONS, LEVELS = 56.0, 3.0  # events that teach something: so many, times this for each channel
MOST_CHANNELS = 4  # further ones mostly tell of the same situation, as three posts do of one place
WIDE = 100  # channels and commands, which about double what a tick costs; more cost yet more
MOST_STRETCH, WORTH_STRETCHING = 3.0, 100  # and no more than once for each so many events
YOUTH = 500  # events, at which `sleep.trend` leaves that number as it is


class Experience(Part):
    settings: EventHeadSettings
    brain: BrainSettings
    memory: Recollection
    guess: Event  # the model's own `event`
    channel_sums: F64  # over the tick in progress
    command_sums: F64
    teaching_sum: float = 0.0
    doubt: Doubt
    wakeful: bool = False  # nights come only when they are asked for
    steps: int = 0  # in this episode
    sure: bool = False  # the tick's start was sensed, not believed
    first: bool = True  # no event of this episode is remembered yet
    stepped: Unsaved[bool]
    situations: Unsaved[float]
    longest_day: Unsaved[float]
    now: Unsaved[F64]
    new_meaning: Unsaved[F64]  # of the channels, as an encoder may announce

    predicting: Unsaved[Schedule]  # the model's hooks
    observing: Unsaved[Schedule]
    learning: Unsaved[Schedule]

    sensed: F64 = reads("sensed", "channels")
    valid: F64 = reads("valid", "channels")
    commands: F64 = reads("commands", "commands")
    frozen: bool = reads("frozen")
    teaching: float = reads("combined")  # the robot's is a step old
    terminated: bool = reads("terminated")
    guessing: float = reads("guessing", optional=True)
    expected: F64 = writes("expected", "Where the model knows better", shape="channels", log=False)
    new_events: float = writes("new_events", "That are worth a night, on its step", log=False)
    stretch: float = writes("stretch", "By which that night outlasts their due", log=False)
    upheavals: int = writes("upheavals", "Times that the model found the world changed")

    def build(self, context: BrainAssembly) -> None:
        channels, commands = context.axes["channels"], context.axes["commands"]
        self.channel_sums, self.now = np.zeros((2, channels))
        self.command_sums, self.doubt = np.zeros(commands), Doubt.of(channels, commands)
        self.stepped, self.new_meaning = context.anatomy.stepped, context.view("new_meaning")
        self.situations = SITUATIONS * LEVELS ** min(len(context.anatomy.heard), MOST_CHANNELS)
        width = (channels + commands) / WIDE
        self.longest_day = self.settings.longest_day / max(1 + width, 2 * width)
        self.predicting, self.observing, self.learning = (
            context.schedule(hook, DreamModel) for hook in ("step", "observe", "learn")
        )

    @kernel
    def reset(self) -> None:
        """An end is remembered here, since the final teaching is known only after `end_episode`."""
        lived = self.memory.latest
        if self.terminated and self.sure and self.settings.learn and not self.frozen:
            for k, command in enumerate(self.commands):
                lived.commands[k] = command
            lived.teaching = clip(self.teaching, -LARGEST, LARGEST)
            offer(self.memory.lasts, lived, self.memory.rng)
        if self.steps and not self.frozen:
            count_end(self.doubt, self.memory, is_prize(self.terminated, self.teaching, self.guess))
        self.steps, self.sure, self.first = 0, False, True
        lived.drift[:] = 0
        clear_sums(self)

    @kernel
    def sleep_now(self) -> None:
        self.new_events = 0.0
        if self.memory.events.offered > self.memory.consolidated and not self.frozen:
            consolidate(self)

    @kernel
    def step(self) -> None:
        known = self.memory.statistics
        for c, value in enumerate(self.sensed):
            self.now[c] = 0.0 if math.isnan(value) else clip(value, -LARGEST, LARGEST)
            self.channel_sums[c] += self.now[c]
            self.expected[c] = math.nan
        for k, command in enumerate(self.commands):
            self.command_sums[k] += command
        self.teaching_sum += self.teaching
        self.new_events = 0.0
        if self.new_meaning[0] and self.settings.forget:
            forget(self.memory)
        if self.steps % self.brain.world_model.tick_steps == 0:
            tick(self)
        self.steps += 1
        for c in range(len(self.now)):
            if known.static[c]:
                self.expected[c] = known.mean[c]


@kernel
def tick(part: Experience) -> None:
    """End one event, and begin the next."""
    sure = not part.guessing > 0
    for valid in part.valid:
        sure &= valid != 0
    learning = part.sure and sure and not part.frozen
    if part.steps:
        complete(part)
        predict(part)
        if part.sure and sure:
            if learning:
                remember(part)
            run(part.observing)
            part.first = False
        elif part.brain.imagine:
            fill_gaps(part)
    for c, value in enumerate(part.now):
        part.memory.latest.channels[c] = value
    part.sure, part.upheavals = sure, part.memory.upheavals
    clear_sums(part)
    if learning and not part.wakeful and is_due(part):
        consolidate(part)


@kernel
def clear_sums(part: Experience) -> None:
    part.channel_sums[:], part.command_sums[:], part.teaching_sum = 0.0, 0.0, 0.0


@kernel
def complete(part: Experience) -> None:
    lived, known, steps = (
        part.memory.latest,
        part.memory.statistics,
        part.brain.world_model.tick_steps,
    )
    for k, command in enumerate(part.commands):
        lived.commands[k] = command if part.stepped else part.command_sums[k] / steps
    for c in range(len(part.now)):
        if known.kind[c] == MOTION:  # the mean, since a stride sways it
            part.now[c] = part.channel_sums[c] / steps
        # Both as a memory holds them, or a channel that stands still would seem to move.
        lived.change[c] = shortest(known, c, np.float32(part.now[c]) - lived.channels[c])
    teaching = part.teaching if part.stepped else part.teaching_sum / steps
    lived.teaching = clip(teaching, -LARGEST, LARGEST)


@kernel
def predict(part: Experience) -> None:
    copy(part.memory.latest.channels, part.guess.channels)
    copy(part.memory.latest.commands, part.guess.commands)
    copy(part.memory.latest.drift, part.guess.drift)
    run(part.predicting)


@kernel
def fill_gaps(part: Experience) -> None:
    """Move each stale channel on, as the model has just guessed."""
    lived, guess = part.memory.latest, part.guess
    for c, valid in enumerate(part.valid):
        if not valid:
            lived.channels[c] = moved(part.memory.statistics, c, lived.channels[c], guess.change[c])
            lived.drift[c] = guess.drift[c]
            part.now[c] = part.expected[c] = lived.channels[c]


@kernel
def remember(part: Experience) -> None:
    memory = part.memory
    track(memory.statistics, memory.latest.channels, memory.latest.change)
    offer(memory.events, part.memory.latest, memory.rng)
    if part.first:
        offer(memory.firsts, part.memory.latest, memory.rng)
    doubt, guess = part.doubt, part.guess
    if part.settings.forget and memory.consolidated >= TRUSTED_EVENTS:
        doubt.promised += is_prize(guess.terminated, guess.teaching, guess)
        if is_contradicted(doubt, memory.latest, guess):
            change_worlds(doubt, memory, part.settings.recall)


@kernel
def novelty(part: Experience) -> float:
    """The share of events that count as new. The rest are of situations that life has met."""
    events = max(held(part.memory.events), 1)
    return min(part.situations * (events / YOUTH) ** part.brain.sleep.trend / events, 1.0)


@kernel
def is_due(part: Experience) -> bool:
    """Nights grow rarer as the events since the world last changed pile up."""
    memory, settings = part.memory, part.settings
    day = min(settings.spacing * memory.consolidated, part.longest_day / novelty(part))
    shortest_day = min(SHORTEST_DAY, part.longest_day)
    return memory.events.offered - memory.consolidated >= max(shortest_day, day)


@kernel
def consolidate(part: Experience) -> None:
    memory = part.memory
    new_fraction = 1 - memory.consolidated / memory.events.offered
    part.new_events = new_fraction * held(memory.events) * novelty(part)
    # A short night is stretched, and learns in smaller steps: it teaches as much, with less noise.
    due = (memory.events.offered - memory.consolidated) * novelty(part)
    most = min(memory.events.offered / WORTH_STRETCHING, MOST_STRETCH)
    part.stretch = max(min(part.longest_day / due, most), 1.0)
    memory.consolidated = memory.events.offered
    if part.settings.learn:
        run(part.learning)

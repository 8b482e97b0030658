"""The policy's two sources. By day it gets what is perceived, and by night the model's dreams.

This is Dyna (Sutton 1990): the network practises in a learned model, by its waking rule.
"""

import math

from ballhound_core.arrays import F64, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, below, uniform
from ballhound_core.schedule import Schedule, run
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.learning.broadcast import Broadcast
from brain.learning.critic import Critic
from brain.perception.memory import Event, Recollection, held, load, recall
from brain.perception.model import DreamModel
from brain.perception.statistics import is_familiar, moved, turn
from brain.rules import Rule
from brain.rules.feedback import Feedback
from brain.settings import BrainSettings, SleepSettings

FROM_FIRSTS = 0.25  # the share of dreams that start where an episode did, as each trial will


class Sleep(Part):
    settings: SleepSettings
    brain: BrainSettings
    rng: Rng
    memory: Recollection
    event: Event  # the model's, which holds the dream
    stepped: Unsaved[bool]
    lone_size: Unsaved[int]  # that channel, or −1: several sizes may constrain each other
    ticks: int = 0  # ever dreamt
    known_upheavals: Learned[int] = 0  # that it has slept on

    stepping: Schedule  # the policy's hooks
    ending: Unsaved[Schedule]
    resetting: Unsaved[Schedule]
    forgetting: Unsaved[Schedule]
    weakening: Unsaved[Schedule]
    starting: Unsaved[Schedule]  # the model's
    predicting: Unsaved[Schedule]

    new_events: Unsaved[F64]  # over 0 on the step on which the model has just learned
    stretch: Unsaved[F64]
    paused: Unsaved[F64]
    belief: F64 = reads("belief", "channels")
    commands: F64 = reads("commands", "commands")
    frozen: bool = reads("frozen")
    combined: float = reads("combined")
    terminated: bool = reads("terminated")

    channels: F64 = writes("channels", "What the policy hears", shape="channels", log=False)
    drift: F64 = writes("drift", "What it hears of their past", shape="channels", log=False)
    teaching: float = writes("teaching", "What the policy learns from", log=False)
    terminal: bool = writes("terminal", "Its episode, or dream, has ended for good", log=False)
    plastic: bool = writes("plastic", "Synapses may change", log=False)
    asleep: bool = writes("asleep", "The network is dreaming", log=False)
    step_size: float = writes("step_size", "Of learning, since the last night", log=False)
    dreamt: int = writes("dreamt_steps", "Steps dreamt, which no other count includes")

    def build(self, context: BrainAssembly) -> None:
        self.stepping, self.ending, self.resetting = (
            context.schedule(hook, context.policy) for hook in ("step", "end_episode", "reset")
        )
        self.forgetting = context.schedule("reset", (Rule, Feedback, Critic, Broadcast))
        self.weakening = context.schedule("weaken")
        self.starting = context.schedule("start", DreamModel)
        self.predicting = context.schedule("step", DreamModel)
        self.new_events, self.stretch, self.paused = map(
            context.view, ("new_events", "stretch", "paused")
        )
        sizes = [c for c, each in enumerate(context.anatomy.channels) if each.coded.scale == "log"]
        self.lone_size = sizes[0] if len(sizes) == 1 else -1
        self.stepped, self.plastic = context.anatomy.stepped, self.brain.learn
        self.step_size = 1.0

    @kernel
    def step(self) -> None:
        plastic = self.brain.learn and not (self.frozen or self.paused[0])
        if plastic != self.plastic:  # no trace may span a pause
            self.plastic = plastic
            run(self.forgetting)
        if self.new_events[0] > 0 and self.plastic and self.settings.enabled:
            night(self)
        wake(self)

    @kernel
    def sleep_now(self) -> None:
        """A night that is asked for. Learning may be paused at this moment, but not in dreams."""
        if self.new_events[0] > 0 and self.brain.learn and self.settings.enabled:
            self.plastic = True
            night(self)

    @kernel
    def end_episode(self) -> None:
        self.teaching, self.terminal = self.combined, self.terminated


@kernel
def wake(sleep: Sleep) -> None:
    for c in range(len(sleep.channels)):
        sleep.channels[c] = sleep.belief[c]
        sleep.drift[c] = sleep.memory.drift_gain[c] * sleep.memory.latest.drift[c]
    sleep.teaching, sleep.terminal = sleep.combined, False


@kernel
def night(sleep: Sleep) -> None:
    memory, tick_steps = sleep.memory, sleep.brain.world_model.tick_steps
    if sleep.known_upheavals < memory.upheavals:  # a saturated habit cannot be unlearned
        sleep.known_upheavals = memory.upheavals
        run(sleep.weakening)
    first, sleep.asleep, sleep.terminal = sleep.ticks, True, False
    run(sleep.resetting)  # or the first dream would teach the waking traces
    sleep.step_size = 1 / sleep.stretch[0]
    while sleep.ticks - first < sleep.settings.depth * sleep.new_events[0] * sleep.stretch[0]:
        dream(sleep)
    wake(sleep)
    sleep.teaching = 0.0
    for _ in range(tick_steps):  # or the body would act on the last dream's end
        run(sleep.stepping)
    run(sleep.resetting)
    sleep.asleep, sleep.dreamt = False, sleep.ticks * tick_steps


@kernel
def dream(sleep: Sleep) -> None:
    """As by day, what one tick brings teaches during the next. So the last one's is dropped."""
    events, event, settings = sleep.memory.events, sleep.event, sleep.settings
    remembered = below(sleep.rng, held(events))
    load(events, remembered, event)
    if not settings.replays:
        vary_start(sleep)
    sleep.teaching = 0.0
    live_tick(sleep)  # the network settles
    for tick in range(settings.dream_ticks):
        live_tick(sleep)
        if settings.replays:
            sleep.teaching = event.teaching
            load(events, (remembered + tick + 1) % held(events), event)
            continue
        run(sleep.predicting)
        sleep.teaching = event.teaching if math.isfinite(event.teaching) else 0.0
        if event.terminated:
            sleep.terminal = True
            run(sleep.ending)
            sleep.terminal = False
        if event.terminated or not move_on(sleep):
            break
    run(sleep.resetting)


@kernel
def vary_start(sleep: Sleep) -> None:
    event, known = sleep.event, sleep.memory.statistics
    run(sleep.starting)
    if uniform(sleep.rng) < FROM_FIRSTS and held(sleep.memory.firsts):
        recall(sleep.memory.firsts, sleep.rng, event)
    if uniform(sleep.rng) < sleep.settings.new_angles:
        turn(known, event.channels, uniform(sleep.rng))
    if sleep.lone_size >= 0 and uniform(sleep.rng) < sleep.settings.new_sizes:
        low, high = known.low[sleep.lone_size], known.high[sleep.lone_size]
        event.channels[sleep.lone_size] = low * (high / low) ** uniform(sleep.rng)


@kernel
def live_tick(sleep: Sleep) -> None:
    """Show the policy the dream's channels, and enter its commands in the dream."""
    event, commands, steps = sleep.event, sleep.commands, sleep.brain.world_model.tick_steps
    for c, believed in enumerate(sleep.belief):
        unheard = sleep.memory.statistics.static[c] or math.isnan(believed)
        sleep.channels[c] = believed if unheard else event.channels[c]
        sleep.drift[c] = sleep.memory.drift_gain[c] * event.drift[c]
    event.commands[:], at_once = 0, sleep.stepped or not sleep.brain.motor.readout_tau
    for _ in range(steps):
        run(sleep.stepping)
        for k, command in enumerate(commands):
            event.commands[k] = command if at_once else event.commands[k] + command / steps
    sleep.ticks += 1


@kernel
def move_on(sleep: Sleep) -> bool:
    """Returns whether the dream is still where the model can be believed."""
    event, known = sleep.event, sleep.memory.statistics
    believable = math.isfinite(event.teaching)
    for c, change in enumerate(event.change):
        event.channels[c] = moved(known, c, event.channels[c], change)
        believable &= math.isfinite(change) and is_familiar(known, c, event.channels[c])
    return believable

"""Frames of four kinds compete to be dreamt in. Each is judged on an event before it learns it."""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, U8, F64x2, Learned, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.rng import Rng, generator, uniform
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.perception.memory import Event, held, load
from brain.perception.model import DreamModel
from brain.perception.statistics import next_drift
from brain.pra.dreaming import networks
from brain.pra.dreaming.laws import day, night
from brain.pra.dreaming.networks import DIRECT, HISTORY, LAWS, POSED, Networks, remembered_row
from brain.pra.dreaming.posed import SPARE_DIMS, misfit
from brain.pra.dreaming.scales import Scales
from brain.pra.drives import Drives, appraise, new_drives, worth
from brain.pra.settings import PraSettings
from brain.settings import FRAME_KINDS, LOG, RING, WorldModelSettings

DIMS = (0, 1, 1, 2)  # that each kind is charged for a channel: a law is only a few terms
DRIFT_GAINS = (2, 0, 0, 1)  # at which the policy hears each kind's `drift`, in usual changes
ADAM = 0.2  # Adam's step, over the plain one of `pra.learning_rate`
HOPELESS, FIRST_VERDICT = 2.0, 2  # times the best score, after so many nights: evicted though young
CANDIDATES, NEIGHBOURS = 8, 64  # a dream starts from one of so many, judged beside so many others
NEAR = 0.1  # squared deviations for each channel, within which two moments are alike
NOVELTY_SPACING = 25  # events; novelty then spans minutes, and is more than mere fidgeting
LONELIEST = 0.3  # neighbours that a moment counts as having, at least


class Frames(DreamModel):
    """Laws are founded where a channel's kind is declared, and otherwise a frame with history."""

    settings: WorldModelSettings
    pra: PraSettings
    rng: Rng
    head: Learned[night.Head]
    nets: Learned[Networks]
    alive: Learned[U8]
    scores: Learned[F64]  # lower is better
    drives: Learned[Drives]  # of one action, since the commands are continuous
    standard: Unsaved[F64x2]  # the channels before an event, as guessed, and after it
    judged: Learned[int] = 0  # events
    best: Learned[int] = 0
    nights: Learned[int] = 0

    frozen: bool = reads("frozen")
    new_events: float = reads("new_events")
    kind: int = writes("frame_kind", "Of the frame dreamt in: laws, posed, direct or history")
    score: float = writes("frame_score", "Its survival score")
    error: float = writes("model_error", "Its error on the latest event, before it learns from it")
    copy_error: float = writes("copy_error", "That of predicting no change")
    drive: float = writes("drive", "What that event was worth to curiosity, or to competence")
    population: int = writes("population", "Frames alive")
    best_dim: int = writes("best_dim", "The numbers in which the best one holds a moment")

    def build(self, context: BrainAssembly) -> None:
        seed, chosen = context.life_seed, self.settings.frame_kinds
        self.pra, channels = PraSettings(**self.settings.pra.model_dump()), context.axes["channels"]
        self.drives, self.standard = new_drives(self.pra, channels, 1), np.zeros((3, channels))
        self.drives.spacing = NOVELTY_SPACING
        self.error = self.copy_error = math.nan
        self.head = night.new_head(
            self.settings.event_head, self.memory, generator(seed, "corrector")
        )
        self.nets = networks.new_networks(self.memory, generator(seed, "frames"))
        declared = np.isin(self.memory.statistics.kind, (LOG, RING)).any()
        founders = [declared, True, True, not declared]
        alive = founders if chosen == "all" else [kind == chosen for kind in FRAME_KINDS]
        self.alive, self.scores = np.array(alive, np.uint8), np.zeros(len(alive))
        self.best = next(kind for kind in (LAWS, DIRECT, HISTORY, POSED) if alive[kind])

    @kernel
    def reset(self) -> None:
        take_census(self)

    @kernel
    def learn(self) -> None:
        memory, settings, pra = self.memory, self.settings.event_head, self.pra
        if pra.learning_rate == 0:
            return
        consolidate(self)
        networks.rescale(self.nets, memory, pra.channel_floor)
        for c, usual in enumerate(self.nets.scales.drift):
            memory.drift_gain[c] = DRIFT_GAINS[self.best] / usual
        batches = 1 + int(settings.rehearsal * self.new_events)
        if self.alive[LAWS]:
            night.consolidate(self.head, memory, batches)
        rate = ADAM * pra.learning_rate / math.sqrt(1 + memory.events.offered / pra.settling)
        for _ in range(batches * (self.alive[POSED] | self.alive[DIRECT] | self.alive[HISTORY])):
            networks.draw_batch(self.nets, memory, self.rng)
            for kind in range(POSED, len(self.alive)):
                if self.alive[kind]:
                    networks.learn(self.nets, kind, rate, pra.fit_gate)

    @kernel
    def start(self) -> None:
        """A dream starts from a memory, by its novelty."""
        events, total = self.memory.events, 0.0
        for _ in range(CANDIDATES):
            row, alike = remembered_row(events, self.rng), LONELIEST
            for k in range(NEIGHBOURS):
                other = (row + 1 + k * held(events) // NEIGHBOURS) % held(events)
                alike += likeness(self.nets.scales, events.channels[row], events.channels[other])
            total += 1 / alike
            if uniform(self.rng) * total < 1 / alike:
                load(events, row, self.event)

    @kernel
    def step(self) -> None:
        event, self.kind = self.event, self.best
        if self.best == LAWS:
            day.predict(self.head, self.memory, event)
            return
        networks.present(self.nets, event, 0)
        networks.forward(self.nets, self.best, 1, True)
        networks.read(self.nets, self.best, event, self.rng, True)
        if self.best == HISTORY:
            keep_change(self, event)

    @kernel
    def observe(self) -> None:
        lived, guess, judging = self.memory.latest, self.event, self.nights and not self.frozen
        self.judged += bool(judging)
        if self.best == LAWS and judging:
            networks.present(self.nets, lived, 0)
        if self.alive[LAWS]:
            if self.best != LAWS:
                day.predict(self.head, self.memory, guess)
            day.follow_drift(self.head, lived, guess)
            if not self.frozen:
                day.track(self.head, self.memory)
        elif self.alive[HISTORY]:
            keep_change(self, lived)
        for kind in range(len(self.alive) * bool(judging)):
            if self.alive[kind]:
                judge(self, kind)
                if kind == self.best:
                    feel(self)
        self.score = self.scores[self.best]
        take_census(self)


@kernel
def keep_change(frames: Frames, event: Event) -> None:
    for c, change in enumerate(event.change):
        event.drift[c] = next_drift(frames.memory.statistics, c, event.drift[c], change, change)


@kernel
def judge(frames: Frames, kind: int) -> None:
    """The survival score, in observation space. The teaching counts as one more channel."""
    pra, nets, lived, guess = frames.pra, frames.nets, frames.memory.latest, frames.event
    scales, dims, unfit = nets.scales, DIMS[kind] * len(lived.change), 0.0
    if kind != LAWS:
        networks.forward(nets, kind, 1, True)
        networks.read(nets, kind, guess, frames.rng, False)
    if kind == POSED:
        dims, unfit = dims + SPARE_DIMS, misfit(nets.posed, 0)
    unit = 1 / scales.teaching.deviation[0]
    missed = (unit * (guess.teaching - lived.teaching)) ** 2
    size = (unit * (lived.teaching - scales.teaching.mean[0])) ** 2
    for c, change in enumerate(lived.change):
        unit = scales.weight[c] / scales.channels.deviation[c]
        missed += (unit * (guess.change[c] - change)) ** 2
        size += (unit * (lived.channels[c] + change - scales.channels.mean[c])) ** 2
    miss = min(math.sqrt(missed / max(size, pra.min_norm**2)), 1.0)
    score = pra.w_explain * unfit + pra.w_predict * miss + pra.w_complexity * dims
    share = max(1 - pra.ema_decay, 2 / (1 + frames.judged))  # the young change fast
    frames.scores[kind] += share * (score - frames.scores[kind])


@kernel
def feel(frames: Frames) -> None:
    """The errors and the drive, of the channels alone: the teaching may be made from them."""
    lived, scales, pra = frames.memory.latest, frames.nets.scales, frames.pra
    before, guess, after = frames.standard[0], frames.standard[1], frames.standard[2]
    for c, change in enumerate(lived.change):
        unit = scales.weight[c] / scales.channels.deviation[c]
        before[c] = unit * (lived.channels[c] - scales.channels.mean[c])
        guess[c], after[c] = before[c] + unit * frames.event.change[c], before[c] + unit * change
    frames.error, frames.copy_error = appraise(pra, frames.drives, before, 0, guess, after)
    frames.drive = worth(pra, frames.drives, 0, after)


@kernel
def take_census(frames: Frames) -> None:
    channels, best = len(frames.event.change), frames.best
    frames.best_dim = max(DIMS[best], 1) * channels + SPARE_DIMS * (best == POSED)
    frames.population = 0
    for alive in frames.alive:
        frames.population += alive != 0


@kernel
def consolidate(frames: Frames) -> None:
    """The best is dreamt in. Once the frames are mature, it alone is worth its cost."""
    alive, scores = frames.alive, frames.scores
    for kind in range(len(alive)):
        if alive[kind] and scores[kind] < scores[frames.best]:
            frames.best = kind
    for kind in range(len(alive)):
        hopeless = frames.nights >= FIRST_VERDICT and scores[kind] > HOPELESS * scores[frames.best]
        if kind != frames.best and (hopeless or frames.nights >= frames.pra.min_age):
            alive[kind] = False
    frames.nights += 1


@kernel
def likeness(scales: Scales, one: F32, other: F32) -> float:
    gap = 0.0
    for c in range(len(one)):
        gap += ((one[c] - other[c]) / scales.channels.deviation[c]) ** 2
    return math.exp(-min(gap / (NEAR * len(one)), 30.0))

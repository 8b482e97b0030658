"""An encoder of attention heads. Each gives the mean place of all pixels, weighed by their colour.

The weights are random, and here they stay so. The predictor of how places move does learn.
"""

import math

import numpy as np

from ballhound_core import eye
from ballhound_core import observation as at
from ballhound_core.arrays import F64, I64, F32x2, F64x2, F64x3, Learned, Unsaved
from ballhound_core.eye import COLUMNS, DEPTH, EYE, HALF_VIEW, IMAGE_STEPS, LEVEL_ROW
from ballhound_core.jit import kernel
from ballhound_core.numerics import TINY, clip
from ballhound_core.parts import Part
from ballhound_core.rng import Rng, below, generator
from ballhound_core.settings import STEP_SECONDS
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.vision.palette import AREA, COLOURS, Palette, X, Y, in_use, summarise
from brain.vision.predictor import TURNED, WALKED, Predictor, learn_motion, move
from brain.vision.settings import VisionSettings

PRESENCE = 0  # with X and Y, what a head makes of an image
CODE_UNIT = 5.0  # m; codes then span about ±1, as the penalties V and C expect
SEEN = 0.5  # the least presence that counts as a sighting
PATIENCE = 10  # images that must show nothing at a place before it is given up
PLAIN_VIEW = 0.75 * HALF_VIEW
GUESS = (-1.5, 2.6)  # m: 3 m off, and 120° to one side
BLEND = 0.4  # of a far sighting, with the place that was predicted; one within 1 m counts whole
GUESS_IMAGES = 100  # after which a guess is made afresh, or a wall before it would hold the robot
STALE, LOST = 20.0, 40.0  # travel after which a remembered place is a guess, and is given up
JUMP = 0.3  # m between a prediction and a sighting, beyond which the code has not simply moved
PUSHED = 1.0  # m within which a thing may be moved by the body, so teaches nothing of its motion
BLUR = 0.1  # m more for each metre of distance, since rays spread
TRUST_POWER = 4  # so that only pairs of clear sightings teach the predictor


class Attention(Part):
    settings: VisionSettings
    rng: Rng
    palette: Learned[Palette]
    weights: Learned[F64x2]  # head, colour: logarithms
    predictor: Learned[Predictor]
    gains: Unsaved[F64x2]  # of one pixel
    sums: F32x2  # of the latest image
    found: F64x2  # in it, by each head
    places: F64x2  # in each head's X and Y, where it believes its thing to be
    patience: I64  # 0 while that is a guess
    motion: F64  # m and rad since the image before: walked and turned
    travel: F64  # m and rad together, since each head last saw its thing
    doubting: bool = False  # that what the first head last saw is what matters
    steps: int = 0  # in this episode
    headings: Unsaved[F64]
    distances: Unsaved[F64]
    code: Unsaved[F64]

    image: F64x3 = reads("retina", eye.SHAPE)
    body: F64 = reads("body", at.BODY)
    frozen: bool = reads("frozen")
    guessing: bool = writes("guessing", "The code is a guess, or has just jumped")

    def build(self, context: BrainAssembly) -> None:
        heads = self.settings.heads
        self.palette, self.predictor = Palette(), Predictor()
        self.weights = generator(context.life_seed, "attention").normal(size=(heads, COLOURS))
        self.gains, self.sums = np.zeros((heads, COLOURS)), np.zeros((COLOURS, 3), np.float32)
        self.found, self.places = np.zeros((2, heads, 3))
        self.patience, self.motion = np.zeros(heads, np.int64), np.zeros(2)
        self.travel = np.zeros(heads)
        shape = heads if heads > 1 else ()
        self.headings = context.write("focus_heading", "Its bearing over π", shape=shape)
        self.distances = context.write("focus_distance", "Of what is attended to", "m", shape=shape)
        self.code = context.write("code", "Each head's presence × place", shape=2 * heads)

    @kernel
    def reset(self) -> None:
        self.steps = 0

    @kernel
    def step(self) -> None:
        attend(self)


@kernel
def attend(part: Attention) -> None:
    if part.steps % IMAGE_STEPS == 1:
        part.motion[:] = 0.0
    part.motion[WALKED] += part.body[at.SPEED] * STEP_SECONDS
    part.motion[TURNED] += part.body[at.TURN_RATE] * STEP_SECONDS
    for place in part.places:
        place[X], place[Y] = reckon(part, place[X], place[Y])
    if part.steps % IMAGE_STEPS == 0:
        look(part)
    for h, place in enumerate(part.places):
        part.headings[h] = math.atan2(place[Y], place[X]) / math.pi
        part.distances[h] = math.hypot(place[X], place[Y])
    part.steps += 1


@kernel
def reckon(part: Attention, x: float, y: float) -> tuple[float, float]:
    """Where a place that stands still is after this step. A slip sideways counts as walking."""
    motion = part.body[at.SPEED] * STEP_SECONDS, part.body[at.TURN_RATE] * STEP_SECONDS
    y += part.predictor.gains[WALKED] * part.body[at.SIDE_SPEED] * STEP_SECONDS
    return move(part.predictor, motion, x, y)


@kernel
def look(part: Attention) -> None:
    summarise(part.palette, part.image, part.sums, not part.frozen)
    used, part.guessing = in_use(part.palette), False
    for h, (found, place) in enumerate(zip(part.found, part.places)):  # noqa: B905
        for c in range(used):  # a common colour counts for no more than a rare one
            part.gains[h, c] = math.exp(part.weights[h, c]) / part.palette.usual[c]
        presence, x, y = encode(part.gains[h, :used], part.sums)
        still = is_central(x, y) and math.hypot(x, y) > PUSHED
        if part.steps and still and not (part.frozen or part.doubting):
            trust = (presence * found[PRESENCE]) ** TRUST_POWER
            learn_motion(part.predictor, part.motion, (found[X], found[Y]), (x, y), trust)
        found[PRESENCE], found[X], found[Y] = presence, x, y
        part.code[2 * h], part.code[2 * h + 1] = presence * x / CODE_UNIT, presence * y / CODE_UNIT
        if presence > SEEN:
            x, y, distance = x - place[X], y - place[Y], math.hypot(x, y)
            jumped = part.steps == 0 or not part.patience[h]
            jumped |= math.hypot(x, y) > JUMP + BLUR * distance
            share, part.patience[h] = 1.0 if jumped else clip(1 / distance, BLEND, 1.0), PATIENCE
            place[X], place[Y] = place[X] + share * x, place[Y] + share * y
            part.guessing, part.travel[h] = part.guessing or jumped, 0.0
        else:
            part.travel[h] += abs(part.motion[WALKED]) + abs(part.motion[TURNED])
            part.travel[h] += LOST / GUESS_IMAGES * (not part.patience[h])
            miss(part, h)
            part.guessing |= not part.patience[h] or part.travel[h] > STALE


@kernel
def encode(gains: F64, sums: F32x2) -> tuple[float, float, float]:
    """The share of a head's attention that the image holds, and the place that it falls on."""
    total, x, y = TINY, 0.0, 0.0
    for c in range(len(gains)):
        weight = gains[c] * sums[c, AREA]
        total, x, y = total + weight, x + weight * sums[c, X], y + weight * sums[c, Y]
    return total / (total + 1), x / total, y / total


@kernel
def miss(part: Attention, h: int) -> None:
    """What is not seen is not in plain view: a guess there gives way to one just outside it."""
    place = part.places[h]
    if not part.settings.memory:
        place[X], place[Y], part.patience[h] = -math.hypot(*GUESS), 0.0, 0
    elif part.steps == 0:
        place[X], place[Y], part.patience[h] = GUESS[0], GUESS[1] * (2 * below(part.rng, 2) - 1), 0
        part.travel[h] = 0.0
    elif part.travel[h] > LOST or in_plain_view(part.image, place[X], place[Y]):
        part.patience[h] = max(part.patience[h] - 1, 0)
        if not part.patience[h]:
            place[X], place[Y], part.travel[h] = GUESS[0], math.copysign(GUESS[1], place[Y]), 0.0


@kernel
def is_central(x: float, y: float) -> bool:
    """Whether a place is well inside the view, so that no edge cuts what stands there."""
    return abs(math.atan2(y - EYE[1], x - EYE[0])) < PLAIN_VIEW


@kernel
def in_plain_view(image: F64x3, x: float, y: float) -> bool:
    """Whether a place is central, with nothing tall in front of it."""
    if not is_central(x, y):
        return False
    bearing, distance = math.atan2(y - EYE[1], x - EYE[0]), math.hypot(x - EYE[0], y - EYE[1])
    column = int((1 - bearing / HALF_VIEW) / 2 * COLUMNS)
    return not image[LEVEL_ROW, column, DEPTH] < distance

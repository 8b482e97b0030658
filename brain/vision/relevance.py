"""Which colours matter: the recent Pearson correlation of reward with each one's nearness."""

import math

import numpy as np

from ballhound_core.arrays import F64, F32x2, F64x2, Unsaved
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from brain.vision.palette import AREA, COLOURS, X, Y

COUNT, NEARNESS, REWARD, NEARNESS_SQUARED, REWARD_SQUARED, PRODUCT, SUMS = range(7)
FORGETTING = 0.002  # for each image
FEW = 10.0  # images, after which a correlation counts for half
CONVINCING = 0.6  # a correlation that shows a colour to matter
MARGIN = 0.1  # by which a colour may fall short of the best, and then as much again to count fully
UNTRIED = 10.0  # images, before which no colour is dropped
FAVOUR = 0.25  # how fast the best colour gains, against how fast the worst is dropped
FADED = 1e-6  # of an image: sums stop decaying here, short of subnormal numbers
NEAREST = 1e-3  # m, added so that a logarithm is finite


class Relevance(Record):
    sums: F64x2 = np.zeros((COLOURS, SUMS))  # colour, one of the above
    shown: F64 = np.zeros(COLOURS)  # the count, with nothing forgotten
    correlation: Unsaved[F64] = np.zeros(COLOURS)
    best: Unsaved[float] = 0.0


@kernel
def note(relevance: Relevance, image: F32x2, reward: float) -> None:
    """A moment of net cost says nothing of what attracts. The root lets small rewards count."""
    relevance.best = 0.0
    for c in range(len(image)):
        sums = relevance.sums[c]
        for i in range(SUMS if sums[COUNT] > FADED else 0):
            sums[i] *= 1 - FORGETTING
        if image[c, AREA] > 0 and reward > 0:
            near = -math.log(math.hypot(image[c, X], image[c, Y]) + NEAREST)
            root = math.sqrt(reward)
            for i, value in enumerate((1.0, near, root, near * near, root * root, near * root)):
                sums[i] += value
            relevance.shown[c] += 1
        count = sums[COUNT]
        spread = count * sums[NEARNESS_SQUARED] - sums[NEARNESS] ** 2
        spread *= count * sums[REWARD_SQUARED] - sums[REWARD] ** 2
        shared = count * sums[PRODUCT] - sums[NEARNESS] * sums[REWARD]
        correlation = shared / math.sqrt(spread) if spread > 0 else 0.0
        relevance.correlation[c] = clip(correlation, -1.0, 1.0)
        relevance.best = max(relevance.best, discounted(relevance, c))


@kernel
def irrelevance(relevance: Relevance, c: int) -> float:
    """Up to 1, and negative for the best. One seldom shown has the benefit of the doubt."""
    shortfall = max(relevance.best, CONVINCING) - relevance.correlation[c]
    if shortfall < MARGIN / 2 and discounted(relevance, c) > CONVINCING:
        return -FAVOUR
    return clip((shortfall - 2 * UNTRIED / (relevance.shown[c] + UNTRIED)) / MARGIN - 1, 0.0, 1.0)


@kernel
def discounted(relevance: Relevance, c: int) -> float:
    """The correlation, shrunk towards 0 while it rests on few images."""
    count = relevance.sums[c, COUNT]
    return relevance.correlation[c] * count / (count + FEW)

"""Which thing matters: the one whose nearness best goes with reward, by Pearson's correlation.

A thing is a colour, and the shades that show in the same place.
"""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, F32x2, F64x2
from ballhound_core.jit import kernel
from ballhound_core.numerics import TINY
from ballhound_core.records import Record
from brain.vision.palette import AREA, COLOURS, X, Y

COUNT, NEARNESS, REWARD, NEARNESS_SQUARED, REWARD_SQUARED, PRODUCT, SUMS = range(7)
FORGETTING = 0.001  # for each image
FEW = 10.0  # images, after which a correlation counts for half
CONVINCING = 0.8  # a rival wins if it leaves only this share of what the chosen one cannot explain
SLIGHT = 0.01  # a reward that varies less, as the cost of effort does, shows nothing
AT_HAND = 0.7  # m; nothing counts as nearer
SAME_PLACE = 0.4  # m
OVER_BAR, BAR_STEP = 0.2, 0.01  # the bar stays under that share of the rewards, and under 0
NOTHING = -1


class Relevance(Record):
    moments: F64x2 = np.zeros((COLOURS, SUMS))  # colour, one of the above
    bar: float = 0.0  # a lower reward, as of a collision, says only that nothing attracts here
    chosen: int = NOTHING  # a colour
    kinship: F64 = np.zeros(COLOURS)  # from 1, for a shade of the chosen thing, to −1
    compared: F64 = np.zeros(COLOURS)  # images that have shown both it and the chosen colour


@kernel
def note(relevance: Relevance, image: F32x2, reward: float) -> bool:
    """Returns whether it has left one thing for another. The root lets a small reward count."""
    relevance.bar = min(relevance.bar + BAR_STEP * ((reward > relevance.bar) - OVER_BAR), 0.0)
    reward = math.sqrt(reward) if reward > 0 else max(reward, relevance.bar)
    best, most, held = NOTHING, 0.0, 0.0 if relevance.chosen == NOTHING else -1.0
    for c, seen in enumerate(image):
        sums, near = relevance.moments[c], max(math.hypot(seen[X], seen[Y]), AT_HAND) ** -2
        for i, value in enumerate((1.0, near, reward, near**2, reward**2, near * reward)):
            sums[i] += value * (seen[AREA] > 0) + TINY - FORGETTING * sums[i]
        found = correlation(sums)
        if relevance.kinship[c] > 0:
            held = max(held, found)
        if found > most:
            best, most = c, found
    explained = held * abs(held)  # so that a thing that goes with less reward is sooner left
    won = best != NOTHING and 1 - most**2 < CONVINCING * (1 - explained)
    left = won and relevance.chosen != NOTHING
    if won:
        relevance.chosen, relevance.kinship[:], relevance.compared[:] = best, -1.0, 0.0
        relevance.kinship[best] = 1.0
    if 0 <= relevance.chosen < len(image):
        find_kin(relevance, image, image[relevance.chosen])
    return left


@kernel
def find_kin(relevance: Relevance, image: F32x2, chosen: F32) -> None:
    for c, seen in enumerate(image):
        if seen[AREA] > 0 and chosen[AREA] > 0:
            together = math.hypot(seen[X] - chosen[X], seen[Y] - chosen[Y]) < SAME_PLACE
            relevance.compared[c] += 1
            share = max(1 / relevance.compared[c], FORGETTING)
            relevance.kinship[c] += share * (2 * together - 1 - relevance.kinship[c])


@kernel
def correlation(sums: F64) -> float:
    """Shrunk towards 0 while it rests on few images."""
    count = sums[COUNT]
    spread = count * sums[NEARNESS_SQUARED] - sums[NEARNESS] ** 2
    spread *= count * sums[REWARD_SQUARED] - sums[REWARD] ** 2 + (count * SLIGHT) ** 2
    shared = count * sums[PRODUCT] - sums[NEARNESS] * sums[REWARD]
    return shared / math.sqrt(spread) * count / (count + FEW) if spread > 0 else 0.0

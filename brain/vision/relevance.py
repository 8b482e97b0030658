"""Which thing matters: the one whose nearness best goes with reward, by Pearson's correlation.

A thing is a colour, and the shades that show in the same place.
"""

import math

import numpy as np

from ballhound_core.arrays import F32, F64, F32x2, F64x2
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.vision.palette import AREA, COLOURS, X, Y

COUNT, NEARNESS, REWARD, NEARNESS_SQUARED, REWARD_SQUARED, PRODUCT, SUMS = range(7)
FORGETTING = 0.002  # for each image that shows the colour, so nothing fades while it is lost
FEW = 10.0  # images, after which a correlation counts for half
CONVINCING = 0.5  # a correlation that shows a colour to matter
SLIGHT = 0.02  # a reward that varies less, as the cost of effort does, shows nothing
AT_HAND = 0.7  # m; nothing counts as nearer
SAME_PLACE = 0.4  # m
KINSHIP_RATE = 0.1  # for each image that shows both colours
NOTHING = -1


class Relevance(Record):
    moments: F64x2 = np.zeros((COLOURS, SUMS))  # colour, one of the above
    usual: float = 0.0  # the running mean of the reward
    chosen: int = NOTHING  # a colour
    kinship: F64 = np.zeros(COLOURS)  # from 1, for a shade of the chosen thing, to −1


@kernel
def note(relevance: Relevance, image: F32x2, reward: float) -> None:
    """An unusual cost, as of a collision, says only that nothing attracts here."""
    relevance.usual += FORGETTING * (reward - relevance.usual)
    reward, best, most = max(reward, min(relevance.usual, 0.0)), NOTHING, CONVINCING
    for c, seen in enumerate(image):
        sums = relevance.moments[c]
        if seen[AREA] > 0:
            near = max(math.hypot(seen[X], seen[Y]), AT_HAND) ** -2
            for i, value in enumerate((1.0, near, reward, near**2, reward**2, near * reward)):
                sums[i] += value - FORGETTING * sums[i]
        if correlation(sums) > most:
            best, most = c, correlation(sums)
    if best != NOTHING and relevance.kinship[best] <= 0:
        relevance.chosen, relevance.kinship[:] = best, -1.0
        relevance.kinship[best] = 1.0
    if 0 <= relevance.chosen < len(image):
        find_kin(relevance, image, image[relevance.chosen])


@kernel
def find_kin(relevance: Relevance, image: F32x2, chosen: F32) -> None:
    for c, seen in enumerate(image):
        if seen[AREA] > 0 and chosen[AREA] > 0:
            together = math.hypot(seen[X] - chosen[X], seen[Y] - chosen[Y]) < SAME_PLACE
            relevance.kinship[c] += KINSHIP_RATE * (2 * together - 1 - relevance.kinship[c])


@kernel
def correlation(sums: F64) -> float:
    """Shrunk towards 0 while it rests on few images."""
    count = sums[COUNT]
    spread = count * sums[NEARNESS_SQUARED] - sums[NEARNESS] ** 2
    spread *= count * sums[REWARD_SQUARED] - sums[REWARD] ** 2 + (count * SLIGHT) ** 2
    shared = count * sums[PRODUCT] - sums[NEARNESS] * sums[REWARD]
    return shared / math.sqrt(spread) * count / (count + FEW) if spread > 0 else 0.0

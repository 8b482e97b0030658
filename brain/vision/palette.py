"""A palette that grows with the colours that a life meets, and an image summed over it.

Attention weighs a pixel by its colour alone, so these sums are all that it needs of an image.
The palette grows by leader clustering: a pixel that is far from every colour becomes one.
"""

import numpy as np

from ballhound_core import eye
from ballhound_core.arrays import F64, F32x2, F64x2, F64x3, Unsaved
from ballhound_core.eye import COLUMNS, DEPTH, EYE, RANGE, ROWS
from ballhound_core.jit import kernel
from ballhound_core.records import Record

COLOURS = 48
APART = 0.12  # the least distance between two of them, in RGB
ADAPTATION = 0.002  # for each image in which a colour shows
AREA, X, Y = range(3)  # a colour's pixels in an image, and their mean place in m


class Palette(Record):
    colours: F64x2 = np.zeros((COLOURS, 3))
    usual: F64 = np.zeros(COLOURS)  # each one's area, when it shows; 0 while it is free
    shown: F64 = np.zeros(COLOURS)  # in so many images
    rays: Unsaved[F64x2] = eye.rays()


@kernel
def in_use(palette: Palette) -> int:
    used = 0
    while used < COLOURS and palette.usual[used] > 0:
        used += 1
    return used


@kernel
def gap(colour: F64, pixel: F64) -> float:
    return (colour[0] - pixel[0]) ** 2 + (colour[1] - pixel[1]) ** 2 + (colour[2] - pixel[2]) ** 2


@kernel
def match(palette: Palette, pixel: F64, growing: bool) -> int:
    """The nearest colour, or a new one, or −1 for a pixel that is like none."""
    used, best, least = in_use(palette), -1, (2 * APART) ** 2
    for c in range(used):
        found = gap(palette.colours[c], pixel)
        if found < least:
            best, least = c, found
    if least < APART**2 or not growing or used == COLOURS:
        return best
    for i in range(3):
        palette.colours[used, i] = pixel[i]
    palette.usual[used] = 1.0
    return used


@kernel
def summarise(palette: Palette, image: F64x3, sums: F32x2, growing: bool) -> None:
    sums[:] = 0
    c = -1
    for row in range(ROWS):
        for column in range(COLUMNS):
            pixel, p = image[row, column], row * COLUMNS + column
            if not 0 <= pixel[DEPTH] < RANGE:
                continue
            if c < 0 or gap(palette.colours[c], pixel) > (APART / 2) ** 2:  # else none is nearer
                c = match(palette, pixel, growing)
            if c >= 0:
                sums[c, AREA] += 1
                sums[c, X] += EYE[0] + pixel[DEPTH] * palette.rays[0, p]
                sums[c, Y] += EYE[1] + pixel[DEPTH] * palette.rays[1, p]
    for c in range(COLOURS):
        area = sums[c, AREA]
        if area > 0:
            sums[c, X], sums[c, Y] = sums[c, X] / area, sums[c, Y] / area
            if growing:
                palette.shown[c] += 1
                share = max(1 / palette.shown[c], ADAPTATION)
                palette.usual[c] += (area - palette.usual[c]) * share

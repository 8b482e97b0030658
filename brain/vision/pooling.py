"""Fixed pooling: the strongest contrast in each cell of a coarse grid. Nothing in it learns."""

import math

import numpy as np

from ballhound_core import eye
from ballhound_core.arrays import F64, F64x3, Unsaved
from ballhound_core.eye import COLUMNS, DEPTH, RANGE, ROWS
from ballhound_core.jit import kernel
from ballhound_core.parts import Part
from ballhound_core.signals import reads, writes
from brain.assembly import BrainAssembly
from brain.vision.settings import POOLS


class Pooling(Part):
    """A pixel's contrast is its colour's distance from the mean of its row, the sky left out."""

    mean: Unsaved[F64]

    image: F64x3 = reads("retina", eye.SHAPE)
    contrast: F64 = writes("code", "The contrast in each cell, row by row", shape=math.prod(POOLS))

    def build(self, context: BrainAssembly) -> None:
        self.every, self.mean = eye.IMAGE_STEPS, np.zeros(3)

    @kernel
    def step(self) -> None:
        self.contrast[:] = 0.0
        for row in range(ROWS):
            pixels, count = self.image[row], 0
            for column in range(COLUMNS):
                if pixels[column, DEPTH] < RANGE:
                    count += 1
                    for i in range(3):
                        known = self.mean[i] if count > 1 else 0.0
                        self.mean[i] = known + (pixels[column, i] - known) / count
            for column in range(COLUMNS):
                if pixels[column, DEPTH] < RANGE:
                    gap = 0.0
                    for i in range(3):
                        gap += (pixels[column, i] - self.mean[i]) ** 2
                    cell = row * POOLS[0] // ROWS * POOLS[1] + column * POOLS[1] // COLUMNS
                    self.contrast[cell] = max(self.contrast[cell], math.sqrt(gap))

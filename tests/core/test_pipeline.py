"""Our own kernels take a shorter way through numba than users' do, to the same meaning."""

import numpy as np
import pytest

from ballhound_core.arrays import F32x2, F64x3
from ballhound_core.compiler import INTERPRETED
from ballhound_core.compiler.cache import Kernel
from ballhound_core.jit import OPTIONS
from ballhound_core.records import Record

pytestmark = pytest.mark.skipif(INTERPRETED, reason="nothing is compiled")


class Grids(Record):
    cube: F64x3
    table: F32x2


def shuffle(grids, strided, places, i):
    cube, table = grids.cube, grids.table
    cube[i, -1, places[1]] = table[-2, i] * 3 + strided[i] ** 2
    table[places[0], -i] = cube[-1, i, i - 3] / 7
    row = cube[1, 2]
    row[-1] += -7 // i + -7 % (i + 2)
    strided[-1] = table[1:, 2][1]
    places[-1] = 2.75
    return cube.size, cube.strides, table.itemsize, table.shape


@pytest.mark.parametrize("i", [1, -1])
def test_indexing_and_arithmetic_mean_what_they_do_in_python(i):
    def outcome(function):
        rng = np.random.default_rng(0)
        grids = Grids(cube=rng.random((2, 3, 5)), table=rng.random((3, 4), np.float32))
        line, places = rng.random(8), np.array([2, 4, 0], np.uint32)
        return function(grids, line[::2], places, i), grids.cube, grids.table, line, places

    found, expected = outcome(Kernel(shuffle, _nrt=False, **OPTIONS)), outcome(shuffle)
    assert found[0] == expected[0]
    for one, other in zip(found[1:], expected[1:], strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-6)

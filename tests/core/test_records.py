import copy
import pickle

import numpy as np
import pytest
from scipy import stats

from ballhound_core.arrays import F32, F64x2, Unsaved
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.rng import Rng, normal, seeded, uniform
from ballhound_core.settings import Settings


class Gain(Settings):
    gain: float = 2.0
    name: str = "not for kernels"

    @property
    def doubled(self) -> float:
        return 2 * self.gain


class Sample(Record):
    settings: Gain
    rng: Rng
    values: F32
    table: Unsaved[F64x2]
    calls: int = 0
    used: bool = False


def sample(size=3):
    values = np.arange(size, dtype=np.float32)
    return Sample(settings=Gain(), rng=seeded(1, "a"), values=values, table=np.zeros((2, 3)))


@kernel
def scale(settings, state):
    for i in range(len(state.values)):
        state.values[i] *= settings.gain
    state.table[1, 2] = state.settings.doubled
    state.calls += 1
    state.used = True
    return uniform(state.rng)


def test_kernels_and_python_share_the_fields():
    state = sample()
    scale(Gain(gain=3), state)
    assert state.values.tolist() == [0, 3, 6]
    assert state.table.tolist() == [[0, 0, 0], [0, 0, 4]]
    assert (state.calls, state.used) == (1, True)


def test_export_holds_the_state_alone_and_restores_it():
    state, other = sample(), sample()
    scale(Gain(), state)
    assert set(state.export()) == {"rng.counter", "values", "calls", "used"}
    other.restore(state.export())
    assert scale(Gain(), other) == scale(Gain(), state)
    assert other.values.tolist() == [0, 4, 8]
    with pytest.raises(InputError, match="values"):
        sample(4).restore(state.export())


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_has_its_own_memory(clone):
    state = sample()
    twin = clone(state)
    scale(Gain(), twin)
    assert (state.calls, twin.calls, state.values[1], twin.values[1]) == (0, 1, 1, 2)


def test_an_array_of_the_wrong_kind_is_refused():
    with pytest.raises(TypeError, match="values"):
        sample().values = np.zeros(3)


def test_draws_follow_their_distributions():
    rng = seeded(0, "test")
    assert stats.kstest([uniform(rng) for _ in range(5000)], "uniform").pvalue > 0.01
    assert stats.kstest([normal(rng) for _ in range(5000)], "norm").pvalue > 0.01

"""A pool in which events wait, so that frames meet each of them once, in a shuffled order.

Consecutive events are much alike. A frame that learns from them in order tracks the last few,
which looks like skill until the learning stops.
"""

import numpy as np

from ballhound_core.arrays import F64, I64, F64x2
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.rng import Rng, below
from brain.pra.settings import PraSettings


class Pool(Record):
    waiting: int = 0
    vacant: int = 0  # the slot that the next event takes
    obs: F64x2  # in the caller's units
    actions: I64
    next_obs: F64x2


def new_pool(settings: PraSettings, obs_dim: int) -> Pool:
    slots = settings.shuffle + 1
    return Pool(
        obs=np.zeros((slots, obs_dim)),
        actions=np.zeros(slots, np.int64),
        next_obs=np.zeros((slots, obs_dim)),
    )


@kernel
def admit(pool: Pool, obs: F64, action: int, next_obs: F64) -> None:
    slot = pool.vacant
    pool.actions[slot] = action
    for i in range(len(obs)):
        pool.obs[slot, i], pool.next_obs[slot, i] = obs[i], next_obs[i]


@kernel
def release(settings: PraSettings, pool: Pool, events: int, rng: Rng) -> bool:
    """Vacate a random slot, whose event is then due. Until it is full, keep every other event."""
    if pool.waiting < settings.shuffle and events % 2 == 1:
        pool.waiting += 1
        pool.vacant = pool.waiting
        return False
    pool.vacant = below(rng, pool.waiting + 1)
    return True

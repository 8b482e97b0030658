"""Sparse laws: each is a sum of a few products, chosen greedily from many.

This is orthogonal least squares (Chen, Billings and Luo 1989).
"""

import math
from collections.abc import Mapping

import numpy as np

from ballhound_core.arrays import F32, F64, F32x2, F64x2, I64x2, Unsaved
from ballhound_core.errors import InputError
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from brain.pra.matrices import correlate, matrix

SAMPLE = 1024  # events that a fit looks at
CHANCE = 10.0  # a term that means nothing explains up to about this many events' worth of error
PRICE = 0.01  # the share of a law's remaining error that a further term must remove
DEGREE_PRICE = 0.3
RIDGE = 0.003
INDEPENDENT = 0.02  # the least share of a candidate that the chosen terms must leave unexplained


class Laws(Record):
    candidates: Unsaved[I64x2]  # the three factors of each
    cost: Unsaved[F64]  # by which each one's gain is divided
    chosen: I64x2  # law, term: a candidate
    weight: F32x2  # 0 from the first unused term on

    design: Unsaved[F32x2]  # event, candidate
    targets: Unsaved[F32x2]  # event, law
    probe: Unsaved[F32x2]
    overlap: Unsaved[F32x2]
    power: Unsaved[F64]  # of each candidate
    left: Unsaved[F64]  # the same, outside the span of the chosen terms
    agreement: Unsaved[F64]  # with what they leave unexplained
    cholesky: Unsaved[F64x2]
    solution: Unsaved[F64]

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        """Kernels check no index, so a file's are checked here."""
        super().restore(saved)
        if ((self.chosen < 0) | (self.chosen >= len(self.candidates))).any():
            self.chosen[:] = 0
            raise InputError("the saved laws name terms that do not exist")


def new_laws(candidates: np.ndarray, degrees: np.ndarray, laws: int, terms: int) -> Laws:
    """`degrees` has each factor's."""
    count = len(candidates)
    return Laws(
        candidates=candidates,
        cost=1 + DEGREE_PRICE * degrees[candidates].sum(axis=1),
        chosen=np.zeros((laws, terms), np.int64),
        weight=np.zeros((laws, terms), np.float32),
        design=matrix(SAMPLE, count),
        targets=np.zeros((SAMPLE, laws), np.float32),
        probe=np.zeros((SAMPLE, 1), np.float32),
        overlap=matrix(1, count),
        power=np.zeros(count),
        left=np.zeros(count),
        agreement=np.zeros(count),
        cholesky=np.zeros((terms, count)),
        solution=np.zeros(terms),
    )


@kernel
def term(laws: Laws, candidate: int, factors: F32) -> np.float32:
    of = laws.candidates
    return factors[of[candidate, 0]] * factors[of[candidate, 1]] * factors[of[candidate, 2]]


@kernel
def evaluate(laws: Laws, law: int, factors: F32) -> float:
    total = 0.0
    for k in range(laws.weight.shape[1]):
        if laws.weight[law, k] == 0:
            break
        total += laws.weight[law, k] * term(laws, laws.chosen[law, k], factors)
    return total


@kernel
def show(laws: Laws, row: int, factors: F32, targets: F32) -> None:
    """Enter one event of the sample, counting rows from 0."""
    for f in range(len(laws.power)):
        value = laws.design[row, f] = term(laws, f, factors)
        laws.power[f] = (laws.power[f] if row else 0.1) + (1 + RIDGE) * value * value
    for law in range(len(targets)):
        laws.targets[row, law] = targets[law]


@kernel
def fit(laws: Laws, law: int, rows: int, first: int) -> float:
    """Choose a law's terms, after any `first`. Returns the root mean square of what it misses."""
    total = 0.0
    for row in range(rows):
        laws.probe[row, 0] = laws.targets[row, law]
        total += np.float64(laws.probe[row, 0]) ** 2
    correlate(laws.probe, laws.design, laws.overlap, 1, rows, len(laws.left))
    for f in range(len(laws.left)):
        laws.left[f], laws.agreement[f] = laws.power[f], laws.overlap[0, f]
    missed, used = total, 0
    while used < len(laws.solution):
        best = _best_candidate(laws, missed * (PRICE + CHANCE / rows))
        best = first if used == 0 and first >= 0 else best
        if best < 0:
            break
        laws.chosen[law, used] = best
        _take(laws, used, best, rows)
        missed, used = max(missed - laws.solution[used] ** 2, 1e-6 * total), used + 1
    laws.weight[law, :] = 0
    for k in range(used - 1, -1, -1):
        for later in range(k + 1, used):
            laws.solution[k] -= laws.cholesky[k, laws.chosen[law, later]] * laws.solution[later]
        laws.solution[k] /= laws.cholesky[k, laws.chosen[law, k]]
        laws.weight[law, k] = laws.solution[k]
    return math.sqrt((missed + 1e-4 * total) / rows)


@kernel
def _best_candidate(laws: Laws, price: float) -> int:
    best, most = -1, price
    for f in range(len(laws.left)):
        if laws.left[f] > INDEPENDENT * laws.power[f]:
            gain = laws.agreement[f] ** 2 / laws.left[f] / laws.cost[f]
            if gain > most:
                best, most = f, gain
    return best


@kernel
def _take(laws: Laws, k: int, best: int, rows: int) -> None:
    """One more row of the Cholesky factor, which takes that term out of every candidate."""
    for row in range(rows):
        laws.probe[row, 0] = laws.design[row, best]
    correlate(laws.probe, laws.design, laws.overlap, 1, rows, len(laws.left))
    size = math.sqrt(laws.left[best])
    laws.solution[k] = laws.agreement[best] / size
    for f in range(len(laws.left)):
        shared = np.float64(laws.overlap[0, f])
        for earlier in range(k):
            shared -= laws.cholesky[earlier, f] * laws.cholesky[earlier, best]
        share = laws.cholesky[k, f] = size if f == best else shared / size
        laws.left[f] -= share * share
        laws.agreement[f] -= share * laws.solution[k]

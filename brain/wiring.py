"""The ball task's network: inputs → hidden ⇄ interneurons, and plastic hidden → motor pools.

Nothing here knows left from right: every hidden neuron reaches all four pools alike, at zero.
Fixed strengths are in mV of mean input for each Hz at which the sources fire.
"""

import math
from itertools import product

import numpy as np

from ballhound_core.rng import generator
from brain.coding import DISTANCE, HEADING, N_INPUTS, POOLS, SPEED, TURN
from brain.settings import SnnSettings
from brain.snn import Network, Synapses, connect, new_network

LAYERS = ("input", "hidden", "inhibitory", "motor")

# A kind of hidden neuron is the two inputs that it needs at once.
BALL_KINDS = [*product(range(HEADING, DISTANCE), range(DISTANCE, N_INPUTS))]
BODY_KINDS = [*product(range(SPEED, TURN), range(TURN, HEADING))]

INPUT = 0.225
HIDDEN_BIAS = (-9.0, -5.0)  # mV, the range
MOTOR_BIAS = (24.5, 45.5)  # above threshold, so that a pool can answer in both directions
INTERNEURON_BIAS = 10.0
HEARD, EXCITATION = 64, 4.0  # hidden neurons that an interneuron hears, and their strength in all
HUSHED_BY, INHIBITION = 4, -0.077  # the same for the interneurons that reach a hidden neuron


def layers(snn: SnnSettings) -> list[np.ndarray]:
    """The indices of the neurons in each of the `LAYERS`."""
    ends = np.cumsum([N_INPUTS, snn.hidden, snn.inhibitory, len(POOLS) * snn.motor_pool])
    return np.split(np.arange(ends[-1]), ends[:-1])


def build_network(snn: SnnSettings, seed: int) -> Network:
    rng = generator(seed, "wiring")
    _, hidden, inhibitory, motor = layers(snn)
    size = motor[-1] + 1
    drive = np.zeros(size)
    drive[hidden] = rng.uniform(*HIDDEN_BIAS, len(hidden))
    drive[inhibitory] = INTERNEURON_BIAS
    drive[motor] = np.tile(np.linspace(*MOTOR_BIAS, snn.motor_pool), len(POOLS))
    v = rng.uniform(0, snn.threshold, size)
    return new_network(v, drive, _fixed(snn, rng, size), _plastic(snn, rng, size))


def weight_bound(snn: SnnSettings) -> float:
    """`max_weight` for one synapse, so that settings carry over to other sizes of network."""
    return snn.max_weight / snn.synapse_tau * snn.motor_pool / (snn.hidden * _reach(snn))


def rewired(born: SnnSettings, now: SnnSettings) -> list[str]:
    """The differing settings that act only when a network is built, so not on a saved one."""
    names = ("inhibition", "proprioception")
    return [name for name in names if getattr(born, name) != getattr(now, name)]


def _reach(snn: SnnSettings) -> int:
    """The neurons of each pool that one hidden neuron reaches."""
    return min(snn.fan_out // len(POOLS), snn.motor_pool)


def _fixed(snn: SnnSettings, rng: np.random.Generator, size: int) -> Synapses:
    _, hidden, inhibitory, _ = layers(snn)
    kinds = np.array(BALL_KINDS + BODY_KINDS * snn.proprioception)
    rounds = [rng.permutation(len(kinds)) for _ in range(math.ceil(len(hidden) / len(kinds)))]
    inputs = kinds[np.concatenate(rounds)[: len(hidden)]]
    inputs = inputs[np.lexsort(inputs.T[::-1])]  # like beside like, for a readable raster
    projections = [(inputs, hidden[:, None], np.array(INPUT))]
    if len(inhibitory):
        heard = rng.choice(hidden, (len(inhibitory), HEARD))
        hushing = rng.choice(inhibitory, (len(hidden), HUSHED_BY))
        projections += [
            (heard, inhibitory[:, None], np.array(EXCITATION / HEARD)),
            (hushing, hidden[:, None], np.array(snn.inhibition * INHIBITION / HUSHED_BY)),
        ]
    columns = zip(*(np.broadcast_arrays(*projection) for projection in projections), strict=True)
    source, target, strength = (np.concatenate(column, axis=None) for column in columns)
    return connect(size, source, target, strength / snn.synapse_tau)


def _plastic(snn: SnnSettings, rng: np.random.Generator, size: int) -> Synapses:
    _, hidden, _, motor = layers(snn)
    dealt = np.arange(len(hidden) * _reach(snn)).reshape(len(hidden), 1, -1) % snn.motor_pool
    pool_starts = motor[:: snn.motor_pool, None]
    return connect(size, hidden[:, None, None], pool_starts + rng.permutation(dealt), 0.0)

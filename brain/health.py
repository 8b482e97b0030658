"""Signs of a sick network: neurons that fall silent, and weights that pile up at their bounds."""

from ballhound_core.arrays import I64
from ballhound_core.jit import kernel
from ballhound_core.records import Record
from ballhound_core.settings import STEP_SECONDS
from brain.snn import Network

REVIEW_STEPS = 1000
SILENT_STEPS = 50_000  # long, because a neuron tuned to a far ball rests while the ball is near
AT_BOUND = 0.95
FIRST_KNOWN = {"rate": REVIEW_STEPS, "silent": SILENT_STEPS, "saturated": REVIEW_STEPS}


class Health(Record):
    last_spike: I64  # each neuron's, as a count of earlier steps; −1 for never
    steps: int = 0
    spikes: int = 0  # since the last review
    rate: float = 0.0  # Hz, the mean over all neurons
    silent: float = 0.0  # share of the neurons
    saturated: float = 0.0  # share of the plastic weights
    mean_weight: float = 0.0  # their mean size, as a share of the bound


@kernel
def count_spikes(health: Health, net: Network) -> None:
    health.spikes += net.n_spikes
    for i in net.spikes[: net.n_spikes]:
        health.last_spike[i] = health.steps


@kernel
def review(health: Health, net: Network, bound: float) -> None:
    health.steps += 1
    if health.steps % REVIEW_STEPS:
        return
    neurons, weights = len(health.last_spike), net.plastic.weight
    silent, saturated, total = 0, 0, 0.0
    for i in range(neurons):
        silent += health.steps - health.last_spike[i] >= SILENT_STEPS
    for s in range(len(weights)):
        saturated += abs(weights[s]) >= AT_BOUND * bound
        total += abs(weights[s])
    health.rate = health.spikes / (neurons * REVIEW_STEPS * STEP_SECONDS)
    health.silent, health.saturated = silent / neurons, saturated / len(weights)
    health.mean_weight = total / (bound * len(weights))
    health.spikes = 0

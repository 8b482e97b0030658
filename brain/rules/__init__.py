"""Plasticity rules. Each changes the synapses of one projection."""

from typing import ClassVar

from ballhound_core.parts import Part
from ballhound_core.signals import reads
from brain.network.projections import Projection
from brain.network.settings import SnnSettings


class Rule(Part):
    """Changes `net.plastic.weight`, within ± `net.bound`. The first three run only in learning.

    `before_spikes`, `on_spikes`: on either side of each network step.
    `on_signal`: once in each `snn.window`, with the broadcast `modulator`.
    `reset`: what comes next does not follow from what came before, so clear the traces.
    """

    net: Projection
    snn: SnnSettings
    modulator: float = reads("modulator")

    delivers: ClassVar[bool] = False  # whether `on_spikes` also adds the synapses' currents

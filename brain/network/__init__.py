"""A spiking network, built from its description: populations, projections, coding and readout."""

from typing import TYPE_CHECKING

from ballhound_core.support.lazy import exports

if TYPE_CHECKING:
    from brain.network.neurons import Neuron as Neuron

__getattr__ = exports(__name__, Neuron="neurons")

"""From senses to channels, and the memory and the model that carry a channel through a gap."""

from typing import TYPE_CHECKING

from ballhound_core.support.lazy import exports

if TYPE_CHECKING:
    from brain.perception.model import DreamModel as DreamModel

__getattr__ = exports(__name__, DreamModel="model")

"""A life: its compiled loop, what it counts and logs, and training in a run's folder."""

from ballhound_core.support.lazy import exports

__getattr__ = exports(__name__, Life="base")

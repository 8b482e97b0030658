"""Frozen trials, and the figures of a run."""

from ballhound_core.support.lazy import exports

__getattr__ = exports(__name__, frozen_life="trials", frozen_trials="trials", summarise="trials")

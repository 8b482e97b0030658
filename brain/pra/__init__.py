"""The PRA world model: frames of different dimensions compete to predict a stream of events."""

from ballhound_core.support.lazy import exports

__getattr__ = exports(__name__, PraSettings="settings", WorldModel="model")

"""What the model knows of each channel: its scale, and how unlike static it is."""

import math

import numpy as np

from ballhound_core.arrays import F64, I64
from ballhound_core.jit import kernel
from ballhound_core.numerics import clip
from ballhound_core.records import Record
from brain.pra.averages import blend, share_of
from brain.pra.settings import PraSettings

MAX_DEVIATIONS = 10.0  # so that one outlier cannot wreck the weights
MAX_RAW = 1e6  # without standardising, this keeps float32 squares finite
NEGLIGIBLE = 1e-6  # counts as zero, so that float32 products of it never go subnormal


class Channels(Record):
    count: I64  # events seen: a channel can be added later in life
    mean: F64
    variance: F64
    scale: F64  # 0 for a channel that has never changed

    level: F64  # m, v and cov of the standardised channel, for weighting
    power: F64
    lagged: F64
    weight: F64


def new_channels(settings: PraSettings, obs_dim: int) -> Channels:
    zeros = {name: np.zeros(obs_dim) for name in ("mean", "variance", "level", "power", "lagged")}
    scale = np.full(obs_dim, 0.0 if settings.standardise else 1.0)
    return Channels(
        count=np.zeros(obs_dim, np.int64), scale=scale, weight=np.ones(obs_dim), **zeros
    )


@kernel
def standardise(settings: PraSettings, channels: Channels, obs: F64, out: F64) -> None:
    limit = MAX_DEVIATIONS if settings.standardise else MAX_RAW
    for i in range(len(out)):
        scale = channels.scale[i]
        z = (obs[i] - channels.mean[i]) / scale
        out[i] = clip(z, -limit, limit) if (scale > 0) & (abs(z) > NEGLIGIBLE) else 0.0


@kernel
def track_scale(settings: PraSettings, channels: Channels, obs: F64) -> None:
    """Welford's update. There is no ε in it, so it treats all units alike."""
    for i in range(len(obs)):
        share = share_of(channels.count[i], settings.standardise_events)
        gap = obs[i] - channels.mean[i]
        channels.mean[i] = blend(channels.mean[i], obs[i], share)
        channels.variance[i] = blend(channels.variance[i], (1 - share) * gap * gap, share)
        channels.scale[i] = math.sqrt(channels.variance[i])


@kernel
def track_persistence(settings: PraSettings, channels: Channels, before: F64, after: F64) -> None:
    share = 1.0 - settings.channel_decay
    for i in range(len(after)):
        level = blend(channels.level[i], after[i], share)
        gap = after[i] - level
        channels.level[i] = level
        channels.power[i] = blend(channels.power[i], gap * gap, share)
        channels.lagged[i] = blend(channels.lagged[i], gap * (before[i] - level), share)


@kernel
def _autocorrelation(channels: Channels, i: int) -> float:
    return clip(channels.lagged[i] / (channels.power[i] + NEGLIGIBLE), 0.0, 1.0)


@kernel
def reweigh(settings: PraSettings, channels: Channels) -> None:
    """Weigh each channel that has been watched long enough by its relative autocorrelation."""
    ready = 1.0 / (1.0 - settings.channel_decay)
    most = NEGLIGIBLE
    for i in range(len(channels.weight)):
        if channels.count[i] >= ready:
            most = max(most, _autocorrelation(channels, i))
    for i in range(len(channels.weight)):
        if channels.count[i] >= ready:
            channels.weight[i] = max(_autocorrelation(channels, i) / most, settings.channel_floor)

"""Running averages that never go subnormal."""

from ballhound_core.jit import kernel

SMALLEST = 1e-280  # channels come in any units, so only what is nearly subnormal counts as zero


@kernel
def blend(average: float, sample: float, share: float) -> float:
    moved = average + share * (sample - average)
    return moved if abs(moved) > SMALLEST else 0.0


@kernel
def share_of(count: int, span: int) -> float:
    """The `count`-th sample's share of an average that is plain up to `span`, then exponential."""
    return 1.0 / min(count, span)

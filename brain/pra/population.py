"""Selection among frames: the survival score, birth, eviction and the consolidation cycle."""

from ballhound_core.compiler.lanes import LANES, clamp, load, store
from ballhound_core.jit import kernel
from ballhound_core.rng import Rng, below, uniform
from brain.pra.frames import Frames
from brain.pra.network import randomise
from brain.pra.settings import PraSettings

NEWBORN_ERROR = 0.9  # nearly that of predicting the mean: a frame must earn a better score


@kernel
def survival_score(settings: PraSettings, frames: Frames, f: int) -> float:
    """Lower is better."""
    return (
        settings.w_explain * frames.recon_error[f]
        + settings.w_predict * frames.pred_error[f]
        + settings.w_effort * frames.effort[f]
        + settings.w_complexity * frames.dim[f]
    )


@kernel
def is_mature(settings: PraSettings, frames: Frames, f: int) -> bool:
    return frames.age[f] >= settings.min_age


@kernel
def best_frame(settings: PraSettings, frames: Frames) -> int:
    """The frame with the lowest score, among the mature if there are any."""
    best, least, found_mature = 0, 1e300, False
    for f in range(frames.count):
        mature, score = is_mature(settings, frames, f), survival_score(settings, frames, f)
        if mature > found_mature or (mature == found_mature and score < least):
            best, least, found_mature = f, score, mature
    return best


@kernel
def _worst_mature(settings: PraSettings, frames: Frames) -> tuple[int, float]:
    worst, most = 0, -1.0
    for f in range(frames.count):
        score = survival_score(settings, frames, f)
        if is_mature(settings, frames, f) and score >= most:
            worst, most = f, score
    return worst, most


@kernel
def add_frame(settings: PraSettings, frames: Frames, dim: int, rng: Rng) -> None:
    """A frame with random weights, if there is room."""
    f = frames.count
    if f == settings.max_frames:
        return
    frames.count += 1
    frames.dim[f], frames.age[f], frames.seen[f] = dim, 0, 0
    frames.recon_error[f], frames.pred_error[f], frames.effort[f] = NEWBORN_ERROR, NEWBORN_ERROR, 0
    parameters, lane = frames.parameters[f // LANES], f % LANES
    for at in range(len(parameters)):
        parameters[at, lane] = 0.0
    channels, hidden = frames.carry.outputs, settings.hidden
    for layer, inputs, outputs in (
        (frames.encoder.hidden, channels, hidden),
        (frames.encoder.output, hidden, dim),
        (frames.transition.hidden, dim, hidden),
        (frames.transition.output, hidden, dim),
        (frames.decoder.hidden, dim, hidden),
        (frames.decoder.output, hidden, channels),
    ):
        randomise(parameters, lane, layer, inputs, outputs, rng)


@kernel
def spawn(settings: PraSettings, frames: Frames, rng: Rng) -> None:
    """A frame whose dimension is mostly next to the best's, and no more than the channels."""
    best_dim = frames.dim[best_frame(settings, frames)]
    if uniform(rng) < settings.spawn_explore:
        dim = 1 + below(rng, best_dim + 3)
    else:
        dim = best_dim - 1 + 2 * below(rng, 2)
    add_frame(settings, frames, max(1, min(dim, settings.max_dim, frames.carry.outputs)), rng)


@kernel
def _remove(frames: Frames, f: int) -> None:
    """The last frame takes the place of frame f."""
    frames.count -= 1
    last = frames.count
    for whole in (frames.dim, frames.age, frames.seen):
        whole[f] = whole[last]
    for real in (frames.recon_error, frames.pred_error, frames.effort):
        real[f] = real[last]
    source, target = frames.parameters[last // LANES], frames.parameters[f // LANES]
    for at in range(len(source)):
        target[at, f % LANES] = source[at, last % LANES]


@kernel
def _evict(settings: PraSettings, frames: Frames) -> None:
    """Remove mature frames, worst first, that miss the bar or leave no room for the newborn."""
    crowding = max(0, frames.count - settings.evict_baseline)
    threshold = settings.evict_base / (1.0 + settings.evict_coeff * crowding)
    mature = 0
    for f in range(frames.count):
        mature += is_mature(settings, frames, f)
    for _ in range(mature - settings.min_frames):
        worst, score = _worst_mature(settings, frames)
        if score <= threshold and frames.count + settings.spawns <= settings.max_frames:
            break
        _remove(frames, worst)


@kernel
def consolidate(settings: PraSettings, frames: Frames) -> None:
    """Age, evict, and bound the survivors' weights. Spawning comes next."""
    for f in range(frames.count):
        frames.age[f] += 1
    _evict(settings, frames)
    limit = settings.weight_limit
    for first in range(0, frames.count, LANES):
        parameters = frames.parameters[first // LANES]
        for at in range(len(parameters)):
            store(parameters, at, clamp(load(parameters, at), -limit, limit))

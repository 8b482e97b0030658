"""The world model as a compiled loop calls it. Inputs are in the caller's units, and unchecked."""

from ballhound_core.arrays import F64
from ballhound_core.compiler.lanes import LANES
from ballhound_core.jit import kernel
from ballhound_core.rng import below, uniform
from brain.pra.channels import reweigh, standardise, track_persistence, track_scale
from brain.pra.drives import appraise, worth
from brain.pra.learning import (
    block_dim,
    judge,
    learn,
    measure,
    predict_block,
    present,
    weighted_norm,
)
from brain.pra.population import best_frame, consolidate, spawn
from brain.pra.settings import PraSettings
from brain.pra.shuffle import admit, release
from brain.pra.state import PraState


@kernel
def _present(settings: PraSettings, state: PraState, obs: F64) -> None:
    standardise(settings, state.channels, obs, state.event.before)
    present(settings, state.frames, state.channels, state.event)


@kernel
def _predict_best(settings: PraSettings, state: PraState, action: int) -> None:
    event, lane = state.event, state.best % LANES
    predict_block(settings, state.frames, event, state.best // LANES, state.best_dim, action)
    for i in range(len(event.guess)):
        event.guess[i] = event.prediction[i, lane]


@kernel
def _appraise(settings: PraSettings, state: PraState, obs: F64, action: int, next_obs: F64) -> None:
    """Score the best frame and the copy on an event that no frame has met, and tell the drives."""
    event = state.event
    _present(settings, state, obs)
    _predict_best(settings, state, action)
    standardise(settings, state.channels, next_obs, event.after)
    state.error, state.copy_error = appraise(
        settings, state.drives, event.before, action, event.guess, event.after
    )


@kernel
def _expose(settings: PraSettings, state: PraState, obs: F64, action: int, next_obs: F64) -> None:
    """Judge every frame on an event, and let those that map it learn."""
    frames, channels, event = state.frames, state.channels, state.event
    _present(settings, state, obs)
    standardise(settings, channels, next_obs, event.after)
    norm_before = weighted_norm(settings, channels, event.before)
    norms = norm_before, weighted_norm(settings, channels, event.after)
    mapped = 0
    for block in range((frames.count + LANES - 1) // LANES):
        dim = block_dim(frames, block)
        predict_block(settings, frames, event, block, dim, action)
        measure(settings, frames, channels, event, dim)
        mapped += judge(settings, frames, event, block, norms)
        learn(settings, frames, event, block, dim, action)
    state.mapped = mapped / frames.count


@kernel
def _track_channels(settings: PraSettings, state: PraState, next_obs: F64) -> None:
    channels = state.channels
    for i in range(len(channels.count)):
        channels.count[i] += 1
    if settings.standardise:
        track_scale(settings, channels, next_obs)
    if settings.weighting:
        track_persistence(settings, channels, state.event.before, state.event.after)
        if state.events % settings.reweigh_events == 0:
            reweigh(settings, channels)


@kernel
def _select(settings: PraSettings, state: PraState, births: int) -> None:
    """Consolidate if a cycle has ended, add the frames that are due, and find the best."""
    elapsed = state.events - settings.warm_up
    if elapsed > 0 and elapsed % settings.cycle_events == 0:
        consolidate(settings, state.frames)
        births += settings.spawns
        state.cycles += 1
    for _ in range(births):
        spawn(settings, state.frames, state.rng)
    state.best = best_frame(settings, state.frames)
    state.best_dim = state.frames.dim[state.best]


@kernel
def observe(settings: PraSettings, state: PraState, obs: F64, action: int, next_obs: F64) -> None:
    """Take in one event: appraise it, let the frames learn, and consolidate when a cycle ends."""
    pool = state.pool
    _appraise(settings, state, obs, action, next_obs)
    state.events += 1
    _track_channels(settings, state, next_obs)
    admit(pool, obs, action, next_obs)
    unmapped = False
    if release(settings, pool, state.events, state.rng):
        due = pool.vacant
        _expose(settings, state, pool.obs[due], pool.actions[due], pool.next_obs[due])
        unmapped = state.mapped == 0
    _select(settings, state, int(unmapped))


@kernel
def predict(settings: PraSettings, state: PraState, obs: F64, action: int, out: F64) -> None:
    """The best frame's next observation. `out` may be `obs`, to roll a belief forward."""
    event = state.event
    _present(settings, state, obs)
    _predict_best(settings, state, action)
    for i in range(len(out)):  # as a change, so that what standardising clipped is kept
        out[i] = obs[i] + state.channels.scale[i] * (event.guess[i] - event.before[i])


@kernel
def choose_action(settings: PraSettings, state: PraState, obs: F64) -> int:
    """The action whose predicted outcome the drive values most; at random during the warm-up."""
    n_actions = len(state.drives.uses)
    if state.events < settings.warm_up or uniform(state.rng) < settings.random_actions:
        return below(state.rng, n_actions)
    _present(settings, state, obs)
    chosen, most = 0, -1.0
    for action in range(n_actions):
        _predict_best(settings, state, action)
        value = worth(settings, state.drives, action, state.event.guess)
        if value > most:
            chosen, most = action, value
    return chosen


@kernel
def drive(settings: PraSettings, state: PraState) -> float:
    """The drive's value for the last event: from 0 to 2 with the default weights."""
    return worth(settings, state.drives, state.drives.last_action, state.drives.last_outcome)

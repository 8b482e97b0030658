import numpy as np
import pytest

from brain.pra import PraSettings, WorldModel
from brain.pra.population import best_frame, consolidate, spawn
from worlds.validation import ValidationWorld


def edit(model, change):
    saved = model.state.export()
    change(saved)
    model.state.restore(saved)


def trained_twins(events, **settings):
    """Two copies of a frame that has learned the world, in a model that no longer learns."""
    pair = {"founders": 2, "spawns": 0, "evict_base": 100, "max_frames": 2, "shuffle": 0}
    teacher, model = WorldModel(10, 4), WorldModel(10, 4, settings=PraSettings(**pair | settings))
    teacher.observe_many(*events)
    best = [teacher.state.best] * 2
    model.state.frames.restore({k: v[best] for k, v in teacher.state.frames.export().items()})
    model.state.channels.restore(teacher.state.channels.export())
    model.state.best_dim = teacher.best_dim
    return model


def test_a_collapsed_frame_loses_though_it_predicts_its_own_pose_perfectly(events):
    model = trained_twins(events, learning_rate=0)

    def collapse(saved):
        saved["frames.encoder.output"][0] = saved["frames.transition.output"][0] = 0

    edit(model, collapse)
    model.observe_many(*(column[:4000] for column in events))
    frames = model.state.frames
    assert frames.effort[0] < 0.01 < frames.effort[1]
    assert frames.pred_error[0] > frames.pred_error[1]
    assert model.state.best == 1


def test_a_frame_hiding_in_a_niche_loses():
    rng = np.random.default_rng(0)
    home = np.array([3.0, 0, 0])
    obs = np.where(rng.random((4000, 1)) < 0.2, home, -home + rng.normal(size=(4000, 3)))
    settings = PraSettings(founders=2, max_frames=2, standardise=False, channel_floor=0)
    model = WorldModel(3, 1, settings=settings)

    def hide(saved):
        for name in model.state.frames.layers():
            saved[f"frames.{name}"][0] = 0
        saved["frames.decoder.output"][0, 0, :, 0] = home

    edit(model, hide)
    model.observe_many(obs[:1000], [0] * 1000, obs[:1000])
    frames = model.state.frames
    # It is cheaper, and flawless on all that it maps: the rest never passed its gate.
    assert frames.dim[0] < frames.dim[1]
    np.testing.assert_allclose(frames.export()["decoder.output"][0, 0, :, 0], home, atol=0.05)
    assert frames.recon_error[0] > 1
    assert model.state.best == 1


def population(scores, ages=100, **settings):
    free = {"w_complexity": 0, "evict_baseline": 4, "founders": len(scores)}
    model = WorldModel(10, 2, settings=PraSettings(**free | settings))
    frames, count = model.state.frames, len(scores)
    frames.recon_error[:count] = frames.pred_error[:count] = scores
    frames.age[:count] = ages
    return model


def survivors(*args, **settings):
    model = population(*args, **settings)
    consolidate(model.settings, model.state.frames)
    return sorted(model.state.frames.recon_error[: model.population])


def test_crowding_tightens_the_bar():
    assert survivors([0.9, 0.6, 0.1]) == [0.1, 0.6]
    assert survivors([0.9, 0.6] + [0.1] * 20) == [0.1] * 20


def test_eviction_spares_the_young_and_the_best():
    assert survivors([3, 5, 2, 4], ages=[100, 0, 100, 100]) == [2, 5]
    assert survivors([3, 5, 2, 4], min_frames=3) == [2, 3, 4]


def test_the_cap_culls_the_worst_to_make_room():
    assert survivors([0.3, 0.1, 0.4, 0.2], max_frames=4, spawns=1) == [0.1, 0.2, 0.3]


def test_eviction_moves_a_frame_whole():
    model = population([9] + [0.1] * 19)
    before = model.state.frames.export()
    consolidate(model.settings, model.state.frames)
    for name, after in model.state.frames.export().items():
        assert np.array_equal(after, before[name][[19, *range(1, 19)]] + (name == "age"))


@pytest.mark.parametrize(("ages", "best"), [([0, 100, 100], 2), (0, 0)])
def test_the_best_is_mature_if_any_is(ages, best):
    model = population([0.1, 0.3, 0.2], ages)
    assert best_frame(model.settings, model.state.frames) == best


@pytest.mark.parametrize(("explore", "dims"), [(0, {2, 4}), (1, {1, 2, 3, 4, 5, 6})])
def test_newborns_lie_near_the_best_dimension(explore, dims):
    model = population([0.5, 0.5, 0.1], spawn_explore=explore)
    for _ in range(60):
        spawn(model.settings, model.state.frames, model.state.rng)
    assert model.population == model.settings.max_frames
    assert set(model.state.frames.dim[3:]) == dims


def test_an_event_that_no_frame_maps_gets_a_new_frame(events):
    model = WorldModel(10, 4, settings=PraSettings(founders=1, fit_gate=1e-9, shuffle=0))
    history = model.observe_many(*(column[:100] for column in events))
    assert history["population"][[0, 1, -1]].tolist() == [1, 2, model.settings.max_frames]


@pytest.mark.parametrize("static", [0, 1])
def test_selection_finds_the_dimension_and_beats_the_copy(static):
    model = WorldModel(10, 4, seed=11)
    late = model.observe_many(*ValidationWorld(11, static=static).random_events(13_000))[-2000:]
    assert abs(model.best_dim - 3) <= 1
    assert late["error"].mean() < 0.95 * late["copy_error"].mean()

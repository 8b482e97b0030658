import numpy as np
import pytest

from brain.pra import PraSettings, WorldModel


def test_static_gets_the_floor_and_signal_full_weight(events):
    obs, actions, next_obs = (column[:2000].copy() for column in events)
    obs[:, 5:], next_obs[:, 5:] = np.random.default_rng(0).normal(size=(2, 2000, 5))
    model = WorldModel(10, 4)
    weight = model.state.channels.weight
    model.observe_many(obs[:190], actions[:190], next_obs[:190])
    assert (weight == 1).all()
    model.observe_many(obs, actions, next_obs)
    assert weight[:5].min() > 0.8
    assert (weight[5:] == 0.2).all()


def test_floor_zero_touches_no_weight_and_equals_weights_of_one(events, fingerprint):
    off, ones = (WorldModel(10, 4, settings=PraSettings(channel_floor=floor)) for floor in (0, 1))
    channels = off.state.channels
    channels.weight[:] = np.nan
    for model in (off, ones):
        model.observe_many(*(column[:3000] for column in events))
    differing = {
        name for name, value in fingerprint(off).items() if value != fingerprint(ones)[name]
    }
    assert differing == {f"channels.{name}" for name in ("level", "power", "lagged", "weight")}
    assert not np.any([channels.level, channels.power, channels.lagged])


@pytest.mark.parametrize(
    ("scale", "offset"), [(0.1, 0), (10, 0), (np.logspace(-9, 9, 10), 0), (1, 300)]
)
def test_units_do_not_matter(events, scale, offset):
    obs, actions, next_obs = (column[:3000] for column in events)
    plain, scaled = WorldModel(10, 4), WorldModel(10, 4)
    plain.observe_many(obs, actions, next_obs)
    scaled.observe_many(obs * scale + offset, actions, next_obs * scale + offset)
    guess = (scaled.predict(obs[0] * scale + offset, 2) - offset) / scale
    np.testing.assert_allclose(guess, plain.predict(obs[0], 2), atol=1e-3)
    assert scaled.best_dim == plain.best_dim


def test_constant_channels_are_predicted_exactly_and_breed_no_subnormals():
    rng = np.random.default_rng(0)
    obs = np.c_[rng.normal(size=(20_000, 2)), np.zeros(20_000), np.full(20_000, 0.3)]
    actions = rng.integers(2, size=len(obs))
    model = WorldModel(4, 2, settings=PraSettings(max_frames=16, weight_limit=1, warm_up=0))
    for _ in range(6):  # ends with a consolidation
        model.observe_many(obs[:-80], actions[:-80], obs[:-80] * [1, -1, 1, 1])
    assert model.predict([1, 1, 0, 0.3], 0).tolist()[2:] == [0, 0.3]
    assert model.predict([1, 1, 0, 0.3], 0)[:2] == pytest.approx([1, -1], abs=0.1)
    sizes = np.abs(model.state.frames.parameters)
    assert sizes[sizes > 0].min() > 1e-20
    assert sizes.max() == 1

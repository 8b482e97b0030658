"""The kernels against the equations, written plainly in float64."""

import numpy as np
import pytest

from brain.pra import PraSettings, WorldModel

CHANNELS, ACTIONS, ACTION = 5, 3, 1
RATE = 0.01
WEIGHTS = np.array([1.0, 0.2, 0.7, 1.0, 0.5])
OBS, NEXT_OBS = np.random.default_rng(0).normal(size=(2, CHANNELS))


def make(**changes):
    """Two blocks of frames, with every live parameter non-zero and no size a multiple of four."""
    plain = {"standardise": False, "shuffle": 0, "fit_gate": 100, "gradient_clip": 100}
    small = {"hidden": 6, "max_dim": 5, "founders": 19, "learning_rate": RATE, "init_scale": 0.4}
    model = WorldModel(CHANNELS, ACTIONS, settings=PraSettings(**plain | small | changes))
    for obs, action, next_obs in zip(
        np.eye(CHANNELS), [0, 1, 2, 0, 1], -np.eye(CHANNELS), strict=True
    ):
        model.observe(obs, action, next_obs)
    model.state.frames.seen[:] = 0
    model.state.channels.weight[:] = WEIGHTS
    return model


def frame(model, f):
    saved = model.state.frames.export()
    return {name: saved[name][f].astype(float) for name in model.state.frames.layers()}


def network(layers, name, x, variant=0):
    hidden, output = layers[f"{name}.hidden"][variant], layers[f"{name}.output"][variant]
    return output[:, 0] + output[:, 1:] @ np.tanh(hidden[:, 0] + hidden[:, 1:] @ x)


def run(layers):
    pose = network(layers, "encoder", WEIGHTS * OBS)
    next_pose = network(layers, "transition", pose, ACTION)
    recon = network(layers, "decoder", pose)
    prediction = network(layers, "decoder", next_pose) + layers["carry"][0, :, 0] * (OBS - recon)
    return pose, next_pose, recon, prediction


def loss(layers):
    _, _, recon, prediction = run(layers)
    return 0.5 * WEIGHTS @ ((recon - OBS) ** 2 + (prediction - NEXT_OBS) ** 2)


def finite_differences(layers, name):
    values, gradient = layers[name], np.zeros_like(layers[name])
    for index in np.ndindex(values.shape):
        original = values[index]
        for sign in (1, -1):
            values[index] = original + sign * 1e-5
            gradient[index] += sign * loss(layers) / 2e-5
        values[index] = original
    return gradient


@pytest.mark.parametrize("clip", [100, 0.05])
@pytest.mark.parametrize("f", [0, 4, 17])
def test_a_step_follows_the_clipped_exact_gradient(f, clip):
    model = make(gradient_clip=clip)
    before = frame(model, f)
    model.observe(OBS, ACTION, NEXT_OBS)
    for name, after in frame(model, f).items():
        expected = finite_differences(before, name).clip(-clip, clip)
        assert expected.any()
        np.testing.assert_allclose((before[name] - after) / RATE, expected, atol=1e-3, err_msg=name)


def test_every_frame_is_judged_by_the_equations_before_it_learns():
    model = make(ema_decay=0)
    passes = [run(frame(model, f)) for f in range(model.population)]
    model.observe(OBS, ACTION, NEXT_OBS)
    frames, norm = model.state.frames, np.linalg.norm
    for f, (pose, next_pose, recon, prediction) in enumerate(passes):
        fit = norm(WEIGHTS * (recon - OBS)) / max(1, norm(WEIGHTS * OBS))
        miss = norm(WEIGHTS * (prediction - NEXT_OBS)) / max(1, norm(WEIGHTS * NEXT_OBS))
        judged = frames.recon_error[f], frames.pred_error[f], frames.effort[f]
        assert judged == pytest.approx((fit, miss, norm(next_pose - pose)), abs=1e-4)


def test_prediction_pose_and_error_are_the_best_frames():
    model = make()
    model.state.best, model.state.best_dim = 18, model.state.frames.dim[18]
    pose, _, _, prediction = run(frame(model, 18))
    np.testing.assert_allclose(model.predict(OBS, ACTION), prediction, atol=1e-4)
    np.testing.assert_allclose(model.poses([OBS]), [pose[: model.best_dim]], atol=1e-4)
    model.observe(OBS, ACTION, NEXT_OBS)
    errors = np.linalg.norm([prediction - NEXT_OBS, OBS - NEXT_OBS], axis=1)
    assert (model.error, model.copy_error) == pytest.approx(errors / np.linalg.norm(NEXT_OBS), 1e-4)


def test_weights_beyond_a_frames_dimension_stay_zero(events):
    model = WorldModel(10, 4)
    model.observe_many(*(column[:4000] for column in events))
    for f, dim in enumerate(model.state.frames.dim[: model.population]):
        layers = frame(model, f)
        assert layers["encoder.output"][:, :dim].any(axis=-1).all()
        for name in ("encoder.output", "transition.output"):
            assert not layers[name][:, dim:].any()
        for name in ("transition.hidden", "decoder.hidden"):
            assert not layers[name][..., 1 + dim :].any()

import numpy as np
import pytest

from brain.latent.model import Model, Pairs, losses_and_gradient
from brain.latent.settings import OBJECTIVES, LatentSettings
from brain.latent.training import Training


def problem(**values):
    rng, settings = np.random.default_rng(1), LatentSettings(**values)
    pairs = Pairs(rng.random((14, 16)), rng.uniform(-1, 1, 7))
    return Model.initial(16, settings, rng), pairs, settings


def test_parameter_counts():
    assert [layer.size for layer in problem()[0]] == [34, 8, 48]


@pytest.mark.parametrize("code_size", [1, 2, 3])
@pytest.mark.parametrize("objective", OBJECTIVES)
def test_gradients_agree_with_finite_differences(objective, code_size):
    model, pairs, settings = problem(code_size=code_size, covariance_weight=70)
    for layer in model:
        layer[-1] = 0.1
    model.encoder[:-1, 1:2] *= 8  # one coordinate above the target spread, the others below
    _, gradient = losses_and_gradient(model, pairs, objective, settings)
    for layer, expected in zip(model, gradient, strict=True):
        for index in np.ndindex(layer.shape):
            totals, value = [], layer[index]
            for layer[index] in (value + 1e-6, value - 1e-6, value):
                totals.append(losses_and_gradient(model, pairs, objective, settings)[0].total)
            assert expected[index] == pytest.approx((totals[0] - totals[1]) / 2e-6, abs=1e-8)


def test_losses_follow_their_definitions():
    model, pairs, settings = problem(variance_weight=2, covariance_weight=3)
    z = np.tanh(np.c_[pairs.images, np.ones(14)] @ model.encoder)
    L = np.mean((np.tanh(np.c_[z[:7], pairs.actions, np.ones(7)] @ model.predictor) - z[7:]) ** 2)
    R = np.mean((1 / (1 + np.exp(-np.c_[z, np.ones(14)] @ model.decoder)) - pairs.images) ** 2)
    V = np.mean(np.maximum(0.3 - np.sqrt(z.var(axis=0) + 1e-4), 0) ** 2)
    C = np.cov(z.T, bias=True)[0, 1] ** 2
    totals = {"reconstruction": L + 10 * R, "prediction": L, "spread": L + 2 * V + 3 * C}
    for objective, total in totals.items():
        losses, gradient = losses_and_gradient(model, pairs, objective, settings)
        assert (losses.L, losses.V, losses.C, losses.total) == pytest.approx((L, V, C, total))
        assert gradient.decoder.any() == (losses.R is not None) == (objective == "reconstruction")


@pytest.mark.parametrize("objective", ["prediction", "spread"])
def test_the_zero_control_has_no_gradient(objective):
    model, pairs, settings = problem(init="zero")
    losses, gradient = losses_and_gradient(model, pairs, objective, settings)
    assert (0, pytest.approx(0.29**2), 0) == (losses.L, losses.V, losses.C)
    assert not any(layer.any() for layer in gradient)


def test_an_update_is_one_simultaneous_step_at_rate_0_3():
    model, pairs, settings = problem(updates=1)
    _, gradient = losses_and_gradient(model, pairs, "reconstruction", settings)
    after = Training.start("reconstruction", model, pairs, settings).after_batch(pairs, settings)
    for old, slope, new in zip(model, gradient, after.model, strict=True):
        np.testing.assert_allclose(new, old - 0.3 * slope)
    assert after.curve[1] == losses_and_gradient(after.model, pairs, "reconstruction", settings)[0]

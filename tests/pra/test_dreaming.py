"""The frames that are dreamt in."""

from pathlib import Path

import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete

from ballhound import load_config
from ballhound.life import Life
from ballhound_core.errors import InputError
from brain import Agent
from brain.agent.agent import AGENT
from brain.perception.memory import load
from brain.pra import dense, matrices
from brain.pra.dreaming import posed
from brain.settings import FRAME_KINDS


def slope_of(loss, weight, at, step=2e-3):
    weight[at] += step
    above = loss()
    weight[at] -= 2 * step
    below = loss()
    weight[at] += step
    return (above - below) / (2 * step)


@pytest.mark.parametrize("rows", [1, 3, 4, 7, 13])
@pytest.mark.parametrize(("inner", "columns"), [(1, 1), (5, 17), (67, 64), (3, 131)])
def test_matrix_products_match_numpys_and_leave_later_rows_alone(rows, inner, columns):
    rng, b = np.random.default_rng(0), matrices.matrix(inner + 1, columns)
    a, b[:] = rng.normal(size=(rows + 2, inner + 3)).astype("f"), rng.normal(size=b.shape)
    for product, given in ((matrices.multiply, a), (matrices.correlate, a.T.copy())):
        out = matrices.matrix(rows + 4, columns + 64) + 7
        product(given, b, out, rows, inner, columns)
        expected = a[:rows, :inner] @ b[:inner, :columns]
        np.testing.assert_allclose(out[:rows, :columns], expected, atol=1e-4)
        assert (out[rows:] == 7).all()


@pytest.mark.parametrize("smooth", [False, True])
def test_a_dense_networks_gradient_matches_finite_differences(smooth):
    rng = np.random.default_rng(0)
    net = dense.new_dense((32, 5, 16), rng, smooth=smooth, last_gain=8)
    net.inputs[:] = rng.normal(size=net.inputs.shape)
    net.last.error[:, :16] = rng.normal(size=(32, 16))

    def loss():
        dense.forward(net, 32, False)
        return np.sum(net.last.output.astype(float) * net.last.error)

    loss()
    dense.learn(net, 0.0, 0.0)
    for layer, at in ((net.first, (2, 7)), (net.second, (3, 9)), (net.last, (5, 1))):
        slope = slope_of(loss, layer.weight, at, 1e-3)
        assert layer.gradient[at] == pytest.approx(slope, rel=0.02, abs=0.02)


def test_a_posed_frames_gradient_matches_finite_differences_and_its_gate_stops_it():
    rng = np.random.default_rng(0)
    frame, given = posed.new_posed(3, 1, rng), np.ones((posed.BATCH, 5), np.float32)
    given[:, 1:] = 0.2 * rng.normal(size=(posed.BATCH, 4))
    frame.transition.last.weight[:] = 0.1 * rng.normal(size=frame.transition.last.weight.shape)
    frame.decoder.last.weight[:] *= 0.5  # so that no misfit is clipped
    frame.gain[:], frame.reach, frame.error[:, :6] = (
        (1, 2, 3),
        0.5,
        rng.normal(size=(posed.BATCH, 6)),
    )

    def loss():
        posed.forward(frame, given, posed.BATCH, False)
        misfit = frame.decoder.last.output[: posed.BATCH, :3].astype(float) - given[:, 1:4]
        return np.sum(frame.output.astype(float) * frame.error) + np.sum(misfit**2) / 2

    loss()
    posed.learn(frame, 0.0, 9.0)
    for net in (frame.encoder, frame.transition, frame.decoder):
        slope = slope_of(loss, net.first.weight, (2, 7))
        assert net.first.gradient[2, 7] == pytest.approx(slope, rel=0.03, abs=0.01)
    loss()
    posed.learn(frame, 0.0, 0.0)
    assert not frame.encoder.first.gradient.any()


def watched(observe, space, steps=450, settings=AGENT):
    """An agent that has watched a mass on a spring, which its command pushes."""
    agent, place, speed = Agent(space, Box(-1, 1, (1,)), settings=settings), 1.0, 0.0
    for _ in range(steps):
        speed += 0.05 * agent.process(observe(place, speed), -abs(place))[0] - 0.1 * place
        place += speed
    return agent


@pytest.mark.parametrize(("channels", "kind"), [(2, "direct"), (1, "history")])
def test_a_frame_with_history_wins_only_where_the_channels_hide_something(channels, kind):
    agent = watched(lambda *state: state[:channels], Box(-np.inf, np.inf, (channels,)))
    assert FRAME_KINDS[agent.signal("frame_kind")] == kind
    assert agent.assembly.parts["model"].alive.sum() == 1
    assert agent.signal("drift").any() == (kind == "history")


@pytest.mark.parametrize("drive", ["curiosity", "competence"])
def test_the_frames_give_their_errors_and_the_drive_by_the_sources_formulas(drive):
    settings = load_config("gym:any", [f"brain.world_model.pra.drive={drive}"]).brain
    agent = watched(lambda *state: state, Box(-np.inf, np.inf, (2,)), 30, settings)
    assert np.isnan(agent.signal("model_error"))  # no frame has learned yet
    assert agent.signal("population") == 3
    agent = watched(lambda *state: state, Box(-np.inf, np.inf, (2,)), 450, settings)
    frames, events = agent.assembly.parts["model"], agent.assembly.parts["model"].memory.events
    scales, drives, last = frames.nets.scales, frames.drives, events.offered - 1
    unit = scales.weight / scales.channels.deviation
    after = unit * (events.channels[last] + events.change[last] - scales.channels.mean)
    size = max(np.linalg.norm(after), 1)
    copy_error = np.linalg.norm(unit * events.change[last]) / size
    assert agent.signal("copy_error") == pytest.approx(copy_error, rel=1e-4)
    assert 0 < agent.signal("model_error") < copy_error / 3
    novelty = np.linalg.norm(drives.memory.T - after, axis=1).min() / size
    recent, older = drives.recent_error[0], drives.older_error[0]
    worth = {"curiosity": max(older - recent, 0) + novelty, "competence": 2 - recent - novelty}
    assert agent.signal("drive") == pytest.approx(worth[drive], rel=1e-3)
    assert (agent.signal("population"), agent.signal("best_dim")) == (1, 2)


def test_a_model_that_gives_no_error_cannot_teach_by_it():
    own = Path(__file__).parents[2] / "examples/parts/model.yaml"
    with pytest.raises(InputError, match="writes no model_error"):
        Life(load_config(own, ["brain.signal.error=world_model"]))


def test_laws_win_on_the_ball_task():
    (life := Life(load_config())).advance(4000)
    assert life.assembly.parts["model"].alive.tolist() == [True, False, False, False]


def test_a_dream_draws_a_one_hot_code_by_its_odds():
    agent, rng = Agent(Discrete(3), Discrete(2)), np.random.default_rng(0)
    for _ in range(800):
        agent.process(rng.choice(3, p=[0.6, 0.3, 0.1]))
    model, dreamt = agent.assembly.parts["model"], []
    for row in rng.choice(np.flatnonzero(model.memory.events.channels[:, 0]), 1000):
        load(model.memory.events, row, model.event)
        model.step()
        dreamt.append(model.event.channels + model.event.change)
    assert np.mean(np.sum(dreamt, axis=1) == 1) > 0.9
    assert np.mean(dreamt, axis=0) == pytest.approx([0.6, 0.3, 0.1], abs=0.1)

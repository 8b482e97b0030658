import gymnasium
import numpy as np
import pytest

from ballhound import Run, evaluate, load_config, train
from ballhound.evaluation.trials import frozen_life, frozen_trials, summarise
from ballhound.life.loop import Life
from ballhound.replay.sources import Logged
from ballhound.report import sight
from ballhound.report.study import Study
from ballhound_core import eye
from ballhound_core.errors import InputError
from brain import CognitiveBrain
from brain.latent.moments import Moments
from brain.vision.attention import CODE_UNIT
from brain.vision.learning import FOLLOWS, find_gradient
from brain.vision.palette import in_use

ODD_COLOURS = "world.ball_rgb=[0.2,0.3,0.9]", "world.floor_rgb=[0.9,0.35,0.05]"


def lived(steps, *overrides, preset="sight"):
    life = Life(load_config(preset, [f"run.checkpoint_every={steps}", *overrides]))
    life.advance(steps)
    return life


def frozen_figures(life, changes=None):
    frozen = frozen_life(
        life.config, life.export(), {"world.episode_steps": 2500} | (changes or {})
    )
    return summarise(frozen.config, frozen_trials(frozen, 4, 0))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    config = load_config("sight", ["steps=40000", "seed=1", *ODD_COLOURS])
    return train(config, tmp_path_factory.mktemp("runs") / "sight")


def test_the_gradient_is_that_of_the_latent_models_objective():
    part = lived(600, "brain.vision.heads=2", preset="two-balls").assembly.parts["encoder"]
    used = in_use(part.palette)
    area, *places = np.moveaxis(part.images[part.batch, :used].astype(float), 2, 0)
    walked, turned, follows = part.moments[part.batch[1::2], : FOLLOWS + 1].T

    def loss(gains):
        weights = gains[:, None, :used] * area
        total = weights.sum(axis=2)
        presence, place = total / (total + 1), [(weights * p).sum(axis=2) / total for p in places]
        points, (walk, turn) = place[0] + 1j * place[1], part.predictor.gains
        error = abs(points[:, ::2] * np.exp(1j * turn * turned) + walk * walked - points[:, 1::2])
        L = (follows * presence[:, ::2] * presence[:, 1::2] * error**2).mean(axis=1).sum()
        moments = Moments((presence * place / CODE_UNIT).reshape(4, -1).T)
        return L + 5 * (moments.V + moments.C)

    find_gradient(part)
    assert used > 2
    for h, c in np.ndindex(2, used):
        nudge = np.ones_like(part.gains)
        nudge[h, c] = np.exp(1e-4)
        expected = (loss(part.gains * nudge) - loss(part.gains / nudge)) / 2e-4
        assert part.gradient[h, c] == pytest.approx(expected, rel=1e-3, abs=1e-9)


def test_it_learns_the_ball_in_any_colours_and_how_places_move(run):
    figures = evaluate(run, trials=4)
    assert figures["frozen"]["near_fraction"] > 0.5
    assert figures["vision"]["place_explained"] > 0.6
    np.testing.assert_allclose(run.state()["brain.encoder.predictor.gains"], -1, atol=0.3)


def test_it_goes_by_what_it_sees(run):
    for change in ("world.ball_rgb=[0,1,0]", "world.mirror_vision=true"):
        assert evaluate(run, trials=4, overrides=[change])["frozen"]["near_fraction"] < 0.35


def test_latent_prediction_needs_no_pay_but_collapses_without_its_guard():
    guarded, bare = (
        lived(8000, "brain.vision.relevance=0", f"brain.vision.guard={guard}").take_rows()
        for guard in (5, 0)
    )
    assert guarded["latent_spread"][-200:].mean() > 0.08
    assert bare["latent_spread"][-200:].mean() < 0.03


def test_a_frozen_brain_needs_neither_reward_nor_teacher(run):
    env, paths = gymnasium.make("Ballhound/Go2Ball-v0", config=run.config), []
    for taught in (True, False):
        brain = CognitiveBrain(run.config.brain)
        brain.assembly.adopt({k[6:]: v for k, v in run.state().items() if k.startswith("brain.")})
        brain.freeze()
        obs, info = env.reset(seed=5, options={"bearing": 2.5})
        reward = 0.0
        for _ in range(1500):
            told = (reward, info) if taught else (0.0, {"retina": info["retina"]})
            obs, reward, *_, info = env.step(brain.process(obs, *told))
        paths.append(obs)
    np.testing.assert_equal(*paths)
    assert info["reward_closeness"] > np.exp(-2)


@pytest.mark.parametrize(
    ("preset", "encoder"), [("obstacles", "learned"), ("two-balls", "random"), ("sight", "pooled")]
)
def test_the_python_loop_and_a_resumed_life_are_the_same_life(preset, encoder):
    changes = "seed=3", "world.episode_steps=705", f"brain.vision.encoder={encoder}"
    life = Life((halfway := lived(1003, *changes, preset=preset)).config)
    life.restore(halfway.export())
    life.advance(997)
    env = gymnasium.make("Ballhound/Go2Ball-v0", config=life.config)
    brain = CognitiveBrain(life.config.brain, seed=3)
    (obs, info), reward = env.reset(seed=3), 0.0
    for _ in range(2000):
        obs, reward, terminated, truncated, info = env.step(brain.process(obs, reward, info))
        if terminated or truncated:
            brain.new_episode(final_reward=reward, terminated=terminated)
            (obs, info), reward = env.reset(), 0.0
    np.testing.assert_equal(brain.assembly.net.export(), life.assembly.net.export())
    np.testing.assert_equal(env.unwrapped.simulation.export(), life.simulation.export())


def test_attention_goes_to_the_ball_that_pays_and_follows_a_swap(most_seeds):
    def follows(seed):
        swap = "world.change.swap_balls=true", "world.change.step=30000"
        life = lived(30_000, *swap, f"seed={seed}", preset="two-balls")
        before = frozen_figures(life)["right_ball_rate"]
        life.advance(70_000)
        return min(before, frozen_figures(life)["right_ball_rate"]) >= 0.75

    assert most_seeds(follows)


def test_the_nearest_surface_is_found_and_remembered_out_of_view():
    grown = "brain.network.populations.hidden.grows=true"  # it strays less wildly
    lives = [lived(15_000, f"seed={s}", grown, preset="obstacles").take_rows() for s in range(5)]
    frames = {key: np.concatenate([life[key] for life in lives]) for key in lives[0]}
    base = frames["base_x"] + 1j * frames["base_y"]
    gaps = [abs(frames[f"pillar_{i}_x"] + 1j * frames[f"pillar_{i}_y"] - base) for i in range(5)]
    along_wall = (frames["wall_qw"] + 1j * frames["wall_qz"]) ** 2
    at = (base - frames["wall_x"] - 1j * frames["wall_y"]) / along_wall
    wall = np.hypot(np.maximum(abs(at.real) - 0.75, 0), at.imag) - 0.05
    close = np.min(gaps, axis=0) < np.minimum(0.8, wall + 0.15)  # and a pillar is the nearest
    error = abs(frames["nearest_distance"] + 0.15 - np.min(gaps, axis=0))
    assert np.median(error[close]) < 0.1
    assert np.median(error[close & (abs(frames["nearest_heading"]) > 0.35)]) < 0.15


def test_a_brain_that_sees_says_so_when_it_gets_no_retina():
    with pytest.raises(InputError, match="retina"):
        Life(load_config("sight", ["world.senses=sighting"]))
    with pytest.raises(InputError, match="lacks 'retina'"):
        CognitiveBrain(load_config("sight").brain).process(np.zeros(38))


def test_replay_and_report_show_what_it_saw(run):
    source = Logged(Run(run.path))
    moment = source.at(4990)
    picture = source.viewfinder.picture(moment.qpos, moment.step)
    life = Life(run.config)
    life.advance(4990)
    seen = life.simulation.signals.view("retina")[..., : eye.DEPTH]
    assert (abs(picture[: eye.ROWS] / 255 - seen) < 0.05).mean() > 0.9
    study = Study(run, "a", 0)
    for trial in study.trials:  # as if it attended to the ball
        frames = trial.log
        frames["focus_heading"] = frames["bearing"] / np.pi
        frames["focus_distance"] = frames["distance"]
    study.scores = np.array([0.0])  # the first trial, whose ball starts ahead
    pictures = sight.draw([study]).axes[0]
    assert len(pictures.images) == 6 and pictures.lines
    x, y = pictures.lines[0].get_xydata()[0]
    [image] = (
        i
        for i in pictures.images
        if i.get_window_extent().contains(*i.get_transform().transform((x, y)))
    )
    left, _, _, top = image.get_extent()
    row, column = int(y - top), int(x - left)
    ringed = image.get_array()[max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3]
    assert (ringed[..., 2] > 2.0 * ringed[..., 0]).any()

import gymnasium
import numpy as np
import pytest

from ballhound import load_config
from ballhound.evaluation import frozen_life, frozen_trials, summarise
from ballhound.life import Life
from brain import CognitiveBrain


def lived(steps, *overrides):
    (life := Life(load_config("sight", overrides))).advance(steps)
    return life


def near(life):
    frozen = frozen_life(life.config, life.export(), {"world.episode_steps": 2500})
    return summarise(frozen.config, frozen_trials(frozen, 4, 0))["near_fraction"]


@pytest.fixture(scope="module")
def trained():
    return lived(50_000, "seed=1", "world.ball_rgb=[0.2, 0.2, 0.9]", "world.floor_rgb=[.6, .4, .2]")


def test_it_learns_to_find_a_ball_of_the_users_colour(trained):
    assert near(trained) > 0.55
    assert near(lived(5000, "seed=1", "brain.learn=false")) < 0.2


def test_among_clutter_it_learns_with_no_teacher(most_seeds):
    def learns(seed):
        life = Life(load_config("clutter", ["run.checkpoint_every=100000", f"seed={seed}"]))
        life.advance(100_000)
        return near(life) > 0.55

    assert most_seeds(learns)


def test_frozen_it_needs_nothing_but_retina_and_body(trained):
    def path(taught):
        env = gymnasium.make("Ballhound/Go2Ball-v0", config=trained.config)
        (brain := CognitiveBrain(trained.config.brain)).assembly.adopt(trained.assembly.export())
        brain.freeze()
        (obs, info), reward = env.reset(seed=5), 0.0
        assert "ball_distance" not in info
        for _ in range(1500):
            told = (reward, info) if taught else (0.0, {"retina": info["retina"]})
            obs, reward, *_, info = env.step(brain.process(obs, *told))
        return env.unwrapped.data.qpos

    alone = path(taught=False)
    np.testing.assert_array_equal(alone, path(taught=True))
    assert np.hypot(*alone[:2]) > 1

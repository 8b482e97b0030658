import gymnasium
import numpy as np
import pytest

from ballhound import evaluate_policy, load_config
from ballhound.config.protocol import trial_config
from ballhound.evaluation.trials import frozen_life, frozen_trials, summarise
from ballhound.life.loop import Life
from ballhound.life.metrics import count, end_episode, lifetime
from ballhound_core import observation as at
from ballhound_core.errors import InputError
from brain import CognitiveBrain
from brain.pra.error_history import ErrorHistory


def lived(steps, *overrides, preset="ball"):
    life = Life(load_config(preset, [f"run.checkpoint_every={steps}", *overrides]))
    life.advance(steps)
    return life


def frozen_near(life, changes=None):
    frozen = frozen_life(life.config, life.export(), changes)
    return summarise(frozen.config, frozen_trials(frozen, 6, 0))["near_fraction"]


@pytest.fixture(scope="module")
def lives():
    return [lived(100_000, f"seed={seed}") for seed in (1, 2, 3)]


@pytest.fixture(scope="module")
def trained(lives):
    return lives[0]


@pytest.mark.parametrize("preset", ["ball", "rough", "explore", "dribble", "obstacles", "cortical"])
def test_the_python_loop_lives_the_same_life_bit_for_bit(preset):
    steps = 10_000 if preset == "obstacles" else 2500  # its eye must first find what matters
    life = lived(steps, "seed=3", "world.episode_steps=700", "world.blink=true", preset=preset)
    env = gymnasium.make("Ballhound/Go2Ball-v0", config=life.config)
    brain = CognitiveBrain(life.config.brain, seed=3)
    obs, info = env.reset(seed=3)
    reward = 0.0
    for _ in range(steps):
        obs, reward, terminated, truncated, info = env.step(brain.process(obs, reward, info))
        if terminated or truncated:
            brain.new_episode(final_reward=reward, terminated=terminated)
            obs, info = env.reset()
            reward = 0.0
    for name, part in life.assembly.parts.items():
        np.testing.assert_equal(brain.assembly.parts[name].export(), part.export())
    np.testing.assert_equal(brain.assembly.net.export(), life.assembly.net.export())
    np.testing.assert_equal(env.unwrapped.simulation.export(), life.simulation.export())
    assert brain.weights.any()


def test_it_learns_to_walk_to_the_ball_head_first_and_stay(lives):
    askew, turning = [], []
    for life in lives:
        assert frozen_near(life) > 0.8
        assert life.tally.falls == 0
        frozen = frozen_life(life.config, life.export())
        trials = [frames for _, frames, *_ in frozen_trials(frozen, 4, 0)]
        askew.append(max(abs(t["bearing"][np.argmax(t["distance"] < 1)]) for t in trials))
        turning.append(max(abs(frames["turn_rate"].mean()) for frames in trials))
    assert np.median(askew) < 1
    assert np.median(turning) < 0.5


def test_it_learns_as_well_with_mirrored_vision_and_the_weights_are_what_steers(trained):
    assert frozen_near(lived(40_000, "seed=1", "world.mirror_vision=true")) > 0.8
    assert frozen_near(trained, {"world.mirror_vision": True}) < 0.15


def test_without_learning_it_does_not_find_the_ball():
    assert frozen_near(lived(20_000, "brain.learn=false")) < 0.15


def test_the_world_model_beats_copying_and_carries_the_robot_through_blinks(lives):
    frames = lives[0].take_rows()
    # Most of one tick's change is the stride's sway, which no channel foretells.
    assert frames["model_error"][-3000:].mean() < 0.9 * frames["copy_error"][-3000:].mean()
    blinks = {"world.blink": True, "world.blink_unseen": 4}
    holding = np.median([frozen_near(life, blinks | {"brain.imagine": False}) for life in lives])
    assert np.median([frozen_near(life, blinks) for life in lives]) > max(0.7, holding + 0.3)


def test_the_world_model_halves_copyings_error_in_the_balls_distance():
    life = lived(10_001, "seed=1")
    model, missed, moved = life.assembly.parts["model"], [], []
    for _ in range(400):
        life.advance(10)
        missed.append(model.event.change - model.memory.latest.change)
        moved.append(model.memory.latest.change.copy())
    assert np.abs(missed)[:, -1].mean() < 0.5 * np.abs(moved)[:, -1].mean()


def test_it_learns_to_dribble(most_seeds):
    def goal_rate(life):
        frozen = frozen_life(life.config, life.export())
        return summarise(frozen.config, frozen_trials(frozen, 6, 0))["goal_rate"]

    # A script that only chases the ball scores 5%.
    assert most_seeds(lambda n: goal_rate(lived(250_000, f"seed={n}", preset="dribble")) > 0.6)
    assert goal_rate(lived(1000, "brain.learn=false", preset="dribble")) == 0


def test_with_no_ball_curiosity_teaches():
    life = lived(20_000, preset="explore")
    frames = life.take_rows()
    assert life.assembly.weight_shares().any()
    assert frames["drive"][-500:].min() > 0
    assert not frames["task_pe"].any()


def test_any_policy_is_scored_on_the_same_trials():
    def steer(obs):
        return [
            obs[at.BALL_COS] * (obs[at.BALL_DISTANCE] - 0.6),
            np.arctan2(obs[at.BALL_SIN], obs[at.BALL_COS]),
        ]

    assert evaluate_policy(steer, trials=2)["near_fraction"] > 0.8
    still = evaluate_policy(lambda obs: [0, 0.9, -1.8] * 4, commands=False, trials=1)
    assert (still["near_fraction"], still["time_to_ball"], still["falls"]) == (0, None, 0)


def test_time_lost_to_an_early_ending_is_not_near():
    world = ["world.start_distance=0.9", "world.max_distance=1", "world.episode_steps=1000"]
    config = load_config(overrides=["world.trial_distance=0.9", *world])
    assert 0 < evaluate_policy(lambda obs: [1, 0], config, trials=2)["near_fraction"] < 0.6


def test_a_frozen_trial_neither_learns_nor_explores():
    life = lived(3000)
    life = frozen_life(life.config, life.export())
    weights = life.assembly.weight_shares()
    life.advance(300)
    assert not life.assembly.net.exploration.any()
    np.testing.assert_array_equal(life.assembly.weight_shares(), weights)


def test_trials_see_a_change_only_if_the_life_did():
    config = load_config(overrides=["world.change.step=1000"])
    assert trial_config(config, 1001).world.change.step == 0
    assert trial_config(config, 1000).world.change.step > 10**9


def test_a_saved_brain_cannot_be_rewired(trained):
    with pytest.raises(InputError, match="wiring"):
        frozen_near(trained, {"brain.network.projections.hidden-motor.density": 0.5})


def test_the_error_history_gives_the_last_third():
    assembly = CognitiveBrain().assembly
    assembly.signals.view("copy_error")[0] = 1.0
    for step in range(1, 9001):
        assembly.signals.view("model_error")[0] = step
        assembly.part(ErrorHistory).step()
    assert assembly.part(ErrorHistory).last_third() == pytest.approx(
        {"error": 7500, "copy_error": 1}, rel=0.003
    )


def test_metrics_of_a_hand_worked_life():
    loop = Life(load_config()).loop
    tally = loop.tally

    def note(distance, touching=False, fallen=False):
        loop.task.distance, loop.task.touching, loop.judge.fallen = distance, touching, fallen
        count(tally, loop.task, loop.judge)

    for distance, steps, touching in (
        (2, 20, False),
        (0.5, 1010, True),
        (0.9, 5, False),
        (0.3, 1, True),
    ):
        for _ in range(steps):
            note(distance, touching)
    note(0.5, fallen=True)
    end_episode(tally)
    for _ in range(23):
        note(0.5)
    assert lifetime(tally) == {
        **{
            "steps": 1060,
            "frames": 106,
            "episodes": 1,
            "near_frames": 104,
            "near_fraction": 104 / 106,
        },
        **{"longest_streak": 101, "streaks_over_100": 1, "min_distance": 0.3, "touches": 2},
        **{"falls": 1, "unstable": 0},
    }

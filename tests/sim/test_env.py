import math
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from ballhound import load_config
from ballhound_core import observation as at
from ballhound_core.errors import InputError

JOINTS, COMMANDS = IDS = ("Ballhound/Go2Ball-v0", "Ballhound/Go2BallCommand-v0")


def make(*overrides, id=COMMANDS, preset="ball"):
    return gymnasium.make(id, config=load_config(preset, overrides)).unwrapped


def play(env, steps, **reset):
    env.action_space.seed(0)
    return np.array(
        [env.reset(**reset)[0]] + [env.step(env.action_space.sample())[0] for _ in range(steps)]
    )


@pytest.mark.parametrize("id", IDS)
@pytest.mark.parametrize("preset", ["ball", "explore"])
def test_gymnasium_accepts_it(id, preset):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        warnings.filterwarnings("ignore", ".*symmetric and normalized")
        check_env(make(id=id, preset=preset), skip_render_check=True)


@pytest.mark.parametrize("preset", ["ball", "reference", "chase", "rough"])
def test_a_seed_fixes_all_that_follows_in_a_used_environment_too(preset):
    fresh, used = make(preset=preset), make(preset=preset)
    used.reset(seed=9)
    for _ in range(20):
        used.step([1, 0])
    for options in ({"seed": 1}, {}):
        np.testing.assert_array_equal(play(fresh, 5, **options), play(used, 5, **options))


def test_observations_are_separate_and_no_channel_is_constant():
    seen = play(make("world.blink=true"), 20, seed=0)
    assert (seen.std(axis=0) > 0).all()


@pytest.mark.parametrize("id", IDS)
def test_a_bad_action_is_refused_and_changes_nothing(id):
    env = make(id=id)
    env.reset(seed=0)
    with pytest.raises(InputError, match=r"shape \(\d+,\), not \(3,\)"):
        env.step(np.zeros(3))
    with pytest.raises(InputError, match="finite"):
        env.step(np.full(env.action_space.shape, np.nan))
    assert env.data.time == 0


def test_an_episode_starts_at_rest_and_is_truncated_after_250_commands():
    env = make()
    _, info = env.reset(seed=0)
    assert info["ball_distance"] == pytest.approx(3)
    steps = [env.step([0, 0]) for _ in range(250)]
    assert [step[2:4] for step in steps] == [(False, False)] * 249 + [(False, True)]
    assert abs(steps[0][0][at.SPEED : at.HEIGHT]).max() < 0.1


def test_a_fall_terminates_and_the_terms_add_up():
    env = make(id=JOINTS)
    obs, _ = env.reset(seed=0)
    env.data.qpos[2:7] = (0.5, 0, 1, 0, 0)
    _, reward, terminated, truncated, info = env.step(obs[:12] + 0.1)
    terms = [value for key, value in info.items() if key.startswith("reward_")]
    assert (terminated, truncated, info["reward_fall"]) == (True, False, -400)
    assert reward == pytest.approx(sum(terms))
    assert np.count_nonzero(terms) == 3


def test_an_unstable_step_is_flagged_and_pays_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = make()
    before, _ = env.reset(seed=0)
    env.data.qvel[0] = 1e15
    obs, reward, terminated, truncated, info = env.step([0, 0])
    assert (reward, terminated, truncated, info["unstable"]) == (0, False, True, True)
    np.testing.assert_array_equal(obs, before)
    env.reset()
    assert not env.step([0, 0])[4]["unstable"]
    assert not list(tmp_path.iterdir())


def test_sight_is_left_positive_unless_mirrored():
    for mirror, heading in (("false", 0.5), ("true", -0.5)):
        env = make(f"world.mirror_vision={mirror}")
        obs, info = env.reset(seed=0, options={"bearing": math.pi / 2})
        assert env.data.joint("ball").qpos[:2] == pytest.approx([0, 3])
        assert (info["ball_heading"], obs[at.BALL_SIN]) == pytest.approx(
            (heading, 2 * heading), abs=0.01
        )


def test_with_no_ball_its_keys_are_absent():
    assert not any(key.startswith("ball") for key in make(preset="explore").reset(seed=0)[1])


def test_a_blink_holds_the_last_sighting_while_the_teacher_knows_the_truth():
    env = make("world.blink=true")
    env.reset(seed=0)
    infos = [env.step([0.5, 0.5])[4] for _ in range(25)]
    assert [info["ball_visible"] for info in infos] == [True] * 4 + [False] * 20 + [True]
    assert len({(info["ball_distance"], info["ball_heading"]) for info in infos[4:24]}) == 1
    assert infos[10]["reward_closeness"] > 0
    assert len({info["task_error"] for info in infos[4:24]}) == 20
    assert "task_error" not in make().reset(seed=0)[1]


def test_the_curriculum_moves_on_only_after_a_close_approach():
    env = make(preset="reference")
    env.reset(seed=0)
    assert env.reset()[1]["ball_distance"] == pytest.approx(1.5)
    for _ in range(25):
        env.step([0.6, 0])
    assert env.reset()[1]["ball_distance"] == pytest.approx(math.hypot(2, 0.5))


def test_a_nudged_ball_stops_and_a_wandering_one_keeps_its_pace():
    for overrides, speed in (([], 0), (["world.wander_speed=0.4"], 0.4)):
        env = make(*overrides)
        env.reset(seed=0, options={"bearing": 0})
        env.data.joint("ball").qvel[0] = 1
        for _ in range(40):
            env.step([0, 0])
        assert np.hypot(*env.data.joint("ball").qvel[:2]) == pytest.approx(speed, abs=0.02)


def test_rough_ground_has_its_bumps_friction_and_shoves():
    env = make(preset="rough")
    assert np.ptp(env.model.hfield_data) * env.model.hfield_size[0, 2] == pytest.approx(0.03)
    frictions, sideways = [], []
    for seed in range(8):
        env.reset(seed=seed)
        sideways += [env.step([0, 0])[0][at.SIDE_SPEED] for _ in range(40)]
        foot = env.model.geom("FL").id
        frictions += [c.friction[0] for c in env.data.contact if foot in c.geom]
    assert 0.4 <= min(frictions) < 0.6 < 0.8 < max(frictions) <= 1
    assert max(np.abs(sideways)) > 0.15


def test_a_change_comes_at_its_step():
    env = make(
        "world.change.step=3",
        "world.change.mirror_vision=true",
        "world.change.weak_leg=fr",
        id=JOINTS,
    )
    obs, _ = env.reset(seed=0, options={"bearing": 1})
    seen = [
        (env.step(obs[:12] - 2)[4]["ball_heading"] > 0, env.data.ctrl[[1, 4]].tolist())
        for _ in range(4)
    ]
    assert [left for left, _ in seen] == [True, True, False, False]
    assert [torques for _, torques in seen[2:]] == [[-23.7, -23.7], [-23.7, -11.85]]


@pytest.mark.parametrize(
    ("id", "mode"), [(JOINTS, "sync"), (COMMANDS, "sync"), (COMMANDS, "async")]
)
def test_the_native_vector_environment_agrees_with_gymnasiums(id, mode):
    config = load_config("chase", ["world.episode_steps=50"])
    extra = {"context": "spawn"} if mode == "async" else {}
    native = gymnasium.make_vec(id, 3, config=config)
    other = gymnasium.make_vec(id, 3, mode, extra, config=config)
    assert type(native).__module__ == "sim.envs.vector"
    np.testing.assert_equal(native.reset(seed=4), other.reset(seed=4))
    native.action_space.seed(0)
    for _ in range(60):
        actions = native.action_space.sample()
        np.testing.assert_equal(native.step(actions), other.step(actions))
    native.close()
    other.close()


def test_a_curriculum_beyond_max_distance_is_refused():
    with pytest.raises(InputError, match="curriculum"):
        make("world.start_distance=0.5", "world.max_distance=1", preset="reference")


def test_a_mirrored_world_is_mirrored_back_by_the_change():
    changes = ["world.mirror_vision=on", "world.change.mirror_vision=on", "world.change.step=30"]
    env = gymnasium.make("Ballhound/Go2BallCommand-v0", config=load_config(overrides=changes))
    env.reset(seed=0, options={"bearing": 1.0})
    headings = [env.step([0, 0])[-1]["ball_heading"] for _ in range(2)]
    assert headings == pytest.approx([-1 / np.pi, 1 / np.pi], abs=0.01)


def test_a_biased_gyro_reports_a_turn_at_rest():
    env = gymnasium.make(
        "Ballhound/Go2Ball-v0", config=load_config("ball", ["world.gyro_bias=0.5"])
    )
    assert env.reset(seed=0)[0][at.TURN_RATE] == 0.5

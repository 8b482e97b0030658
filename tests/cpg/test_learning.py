import gymnasium
import numpy as np
import pytest

from ballhound import load_config
from ballhound.evaluation.trials import frozen_life
from ballhound.evaluation.walking import Runway
from ballhound.life import Life
from ballhound_core import observation as at
from ballhound_core.rng import seeded
from brain import CognitiveBrain
from brain.robot.gait_learning import learned_shape
from cpg import CpgSettings, shape
from cpg.coping import Coping, cope, surprise
from cpg.gait import new_gait, within_limits
from cpg.practice import Practice, begin_trial, feel_trial, judge_trial

DESIGNED = np.zeros(shape.SIZE)


def live(steps, *overrides):
    life = Life(load_config(overrides=overrides))
    life.advance(steps)
    return life


@pytest.mark.parametrize(
    "injury",
    [
        "locked_knee=FL",
        "raised_leg=RR",
        "limp_leg=RL",
        "joints.RR_thigh.strength=-1",
        "joints.RL_hip.locked_at=-1",
    ],
)
def test_it_recovers_where_the_designed_gait_does_not(injury):
    lives = [live(14_000, f"world.change.{injury}", f"seed={seed}") for seed in range(3)]
    runway = Runway(lives[0].config, changed=True)
    speeds = [runway.walk(learned_shape(life.assembly)).speed for life in lives]
    assert runway.walk(DESIGNED).speed < 0.5 < 0.8 < np.median(speeds)
    life = lives[0]
    carried = frozen_life(life.config, life.export())
    carried.advance(200)
    np.testing.assert_array_equal(learned_shape(carried.assembly), learned_shape(life.assembly))


def test_a_sound_robot_learns_to_walk_as_fast_for_less_and_stays_symmetric():
    life = live(50_000)
    learned, runway = learned_shape(life.assembly), Runway(life.config, changed=False)
    before, after = runway.walk(DESIGNED), runway.walk(learned)
    assert after.speed == pytest.approx(1.5, abs=0.1)
    assert after.cost_of_transport < 0.9 * before.cost_of_transport
    assert min(before.within_limits, after.within_limits) >= 0.99
    assert not learned[shape.LEVELLING :].any()
    assert runway.walk(learned, command=0).stance[50:].all()


def test_with_learning_off_the_gait_stays_the_designed_one():
    life = live(1000, "world.change.locked_knee=FL", "brain.gait.learn=false")
    assert not life.assembly.parts["legs"].gait.shape.any()


def test_a_brain_in_python_learns_the_same_gait_and_lends_it():
    life = live(18_000, "world.change.locked_knee=FR")
    env = gymnasium.make("Ballhound/Go2Ball-v0", config=life.config)
    brain, (obs, info), reward = CognitiveBrain(life.config.brain), env.reset(seed=0), 0.0
    for _ in range(18_000):
        obs, reward, terminated, truncated, info = env.step(brain.process(obs, reward, info))
        if terminated or truncated:
            brain.new_episode(reward, terminated)
            (obs, info), reward = env.reset(), 0.0
    np.testing.assert_array_equal(learned_shape(brain.assembly), learned_shape(life.assembly))
    lent, designed = brain.learned_gait(), CognitiveBrain().learned_gait()
    assert abs(lent.compute(obs, 0, 0) - designed.compute(obs, 0, 0)).max() > 0.01


def pretend(obeyed, lame_joint=None, seconds=60):
    """A body at a run, which makes the share `obeyed(correction)` of the speed asked of it."""
    coping, gait, obs = Coping(), new_gait(CpgSettings()), np.zeros(at.SIZE)
    gait.speed, gait.balance.lift, obs[:12] = 1.5, 1.0, gait.angles + 0.1
    if lame_joint is not None:
        obs[lame_joint] += 0.4
    for _ in range(200 * seconds):
        obs[at.SPEED] = 1.5 * obeyed(coping.correction)
        cope(coping, gait, obs)
    return coping


@pytest.mark.parametrize("helps", [shape.BRACE, shape.SPARE + 2, shape.TUCK + 2])
@pytest.mark.parametrize("joint", [6, 7, 8])
def test_it_learns_whichever_correction_helps(helps, joint):
    coping = pretend(lambda correction: 0.9 if correction == helps else 0.2, joint)
    assert (coping.correction, surprise(coping)) == (helps, 1)
    assert coping.worth[helps] == pytest.approx(0.9, abs=0.02)


def test_it_is_lost_performance_that_starts_a_correction_and_not_a_stray_joint():
    assert pretend(lambda _: 0.95, lame_joint=8).correction == shape.NONE
    coping = pretend(lambda correction: 0.9 if correction == shape.BRACE else 0.3, seconds=200)
    assert (coping.correction, surprise(coping)) == (shape.BRACE, 0)


def test_half_a_minute_against_a_wall_is_no_injury():
    assert pretend(lambda _: 0.0, seconds=30).sure[shape.NONE + 1 :].sum() == 0


def test_a_healed_robot_walks_on_four_legs_again():
    lame = live(4000, "world.change.raised_leg=RL")
    assert lame.assembly.signals.value("gait_correction") != shape.NONE
    healed = Life(load_config())
    healed.assembly.adopt(lame.assembly.export())
    healed.advance(60_000)
    assert not learned_shape(healed.assembly)[shape.LEVELLING :].any()


@pytest.mark.parametrize("sign", [1, -1])
def test_practice_follows_the_cost_whichever_way_it_falls(sign):
    practice, gait, rng = Practice(), new_gait(CpgSettings()), seeded(0, "test")
    gait.balance.lift = 1.0
    for _ in range(100):
        begin_trial(practice, rng)
        power = 300 * np.exp(sign * (practice.shape + practice.nudge)[shape.LIFT])
        for _ in range(90):
            feel_trial(practice, gait, np.zeros(at.SIZE), power)
        judge_trial(practice)
    assert sign * practice.shape[shape.LIFT] < -0.2


@pytest.mark.parametrize("speed", [-15.0, 0.0, 8.0])
@pytest.mark.parametrize("target", [-9.0, 9.0])
@pytest.mark.parametrize(("kp", "kd"), [(80, 1), (200, 3)])
def test_a_knee_is_asked_for_all_that_its_torque_and_speed_allow(speed, target, kp, kd):
    obs = np.zeros(at.SIZE)
    obs[at.JOINT_SPEEDS + 2] = speed
    pull = kp * within_limits(CpgSettings(kp=kp, kd=kd), target, obs, 2)
    torque = (np.sign(target) * (pull - np.array([kd, kd + 2]) * speed)).max()
    top_speed = np.sign(target) * pull / (kd + 2)
    assert max(torque / (0.997 * 45.43), top_speed / (0.82 * 15.70)) == pytest.approx(1)

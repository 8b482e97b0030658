import gymnasium
import numpy as np
import pytest

from ballhound import load_config
from ballhound.evaluation import frozen_life, frozen_trials, summarise
from ballhound.life import Life
from brain import CognitiveBrain
from brain.perception.statistics import turn
from brain.pra.dreaming.laws import sparse as laws
from brain.pra.dreaming.laws.day import predict


def lived(steps, *overrides):
    (life := Life(load_config(overrides=overrides))).advance(steps)
    return life


def frozen(life, steps=1600):
    trials = frozen_life(life.config, life.export(), {"world.episode_steps": steps})
    return summarise(trials.config, frozen_trials(trials, 3, 0))


def early(*overrides):
    lives = (lived(5000, f"seed={seed}", *overrides) for seed in range(5))
    return np.median([frozen(life)["near_fraction"] for life in lives])


def test_dreams_teach_and_only_in_a_learned_model():
    assert early() > 0.5
    assert early("brain.sleep.enabled=false") < 0.4
    assert early("brain.world_model.pra.learning_rate=0") < 0.4
    assert early("brain.world_model.event_head.learn=false") < 0.4


def test_dreamt_steps_are_counted_apart_and_the_body_stands_still_for_them():
    life = lived(2000)
    assert life.assembly.signals.value("dreamt_steps") > 10 * life.tally.steps == 20_000
    assert life.simulation.data.time == pytest.approx(10)


@pytest.mark.parametrize(("depth", "trend"), [(3, 0), (5, 1)])
def test_a_night_lasts_its_depth_for_each_new_event_and_a_short_one_is_stretched(depth, trend):
    life = lived(0, f"brain.sleep.depth={depth}", f"brain.sleep.trend={trend}")
    sleep, known, nights = life.assembly.parts["sleep"], 0, []
    for _ in range(7000):
        before = sleep.ticks
        life.advance(1)
        if dreamt := sleep.ticks - before:
            nights.append(events := sleep.memory.events.offered)
            situations = 56 * 3**2 * (events / 500) ** trend  # for its two channels
            new = (1 - known / events) * min(events, situations)
            stretch = np.clip(190 / 1.06 / new, 1, np.clip(events / 100, 1, 3))
            length = depth * new * stretch
            assert life.assembly.signals.value("step_size") == pytest.approx(1 / stretch)
            assert length - 1e-9 <= dreamt <= length + life.config.brain.sleep.dream_ticks + 1
            known = events
    assert nights[0] < 56 * 3**2 < nights[-1]


def test_a_wakeful_brain_has_its_night_only_when_it_is_asked():
    env, brain = gymnasium.make("Ballhound/Go2Ball-v0"), CognitiveBrain()
    brain.stay_awake()
    (obs, info), reward = env.reset(seed=0), 0.0
    for _ in range(1500):
        obs, reward, _, _, info = env.step(brain.process(obs, reward, info))
    assert brain.signal("dreamt_steps") == 0
    brain.sleep()
    full_night = 400 * 190 / 1.06  # to which that of 149 events is stretched
    assert (dreamt := brain.signal("dreamt_steps")) == pytest.approx(full_night, abs=500)
    brain.sleep()  # on nothing new
    brain.process(obs, reward, info)
    assert brain.signal("dreamt_steps") == dreamt
    brain.stay_awake(False)
    for _ in range(600):
        obs, reward, _, _, info = env.step(brain.process(obs, reward, info))
    assert brain.signal("dreamt_steps") > dreamt


def test_the_signals_law_finds_that_approach_pays_more_than_retreat():
    model = lived(8000).assembly.parts["model"]
    paid, event = [], model.event
    for speed in (0.3, -0.3):  # with the ball straight ahead
        event.channels[:], event.commands[:], event.drift[:] = (speed, 0, 0, 1), 0, 0
        predict(model.head, model.memory, event)
        paid.append(event.teaching)
    assert paid == pytest.approx([0.64, 0.34], abs=0.12)  # 0.9 × (2/3, or half of it) + 0.1/e


def test_a_water_maze_is_learned_and_a_platform_that_has_gone_is_missed():
    stages = "stages=[{episodes: 25}, {episodes: 12, set: {world.task.platform: none}}]"
    lives = [Life(load_config("water-maze", [stages, f"seed={seed}"])) for seed in range(3)]
    late = []
    for life in lives:
        latencies = []
        while len(latencies) < 25:
            life.advance(1000)
            latencies += [*life.take_episodes()["latency"]]
        late.append(np.mean(latencies[20:25]))
    assert np.median(late) < 12  # a miss counts as 30 s
    best = lives[np.argmin(late)]
    assert best.assembly.signals.value("upheavals") == 0
    best.advance(60_000)
    assert best.assembly.signals.value("upheavals") == 1


def test_a_turn_moves_every_angle_alike_round_its_own_ring_and_nothing_else():
    compass = "brain.inputs.compass={scale: ring, low: 0, high: 360}"
    brain = CognitiveBrain(load_config(overrides=[compass]).brain).assembly
    channels = np.float32([0.3, -0.2, 0.75, 2, 10])  # speed, turn, heading, distance, compass
    turn(brain.records["memory"].statistics, channels, 0.25)
    assert channels == pytest.approx([0.3, -0.2, -0.75, 2, 100])


def test_dreamt_spikes_are_not_taken_for_real_ones():
    life = lived(495)
    health = life.assembly.parts["health"]
    for _ in range(20):
        life.advance(1)
        assert (health.last_spike == health.steps - 1).sum() == life.assembly.net.n_spikes
    assert life.assembly.signals.value("dreamt_steps") > 0


def test_a_night_leaves_what_was_perceived_as_it_was():
    sleeper, waker = lived(501), lived(501, "brain.sleep.enabled=false")
    assert sleeper.assembly.signals.value("dreamt_steps") > 0
    for name in ("sensed", "belief", "combined", "felt_error", "channels", "teaching"):
        np.testing.assert_array_equal(
            *(each.assembly.signals.value(name) for each in (sleeper, waker))
        )


def test_sleep_fades_and_returns_when_the_world_changes():
    life = lived(0, "seed=1", "world.change.step=40000", "world.change.mirror_vision=true")
    life.advance(50_000)
    frames = life.take_rows()
    first, *_, settled, changed = np.diff(frames["dreamt_steps"][[0, 999, 2999, 3999, 4999]])
    assert min(first, changed) > 3 * settled
    assert frames["upheavals"][[3999, 4999]].tolist() == [0, 1]
    assert frozen(life)["near_fraction"] > 0.4


def test_no_remembered_event_spans_a_reset():
    memory = lived(4000, "world.episode_steps=205").assembly.parts["experience"].memory
    distance_changes = memory.events.change[:, 3]
    assert 0.01 < abs(distance_changes).max() < 0.15


def test_it_stops_short_of_the_ball():
    lives = [frozen(lived(80_000, f"seed={seed}"), 5000) for seed in range(1, 6)]
    keys = ("final_distance", "near_speed", "near_turn_rate")
    figures = {key: np.median([life[key] for life in lives]) for key in keys}
    assert 0.35 < figures["final_distance"] < 0.9
    assert max(figures["near_speed"], figures["near_turn_rate"] / 2) < 0.15


def test_a_law_finds_its_few_terms_among_many():
    rng = np.random.default_rng(0)
    candidates = np.array([(0, i, j) for i in range(6) for j in range(i, 6)])
    found = laws.new_laws(candidates, np.minimum(range(6), 1), laws=1, terms=8)
    for row in range(400):
        x = np.float32([1, *rng.normal(size=5)])
        laws.show(found, row, x, np.float32([2 * x[1] * x[4] - x[3] + 0.1 * rng.normal()]))
    assert laws.fit(found, 0, 400, -1) == pytest.approx(0.1, abs=0.08)
    assert candidates[found.chosen[0, :2]].tolist() == [[0, 1, 4], [0, 0, 3]]
    assert found.weight[0] == pytest.approx([2, -1, 0, 0, 0, 0, 0, 0], abs=0.03)

"""What a brain keeps of a cue, and of a world that has changed."""

import gymnasium
import numpy as np
import pytest

from ballhound import load_config
from ballhound.evaluation import frozen_life, frozen_trials, summarise
from ballhound.life import Life
from brain import Agent, CognitiveBrain
from brain.perception.memory import Event
from brain.perception.statistics import next_drift, track
from brain.perception.upheaval import Doubt, change_worlds, count_end, is_contradicted


def new_memory():
    return CognitiveBrain().assembly.records["memory"]


def test_a_change_is_kept_for_as_long_as_its_channel_usually_stands_still():
    known = new_memory().statistics
    for change in ([1, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0], [1, 2, 0, 0]):
        track(known, np.zeros(4, np.float32), np.float32(change))
    assert known.still.tolist() == pytest.approx([0, 0.75, 1, 1])
    kept = [next_drift(known, c, 8.0, 4.0, 1.0) for c in range(3)]
    assert kept == pytest.approx([1, 0.75 * 12 + 0.25, 12])


@pytest.mark.parametrize("traces", [True, False])
def test_the_network_hears_of_a_cue_after_it_has_ended_unless_memory_is_lesioned(traces):
    settings = (
        f"brain.world_model.traces={traces}",
        "world.episode_steps=800",
        "brain.sleep.depth=0",
    )
    life = Life(load_config("t-maze", settings))
    life.advance(8000)
    heard, arms = [], []
    for _ in range(8):
        episodes = life.tally.episodes
        while life.tally.episodes == episodes:
            life.advance(1)
        life.advance(500)  # until it is let go
        assert life.assembly.signals.value("cue") == 0
        heard.append(life.assembly.signals.view("drift")[-2])
        arms.append(life.simulation.task.arm)
    assert set(arms) == {-1, 1}
    if traces:
        assert (np.multiply(heard, arms) < -1).all()  # the change was the cue's end
    else:
        assert np.abs(heard).max() < 0.2


def test_a_channel_that_stands_still_does_so_in_memory_and_in_dreams():
    rng, box = np.random.default_rng(0), gymnasium.spaces.Box(-1, 1, (2,), np.float64)
    agent = Agent(box, box, settings=load_config("gym:Pendulum-v1", ["brain.sleep.depth=0"]).brain)
    for target in rng.uniform(-1, 1, 10):
        for moving in rng.uniform(-1, 1, 30):
            agent.process(np.array([target, moving]), moving)
        agent.new_episode(0.0, False)
    model = agent.assembly.parts["model"]
    assert not model.memory.events.change[:, 0].any()
    assert abs(model.event.change[0]) < 1e-5 < abs(model.event.change[1])


def live_in(memory, teaching, events=3000):
    memory.events.teaching[:events], memory.events.offered = teaching, events


def remembered(memory):
    return set(memory.events.teaching[: memory.events.offered])


@pytest.mark.parametrize(
    ("refuted", "recalling", "expected"), [(2, True, {1}), (3, True, set()), (2, False, set())]
)
def test_a_former_world_is_recalled_only_if_the_same_outcome_is_reversed_again(
    refuted, recalling, expected
):
    memory, doubt = new_memory(), Doubt.of(4, 2)
    live_in(memory, 1)
    memory.events.teaching[2900:] = 2  # before the change was noticed
    doubt.shares[2] = 1
    change_worlds(doubt, memory, recalling)
    assert remembered(memory) == set()
    live_in(memory, 2)
    doubt.shares[refuted] = 1
    change_worlds(doubt, memory, recalling)
    assert remembered(memory) == expected
    assert set(memory.former.teaching) == {2}


@pytest.mark.parametrize(("prizes", "promised", "gone"), [(6, 30, 1), (5, 30, 0), (6, 29, 0)])
def test_a_prize_has_gone_if_it_was_sure_and_the_model_kept_foretelling_it(prizes, promised, gone):
    memory, doubt = new_memory(), Doubt.of(4, 2)
    for prize in [True] * prizes + [False] * 2:
        doubt.promised += promised
        assert memory.upheavals == 0
        count_end(doubt, memory, prize)
    assert memory.upheavals == gone


@pytest.mark.parametrize(("size", "contradicted"), [(0.01, False), (1, True)])
def test_a_model_that_states_no_usual_error_is_judged_by_its_measured_one(size, contradicted):
    doubt, lived, guess = Doubt.of(1, 1), Event.of(1, 1), Event.of(1, 1)
    for lived.teaching in np.random.default_rng(0).normal(0, 0.1, 2000):
        assert not is_contradicted(doubt, lived, guess)
    for lived.teaching, guess.teaching in [(size, -size), (-size, size)] * 100:
        verdict = is_contradicted(doubt, lived, guess)
    assert verdict == contradicted


def near_after_vision_is_put_right(seed, recall):
    mirrored = [(15_000, False), (15_000, True), (2000, False)]
    stages = [{"steps": steps, "set": {"world.mirror_vision": on}} for steps, on in mirrored]
    changes = {"seed": seed, "stages": stages, "brain.world_model.event_head.recall": recall}
    life = Life(load_config().changed(changes))
    life.advance(32_000)
    trials = frozen_life(life.config, life.export())
    return summarise(trials.config, frozen_trials(trials, 2, 0))["near_fraction"]


def test_vision_that_is_put_right_again_is_soon_known():
    recalled, relearned = (
        np.median([near_after_vision_is_put_right(seed, recall) for seed in range(3)])
        for recall in (True, False)
    )
    assert recalled > 0.8 > relearned

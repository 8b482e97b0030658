"""A setting takes effect or is refused: every one, including those yet to be added."""

import json
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from ballhound import Run, evaluate_policy, load_config, train
from ballhound.config.lookup import fields, parse_overrides, value_of
from ballhound.config.open_fields import is_open
from ballhound.evaluation.trials import frozen_life, frozen_trials
from ballhound.life import Life
from ballhound.runs.world import MODEL_FILES
from ballhound.sweep.plan import read_sweep
from ballhound_core import observation as at
from ballhound_core.errors import InputError
from brain.network.settings import PopulationSettings, ProjectionSettings
from sim.robot.model import _built_in

PLAIN = [key for key, field in fields().items() if not is_open(field)]
DESCRIBED = [
    f"brain.network.{entry}.{name}"
    for entry, kind in (
        ("populations.second", PopulationSettings),
        ("projections.first-motor", ProjectionSettings),
    )
    for name in kind.model_fields
    if name not in ("grows", "delay")  # which those two cannot change at all
] + ["brain.network.populations.first.grows", "brain.network.projections.first-second.delay"]
EXAMPLE = Path(__file__).with_name("two_layers.yaml")
# Lives in which other settings come into play, each with the trial that shows them.
OTHER_LIVES = {
    "grown": {"world.episode_steps": 400},
    "two-balls": {"world.episode_steps": 1200},
    "t-maze": {"world.episode_steps": 700},
    EXAMPLE: {"world.episode_steps": 400},
}
STEP = """<mujoco><worldbody><geom type="box" size="0.1 9 0.02"/></worldbody></mujoco>"""
BUSY = """
    world.wander_speed=0.3 world.kick_speed=1 world.bumps=0.01 world.blink=on
    world.blink_unseen=0.6 world.shove_speed=0.1
    world.min_friction=0.6 world.max_friction=0.9 world.change.weak_leg=FL world.change.strength=0.9
"""
OFTEN = {"world.kick_every": 0.3, "world.shove_every": 0.3}  # so that a short trial has some
# A setting must change at least one of these trials.
TRIALS = [
    parse_overrides(["world.episode_steps=400", *text.split()])
    for text in (
        BUSY,
        "world.start_distance=0.5 world.max_distance=1 world.wander_speed=1",
        "world.ball=false",
        "world.wander_speed=1 brain.task_pe.brake_radius=9 brain.task_pe.vision_boost=20",
        "brain.motor.resting_speed=-1 brain.motor.min_speed=-1",
        "brain.motor.resting_speed=1 brain.motor.full_scale=1000 brain.cpg.brake=false "
        "world.start_distance=0.9 world.max_distance=1",  # it walks on, whatever it learned
    )
]


def other_values(config, key, scratch):
    value = value_of(config, key)
    if key in MODEL_FILES:
        scratch.write_text(
            _built_in().to_xml().replace('mass="6.921"', 'mass="9"') if "robot" in key else STEP
        )
        return [scratch]
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [type(value)(v) for v in (value * 2, value * 0.9, value / 2, 0.1, 1, value + 100)]
    if key.endswith("_rgb"):
        return [(0.9, 0.35, 0.05), (0.1, 0.1, 0.1)]
    if key in DESCRIBED:
        return [0.04, 2, "pair", "lif"]
    if key == "stages":
        return ["[{steps: 1}]"]
    if key == "gym":
        return ["CartPole-v1"]
    return [choice for choice in get_args(fields()[key].annotation) if isinstance(choice, str)]


@pytest.fixture(scope="module")
def trials(short_run):
    """Each is a function from changes to the trial's settings, its last pose and its distances."""

    def trial(config, state, world):
        @cache
        def last_pose(*changes):
            life = frozen_life(config, state, world | dict(changes))
            _, frames, *_ = next(frozen_trials(life, 1, 0))
            return life.config, life.simulation.data.qpos.tobytes() + frames["distance"].tobytes()

        return last_pose

    found = [
        trial(Run(short_run).config.merged(OFTEN), Run(short_run).state(), world)
        for world in TRIALS
    ]
    for source, world in OTHER_LIVES.items():
        (life := Life(load_config(source))).advance(12_000)
        found.append(trial(life.config, life.export(), world))
    return found


@pytest.mark.parametrize("key", PLAIN + DESCRIBED)
def test_in_frozen_trials(trials, key, tmp_path):
    for trial in trials[-1:] if key in DESCRIBED else trials:
        config, before = trial()
        for value in other_values(config, key, tmp_path / "file.xml"):
            try:
                if value != value_of(config, key) and trial((key, value))[1] != before:
                    return
            except InputError as error:
                if f"{key} cannot take effect" in str(error) and "`grown`" not in str(error):
                    return
    pytest.fail("it is accepted and changes nothing: mark its field with why, or add a trial")


def test_no_arm_shares_a_setting_with_the_grid(tmp_path):
    config = load_config()
    for key in PLAIN:
        value = json.dumps(value_of(config, key))
        text = f"seeds: [1]\narms: {{a: {{{key.upper()}: {value}}}}}\ngrid: {{{key}: [{value}]}}"
        (tmp_path / "sweep.yaml").write_text(text)
        with pytest.raises(InputError, match=f"both set {key}"):
            read_sweep(tmp_path / "sweep.yaml", tmp_path)


def test_each_trial_starts_afresh_with_its_own_clock(short_run):
    changes = {"world.change.mirror_vision": True, "world.change.step": 200}
    life = frozen_life(
        Run(short_run).config,
        Run(short_run).checkpoints.load(),
        changes | {"world.episode_steps": 300},
    )
    for _, frames, *_ in frozen_trials(life, 2, 0):
        mirrored = frames["believed_bearing"] * frames["bearing"] < 0
        assert (mirrored[:19].any(), mirrored[21:].all()) == (False, True)


def test_a_policy_is_told_of_each_trial_and_starts_at_its_configs_distance():
    class Policy(list):
        def reset(self):
            self.append([])

        def __call__(self, obs):
            self[-1].append(obs[at.BALL_DISTANCE])
            return [0, 0]

    config = load_config(overrides=["world.start_distance=5", "world.episode_steps=100"])
    evaluate_policy(policy := Policy(), config, trials=3)
    np.testing.assert_allclose(policy, np.full((3, 5), 5), atol=0.05)


def test_a_setting_whose_switch_is_off_is_told(tmp_path, caplog):
    train(load_config(overrides=["steps=1", "world.blink_unseen=1"]), tmp_path)
    assert caplog.messages == ["world.blink_unseen does nothing without world.blink."]


def test_an_agent_is_told_only_of_the_idle_settings_that_it_was_given(tmp_path, caplog):
    own = "brain.network.projections.channels-motor={rule: eprop}"
    config = load_config("gym:CartPole-v1", ["steps=1", own]).changed({"brain.snn.softness": 0})
    train(config, tmp_path)
    assert caplog.messages == ["brain.snn.softness does nothing without a rule other than `eprop`."]

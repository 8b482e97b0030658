"""One brain serves every preset, and the network's rules choose its constants."""

import pytest

from ballhound import Config, evaluate, load_config
from ballhound.config import PRESETS
from ballhound.config.lookup import differences, within
from ballhound_core.errors import InputError
from brain.settings import BrainSettings

POLE = "gym:CartPole-v1"
OWN_NETWORKS = {"large", "cortical", "grown"}
# These say what is sensed, or what the body may do.
OF_THE_TASK = (
    "brain.inputs",
    "brain.vision.enabled",
    "brain.vision.heads",
    "brain.vision.nearest",
    "brain.snn.proprioception",
    "brain.cpg",
    "brain.motor.min_speed",
)


def of_learning(one, other):
    changed = differences(one, other)
    return {key for key in changed if within(key, ["brain"]) and not within(key, OF_THE_TASK)}


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.yaml")))
def test_no_preset_of_a_task_changes_a_setting_of_learning(preset):
    config = load_config(preset)
    usual = load_config(POLE) if config.walks else Config()
    assert bool(of_learning(config, usual)) == (preset in OWN_NETWORKS)


def test_the_robot_and_the_agent_differ_in_at_most_five_settings():
    robot, agent = Config(), load_config(POLE)
    assert robot.brain.network == agent.brain.network
    assert len([key for key in differences(robot, agent) if within(key, ["brain"])]) <= 5


@pytest.mark.parametrize("source", ["ball", POLE])
@pytest.mark.parametrize(
    ("change", "others"),
    [
        ("network.projections.hidden-motor.rule=pair", {"network.projections.hidden-motor.rule"}),
        ("snn.rule=perturbation", set()),
        ("snn.growth.enabled=true", set()),
        ("snn.growth.veto=5", {"snn.growth.veto"}),
        ("snn.softness=0", {"snn.softness"}),
        ("coding.coder=population", set()),
    ],
)
def test_a_key_that_only_the_grown_network_heeds_asks_for_it(source, change, others):
    grown = load_config(source, ["brain.network.populations.hidden.grows=true"])
    assert [*grown.brain.network.projections] == ["input-hidden", "hidden-motor"]
    changed = differences(load_config(source, [f"brain.{change}"]), grown)
    assert {key.removeprefix("brain.") for key in changed} == others


@pytest.mark.parametrize("rule", ["eprop", "none", "pair"])
def test_another_rule_leaves_the_grown_network_as_it_is(rule):
    key = "brain.network.projections.hidden-motor.rule"
    assert differences(load_config("grown", [f"{key}={rule}"]), load_config("grown")) == [key]


@pytest.mark.parametrize(("rule", "like"), [("eprop", "ball"), ("td-ltp", "grown")])
@pytest.mark.parametrize("source", ["ball", "grown"])
def test_a_network_of_ones_own_gets_the_constants_that_suit_its_rule(source, rule, like):
    projections = [{"from": "input", "to": "a"}, {"from": "a", "to": "motor", "rule": rule}]
    network = {"populations": {"a": {"size": 9}}, "projections": projections}
    own = load_config(source).changed({"brain.network": network}).changed({"brain.snn.softness": 0})
    assert of_learning(own, load_config(like)) == {
        "brain.network.populations",
        "brain.network.projections",
        "brain.snn.softness",
    }


def test_a_change_to_a_layer_that_grown_lacks_keeps_the_network():
    inner = "brain.network.projections.first-hidden"
    with pytest.raises(InputError, match=r"first-hidden: its rule needs .* a delay of 1"):
        load_config(overrides=[f"{inner}.rule=pair"])
    timed = load_config(overrides=[f"{inner}.rule=pair", f"{inner}.delay=1"]).brain
    assert timed.network.populations == Config().brain.network.populations
    assert timed.snn == load_config("grown").brain.snn
    smaller = load_config(overrides=["brain.network.populations.first.size=9"])
    assert differences(smaller.changed({"brain.snn.softness": 0}), smaller) == [
        "brain.snn.softness"
    ]


def test_settings_built_by_hand_get_the_constants_that_suit_their_rules():
    grown = load_config("grown", ["brain.snn.refractory=0"]).brain
    assert BrainSettings(network=grown.network, snn={"refractory": 0}) == grown
    assert BrainSettings(network=Config().brain.network) == Config().brain


def test_a_value_of_ones_own_outlasts_a_change_of_defaults():
    config = load_config(overrides=["brain.snn.learning_rate=0.5"])
    for change in ({"brain.snn.rule": "pair"}, {"gym": "CartPole-v1"}):
        assert (config := config.changed(change)).brain.snn.learning_rate == 0.5


def test_no_key_brings_another_network_after_birth(short_run):
    with pytest.raises(InputError, match=r"snn\.max_weight cannot take effect in frozen trials"):
        evaluate(short_run, 1, overrides=["brain.snn.max_weight=9"])
    with pytest.raises(InputError, match="softness cannot take effect in a stage"):
        Config().changed({"stages": [{"steps": 5, "set": {"brain.snn.softness": 0}}]})

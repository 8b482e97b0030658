from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ballhound import Config, load_config
from ballhound.config import PRESETS
from ballhound.config.lookup import fields
from ballhound_core.errors import InputError

CLEAN = """steps: 50000
brain:
  learn: false
  task_pe: {rule: literal}
  snn:
    learning_rate: 0.001
"""


def load(tmp_path, content):
    path = tmp_path / "settings.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_config(path)


@pytest.mark.parametrize(
    "typed",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.upper(),
        "<<: [{steps: 50000}, {steps: 1, brain.learn: no}]\n"
        "brain: {<<: &a {task_pe.rule: literal, snn: {hidden: 1}}, snn: {learning_rate: 0.001}}",
        CLEAN.replace("0.001", "1e-3").replace("50000", "5e4").replace("false", "No"),
        CLEAN.replace("50000", "050_000") + "world:\n",
        "steps: 50000\nbrain.learn: off\nbrain.task_pe.rule: literal\n"
        "brain.snn: {learning_rate: .001}",
    ],
)
def test_a_file_as_people_type_it_means_the_same(tmp_path, typed):
    clean = load(tmp_path, CLEAN)
    assert (clean.steps, clean.brain.learn, clean.brain.snn.learning_rate) == (50_000, False, 0.001)
    assert load(tmp_path, typed) == clean


BOMB = "a0: &a0 [x, x, x]\n" + "".join(f"a{i}: &a{i} [{f'*a{i - 1},' * 9}]\n" for i in range(1, 12))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("brain: {lern: true}", "unknown setting 'brain.lern'. Did you mean 'brain.learn'"),
        ("mirror_vision: true", "Did you mean 'world.mirror_vision'"),
        ("seed: 1\nseed: 2", "line 2: duplicate key 'seed'"),
        ("brain: {learn: true}\nbrain.learn: false", "duplicate key 'brain.learn'"),
        ("brain.snn.learning_rate: nan", "learning_rate: .*finite"),
        ("brain.snn.learning_rate: -1", "greater than or equal to 0"),
        ("steps: yes", "steps: .*integer"),
        ("steps: 1.5", "steps: .*integer"),
        ("brain.snn.hidden: 1000000000", "200000"),
        ("brain.snn: {hidden: 100000, fan_out: 1000, motor_pool: 250}", "limit is 20,000,000"),
        ("brain.cpg: {height: 0.3, lead: 0}", "cpg.height, brain.cpg.lead: no longer a setting"),
        ("format: 3\nbrain.world_model.pra.spawns: 3", "spawns: no longer a setting"),
        ("brain: 3", "is a section"),
        ("<<: 3", "`<<` takes a mapping"),
        ("- a", "key: value"),
        ("", "empty"),
        ("seed:\N{NO-BREAK SPACE}1", "line 1: .*no-break space"),
        ("brain:\n\tlearn: true", "line 2"),
        (b"seed: \xe9", "UTF-8"),
        ("format: 4", "newer Ballhound"),
        ("a: &a {b: *a}", "recursive"),
        ("seed: !!python/object/apply:os.getpid []", "seed"),
        pytest.param("a: " + "[" * 100_000, "limit of 20 levels", id="deep"),
        pytest.param("#" * 300_000, "limit of 256 KiB", id="huge"),
        pytest.param(BOMB, "limit of 20,000 values", id="aliases"),
    ],
)
def test_a_bad_file_gets_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, content)


@pytest.mark.parametrize("preset", sorted(path.stem for path in PRESETS.glob("*.yaml")))
def test_a_saved_copy_loads_to_the_same_settings(tmp_path, preset):
    config = load_config(preset, ["brain.snn.learning_rate=1e-7", "world.scenery=yard: é #1.xml"])
    assert load(tmp_path, config.to_yaml()) == config
    assert (load_config(preset) == Config()) == (preset == "ball")


def test_an_agents_tick_is_its_window():
    agent = load_config("gym:CartPole-v1", ["brain.snn.window_steps=5"]).brain
    assert agent.world_model.tick_steps == 5


def test_paths_are_relative_to_the_file_that_names_them(tmp_path):
    assert load(tmp_path, "world.scenery: a.xml").world.scenery == tmp_path.resolve() / "a.xml"
    assert load_config(overrides=["world.scenery=a.xml"]).world.scenery == Path("a.xml").resolve()


def test_the_settings_are_few_and_each_is_described():
    assert len(fields()) <= 150
    assert [key for key, field in fields().items() if not field.description] == []


@given(st.sampled_from(sorted(fields())), st.text(max_size=8) | st.floats().map(str))
def test_any_override_is_taken_or_refused_by_name(key, value):
    try:
        config = load_config(overrides=[f"{key}={value}"])
    except InputError as error:
        assert key.split(".")[0] in str(error)
    else:
        assert config.changed({}) == config

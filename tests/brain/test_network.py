import numpy as np
import pytest

from ballhound import load_config
from ballhound_core.errors import InputError
from brain import BrainSettings, CognitiveBrain
from brain.network import snn
from brain.network.synapses import add_rows, connect
from brain.rules.eligibility import CACHED, close_window, deliver_and_tag


def built(populations, projections, seed=0, **settings):
    network = {"populations": populations, "projections": projections}
    biological = load_config("grown").changed({"brain.snn": settings}).brain.snn
    return CognitiveBrain(BrainSettings(network=network, snn=biological), seed).assembly


def matrix(projection, size):
    dense, synapses = np.zeros((size, size)), projection.synapses
    np.add.at(dense, (synapses.sources(), synapses.target), synapses.weight)
    return dense


def rates(brain, population, steps=400):
    spikes = np.zeros(brain.anatomy.size)
    for _ in range(steps):
        brain.net.step()
        spikes += brain.net.neurons.fired[: len(spikes)]
    return spikes[brain.anatomy.layers[population]] / (steps * brain.net.settings.dt)


def lif(settings, v, held, current):
    free = held == 0
    v[free] += (current - v)[free] * settings.dt / settings.membrane_tau
    fired = free & (v >= settings.threshold)
    v[fired] -= settings.threshold
    held[:] = np.where(fired, round(settings.refractory / settings.dt), np.maximum(held - 1, 0))
    return fired


@pytest.mark.parametrize("density", [1, 0.4])
def test_network_and_rule_match_a_dense_step_by_step_reference(density):
    loop = {"spread": 0.05, "density": density}
    projections = {
        "a-a": loop,
        "motor-a": loop,
        "a-motor": {"density": density, "rule": "perturbation"},
    }
    brain = built({"a": {"size": 21}}, projections, learning_rate=0.5, max_weight=1)
    net, settings, n = brain.net, brain.net.settings, brain.anatomy.size
    rng, learner = np.random.default_rng(0), brain.projections["a-motor"]
    net.bias[:] = drive = rng.uniform(15, 40, n).astype(np.float32)
    net.exploration[:] = push = rng.normal(0, 8, n).astype(np.float32)
    fixed = matrix(brain.projections["a-a"], n) + matrix(brain.projections["motor-a"], n)
    plastic, bound = np.zeros((n, n), bool), learner.bound
    plastic[learner.synapses.sources(), learner.synapses.target] = True

    v, twin = np.tile(net.neurons.v.astype(float), (2, 1))
    held, twin_held, current, x = np.zeros((4, n))
    w, e = np.zeros((2, n, n))
    for _ in range(20):
        for _ in range(settings.window_steps):
            net.step()
            expected = lif(settings, twin, twin_held, current + drive)
            fired = lif(settings, v, held, current + drive + push)
            current = current * np.exp(-settings.dt / settings.synapse_tau) + fired @ (fixed + w)
            x *= np.exp(-settings.dt / settings.stdp_tau)
            e += np.outer(x, 1.0 * fired - expected) * plastic
            x += fired
            assert net.spikes[: net.n_spikes].tolist() == fired.nonzero()[0].tolist()
        signal = rng.normal()
        close_window(brain.rules["a-motor"], signal)
        change = settings.learning_rate * signal * settings.window * e
        w = np.clip(w + change * bound - settings.softness * abs(change) * w, -bound, bound)
        e *= np.exp(-settings.window / settings.eligibility_tau)
        np.testing.assert_allclose(matrix(learner, n), w, atol=1e-4)
    assert abs(w).max() > 0.1 * bound


def test_synapses_too_many_for_the_cache_are_delivered_and_tagged_alike():
    learning = {"spread": 0.05, "density": 0.9, "rule": "perturbation"}
    brain = built({}, {"motor-motor": learning}, motor_pool=270)
    rule, n, rng = brain.rules["motor-motor"], brain.anatomy.size, np.random.default_rng(0)
    synapses, debit = rule.net.plastic, rng.random(n, np.float32)
    assert len(synapses.weight) > CACHED
    brain.net.spikes[:4] = spikes = brain.anatomy.layers["motor"][[0, 7, 500, -1]]
    rule.net.source.first_spike, rule.net.source.spike_end = 0, 4
    deliver_and_tag(rule, debit)
    np.testing.assert_allclose(brain.net.current, matrix(rule.net, n)[spikes].sum(0), atol=1e-4)
    tagged = np.isin(synapses.sources(), spikes)
    np.testing.assert_array_equal(rule.eligibility, -debit[synapses.target] * tagged)


def test_a_population_has_its_own_refractory_period_which_caps_its_rate():
    fast, slow = ({"size": 1, "bias": 1e4, "refractory": hold} for hold in (0.005, 0.045))
    brain = built({"fast": fast, "slow": slow}, {"fast-motor": {}})
    assert (rates(brain, "fast"), rates(brain, "slow")) == (100, 20)


def test_an_adaptive_neuron_slows_to_the_rate_at_which_its_adaptation_balances():
    neuron = {"size": 1, "neuron": "alif", "bias": 60, "adaptation": 4, "adaptation_tau": 2}
    brain = built({"a": neuron}, {"a-motor": {}})
    first, _, settled = (rates(brain, "a", steps) for steps in (40, 2000, 2000))
    assert first > 4 * settled
    assert settled == pytest.approx((60 - 20) / (4 * 2), rel=0.1)


@pytest.mark.parametrize("spread", [0.01, 100])
def test_inhibition_holds_the_active_share_whatever_the_weights(spread):
    brain = built(
        {"a": {"size": 400, "active": 0.2}}, {"input-a": {"spread": spread}, "a-motor": {}}
    )
    brain.net.bias[[10, 11, 19, 20]] = 100
    assert np.mean(rates(brain, "a") > 5) == pytest.approx(0.2, abs=0.06)


def test_interneurons_lower_hidden_activity():
    def hidden_rate(weight):
        inhibition = f"brain.network.projections.inhibitory-hidden.weight={weight}"
        brain = CognitiveBrain(load_config("large", [inhibition]).brain).assembly
        brain.net.bias[[10, 11, 19, 20]] = 100
        return rates(brain, "hidden").sum()

    assert hidden_rate(-0.1) < 0.8 * hidden_rate(0)


def test_traces_decay_to_zero_without_turning_subnormal():
    values = np.ones(3, np.float32)
    for _ in range(60):
        snn.decay(values, 0.5)
    assert not values.any()


@pytest.mark.parametrize(
    ("preset", "layer", "count"), [("grown", "input", 16), ("ball", "first", 64)]
)
@pytest.mark.parametrize(("error", "added"), [(-1.0, 0), (0.05, 0), (2.0, 1)])
def test_the_boost_reaches_the_first_neurons_that_see(preset, layer, count, error, added):
    assembly = CognitiveBrain(load_config(preset).brain).assembly
    expected = assembly.net.neurons.v.copy()
    expected[assembly.anatomy.layers[layer][-count:]] += added
    assembly.signals.view("felt_error")[0] = error
    assembly.parts["boost"].step()
    np.testing.assert_allclose(assembly.net.neurons.v, expected)


@pytest.mark.parametrize("preset", ["ball", "grown", "large"])
def test_the_first_weights_prefer_no_side(preset):
    assembly = CognitiveBrain(load_config(preset).brain).assembly
    assert [*assembly.settings.network.sources_of("motor")] == ["hidden"]
    synapses = assembly.projections["hidden-motor"].synapses
    assert not synapses.weight.any()
    pool = (synapses.target - synapses.first_target) // assembly.settings.snn.motor_pool
    by_source = pool.reshape(len(assembly.anatomy.layers["hidden"]), 4, -1)
    assert (by_source == np.arange(4)[:, None]).all()


def test_dense_synapses_are_stored_as_weights_alone():
    stored = CognitiveBrain().assembly.export()
    assert [name for name in stored if name.startswith("first_to_hidden.synapses")] == [
        "first_to_hidden.synapses.weight"
    ]


@pytest.mark.parametrize("count", [1, 3, 4, 9])
def test_whole_rows_are_delivered_as_a_matrix_would(count):
    synapses, current = connect(90, range(10), range(20, 90)), np.zeros(70, np.float32)
    synapses.weight[:] = np.random.default_rng(count).normal(size=700)
    add_rows(synapses, np.arange(count, dtype=np.uint32), current)
    np.testing.assert_allclose(current, synapses.weight.reshape(10, 70)[:count].sum(0), atol=1e-5)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("projections=[{from: input, to: hiden}]", "Did you mean 'hidden'"),
        ("projections=[{from: input, to: hidden}]", "no projection reaches `motor`"),
        ("projections=[{from: input}]", "needs a `from` and a `to`"),
        ("projections=[{from: a, to: b}, {from: A, to: b}]", "listed twice"),
        ("projections.motor-input={}", "only the senses drive"),
        ("projections.hidden-hidden.rule=perturbation", "needs exploration"),
        ("projections.hidden-hidden.learning_rate=1", "need a rule"),
        ("projections.hidden-motor.rule=hebb", "unknown part 'hebb'"),
        ("projections.input-hidden.density=0.5", "plain projection"),
        ("populations.idle.size=5", "would never fire"),
        ("populations.left={size: 5, bias: 30}", "is a motor pool"),
        ("populations.hidden.adaptation=1", "needs the neuron `alif`"),
        ("populations.hidden.sise=5", "sise"),
        ("populations.hidden.size=1e6", "200000"),
        ("populations={a: {size: 9000, bias: 1}} projections={a-a: {}, a-motor: {}}", "limit"),
    ],
)
def test_a_mistaken_description_gets_one_message(change, cause):
    overrides = [f"brain.network.{each}" for each in change.replace(" proj", "|proj").split("|")]
    with pytest.raises(InputError, match=cause):
        CognitiveBrain(load_config("grown", overrides).brain)

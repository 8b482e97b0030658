"""The count of synaptic operations, with NeuroBench as its judge."""

from pathlib import Path

import numpy as np
import pytest

from ballhound import Run, evaluate, load_config
from ballhound.life import Life
from brain.network.meter import per_second

ROOT = Path(__file__).parents[2]


def counted(life):
    return per_second(life.assembly.parts["operation_meter"].export())


@pytest.mark.parametrize("source", ["ball", "grown", "large", "gym:CartPole-v1"])
def test_neurobench_counts_the_same(source):
    pytest.importorskip("neurobench", reason="make test NORSE=1 installs NeuroBench")
    import torch
    from neurobench.benchmarks import Benchmark
    from neurobench.metrics.workload import SynapticOperations
    from neurobench.models import TorchModel

    config = load_config(source)
    (trained := Life(config)).advance(300 if config.gym else 1500)
    cut = {f"brain.lesions.{next(iter(config.brain.network.projections))}": 0.3}
    life = Life(config.changed({"run.record": "motor"} | cut))
    life.adopt_brain(trained.export())
    brain, tap, spikes, graded = life.assembly, life.assembly.parts["tap"], [], []
    brain.freeze()
    for step in range(20):
        life.advance(1)
        if config.gym or step % config.brain.snn.window_steps == 0:  # heard once in each window
            graded.append(brain.net.bias.copy())
        for fired in np.split(tap.spikes[: tap.ends[-1]], tap.ends[:-1]):
            spikes.append(np.isin(range(brain.anatomy.size), fired))

    judged = np.zeros(2)
    for name, projection in brain.projections.items():
        synapses, sources = projection.synapses, brain.anatomy.reach(name.split("-")[0])
        weights = np.zeros((synapses.target_end - synapses.first_target, len(sources)), "f")
        ends = synapses.target - synapses.first_target, synapses.sources() - sources.start
        weights[ends] = synapses.weight
        layer = torch.nn.Linear(*weights.T.shape)
        layer.weight.data = torch.tensor(weights)
        inputs = np.array(graded if name.startswith("channels-") else spikes, "f")[:, sources]
        batches = torch.utils.data.DataLoader([(torch.tensor(inputs), 0)])
        model = TorchModel(torch.nn.Sequential(layer))
        found = Benchmark(model, batches, [], [], [[], [SynapticOperations]]).run(quiet=True)
        judged += [found["SynapticOperations"][f"Effective_{kind}s"] for kind in ("AC", "MAC")]

    ours, seconds = counted(life), 20 * life.brain_steps * 0.005
    assert judged[0] > 0 and (judged[1] > 0) == config.brain.network.uses("channels")
    assert ours["synaptic_operations"] * seconds == pytest.approx(judged.sum(), abs=0.1)
    assert ours["multiply_accumulates"] * seconds == pytest.approx(judged[1], abs=0.1)
    assert ours["spikes"] * seconds == pytest.approx(np.sum(spikes))
    assert ours["learning_operations"] == ours["dreaming_operations"] == 0


def test_acting_learning_and_dreaming_are_counted_apart(short_run):
    figures = evaluate(short_run, 1, overrides="world.episode_steps=10")["network"]
    assert min(figures[f"{kind}_operations"] for kind in ("synaptic", "learning", "dreaming")) > 0
    config = load_config(ROOT / "examples/parts/network.yaml", "brain.sleep.enabled=false")
    (life := Life(config)).advance(1000)
    plastic, awake = len(life.assembly.weight_shares()), counted(life)
    assert awake["learning_operations"] == pytest.approx(
        plastic / config.brain.snn.window, rel=0.05
    )
    assert awake["dreaming_operations"] == awake["dreaming_spikes"] == 0


def test_a_run_that_kept_no_count_has_no_such_figure():
    old = evaluate(Run(ROOT / "tests/stored/format-2"), 1, overrides="world.episode_steps=10")
    assert "synaptic_operations" not in old["network"]

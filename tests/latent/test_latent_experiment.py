from dataclasses import replace

import numpy as np
import pytest

from ballhound.latent import data
from ballhound.latent.experiment import Experiment
from ballhound.latent.figure import figure
from ballhound.latent.settings import ExperimentSettings


def results(**values):
    experiment = Experiment(ExperimentSettings(**values))
    experiment.train()
    return experiment.results()


def test_the_lowest_prediction_error_belongs_to_the_code_that_collapsed():
    reconstruction, prediction, spread = results(seed=3)
    assert (spread.training_pairs, len(spread.codes)) == (48, 24)
    assert prediction.label_readout.collapsed and prediction.label_readout.explained < 0.3
    for healthy in (reconstruction, spread):
        assert healthy.losses.L > 10 * prediction.losses.L
        assert not healthy.label_readout.collapsed and healthy.label_readout.explained > 0.7
    left, still, right = spread.probes
    assert left.label < still.label < right.label
    assert right.true_label - still.true_label == pytest.approx(0.18)


def test_objectives_start_alike():
    first, *others = results(updates=0)
    assert all(other.weights == first.weights for other in others)


def test_labels_and_probes_never_train_the_model(monkeypatch):
    honest, scenes = results(updates=30), data.from_spots(0, 4)
    monkeypatch.setattr(data, "from_spots", lambda *_: replace(scenes, label=scenes.label[::-1]))
    for a, b in zip(honest, results(updates=30, probe=5), strict=True):
        assert a.weights == b.weights and a.label_readout != b.label_readout
        assert list(a.curve) == [0, 25, 30]


def test_probes_are_exact_and_count_what_a_preview_clips():
    probes = [p for result in results(updates=200, probe=7) for p in result.probes]
    assert any(probe.clipped for probe in probes)
    for probe in probes:
        assert probe.clipped == np.sum(np.clip(probe.image, 0, 1) != probe.image)


def test_the_true_outcome_of_the_action_taken_is_the_pairs_next_frame():
    experiment = Experiment(ExperimentSettings(distractors=True, probe=9))
    dev, probes = experiment.dev_data, experiment.results()[0].probes
    (taken,) = (probe for probe in probes if probe.action == dev.action[9])
    np.testing.assert_allclose(taken.true_image, dev.next_image[9])


@pytest.mark.parametrize(("image_size", "code_size"), [(2, 1), (16, 5)])
def test_other_sizes_learn(image_size, code_size):
    found = results(image_size=image_size, code_size=code_size, updates=150, distractors=True)
    for result in found:
        assert np.shape(result.codes) == (24, code_size)
        assert result.losses.total < 0.5 * result.curve[0].total
    codes_axes = figure(found[:1]).axes[0]
    assert codes_axes.get_xlim() == codes_axes.get_ylim() == (-1, 1)


def test_a_log_teaches_the_bearing_and_how_turning_changes_it(monkeypatch, make_log):
    monkeypatch.setattr(data, "_log", lambda _: make_log())
    *_, spread = results(run="anywhere", updates=300)
    assert spread.label_readout.explained > 0.9
    assert spread.label_readout.next_error < 0.5 * spread.label_readout.keep_error
    right, _, left, taken = spread.probes
    assert left.label < right.label and left.true_image is None and taken.true_image
    assert "bearing" in figure([spread]).axes[-1].get_title()

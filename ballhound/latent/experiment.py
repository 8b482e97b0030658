"""Train objectives side by side from one initialisation, then inspect their frozen codes."""

from collections.abc import Iterable
from typing import Self

import numpy as np

from ballhound.latent.data import transitions
from ballhound.latent.result import Probe, Result
from ballhound.latent.settings import ExperimentSettings
from ballhound_core.arrays import F64, F64x2
from ballhound_core.errors import InputError
from ballhound_core.rng import generator
from brain.latent.diagnostics import Readout, diagnose, split_by_episode
from brain.latent.model import Model
from brain.latent.settings import OBJECTIVES, Objective
from brain.latent.training import Training
from worlds import spots


class Experiment:
    def __init__(
        self, settings: ExperimentSettings, objectives: Iterable[Objective] = OBJECTIVES
    ) -> None:
        self.settings = settings
        data = transitions(settings)
        self.train_data, self.dev_data = map(data.select, split_by_episode(data.episode))
        if settings.probe >= (count := len(self.dev_data.action)):
            raise InputError(f"probe must be a development pair, 0 to {count - 1}")
        self.pairs = self.train_data.pairs()
        rng = generator(settings.seed, "latent weights")
        model = Model.initial(settings.image_size**2, settings, rng)
        self.trainings = [Training.start(name, model, self.pairs, settings) for name in objectives]

    @classmethod
    def resume(cls, result: Result, settings: ExperimentSettings) -> Self:
        """Go on from a result. `settings` are its own, but for `updates` and `probe`."""
        for name, value in result.settings:
            if name not in ("updates", "probe") and getattr(settings, name) != value:
                raise InputError(f"the capture has {name} {value}, not {getattr(settings, name)}")
        if settings.updates < result.updates:
            raise InputError(f"updates counts in all, and the capture has made {result.updates}")
        experiment = cls(settings, objectives=())
        experiment.trainings = [result.training()]
        return experiment

    def train(self) -> None:
        """Objectives take each batch together, so after Ctrl-C they have had equal budgets."""
        while any(training.updates < self.settings.updates for training in self.trainings):
            self.trainings = [t.after_batch(self.pairs, self.settings) for t in self.trainings]

    def results(self, note: str = "") -> list[Result]:
        return [self._inspect(training, note) for training in self.trainings]

    def _inspect(self, training: Training, note: str) -> Result:
        model, dev, images = training.model, self.dev_data, self.pairs.images
        labels = np.concatenate([self.train_data.label, self.train_data.next_label])[:, None]
        fitted, codes = model.encode(images), model.encode(dev.image)
        predicted = model.predict(codes, dev.action)
        decoder_error = None
        if training.objective == "reconstruction":
            decoder_error = float(np.mean((model.decode(codes) - dev.image) ** 2))
        return Result(
            objective=training.objective,
            settings=self.settings,
            weights={name: layer.tolist() for name, layer in model._asdict().items()},
            curve=training.curve,
            label_readout=diagnose(fitted, labels, codes, dev.label, predicted, dev.next_label),
            pixel_readout=diagnose(fitted, images, codes, dev.image, predicted, dev.next_image),
            decoder_error=decoder_error,
            training_pairs=len(self.pairs.actions),
            codes=codes.tolist(),
            labels=dev.label.tolist(),
            probed_image=dev.image[self.settings.probe].tolist(),
            probes=self._probes(model, Readout(fitted, labels), Readout(fitted, images)),
            note=note,
        )

    def _probes(self, model: Model, read_label: Readout, read_image: Readout) -> list[Probe]:
        code: F64x2 = model.encode(self.dev_data.image[[self.settings.probe]])
        probes = []
        for action, true_label, true_image in self._outcomes():
            predicted = model.predict(code, np.array([action]))
            (image,) = read_image(predicted)
            probe = Probe(
                action=action,
                code=predicted[0].tolist(),
                label=read_label(predicted).item(),
                image=image.tolist(),
                clipped=int(np.sum((image < 0) | (image > 1))),
                true_label=true_label,
                true_image=None if true_image is None else true_image.tolist(),
            )
            probes.append(probe)
        return probes

    def _outcomes(self) -> list[tuple[float, float | None, F64 | None]]:
        """Actions from the probed image, with the label and image that follow where known."""
        dev, row = self.dev_data, self.settings.probe
        if self.settings.run:
            taken = dev.action[row], dev.next_label[row], dev.next_image[row]
            return [*((action, None, None) for action in spots.ACTIONS), taken]
        positions = spots.move(dev.label[row], spots.ACTIONS)
        images = spots.draw(self.settings.image_size, positions) + dev.background[row]
        return list(zip(spots.ACTIONS, positions, images, strict=True))

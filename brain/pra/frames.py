"""The frames' storage. Frame f lies in lane f % 16 of block f // 16, with no gaps."""

import math
from collections.abc import Mapping

import numpy as np

from ballhound_core.arrays import F64, I64, F32x3, Unsaved
from ballhound_core.compiler.lanes import LANES, blocks_for, zero_lanes
from ballhound_core.errors import InputError
from ballhound_core.records import Record
from brain.pra.network import Layer, Perceptron, TwinPerceptron, stages
from brain.pra.settings import PraSettings

MAX_BYTES = 2**30
USUAL_CHANNELS, USUAL_HIDDEN = 10, 12  # the sizes that `init_scale` and `learning_rate` are for
VITALS = ("dim", "age", "seen", "recon_error", "pred_error", "effort")
NOW, NEXT = 0, 1  # the decoder's twin inputs: the pose and the predicted pose


class Frames(Record):
    """A frame's weights beyond its own dimension are zero, and their gradients keep them so."""

    count: int = 0
    dim: I64
    age: I64  # cycles
    seen: I64  # events
    recon_error: F64  # running averages
    pred_error: F64
    effort: F64

    parameters: F32x3  # block, parameter, lane
    encoder: Unsaved[Perceptron]
    transition: Unsaved[Perceptron]
    decoder: Unsaved[TwinPerceptron]
    carry: Unsaved[Layer]  # one bias for each channel

    def layers(self) -> dict[str, Layer]:
        networks = {name: getattr(self, name) for name in ("encoder", "transition", "decoder")}
        return {"carry": self.carry} | {
            f"{name}.{part}": getattr(network, part)
            for name, network in networks.items()
            for part in ("hidden", "output")
        }

    def export(self) -> dict[str, np.ndarray]:
        """The living frames alone. A layer's axes are frame, action, output, and bias + inputs."""
        saved = {name: getattr(self, name)[: self.count].copy() for name in VITALS}
        block, lane = _places(self.count)
        for name, layer in self.layers().items():
            saved[name] = self.parameters[block, layer.positions(), lane]
        return saved

    def restore(self, saved: Mapping[str, np.ndarray]) -> None:
        count = np.size(saved.get("dim", ()))
        if not 1 <= count <= len(self.dim):
            raise InputError(f"{count} saved frames do not fit: there must be 1 to {len(self.dim)}")
        positions = {name: layer.positions() for name, layer in self.layers().items()}
        shapes = dict.fromkeys(VITALS, ()) | {name: at.shape for name, at in positions.items()}
        for name, shape in shapes.items():
            if name not in saved or saved[name].shape != (count, *shape):
                raise InputError(f"the saved {name!r} is missing or not of shape {(count, *shape)}")
        most = self.encoder.output.outputs
        if not np.all((saved["dim"] >= 1) & (saved["dim"] <= most)):
            raise InputError(f"a saved frame's dimension is not from 1 to {most}")
        self.count = count
        for name in VITALS:
            getattr(self, name)[:count] = saved[name]
        block, lane = _places(count)
        for name, at in positions.items():
            self.parameters[block, at, lane] = saved[name]


def _places(count: int) -> tuple[np.ndarray, np.ndarray]:
    """The block and lane of each frame, shaped to index beside a layer's positions."""
    return np.divmod(np.arange(count).reshape(-1, 1, 1, 1), LANES)


def new_frames(settings: PraSettings, obs_dim: int, n_actions: int) -> Frames:
    """Room for `max_frames` frames, with none alive."""
    hidden, dim, capacity = settings.hidden, settings.max_dim, settings.max_frames
    size = 0

    def layer(inputs: int, outputs: int, gain: float, variants: int = 1) -> Layer:
        nonlocal size
        spread = settings.init_scale * gain
        made = Layer(
            start=size, variants=variants, outputs=outputs, inputs=inputs, deviation=spread
        )
        size = made.end
        return made

    from_obs, from_hidden = math.sqrt(USUAL_CHANNELS / obs_dim), math.sqrt(USUAL_HIDDEN / hidden)
    encoder = stages(layer(obs_dim, hidden, from_obs), layer(hidden, dim, from_hidden))
    transition = stages(
        layer(dim, hidden, 1, n_actions), layer(hidden, dim, from_hidden, n_actions)
    )
    decoder = stages(layer(dim, hidden, 1), layer(hidden, obs_dim, from_hidden), 2)
    carry = layer(0, obs_dim, 0)
    if (needed := 4 * LANES * blocks_for(capacity) * size) > MAX_BYTES:
        raise InputError(
            f"the world model would take {needed / 2**30:.1f} GiB, and the limit is 1: "
            "lower max_frames, max_dim, hidden or the number of actions"
        )
    return Frames(
        dim=np.zeros(capacity, np.int64),
        age=np.zeros(capacity, np.int64),
        seen=np.zeros(capacity, np.int64),
        recon_error=np.zeros(capacity),
        pred_error=np.zeros(capacity),
        effort=np.zeros(capacity),
        parameters=zero_lanes(blocks_for(capacity), size),
        encoder=Perceptron(**encoder),
        transition=Perceptron(**transition),
        decoder=TwinPerceptron(**decoder),
        carry=carry,
    )

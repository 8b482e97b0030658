"""A recording as Neo's objects, which Elephant and other analysis tools take."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ballhound.instruments.recording import Recording, Span
from ballhound.runs.frame_log import Columns
from ballhound_core.errors import InputError
from ballhound_core.settings import STEP_SECONDS

try:
    import neo
    import quantities as pq
except ImportError:
    raise InputError("to_neo needs Neo: pip install neo") from None


def to_neo(recording: Recording, steps: Span) -> neo.Block:
    """A segment for each episode. Neo's spans leave out their ends, so a time is a step's start."""
    block = neo.Block(name=recording.path.resolve().parent.name, file_origin=str(recording.path))
    read = {name: recording.read(name, steps) for name in recording.about}
    spans = {name: recording.span(name, steps) for name in read}
    for number, (start, end) in enumerate(recording.episodes()):
        start, end = max(start, steps[0]), int(min(end, steps[1]))
        if start > end:
            continue
        block.segments.append(segment := neo.Segment(name=f"episode {number}", index=number))
        began, length = np.array([[start - 1], [end - start + 1]]) * STEP_SECONDS * pq.s
        segment.epochs.append(neo.Epoch(began, length, np.array([segment.name]), name="episode"))
        for name in sorted(read, key=lambda name: recording.about[name]["kind"] == "spikes"):
            first, last = max(start, spans[name][0]), min(end, spans[name][1])
            rows = slice(*np.searchsorted(read[name]["step"], [first, last + 1]))
            within, about = {key: c[rows] for key, c in read[name].items()}, recording.about[name]
            if about["kind"] == "spikes" and first <= last:
                t_start, t_stop = (first - 1) * STEP_SECONDS, last * STEP_SECONDS
                # Elephant compares ends exactly, and a signal's is rounded.
                ends = [float(signal.t_stop) for signal in segment.analogsignals]
                t_stop = min([t_stop, *(t for t in ends if t > t_stop - STEP_SECONDS / 2)])
                within["time"] = np.maximum(
                    within["time"] - STEP_SECONDS / recording.substeps, t_start
                )
                segment.spiketrains.extend([*_trains(name, within, about["size"], t_start, t_stop)])
            elif len(within["step"]):
                segment.analogsignals.append(_signal(name, within, about, first))
    return block


def _trains(name: str, spikes: Columns, size: int, start: float, stop: float) -> Iterator[Any]:
    order = np.argsort(spikes["neuron"], kind="stable")
    cuts = np.searchsorted(spikes["neuron"][order], np.arange(1, size))
    for neuron, times in enumerate(np.split(spikes["time"][order], cuts)):
        labels = {"name": f"{name} {neuron}", "population": name, "neuron": neuron}
        yield neo.SpikeTrain(times, units=pq.s, t_start=start * pq.s, t_stop=stop * pq.s, **labels)


def _signal(name: str, samples: Columns, about: dict[str, Any], first: int) -> Any:
    """A late first sample is repeated a period earlier, so that the signal spans the spikes."""
    values, late = samples["value"], int(samples["step"][0] > first)
    return neo.AnalogSignal(
        np.concatenate([values[:late], values]),
        units=_unit(about["unit"]),
        sampling_period=about["every"] * STEP_SECONDS * pq.s,
        t_start=(samples["step"][0] - 1 - late * about["every"]) * STEP_SECONDS * pq.s,
        name=name,
        description=about["about"],
        unit_as_written=about["unit"],
    )


def _unit(text: str) -> Any:
    """Word by word, since `quantities` would evaluate the text. A unit that it lacks is none."""
    unit = pq.dimensionless
    for i, side in enumerate(text.split("/")):
        for word in side.replace("·", " ").split():
            if not isinstance(factor := getattr(pq, word, None), pq.UnitQuantity):
                return pq.dimensionless
            unit = unit / factor if i else unit * factor
    return unit

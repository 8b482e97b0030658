"""Ballhound's network and rule in Brian2's C++ standalone mode. Run by `network_speed.py`.

It uses the same shortcut as Ballhound: a synapse is touched only at its presynaptic spikes and
once a window. Prints the run time, without building or loading, and the mean firing rate.
"""

import json
import sys

import brian2 as b2
import numpy as np

folder = sys.argv[1]
given = dict(np.load(f"{folder}/network.npz"))
snn = json.loads(str(given["settings"]))
b2.set_device("cpp_standalone", directory=f"{folder}/build", build_on_run=False)
b2.prefs.core.default_float_dtype = np.float32
b2.defaultclock.dt = b2.ms
dt, window, size = 1e-3, snn["window_steps"] * 0.005, len(given["v"])
constants = {
    "leak": dt / snn["membrane_tau"],
    "theta": snn["threshold"],
    "hold": float(round(snn["refractory"] / dt)),
    "keep_current": np.exp(-dt / snn["synapse_tau"]),
    "grow": np.exp(dt / snn["stdp_tau"]),
    "rate": snn["learning_rate"] * window,
    "keep": np.exp(-window / snn["eligibility_tau"]),
    "soft": snn["softness"],
    "bound": float(given["bound"]),
    "signal": b2.TimedArray(given["signal"], window * b2.second),
}
constants = {k: v if k == "signal" else float(v) for k, v in constants.items()}

variables = ["v", "held", "twin", "twin_held", "current", "drive", "push", "trace", "surplus"]
equations = "".join(f"{name} : 1\n" for name in [*variables, "fired"])
cells = b2.NeuronGroup(size, equations + "growth : 1 (shared)", threshold="fired > 0", reset="")
cells.v = cells.twin = given["v"]
cells.drive, cells.push, cells.growth = given["drive"], given["push"], 1
cells.run_regularly("""
    growth *= grow
    shrink = 1 / growth
    free = int(held <= 0)
    v += free * (current + drive + push - v) * leak
    fired = free * int(v >= theta)
    v -= fired * theta
    held += fired * hold - (1 - free)
    twin_free = int(twin_held <= 0)
    twin += twin_free * (current + drive - twin) * leak
    expected = twin_free * int(twin >= theta)
    twin -= expected * theta
    twin_held += expected * hold - (1 - twin_free)
    current *= keep_current
    surplus += shrink * (fired - expected)
    trace += fired * growth
""")
synapses = b2.Synapses(
    cells, cells, "w : 1\nelig : 1", on_pre="current_post += w\nelig -= growth_pre * surplus_post"
)
synapses.connect(i=given["source"], j=given["target"])
synapses.w = given["weight"]
synapses.run_regularly(
    """
    modulator = rate * signal(t)
    total = elig + trace_pre * surplus_post
    change = modulator * total
    w = clip(w + change * bound - soft * abs(change) * w, -bound, bound)
    elig = keep * total
    """,
    dt=window * b2.second,
    when="start",
    order=-3,
)
cells.run_regularly("trace /= growth\nsurplus = 0", dt=window * b2.second, order=-2)
cells.run_regularly("growth = 1", dt=window * b2.second, order=-1)
spikes = b2.SpikeMonitor(cells, record=False)

duration = len(given["signal"]) * window
b2.run(duration * b2.second, namespace=constants)
b2.device.build(directory=f"{folder}/build", run=False, with_output=False)
for _ in sys.stdin:  # one run for each line, so that the caller can take turns with it
    b2.device.run(with_output=False)
    print(json.dumps([b2.device._last_run_time, spikes.num_spikes / size / duration]), flush=True)

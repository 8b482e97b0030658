"""Print the speed table. `make bench` runs this, with the peers in environments of their own."""

import argparse
import platform
from pathlib import Path

from benchmarks import loop_speed, network_speed, pra_speed, scaling
from benchmarks.timing import Row, one_core

PRESETS = ["large", "sight", "task", "sense", "rule"]


def world_model(poseres_python):
    for label, ours, peers in pra_speed.measure(poseres_python):
        yield Row(label, "poseres", f"{ours / peers:.0f} × ({ours:,.0f})")


def show(rows):
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)


def with_peer(name, python, measure):
    if python and python.exists():
        return measure(python)
    return [Row(f"Beside {name}", name, "not measured: it is not installed")]


if __name__ == "__main__":
    parts = ["lives", "loops", "presets", "vectors", "networks", "world-model", "agent"]
    parts += ["wakeful", "scaling"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, nargs="+", default=parts)
    parser.add_argument("--presets", nargs="+", default=PRESETS)
    parser.add_argument("--steps", type=int, help="of those lives, in place of their own")
    parser.add_argument("--brian2", type=Path, help="a Python that has Brian2")
    parser.add_argument("--poseres", type=Path, help="a Python that has poseres")
    args = parser.parse_args()
    print(f"{platform.platform()}, Python {platform.python_version()}\n")
    show([Row("What", "Beside", "Measured"), Row(*["---"] * 3)])
    with one_core():
        if "lives" in args.only:
            show(loop_speed.lives(args.steps))
        if "loops" in args.only:
            show(loop_speed.loops(args.steps))
        if "presets" in args.only:
            show(loop_speed.presets(args.presets, args.steps))
        if "networks" in args.only:
            show(with_peer("Brian2", args.brian2, network_speed.networks))
        if "world-model" in args.only:
            show(with_peer("poseres", args.poseres, world_model))
        if "agent" in args.only:
            show(loop_speed.agent())
        if "wakeful" in args.only:
            show(loop_speed.wakeful())
        if "scaling" in args.only:
            show(scaling.tenfold())
    if "vectors" in args.only:
        show(loop_speed.vectors())
    if "scaling" in args.only:
        show(scaling.two_cores())
